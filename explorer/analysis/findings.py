"""Conflicts between a prior and the data, in words that name the setting to look at."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from explorer.analysis.predictive import Predictive, stands_out
from explorer.inference import Posterior

# For a figure of a network's shape: the structure prior that raises it, and how to say it.
_STRUCTURE_FOR = {
    "reciprocity": ("reciprocity", "{:.0%} of the edges found are returned", "{:.0%}"),
    "clustering": ("triangles", "The network found has a clustering of {:.2f}", "{:.2f}"),
    "largest degree": ("degrees", "The best-linked node found has {:.0f} neighbours", "{:.0f}"),
}
_DENSITY = ("{:.1%} of the pairs are found to be edges", "{:.1%}")

Shapes = dict[str, np.ndarray]


class Remedy(NamedTuple):
    """Options that would mend a finding."""

    title: str
    options: dict[str, Any]


class Finding(NamedTuple):
    """A `serious` finding is a warning. The others are structure that the prior could use."""

    text: str
    setting: str
    serious: bool = True
    remedy: Remedy | None = None

    def __str__(self) -> str:
        return f"{self.text} Look at {self.setting}."


def about(value: float) -> str:
    """Two significant digits, without an exponent in the everyday range."""
    value = float(f"{value:.2g}")
    text = f"{value:,.0f}" if 10 <= abs(value) < 1e9 else f"{value:.2g}"
    return text.replace("-", "−", value < 0)


def cascade_finding(check: Predictive, who: str, setting: str) -> Finding | None:
    """What the simulated cascades get wrong, if anything; `who` made them."""
    sentences = []
    if check.conflicts("size"):
        simulated, observed = check.figures("size")
        expected = about(simulated.mean())
        sentences.append(
            f"expects cascades of about {expected} nodes; yours average {about(observed)}."
        )
    if check.conflicts("duration"):
        simulated, observed = check.figures("duration")
        expected = about(simulated.mean())
        sentences.append(f"expects cascades to last {expected}; yours last {about(observed)}.")
    if check.conflicts("die at once"):
        simulated, observed = check.figures("die at once")
        sentences.append(
            f"expects {simulated.mean():.0%} to {dying(check)}; {observed:.0%} of yours do."
        )
    return Finding(f"{who} {' It '.join(sentences)}", setting) if sentences else None


def dying(check: Predictive) -> str:
    return "die at once" if check.least == 1 else f"stop at {check.least} nodes"


def structure_hints(posterior: Posterior, prior: Shapes, found: Shapes) -> list[Finding]:
    """Structure that the posterior's networks have, far beyond the prior's, and that is off."""
    terms, hints = posterior.settings.terms, []
    for figure, (term, *words) in _STRUCTURE_FOR.items():
        higher = found[figure].mean() > 1.5 * prior[figure].mean()
        if higher and term not in terms and (text := _mismatch(figure, words, prior, found)):
            remedy = Remedy(f"Add {term}", {"structure": [*terms, term]})
            hints.append(Finding(text, "structure", False, remedy))
    return hints


def shape_findings(posterior: Posterior, prior: Shapes, found: Shapes) -> list[Finding]:
    """A fixed density or spread of degrees that the network found belies, for want of evidence.

    Independent draws from a vague posterior lose its structure, so most edges must be settled.
    """
    probability = posterior.candidates.probability
    edges = found["density"].mean() * len(posterior.nodes) * (len(posterior.nodes) - 1)
    if probability[probability > 0.5].sum() < edges / 2:
        return []
    suspects = {
        "prior.density": ("density", _DENSITY),
        "structure.degrees": ("largest degree", _STRUCTURE_FOR["largest degree"][1:]),
    }
    return [
        Finding(text, name, remedy=Remedy("Learn it", {name: None}))
        for name, (figure, words) in suspects.items()
        if name in posterior.values.keys() - posterior.learned
        and (text := _mismatch(figure, words, prior, found))
    ]


def _mismatch(figure: str, words: Sequence[str], prior: Shapes, found: Shapes) -> str | None:
    expected, value = prior[figure], float(found[figure].mean())
    least = {"largest degree": 1.0, "density": 0.05 * value}.get(figure, 0.02)
    if not stands_out(expected, value, max(found[figure].std(), least)):
        return None
    return f"{words[0].format(value)}; this prior expects {words[1].format(expected.mean())}."
