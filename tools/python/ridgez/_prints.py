"""Binarizing, analysing and aligning prints."""

import ctypes
import math
from dataclasses import dataclass, field
from typing import Optional, Union

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _structs
from ._grey import unmasked
from ._library import Call, Handle, choice, output
from ._pages import Picture, Pixels, ink_of, resolution_of


class Print:
    """A print that is analysed once, for use in many pairs. It goes wherever an array does."""

    def __init__(self, pixels: ArrayLike) -> None:
        self._picture = Picture(pixels)
        self._analysis = Handle(Call(), "print_create", "print_free", self._picture.page)


PrintLike = Union[ArrayLike, Print]


def picture_of(x: PrintLike) -> Picture:
    return x._picture if isinstance(x, Print) else Picture(x)


def analysis_of(x: PrintLike) -> Optional[ctypes.c_void_p]:
    return x._analysis.pointer if isinstance(x, Print) else None


@dataclass(frozen=True, eq=False)
class Alignment:
    """The best pose of Y on X, however poor. `matrix` takes (column, row, 1) of Y to X.

    As a `pose`, it brings the elastic fit that was found. If `matrix` was changed, that fit no
    longer applies, and the matrix is used as it is.
    """

    aligned: bool
    negated: bool
    score: float
    reason: Optional[str]
    degrees: float
    scale: tuple[float, float]
    matrix: NDArray[np.float64]
    _found: _structs.Alignment = field(repr=False)


PoseLike = Union[Alignment, ArrayLike]


def _rigid_alignment(matrix: ArrayLike) -> _structs.Alignment:
    terms = unmasked(matrix).reshape(6).astype(np.float64)
    made = _structs.Alignment()
    Call()("alignment_from_matrix", (ctypes.c_double * 6)(*terms), made)
    return made


def alignment_of(pose: PoseLike) -> _structs.Alignment:
    if not isinstance(pose, Alignment):
        return _rigid_alignment(pose)
    if np.array_equal(unmasked(pose.matrix).ravel(), pose._found.matrix):
        made = _structs.Alignment.from_buffer_copy(pose._found)
        made.aligned = pose.aligned
    else:
        made = _rigid_alignment(pose.matrix)
    made.negated = pose.negated
    return made


def align(x: PrintLike, y: PrintLike) -> Alignment:
    """Finds the pose that takes y onto x. Prints that do not align are no error."""
    x, y = (p if isinstance(p, Print) else Print(p) for p in (x, y))
    call, found = Call(), _structs.Alignment()
    call("align", analysis_of(x), analysis_of(y), call.monitor(), found)
    return Alignment(found.aligned, found.negated, found.score,
                     found.reason and found.reason.decode(), math.degrees(found.pose.angle),
                     (found.pose.scale_x, found.pose.scale_y),
                     np.array(found.matrix).reshape(2, 3), found)


def binarize(grey: ArrayLike, method: str = "local", *, ppi: Optional[float] = None,
             mask: bool = True, invert: bool = False) -> Pixels:
    """Makes a bi-level print by the method "local", "ridge" or "otsu"."""
    call = Call()
    options = _structs.BinarizeOptions(choice("method", method, "local ridge otsu"), not mask,
                                       invert, resolution_of(ppi), call.monitor())
    with output(_structs.Image) as bilevel:
        call("binarize", Picture(grey).page, options, bilevel)
        return ink_of(bilevel.bitmap)


def finger_area(x: ArrayLike) -> Pixels:
    """True where the print shows the finger."""
    page = Picture(binarize(x)).page
    with output(_structs.Image) as area:
        Call()("finger_area", page.bitmap, area.bitmap)
        return ink_of(area.bitmap)
