"""Where the shipped files are, and how files are written without losing what was there."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries these folders inside the package; a checkout keeps them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent
ASSETS = _ROOT / "assets"
DEMO_DATA = _ROOT / "demo_data"


@contextmanager
def replacing(path: str | PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` only if the block succeeds."""
    final = Path(path).resolve()
    scratch = final.with_name(f".{secrets.token_hex(4)}.{final.name}")
    try:
        yield scratch
        scratch.replace(final)
    finally:
        scratch.unlink(missing_ok=True)


def app_asset(name: str) -> str:
    """The text of one of the page's scripts, style sheets or fragments."""
    return (ASSETS / "app" / name).read_text(encoding="utf-8")
