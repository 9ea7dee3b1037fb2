"""The orientation map and the minutiae of a print, and the `omap` argument of other calls."""

from __future__ import annotations

import ctypes
import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Union

import numpy as np
from numpy.typing import ArrayLike

from . import _structs
from ._grey import is_grey_type
from ._help import Concise
from ._library import Call, is_word, output
from ._pages import Picture, Pixels, array_of, page_of_file
from ._prints import PrintLike, analysed, analysis_of, binarize

OmapLike = Union[str, "os.PathLike[str]", ArrayLike]

# The values of ridgez_omap, in order.
OMAPS = "auto", "coded", "none", "given"


@dataclass(frozen=True)
class Minutia(metaclass=Concise):
    """A point where a ridge of ink ends or forks, as in `ridgez omap --json`.

    `x` is its column and `y` its row, `type` is "ending" or "bifurcation", and `quality` is from 0
    to 1. `angle` is in degrees, anticlockwise on the screen from the right. It points into the
    ridge of an ending, and between the two branches of a bifurcation.
    """

    x: float
    y: float
    angle: float
    type: str
    quality: float


def minutiae(x: PrintLike, *, max_pixels: int | None = None) -> list[Minutia]:
    """The minutiae that the aligner uses, by falling quality."""
    x = analysed(x, max_pixels)
    with output(_structs.MinutiaList) as found:
        Call()("print_minutiae", analysis_of(x), found)
        return [Minutia(each.x, each.y, math.degrees(each.angle),
                        "bifurcation" if each.bifurcation else "ending", each.quality)
                for each in found.minutiae[:found.count]]


def omap(x: PrintLike, *, max_pixels: int | None = None) -> Pixels:
    """The orientation map of a print, as uint8, with a value for each cell of 4x4 pixels.

    A value is the direction along the ridges in degrees, from 0 to 179, anticlockwise on the screen
    from the horizontal. A grey print is binarized first. If you compress by the map, keep it:
    another build of ridgez may round a few cells the other way.
    """
    ink = binarize(x, max_pixels=max_pixels)
    page = Picture(ink, ink.size).page
    with output(_structs.Image) as made:
        Call()("omap_make", page.bitmap, made)
        return array_of(made)


def _page_of_map(call: Call, value: OmapLike) -> _structs.Image:
    if isinstance(value, str) and not os.path.exists(value):
        raise ValueError(f"omap must be a map, its file, or one of {', '.join(OMAPS)}, "
                         f"not {value!r}")
    if isinstance(value, (str, os.PathLike)):
        return page_of_file(Call(os.fspath(value), call.max_pixels), Path(value).read_bytes())
    degrees = np.asanyarray(value)
    if not is_grey_type(degrees.dtype):
        raise TypeError(f"a map is whole degrees as uint8, not {degrees.dtype}; "
                        "if it is in a file, give the path")
    return Picture(degrees, call.max_pixels).page_to_store()


def set_omap(call: Call, options: _structs.Options, value: OmapLike) -> None:
    if is_word(value, "given"):
        raise ValueError("the decoder needs the same map, so give the map itself: "
                         "omap=ridgez.omap(x)")
    if is_word(value, *OMAPS):
        options.omap = OMAPS.index(value)
    else:
        options.given_map = ctypes.pointer(_page_of_map(call, value))
