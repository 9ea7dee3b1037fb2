"""Streams and image files."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Optional, Union

from . import _structs
from ._library import (Call, Error, Handle, Progress, bytes_in, choice, library, output, text_of,
                       thread_count)
from ._omap import OmapLike, set_omap
from ._pages import Pixels, array_of, arrays_in, pick
from ._prints import PoseLike, PrintLike, alignment_of, analysis_of, picture_of, refined

FilePath = Union[str, "os.PathLike[str]"]
Models = Union[None, FilePath, Sequence[FilePath]]
Bytes = Union[bytes, bytearray, memoryview]

STREAM_SIGNATURE = b"\x89Z"
MAX_FILE = 2 ** 31 - 1
# The values of ridgez_level, in order.
LEVELS = "default", "fast", "best"

_cache = Handle(Call(), "cache_create", "cache_free")


def level_of(level: str) -> int:
    return choice("level", level, LEVELS)


def bytes_of(data: Bytes) -> bytes:
    """Unlike bytes(), this refuses an int, which that would turn into so many zeros."""
    return data if isinstance(data, bytes) else memoryview(data).tobytes()


def _load_model(path: FilePath) -> Handle:
    if callable(path):
        raise TypeError("a model that is a function works only in entropy and entropy_by_finger, "
                        "and as one of a pair in mi")
    data = Path(path).read_bytes()
    return Handle(Call(os.fspath(path)), "model_load", "model_free", data, len(data))


class LoadedModels(dict[bool, Handle]):
    """Model files that are ready to run, by whether each is a channel model."""


def load_models(model: Models) -> LoadedModels:
    if isinstance(model, (str, os.PathLike)) or callable(model):
        model = [model]
    models = [_load_model(path) for path in model or []]
    loaded = LoadedModels((library.ridgez_model_is_channel(each), each) for each in models)
    if len(loaded) < len(models):
        raise ValueError("give at most one plain model and one channel")
    return loaded


def options_for(call: Call, level: str = "default", given: Optional[PrintLike] = None,
                model: Models | LoadedModels = None, pose: Optional[PoseLike] = None,
                omap: OmapLike = "auto") -> _structs.Options:
    """Makes the library's options. They keep alive everything that they point to."""
    options = _structs.Options(level=level_of(level), cache=_cache.pointer, monitor=call.monitor(),
                               max_pixels=call.max_pixels)
    models = model if isinstance(model, LoadedModels) else load_models(model)
    options.models_by_is_channel = models
    for member, each in zip(("model", "second_model"), models.values()):
        setattr(options, member, each.pointer)
    if given is not None:
        options.given_page = ctypes.pointer(picture_of(given, call.max_pixels).page)
        options.given_print = analysis_of(given)
    if pose is not None:
        options.alignment = ctypes.pointer(alignment_of(pose))
    set_omap(call, options, omap)
    options.threads = thread_count(call.threads)
    return options


def compress(x: PrintLike, level: str = "default", given: PrintLike | None = None, *,
             pose: PoseLike | None = None, refine: bool = False, omap: OmapLike = "auto",
             model: Models = None, ppi: float | None = None, max_pixels: int | None = None,
             threads: int | None = None, progress: Progress | None = None) -> bytes:
    """Codes a print at the level "fast", "default" or "best".

    `given` is a reference: another impression of the finger. The stream uses it only if it aligns
    and saves bytes, and then decompress needs it too. The same goes for a map as `omap`.
    """
    call = Call(None, max_pixels, progress, threads)
    if refine:
        pose = refined(x, given, pose, max_pixels)
    options = options_for(call, level, given, model, pose, omap)
    options.print = analysis_of(x)
    with output(_structs.Buffer) as stream:
        call("compress", picture_of(x, call.max_pixels).page_to_store(ppi), options, stream)
        return bytes_in(stream)


def _grey_forms(given: Optional[PrintLike], max_pixels: int) -> Iterator[_structs.Image]:
    if given is not None:
        yield from picture_of(given, max_pixels).grey_pages()


def _decode(call: Call, function: str, stream: Bytes, given: Optional[PrintLike], model: Models,
            omap: OmapLike, result: ctypes.Structure) -> None:
    """Decodes into `result`.

    A stream knows its reference by a checksum that covers the maxval, which a plain array does not
    tell. So a reference that does not match is also tried as a grey print of each depth.
    """
    data = bytes_of(stream)
    options = options_for(call, given=given, model=model, omap=omap)
    grey_forms = _grey_forms(given, call.max_pixels)
    while True:
        try:
            return call(function, data, len(data), options, result)
        except Error as error:
            reference = next(grey_forms, None) if error.status == "WRONG_REFERENCE" else None
            if reference is None:
                raise
            options.given_page = ctypes.pointer(reference)
            options.given_print = None


