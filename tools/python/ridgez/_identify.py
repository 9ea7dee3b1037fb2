"""Finding the finger of a probe among the prints of a gallery."""

from __future__ import annotations

import codecs
import csv
import ctypes
import math
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Optional, Union

import numpy as np

from . import _structs
from ._archive import Archive, is_archive, visit_images
from ._codec import FilePath, Models, bytes_of, options_for, read_image
from ._help import Concise
from ._library import (Call, Handle, Progress, library, output, pixel_limit, thread_count,
                       whole_number)
from ._pages import pages_in
from ._prints import Alignment, alignment_from, picture_of
from ._region import Region, Square, square_from
from ._sources import Content, encoded, files_below
from ._threads import map_on_threads

Prints = Union[FilePath, Mapping[Any, Content], Iterable[Content]]

DEFAULT_TOP = 5
MAX_TOP = 2 ** 31 - 1
HALF_TURN = 180
STREAM_EXTENSION = "rdz"
SIGNATURE_SIZE = 64
MANIFEST_EXTENSIONS = (".csv", ".tsv", ".txt")
SEPARATORS = ",;\t|"
PATH_HEADINGS = ("path", "filepath", "imagepath", "filename", "imagefile", "imagename", "file",
                 "image", "name")

library.ridgez_gallery_count.restype = ctypes.c_size_t


@dataclass(frozen=True, eq=False)
class Match(metaclass=Concise):
    """A print of a gallery, by its name, as a candidate for a probe.

    It is `accepted` if its `score` reaches the threshold. `bits` is what it saves in coding the
    probe, after paying `warp_bits` for the `pose` that takes it onto the probe.
    """

    name: Any
    accepted: bool
    score: float
    bits: float
    warp_bits: float
    pose: Alignment = field(repr=False)


@dataclass(frozen=True, eq=False)
class Identification(metaclass=Concise):
    """The `matches` of a probe, by falling score. The `threshold` rises with the gallery's size.

    If the probe cannot match at all, `reason` says why, and there are no matches.
    """

    matches: list[Match]
    threshold: float
    reason: Optional[str]
    crop: Optional[Square]


@contextmanager
def _image_of(content: Content, max_pixels: Optional[int]) -> Iterator[_structs.Image]:
    """A file does not pass through an array, so that it keeps its resolution."""
    if isinstance(content, (str, os.PathLike)):
        call, data = Call(os.fspath(content), max_pixels), Path(content).read_bytes()
    elif isinstance(content, (bytes, bytearray, memoryview)):
        call, data = Call(None, max_pixels), bytes_of(content)
    else:
        yield picture_of(content, pixel_limit(max_pixels)).page
        return
    with output(_structs.Image) as image:
        read_image(call, data, None, image)
        yield image


def _is_print(folder: FilePath, name: str) -> bool:
    """A print is known by its first bytes. Its name counts too, lest damage go unseen."""
    if any(part.startswith(".") for part in name.split(os.sep)):
        return False
    extension = os.path.splitext(name)[1].lstrip(".")
    if extension == STREAM_EXTENSION or library.ridgez_format_parse(encoded(extension)):
        return True
    with open(os.path.join(folder, name), "rb") as file:
        head = file.read(SIGNATURE_SIZE)
    return bool(library.ridgez_format_detect(head, ctypes.c_size_t(len(head))))


def _listed_in(manifest: FilePath) -> list[str]:
    """The paths of a manifest, relative to its folder. Without a header they come first."""
    data = Path(manifest).read_bytes()
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if is_wide else "utf-8-sig", "surrogateescape")
    table = csv.reader(text.splitlines(), delimiter=max(SEPARATORS, key=text.count),
                       skipinitialspace=True)
    rows = [[cell.strip() for cell in row] for row in table if any(row) and row[0][:1] != "#"]
    column = 0
    for number, row in enumerate(rows):
        words = ["".join(filter(str.isalnum, cell.lower())) for cell in row]
        headings = [words.index(heading) for heading in PATH_HEADINGS if heading in words]
        if headings:
            column, rows = headings[0], rows[number + 1:]
            break
    if not all(row[column:] and row[column] for row in rows):
        raise ValueError(f"{os.fspath(manifest)}: a row has no path")
    return [os.path.join(os.path.dirname(manifest), row[column]) for row in rows]


