"""Binarizing, analysing and aligning prints."""

from __future__ import annotations

import ctypes
import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Optional, Union

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _structs
from ._grey import unmasked
from ._help import Concise
from ._library import Call, Handle, Progress, choice, is_word, output, pixel_limit
from ._pages import Picture, Pixels, array_of, ink_of, resolution_of

# The values of ridgez_binarize_method, in order.
METHODS = "local", "ridge", "otsu"
IDENTITY = (1, 0, 0), (0, 1, 0)


class Print(metaclass=Concise):
    """A print that is analysed once, for use in many pairs. It goes wherever an array does."""

    def __init__(self, pixels: ArrayLike, *, max_pixels: int | None = None) -> None:
        self._picture = picture_of(pixels, pixel_limit(max_pixels))
        self._analysis = Handle(Call(), "print_create", "print_free", self._picture.page)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle holds only the pixels, which are analysed again."""
        return _unpickled_print, (array_of(self._picture.page_to_store()),)


def _unpickled_print(pixels: Pixels) -> Print:
    return Print(pixels, max_pixels=pixels.size)


PrintLike = Union[ArrayLike, Print]


def picture_of(x: PrintLike, max_pixels: int) -> Picture:
    return x._picture if isinstance(x, Print) else Picture(x, max_pixels)


def analysed(x: PrintLike, max_pixels: Optional[int]) -> Print:
    return x if isinstance(x, Print) else Print(x, max_pixels=max_pixels)


def analysis_of(x: PrintLike) -> Optional[ctypes.c_void_p]:
    return x._analysis.pointer if isinstance(x, Print) else None


class _Fit(NamedTuple):
    """The rest of the library's alignment, in plain numbers so that it can be pickled."""

    rigid: bool
    reversed: bool
    pose: tuple[float, ...]
    matrix: tuple[float, ...]
    stretch: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class Alignment(metaclass=Concise):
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
    _fit: _Fit = field(repr=False)


PoseLike = Union[Alignment, ArrayLike]


def _rigid_alignment(matrix: ArrayLike) -> _structs.Alignment:
    terms = unmasked(IDENTITY if is_word(matrix, "identity") else matrix)
    if terms.size != 6:
        raise ValueError('a pose is an Alignment, a 2x3 matrix or "identity"')
    terms = terms.reshape(6).astype(np.float64)
    made = _structs.Alignment()
    Call()("alignment_from_matrix", (ctypes.c_double * 6)(*terms), made)
    return made


def alignment_of(pose: PoseLike) -> _structs.Alignment:
    if not isinstance(pose, Alignment):
        return _rigid_alignment(pose)
    if np.array_equal(unmasked(pose.matrix).ravel(), pose._fit.matrix):
        made = _structs.Alignment(aligned=pose.aligned, score=pose.score, **pose._fit._asdict())
    else:
        made = _rigid_alignment(pose.matrix)
    made.negated = pose.negated
    return made


def alignment_from(found: _structs.Alignment) -> Alignment:
    pose = tuple(getattr(found.pose, name) for name, *_ in found.pose._fields_)
    fit = _Fit(found.rigid, found.reversed, pose, tuple(found.matrix), tuple(found.stretch))
    return Alignment(found.aligned, found.negated, found.score,
                     found.reason and found.reason.decode(), math.degrees(found.pose.angle),
                     (found.pose.scale_x, found.pose.scale_y),
                     np.array(found.matrix).reshape(2, 3), fit)


def align(x: PrintLike, y: PrintLike, *, max_pixels: int | None = None,
          progress: Progress | None = None) -> Alignment:
    """Finds the pose that takes y onto x. Prints that do not align are no error."""
    x, y = analysed(x, max_pixels), analysed(y, max_pixels)
    call, found = Call(progress=progress), _structs.Alignment()
    call("align", analysis_of(x), analysis_of(y), call.monitor(), found)
    return alignment_from(found)


def refined(x: PrintLike, y: Optional[PrintLike], pose: Optional[PoseLike],
            max_pixels: Optional[int]) -> Alignment:
    """Fits the skin's stretch to a pose that the caller gave."""
    if y is None or pose is None:
        raise ValueError("refine needs a reference and a pose; one that ridgez finds is refined "
                         "already")
    start = _rigid_alignment(pose.matrix if isinstance(pose, Alignment) else pose)
    start.negated = isinstance(pose, Alignment) and pose.negated
    x, y = analysed(x, max_pixels), analysed(y, max_pixels)
    Call()("alignment_refine", analysis_of(x), analysis_of(y), start)
    return alignment_from(start)


def warp(x: PrintLike, y: PrintLike, pose: PoseLike | None = None, *, refine: bool = False,
         max_pixels: int | None = None) -> Pixels:
    """Draws y as the coder sees it when it codes x: a Grey of the shape of x, with ink black.

    Without a `pose` it takes the one that align finds, however poor. A grey y is binarized first.
    """
    x, y = analysed(x, max_pixels), analysed(y, max_pixels)
    if refine:
        pose = refined(x, y, pose, max_pixels)
    alignment = alignment_of(align(x, y) if pose is None else pose)
    with output(_structs.Image) as warped:
        Call()("warp", analysis_of(x), analysis_of(y), alignment, warped)
        return array_of(warped)


def binarize(grey: PrintLike, method: str = "local", *, ppi: float | None = None,
             mask: bool = True, invert: bool = False, max_pixels: int | None = None,
             progress: Progress | None = None) -> Pixels:
    """Makes a bi-level print by the method "local", "ridge" or "otsu"."""
    call = Call(None, max_pixels, progress)
    options = _structs.BinarizeOptions(choice("method", method, METHODS), not mask, invert,
                                       resolution_of(ppi), call.monitor())
    with output(_structs.Image) as bilevel:
        call("binarize", picture_of(grey, call.max_pixels).page, options, bilevel)
        return ink_of(bilevel.bitmap)


def finger_area(x: PrintLike, *, max_pixels: int | None = None) -> Pixels:
    """True where the print shows the finger."""
    ink = binarize(x, max_pixels=max_pixels)
    page = Picture(ink, ink.size).page
    with output(_structs.Image) as area:
        Call()("finger_area", page.bitmap, area.bitmap)
        return ink_of(area.bitmap)
