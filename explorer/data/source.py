"""Where input comes from."""

from pathlib import Path
from typing import Any, NamedTuple
import io


class Upload(NamedTuple):
    """A file that is already in memory."""

    name: str
    content: bytes


def frame(source: Any) -> Any:
    import pandas as pd

    if isinstance(source, pd.DataFrame):
        return source.astype(str)
    content = source.content if isinstance(source, Upload) else Path(source).read_bytes()
    return pd.read_csv(io.BytesIO(content), dtype=str, keep_default_na=False)
