"""Streams and image files."""

import ctypes
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Optional, Union

from . import _structs
from ._library import Call, Handle, choice, library, take_bytes
from ._pages import Pixels, pick, resolution_of, take_arrays
from ._prints import PoseLike, PrintLike, alignment_of, page_and_analysis

FilePath = Union[str, "os.PathLike[str]"]
Models = Union[None, FilePath, Sequence[FilePath]]
Bytes = Union[bytes, bytearray, memoryview]

STREAM_SIGNATURE = b"\x89Z"

_cache = Handle(Call(), "cache_create", "cache_free")


def level_of(level: str) -> int:
    return choice("level", level, "default fast best")


def bytes_of(data: Bytes) -> bytes:
    """Unlike bytes(), it takes no number."""
    return data if isinstance(data, bytes) else memoryview(data).tobytes()


def _load_model(path: FilePath) -> Handle:
    data = Path(path).read_bytes()
    return Handle(Call(os.fspath(path)), "model_load", "model_free", data, len(data))


def options_for(call: Call, level: str = "default", given: Optional[PrintLike] = None,
                model: Models = None, pose: Optional[PoseLike] = None) -> _structs.Options:
    """Options that keep alive all that they point to."""
    options = _structs.Options(level=level_of(level), cache=_cache.pointer, monitor=call.monitor)
    paths = [model] if isinstance(model, (str, os.PathLike)) else model or []
    options.kept = models = [_load_model(path) for path in paths]
    if len({library.ridgez_model_is_channel(each) for each in models}) < len(models):
        raise ValueError("give at most one plain model and one channel")
    options.model, options.second_model, *_ = [each.pointer for each in models] + [None, None]
    if given is not None:
        page, options.given_print = page_and_analysis(given)
        options.given_page = ctypes.pointer(page)
    if pose is not None:
        options.alignment = ctypes.pointer(alignment_of(pose))
    return options


def compress(x: PrintLike, level: str = "default", given: Optional[PrintLike] = None, *,
             pose: Optional[PoseLike] = None, model: Models = None,
             ppi: Optional[float] = None) -> bytes:
    """Codes a print at the level "fast", "default" or "best".

    The stream needs `given`, another impression, only if that aligns and saves bytes.
    """
    call, stream = Call(), _structs.Buffer()
    options = options_for(call, level, given, model, pose)
    page, options.print = page_and_analysis(x)
    tagged = _structs.Image.from_buffer_copy(page)
    tagged.resolution = resolution_of(ppi)
    call("compress", tagged, options, stream)
    return take_bytes(stream)


def decode(stream: Bytes, call: Call, options: _structs.Options) -> _structs.Image:
    data, image = bytes_of(stream), _structs.Image()
    call("decompress", data, len(data), options, image)
    return image


def decompress(stream: Bytes, given: Optional[PrintLike] = None, *, model: Models = None,
               page: Optional[int] = None) -> Pixels:
    """Decodes a stream, and verifies it."""
    call = Call()
    image = decode(stream, call, options_for(call, given=given, model=model))
    return pick(take_arrays(image), page)


def _code_file(function: str, data: Bytes, level: str, given: Optional[PrintLike],
               model: Models) -> bytes:
    call, source, result = Call(), bytes_of(data), _structs.Buffer()
    call(function, source, len(source), options_for(call, level, given, model), result)
    return take_bytes(result)


def compress_file(data: Bytes, level: str = "default", given: Optional[PrintLike] = None, *,
                  model: Models = None) -> bytes:
    """Codes the content of any file so that decompress_file gives its very bytes."""
    return _code_file("compress_file", data, level, given, model)


def decompress_file(stream: Bytes, given: Optional[PrintLike] = None, *,
                    model: Models = None) -> bytes:
    return _code_file("decompress_file", stream, "default", given, model)


def read_pages(path: FilePath, *, raw: Optional[tuple[int, int]] = None) -> list[Pixels]:
    """Every image of an image file or a stream. `raw` is the shape of a headerless 8-bit dump."""
    call, data, image = Call(os.fspath(path)), Path(path).read_bytes(), _structs.Image()
    if data.startswith(STREAM_SIGNATURE) and not raw:
        return take_arrays(decode(data, call, options_for(call)))
    height, width = raw or (0, 0)
    options = _structs.ReadOptions(monitor=call.monitor, raw_width=width, raw_height=height)
    call("image_read", data, len(data), options, image)
    return take_arrays(image)


def read(path: FilePath, *, page: Optional[int] = None,
         raw: Optional[tuple[int, int]] = None) -> Pixels:
    """The image of a file. One of two values is bi-level, and its darker value is ink."""
    return pick(read_pages(path, raw=raw), page)
