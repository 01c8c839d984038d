"""From a path or an upload to bytes and text, within the limits."""

import bz2
import gzip
import io
import lzma
import os
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from explorer.data import limits
from explorer.errors import InputError

_PACKED: dict[tuple[bytes, ...], Callable[..., Any]] = {
    (b"\x1f\x8b",): gzip.open,
    tuple(b"BZh%d1AY" % level for level in range(1, 10)): bz2.open,
    (b"\xfd7zXZ\x00",): lzma.open,
}
ZIP = b"PK\x03\x04"
_ENCODINGS = ["ascii", "utf_8", "utf_16", "cp1252"]


class Upload(NamedTuple):
    """A file that is already in memory."""

    name: str
    content: bytes

    def __repr__(self) -> str:
        return f"<upload {self.name!r}: {len(self.content):,} bytes>"


@contextmanager
def parsing(name: str, kind: str) -> Iterator[None]:
    """Report a library's failure on a damaged file, which may be any exception, as bad input."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        cause = str(error).partition("\n")[0][:200] or type(error).__name__
        raise InputError(f"{name} cannot be read as {kind}: {cause}") from error


def load(source: Any) -> Upload:
    """The unpacked content of a path or an upload."""
    if isinstance(source, Upload):
        name, content = source
    elif isinstance(source, str | os.PathLike):
        name = os.fspath(source)
        try:
            with Path(name).expanduser().open("rb") as file:
                limits.FILE_BYTES.check(os.fstat(file.fileno()).st_size, name)
                content = file.read(limits.FILE_BYTES.most + 1)  # a pipe has no size
        except (OSError, ValueError, RuntimeError) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"{name} cannot be opened: {cause}.") from error
    else:
        raise InputError(f"Expected a file or a DataFrame, not {type(source).__name__}.")
    limits.FILE_BYTES.check(len(content), name)
    for _ in range(2):  # R files are compressed already, and are sometimes packed again
        with parsing(name, "a compressed file"):
            content = _unpacked(name, content)
    if content.startswith(sum(_PACKED, ())):
        raise InputError(f"{name} is compressed several times over. Unpack it first.")
    if not content or content.isspace():
        raise InputError(f"{name} is empty.")
    return Upload(name, content)


def _unpacked(name: str, content: bytes) -> bytes:
    if content.startswith(ZIP):
        archive = zipfile.ZipFile(io.BytesIO(content))
        limits.UNPACKED_BYTES.check(sum(entry.file_size for entry in archive.infolist()), name)
        files = [n for n in archive.namelist() if not (n.endswith("/") or n.startswith("__MACOSX"))]
        return _drained(name, archive.open(files[0])) if len(files) == 1 else content
    for magic, opened in _PACKED.items():
        if content.startswith(magic):
            return _drained(name, opened(io.BytesIO(content)))
    return content


def _drained(name: str, stream: Any) -> bytes:
    kept = io.BytesIO()
    while piece := stream.read(1 << 22):
        limits.UNPACKED_BYTES.check(kept.tell() + len(piece), name)
        kept.write(piece)
    return kept.getvalue()


def decode(file: Upload, encoding: str = "") -> str:
    """The file's text, with every line ended by a line feed alone."""
    from charset_normalizer import from_bytes

    # Free guessing garbles short Western files, so other encodings have to be named.
    allowed = [encoding] if encoding else _ENCODINGS
    found = from_bytes(file.content, cp_isolation=allowed, threshold=99, preemptive_behaviour=False)
    if not found:
        raise InputError(
            f"{file.name} is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}. "
            "Save it as UTF-8, or name its encoding in the option data.encoding."
        )
    with parsing(file.name, "text"):
        text = str(min(found, key=lambda match: match.encoding == "cp1252"))
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "").rstrip("\x1a")
