"""The colours of the light and the dark theme, shared by the plots and the page."""

from dataclasses import dataclass, replace
from functools import cache

import colorcet
import numpy as np

FONT = "Roboto, Helvetica, Arial, sans-serif"


@dataclass(frozen=True)
class Theme:
    """Colours by role. Every scale starts at its quiet end, which means "nothing here".

    Attributes
    ----------
    page, surface, line
        Behind the cards, the cards themselves, and their borders.
    ink, muted
        Text, and text that matters less.
    accent, warm, highlight
        The posterior, the data (a likelihood, an observed value), and the selection.
    good, bad
        Verdicts.
    groups
        Colours for categories, after Okabe and Ito.
    belief, doubt, diverging
        Scales for what is believed, for how unsure that is, and for signed differences.
    scale
        How much larger than usual lines, markers and their labels are drawn, as for a projector.
    """

    dark: bool
    page: str
    surface: str
    line: str
    ink: str
    muted: str
    accent: str
    warm: str
    highlight: str
    good: str
    bad: str
    groups: tuple[str, ...]
    belief: tuple[str, ...]
    doubt: tuple[str, ...]
    diverging: tuple[str, ...]
    scale: float = 1.0


@cache
def scaled(theme: Theme, scale: float) -> Theme:
    """The same colours at another scale. Charts compare themes by identity, hence the cache."""
    return theme if scale == theme.scale else replace(theme, scale=scale)


def _rising_from(quiet: str, scale: list[str]) -> tuple[str, ...]:
    """A colorcet scale whose first third fades in from a colour close to the card's own."""
    start, *colours = (np.array(list(bytes.fromhex(colour[1:]))) for colour in (quiet, *scale))
    shares = np.minimum(np.linspace(0, 3, len(scale)), 1)
    mixed = (start + share * (rgb - start) for share, rgb in zip(shares, colours, strict=True))
    return tuple("#" + bytes(np.rint(rgb).astype(np.uint8)).hex() for rgb in mixed)


def _parting_at(quiet: str, scale: list[str]) -> tuple[str, ...]:
    """A diverging scale with the quiet colour at its middle, and an odd length so zero gets it."""
    half = len(scale) // 2
    return _rising_from(quiet, scale[half - 1 :: -1])[:0:-1] + _rising_from(quiet, scale[half:])


# fmt: off
LIGHT = Theme(
    dark=False, page="#f1f4f9", surface="#ffffff", line="#dde3ec", ink="#1a2333", muted="#5b6779",
    accent="#2160c4", warm="#b85c00", highlight="#d81b78", good="#12794f", bad="#c62f2f",
    groups=("#2f72d0", "#e08a00", "#009e73", "#c765a0", "#3aaee0",
            "#d5501e", "#7b5fd0", "#8c9a1b", "#8a6246", "#5b6779"),
    belief=_rising_from("#f3f6fb", colorcet.kbc[225:45:-1]),
    doubt=_rising_from("#f8f6f2", colorcet.fire[225:60:-1]),
    diverging=_parting_at("#f5f6f8", colorcet.CET_D1A),
)
DARK = Theme(
    dark=True, page="#0b101a", surface="#141b29", line="#273145", ink="#e7ecf5", muted="#9aa7bc",
    accent="#6cb2ff", warm="#ffb347", highlight="#ff6fb5", good="#4fd6a0", bad="#ff8080",
    groups=("#5aa9ff", "#ffb347", "#2fd0a0", "#f08cc6", "#8fe0f7",
            "#ff7f50", "#ab95ff", "#d3dc55", "#c79c7a", "#9aa7bc"),
    belief=_rising_from("#0e1420", colorcet.kbc[70:]),
    doubt=_rising_from("#0e1420", colorcet.fire[50:225]),
    diverging=_parting_at("#0e1420", colorcet.bkr),
)
# fmt: on
