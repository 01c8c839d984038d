"""The container: a zip file of one JSON document and the NumPy arrays that it refers to."""

import io
import json
import math
import os
import zipfile
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy

from explorer.data import limits
from explorer.data.source import Upload
from explorer.errors import InputError

DOCUMENT = "study.json"
DOCUMENT_BYTES = limits.Limit(
    64_000_000, "bytes of names, settings and history in a study", 8_000_000
)
STUDY_BYTES = limits.Limit(6_000_000_000, "bytes in a study once unpacked")
_ARRAY = "$array"
_LONGEST_PACKED = 1_000_000  # a longer float64 array packs slowly, and hardly at all


def write_archive(path: Path, tree: Any) -> None:
    """Write JSON values, among which there may be arrays."""
    arrays: dict[str, np.ndarray] = {}

    def set_aside(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray):
            raise TypeError(f"A study cannot hold a {type(value).__name__}.")
        name = f"arrays/{len(arrays)}.npy"
        arrays[name] = value
        return {_ARRAY: name}

    document = json.dumps(tree, default=set_aside).encode()
    DOCUMENT_BYTES.check(len(document), "The study")
    STUDY_BYTES.check(len(document) + sum(a.nbytes + 256 for a in arrays.values()), "The study")
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(DOCUMENT, document)
        for name, array in arrays.items():
            stored = array.dtype == np.float64 and array.size > _LONGEST_PACKED
            archive.compression = zipfile.ZIP_STORED if stored else zipfile.ZIP_DEFLATED
            with archive.open(name, "w", force_zip64=True) as member:
                npy.write_array(member, array, version=(1, 0), allow_pickle=False)


def open_archive(source: Upload | str | os.PathLike[str]) -> zipfile.ZipFile:
    if isinstance(source, Upload):
        return zipfile.ZipFile(io.BytesIO(source.content))
    return zipfile.ZipFile(Path(source).expanduser())


def read_archive(archive: zipfile.ZipFile, name: str, limit: limits.Limit) -> Any:
    """What was written. Sizes are checked before anything is unpacked."""
    members = archive.infolist()
    limit.check(sum(member.file_size for member in members), name)
    size = archive.getinfo(DOCUMENT).file_size
    DOCUMENT_BYTES.check(size, name)
    # zipfile cannot bound what the other methods unpack in one step.
    if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
        raise InputError(f"{name} was packed again by another program. Open the original.")

    @cache
    def array(member: str) -> np.ndarray:
        with archive.open(member) as stream:
            npy.read_magic(stream)
            shape, _, dtype = npy.read_array_header_1_0(stream)
            held = archive.getinfo(member).file_size - stream.tell()
            if dtype.kind not in "biuf" or math.prod(shape) * dtype.itemsize != held:
                raise ValueError(f"{member} is not the array of numbers that it claims to be.")
            stream.seek(0)
            values = npy.read_array(stream, allow_pickle=False)
        return np.asarray(values, dtype.newbyteorder("="), order="C")

    with archive.open(DOCUMENT) as stream:
        return json.loads(
            stream.read(size), object_hook=lambda o: array(o[_ARRAY]) if _ARRAY in o else o
        )
