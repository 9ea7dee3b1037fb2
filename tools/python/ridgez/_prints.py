"""Binarizing, analysing and aligning prints."""

import ctypes
import math
from dataclasses import dataclass, field
from typing import Optional, Union

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _structs
from ._library import Call, Handle, choice
from ._pages import Pixels, page_of, resolution_of, take_arrays


class Print:
    """A print that is analysed once, for use in many pairs. It goes wherever an array does."""

    def __init__(self, pixels: ArrayLike) -> None:
        self._page = page_of(pixels)
        self._analysis = Handle(Call(), "print_create", "print_free", self._page)


PrintLike = Union[ArrayLike, Print]


def page_and_analysis(x: PrintLike) -> tuple[_structs.Image, Optional[ctypes.c_void_p]]:
    return (x._page, x._analysis.pointer) if isinstance(x, Print) else (page_of(x), None)


@dataclass(frozen=True, eq=False)
class Alignment:
    """The best pose of Y on X, however poor. `matrix` takes (column, row, 1) of Y to X."""

    aligned: bool
    negated: bool
    score: float
    reason: Optional[str]
    degrees: float
    scale: tuple[float, float]
    matrix: NDArray[np.float64]
    _found: _structs.Alignment = field(repr=False)


PoseLike = Union[Alignment, ArrayLike]


def alignment_of(pose: PoseLike) -> _structs.Alignment:
    if isinstance(pose, Alignment):
        return pose._found
    made = _structs.Alignment()
    matrix = np.asarray(pose, np.float64).reshape(6)
    Call()("alignment_from_matrix", (ctypes.c_double * 6)(*matrix), made)
    return made


def align(x: PrintLike, y: PrintLike) -> Alignment:
    """Finds the pose that takes y onto x. Prints that do not align are no error."""
    x, y = (p if isinstance(p, Print) else Print(p) for p in (x, y))
    found = _structs.Alignment()
    Call()("align", page_and_analysis(x)[1], page_and_analysis(y)[1], None, found)
    return Alignment(found.aligned, found.negated, found.score,
                     found.reason and found.reason.decode(), math.degrees(found.pose.angle),
                     (found.pose.scale_x, found.pose.scale_y),
                     np.array(found.matrix).reshape(2, 3), found)


def binarize(grey: ArrayLike, method: str = "local", *, ppi: Optional[float] = None,
             mask: bool = True, invert: bool = False) -> Pixels:
    """Makes a bi-level print by the method "local", "ridge" or "otsu"."""
    call, bilevel = Call(), _structs.Image()
    options = _structs.BinarizeOptions(choice("method", method, "local ridge otsu"), not mask,
                                       invert, resolution_of(ppi), call.monitor)
    call("binarize", page_of(grey), options, bilevel)
    return take_arrays(bilevel)[0]


def finger_area(x: ArrayLike) -> Pixels:
    """True where the print shows the finger."""
    page, area = page_of(binarize(x)), _structs.Image()
    Call()("finger_area", page.bitmap, area.bitmap)
    return take_arrays(area)[0]
