"""What is stored in an archive, or compared with it: arrays, files' bytes and files' paths."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Iterator, Mapping
from typing import Any, Union

from . import _structs
from ._codec import Bytes, FilePath, bytes_of
from ._prints import PrintLike, picture_of

Content = Union[FilePath, Bytes, PrintLike]


def encoded(name: FilePath) -> bytes:
    """A name or a path for the library, which would end it at a null byte."""
    raw = os.fsencode(name)
    if b"\0" in raw:
        raise ValueError("embedded null byte")
    return raw


def _source(name: str, content: Content, max_pixels: int) -> _structs.Source:
    source = _structs.Source(name=encoded(name))
    if isinstance(content, (str, os.PathLike)):
        source.path = encoded(content)
    elif isinstance(content, (bytes, bytearray, memoryview)):
        data = bytes_of(content)
        source.kept = start = ctypes.c_char_p(data)
        buffer = _structs.Buffer(ctypes.cast(start, ctypes.c_void_p), len(data))
        source.file = ctypes.pointer(buffer)
    else:
        source.image = ctypes.pointer(picture_of(content, max_pixels).page_to_store())
    return source


def sources_of(files: Mapping[str, Content], max_pixels: int) -> Any:
    """An array of the library's sources. It keeps alive everything that they point to."""
    if not isinstance(files, Mapping):
        raise TypeError("give the files as a dict, with an array, bytes or a path for each name")
    sources = [_source(name, content, max_pixels) for name, content in files.items()]
    array = _structs.array_of(_structs.Source, sources)
    array.kept = sources
    return array


def files_below(top: FilePath, folder: str) -> Iterator[str]:
    """The files and links in a folder of `top` and below it, by their names from `top`."""
    with os.scandir(os.path.join(top, folder)) as listing:
        children = list(listing)
    for child in children:
        name = os.path.join(folder, child.name)
        if child.is_dir(follow_symlinks=False):
            yield from files_below(top, name)
        else:
            yield name