def _named(prints: Prints) -> Mapping[Any, Content]:
    if isinstance(prints, Mapping):
        return prints
    if isinstance(prints, np.ndarray) and prints.ndim == 2:
        raise TypeError("a gallery is many prints: a dict, a list, a folder or an archive")
    if not isinstance(prints, (str, os.PathLike)):
        return {os.fspath(each) if isinstance(each, (str, os.PathLike)) else index: each
                for index, each in enumerate(prints)}
    if not os.path.isdir(prints):
        is_manifest = os.path.splitext(prints)[1].lower() in MANIFEST_EXTENSIONS
        return _named(_listed_in(prints) if is_manifest else [os.fspath(prints)])
    names = sorted(name for name in files_below(prints, "") if _is_print(prints, name))
    return _named([os.path.join(prints, name) for name in names])


class Gallery(metaclass=Concise):
    """Prints that are analysed once, for any number of calls of identify. Threads may share it.

    `prints` is a dict of arrays or paths by name, a list of them, a folder, a manifest, or an
    archive or its path. In a list, an array is named by its index. Of a folder, it takes the images
    at any depth, and of a manifest only the paths. The images of a file that has several are
    NAME:1, NAME:2 and so on. A file that cannot be read is an error.
    """

    def __init__(self, prints: Prints, *, max_pixels: int | None = None,
                 threads: int | None = None, progress: Progress | None = None) -> None:
        self._handle = Handle(Call(), "gallery_create", "gallery_free")
        # The library's names are text, and the caller's may be any keys of a dict.
        self._keys: dict[str, Any] = {}
        if isinstance(prints, (str, os.PathLike)) and is_archive(prints):
            prints = Archive(prints, max_pixels=max_pixels)
        if isinstance(prints, Archive):
            visit_images(prints, self._add, max_pixels, threads, progress)
        else:
            self._add_all(_named(prints), max_pixels, threads, progress)
        if not len(self):
            raise ValueError("the gallery holds no prints")

    def __len__(self) -> int:
        return int(library.ridgez_gallery_count(self._handle))

    def _add(self, name: str, image: _structs.Image) -> None:
        pages = pages_in(image)
        for number, page in enumerate(pages, 1):
            page_name = f"{name}:{number}" if len(pages) > 1 else name
            Call(page_name)("gallery_add", self._handle, encoded(page_name), page)

    def _add_all(self, prints: Mapping[Any, Content], max_pixels: Optional[int],
                 threads: Optional[int], progress: Optional[Progress]) -> None:
        def add(name: str) -> None:
            with _image_of(prints[self._keys[name]], max_pixels) as image:
                self._add(name, image)

        self._keys = {str(key): key for key in prints}
        if len(self._keys) < len(prints):
            raise ValueError("two names in the gallery are the same as text")
        map_on_threads("analysing", add, list(self._keys), threads, progress)

    def _match_from(self, found: _structs.Match) -> Match:
        name = os.fsdecode(found.name)
        return Match(self._keys.get(name, name), found.accepted, found.score, found.bits,
                     found.warp_bits, alignment_from(found.alignment))


def identify(probe: Content, gallery: Gallery | Prints, level: str = "fast", *,
             top: int = DEFAULT_TOP, max_angle: float = HALF_TURN, crop: int | None = None,
             seed: int = 1, model: Models = None, max_pixels: int | None = None,
             threads: int | None = None, progress: Progress | None = None) -> Identification:
    """Gives the `top` prints of a gallery that best match a probe, which is an array or a path.

    `gallery` is a Gallery, or what one is made from. `max_angle` is the most degrees by which the
    probe may be turned from its mate. `level` and `model` measure the bits; the scores stay the
    same.
    """
    if not 0 <= max_angle <= HALF_TURN:
        raise ValueError(f"max_angle must be from 0 to {HALF_TURN} degrees, not {max_angle}")
    call, region = Call(None, max_pixels, progress), Region(None, crop, seed, max_pixels)
    options = _structs.IdentifyOptions(
        top=whole_number("top", top, 1, MAX_TOP), limits_angle=bool(max_angle < HALF_TURN),
        max_angle=math.radians(max_angle), crop=region.side, seed=region.seed,
        monitor=call.monitor(), threads=thread_count(threads))
    if level != "fast" or model:
        coding = options_for(call, level, model=model)
        # The search reports its own progress, and codes on many threads at once.
        coding.monitor = None
        options.coding = ctypes.pointer(coding)
    with _image_of(probe, max_pixels) as image, output(_structs.Identification) as found:
        if image.next:
            raise ValueError("the probe's file has several images; pick one with read(page=)")
        if not isinstance(gallery, Gallery):
            gallery = Gallery(gallery, max_pixels=max_pixels, threads=threads, progress=progress)
        call("identify", gallery._handle, image, options, found)
        matches = [gallery._match_from(each) for each in found.matches[:found.count]]
        return Identification(matches, found.threshold, found.reason and found.reason.decode(),
                              square_from(found.crop))