def decompress(stream: Bytes, given: PrintLike | None = None, *, omap: OmapLike = "auto",
               model: Models = None, page: int | None = None, max_pixels: int | None = None,
               threads: int | None = None, progress: Progress | None = None) -> Pixels:
    """Decodes a stream, and verifies it."""
    call = Call(None, max_pixels, progress, threads)
    with output(_structs.Image) as image:
        _decode(call, "decompress", stream, given, model, omap, image)
        return pick(arrays_in(image), page)


def compress_file(data: Bytes, level: str = "default", given: PrintLike | None = None, *,
                  omap: OmapLike = "auto", model: Models = None, max_pixels: int | None = None,
                  threads: int | None = None, progress: Progress | None = None) -> bytes:
    """Codes the content of any file so that decompress_file gives its very bytes.

    WSQ images are recompressed, whether the file is a WSQ or a record.
    """
    if memoryview(data).nbytes > MAX_FILE:
        raise Error(f"the file is over the limit of {MAX_FILE} bytes", "LIMIT")
    call, file = Call(None, max_pixels, progress, threads), bytes_of(data)
    options = options_for(call, level, given, model, omap=omap)
    with output(_structs.Buffer) as stream:
        call("compress_file", file, len(file), options, stream)
        return bytes_in(stream)


def decompress_file(stream: Bytes, given: PrintLike | None = None, *, omap: OmapLike = "auto",
                    model: Models = None, max_pixels: int | None = None,
                    threads: int | None = None, progress: Progress | None = None) -> bytes:
    """Gives the bytes that compress_file took. A stream of compress gives a new image file."""
    call = Call(None, max_pixels, progress, threads)
    with output(_structs.Buffer) as file:
        _decode(call, "decompress_file", stream, given, model, omap, file)
        return bytes_in(file)


def _read_options(call: Call, raw: Optional[tuple[int, int]]) -> _structs.ReadOptions:
    height, width = raw or (0, 0)
    return _structs.ReadOptions(monitor=call.monitor(), max_pixels=call.max_pixels,
                                raw_width=width, raw_height=height)


def _is_stream(data: bytes, raw: Optional[tuple[int, int]]) -> bool:
    return data.startswith(STREAM_SIGNATURE) and not raw


def read_image(call: Call, data: bytes, raw: Optional[tuple[int, int]],
               image: _structs.Image) -> None:
    """Reads an image file or a stream into `image`."""
    if _is_stream(data, raw):
        call("decompress", data, len(data), options_for(call), image)
    else:
        call("image_read", data, len(data), _read_options(call, raw), image)


def _read_all(call: Call, data: bytes, raw: Optional[tuple[int, int]]) -> list[Pixels]:
    with output(_structs.Image) as image:
        read_image(call, data, raw, image)
        return arrays_in(image)


def read_pages(path: FilePath, *, raw: tuple[int, int] | None = None,
               max_pixels: int | None = None, threads: int | None = None,
               progress: Progress | None = None) -> list[Pixels]:
    """Every image of an image file or a stream. `raw` is the shape of a headerless 8-bit dump."""
    call = Call(os.fspath(path), max_pixels, progress, threads)
    return _read_all(call, Path(path).read_bytes(), raw)


def read(path: FilePath, *, page: int | None = None, raw: tuple[int, int] | None = None,
         max_pixels: int | None = None, threads: int | None = None,
         progress: Progress | None = None) -> Pixels:
    """The image of a file. If it has only two values it is bi-level, and the darker one is ink.

    `page` picks one of several images, counted from 0, whether or not the others can be read.
    """
    call, data = Call(os.fspath(path), max_pixels, progress, threads), Path(path).read_bytes()
    if page is None or _is_stream(data, raw):
        return pick(_read_all(call, data, raw), page)
    with output(_structs.ImageList) as listed:
        call("image_read_list", data, len(data), _read_options(call, raw), listed)
        image = listed.images[:listed.count][page]
        if image.status:
            raise call.exception(image.status, 0, text_of(image.cause))
        return array_of(image.page)
