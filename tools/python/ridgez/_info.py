"""What the headers of a stream or of an archive's entry say, under the program's JSON names."""

from __future__ import annotations

import ctypes
import os
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any, Optional, Union

from . import _structs
from ._codec import LEVELS, Bytes, FilePath, bytes_of
from ._help import Concise
from ._library import Call, library
from ._prints import METHODS

# The values of ridgez_content and of ridgez_kind, in order.
CONTENTS = "image", "file", "bytes"
KINDS = "bilevel", "grey", "colour"
EPOCH = datetime.fromtimestamp(0, timezone.utc)
NANOSECONDS_PER_MICROSECOND = 1000

library.ridgez_format_name.restype = ctypes.c_char_p


@dataclass(frozen=True)
class _ContentInfo(metaclass=Concise):
    bytes: int
    content: str
    file_bytes: Optional[int]
    kind: Optional[str]
    binarized: bool
    width: int
    height: int
    pages: int
    format: Optional[str]
    ppi_x: Optional[float]
    ppi_y: Optional[float]
    level: Optional[str]
    wsq_images: int


@dataclass(frozen=True)
class StreamInfo(_ContentInfo):
    """A stream's headers, as in `ridgez info --json`.

    Decoding needs `given` if `conditional` is set, and `omap` if `needs_map` is. The file's
    recompressed WSQ images are not pages: `wsq_images` and `wsq_pixels` count them.
    """

    version: int
    pixels: int
    wsq_pixels: int
    bits_per_pixel: Optional[float]
    maxval: Optional[int]
    alpha: bool
    tinted: bool
    palette: Optional[dict[str, Any]]
    text_bytes: int
    model: str
    model_checksum: Optional[str]
    conditional: bool
    reference_checksum: Optional[str]
    reference_binarizer: Optional[dict[str, Any]]
    needs_map: bool
    map_checksum: Optional[str]
    checksum: str


@dataclass(frozen=True)
class EntryInfo(_ContentInfo):
    """An entry of an archive, as in `ridgez list --json`.

    `bytes` is its size in the archive, `reference` the entry that it is coded by, and `link` the
    target of a symbolic link. `modified` is None if the time is beyond what a datetime can hold.
    """

    name: str
    mode: int
    modified: Optional[datetime]
    reference: Optional[str]
    copy: bool
    depth: int
    sensor: bool
    link: Optional[str]


def ppi_of(resolution: _structs.Resolution) -> Optional[tuple[float, float]]:
    x, y = ctypes.c_double(), ctypes.c_double()
    is_known = library.ridgez_resolution_ppi(*map(ctypes.byref, (resolution, x, y)))
    return (x.value, y.value) if is_known else None


def _content_fields(info: Union[_structs.Info, _structs.EntryInfo]) -> dict[str, Any]:
    """The fields that streams and entries share, but for their size."""
    content = CONTENTS[info.content]
    ppi_x, ppi_y = ppi_of(info.resolution) or (None, None)
    return dict(content=content, file_bytes=None if content == "image" else info.file_size,
                kind=KINDS[info.kind] if info.pages else None, binarized=info.binarized,
                width=info.width, height=info.height, pages=info.pages,
                format=library.ridgez_format_name(info.format).decode() if info.format else None,
                ppi_x=ppi_x, ppi_y=ppi_y, level=LEVELS[info.level] if info.has_level else None,
                wsq_images=info.wsq_images)


def _palette(palette: _structs.Palette) -> Optional[dict[str, Any]]:
    if not palette.maxval:
        return None
    return dict(maxval=palette.maxval, ink=list(palette.ink), paper=list(palette.paper))


def _binarizer(binarizer: _structs.Binarizer) -> Optional[dict[str, Any]]:
    if not binarizer.scale:
        return None
    return dict(method=METHODS[binarizer.method], no_mask=binarizer.no_mask,
                invert=binarizer.invert, scale=binarizer.scale)


def _checksum(value: int) -> str:
    return f"{value:08x}"


def inspect(stream: Bytes | FilePath) -> StreamInfo:
    """Reads the headers of a stream, given as its bytes or its path, and decodes nothing."""
    if isinstance(stream, (str, os.PathLike)):
        call, data = Call(os.fspath(stream)), Path(stream).read_bytes()
    else:
        call, data = Call(), bytes_of(stream)
    info = _structs.Info()
    call("inspect", data, len(data), info)
    all_pixels = info.pixels + info.wsq_pixels
    return StreamInfo(
        **_content_fields(info), bytes=len(data), version=info.version, pixels=info.pixels,
        wsq_pixels=info.wsq_pixels,
        bits_per_pixel=8 * len(data) / all_pixels if all_pixels else None,
        maxval=info.maxval or None, alpha=info.has_alpha, tinted=info.has_tints,
        palette=_palette(info.palette), text_bytes=info.text_bytes, model=info.model.decode(),
        model_checksum=_checksum(info.model_checksum) if info.model_checksum else None,
        conditional=bool(info.conditional),
        reference_checksum=_checksum(info.reference_checksum) if info.conditional else None,
        reference_binarizer=_binarizer(info.binarizer), needs_map=info.needs_map,
        map_checksum=_checksum(info.map_checksum) if info.needs_map else None,
        checksum=_checksum(info.checksum))


def _modified(attributes: _structs.Attributes) -> Optional[datetime]:
    microseconds = attributes.nanoseconds // NANOSECONDS_PER_MICROSECOND
    try:
        return EPOCH + timedelta(seconds=attributes.seconds, microseconds=microseconds)
    except OverflowError:
        return None


def entry_info(name: str, info: _structs.EntryInfo, link: Optional[str]) -> EntryInfo:
    return EntryInfo(**_content_fields(info), bytes=info.bytes, name=name,
                     mode=info.attributes.mode, modified=_modified(info.attributes),
                     reference=os.fsdecode(info.reference) or None, copy=info.copy,
                     depth=info.depth, sensor=info.sensor, link=link)
