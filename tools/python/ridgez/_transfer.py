"""Archives in open binary files, such as pipes, which are read or written once from end to end."""

from __future__ import annotations

import ctypes
import io
import os
from typing import IO, Any, Union

from . import _structs
from ._codec import FilePath
from ._library import Call

Place = Union[FilePath, IO[bytes]]
PATH_TYPES = (str, bytes, os.PathLike)


def name_of(place: Place) -> str:
    """What messages call the archive."""
    return os.fsdecode(place) if isinstance(place, PATH_TYPES) else "(stream)"


def _require(file: object, method: str) -> None:
    if isinstance(file, io.TextIOBase) or not hasattr(file, method):
        raise TypeError(f"an archive is a path, or a binary file that has {method}()")


def supplier_from(call: Call, file: IO[bytes]) -> Any:
    """A ridgez_supplier that reads the file."""
    def supply(_: None, data: int, size: int, count: Any) -> None:
        piece = file.read(size)
        if len(piece) > size:
            raise ValueError("read() gave more bytes than were asked for")
        ctypes.memmove(data, bytes(piece), len(piece))
        count[0] = len(piece)

    _require(file, "read")
    return call.callback(_structs.SUPPLIER, supply)


def sink_into(call: Call, file: IO[bytes]) -> Any:
    """A ridgez_sink that writes the file."""
    def take(_: None, data: int, size: int) -> None:
        rest = ctypes.string_at(data, size)
        while rest:
            written = file.write(rest)
            # Only an unbuffered file may take a part. Others need not even return a count.
            rest = rest[written:] if isinstance(file, io.RawIOBase) else b""

    _require(file, "write")
    return call.callback(_structs.SINK, take)
