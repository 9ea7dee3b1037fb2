"""Which pixels of a print are measured: the arguments `mask`, `crop` and `seed`."""

from __future__ import annotations

import ctypes
import operator
import os
from dataclasses import dataclass
from typing import NamedTuple, Optional, Union

import numpy as np
from numpy.typing import ArrayLike

from . import _structs
from ._codec import FilePath, read
from ._grey import unmasked
from ._help import Concise
from ._library import Call, Error, is_word, pixel_limit, whole_number
from ._pages import MAX_SIDE, Picture, Pixels, array_of, kept_image, page_of_bits
from ._prints import PrintLike, picture_of

MaskLike = Union[None, FilePath, ArrayLike]

MAX_SEED = 2 ** 32 - 1


@dataclass(frozen=True)
class Square(metaclass=Concise):
    """Where a crop lies in its print."""

    left: int
    top: int
    side: int

    @property
    def slices(self) -> tuple[slice, slice]:
        """The index of the crop in an array, as in x[square.slices]."""
        return slice(self.top, self.top + self.side), slice(self.left, self.left + self.side)


def square_from(found: _structs.Square) -> Optional[Square]:
    return Square(found.left, found.top, found.side) if found.side else None


def _mask_array(mask: MaskLike, max_pixels: int) -> Pixels:
    if isinstance(mask, (str, os.PathLike)):
        mask = read(mask, max_pixels=max_pixels)
    array = unmasked(mask)  # type: ignore[arg-type]
    # In other arrays 0 is ink, but most masks mean the opposite by it, so none is guessed at.
    if array.dtype != np.bool_:
        raise TypeError("a mask is an array of bool with True where pixels count, a file that is "
                        f"black there and white elsewhere, or \"all\"; not of {array.dtype}")
    if not array.any():
        raise ValueError("the mask marks no pixel, so none would count")
    return array


class Region:
    """The three arguments, checked once for any number of prints. A `side` of 0 is no crop."""

    def __init__(self, mask: MaskLike, side: Optional[int], seed: int,
                 max_pixels: Optional[int]) -> None:
        self.side = 0 if side is None else whole_number("crop", side, 1, MAX_SIDE)
        self.seed = whole_number("seed", seed, 0, MAX_SEED)
        self._is_all = is_word(mask, "all")
        is_array = mask is not None and not self._is_all
        self._mask = _mask_array(mask, pixel_limit(max_pixels)) if is_array else None

    def mask_for(self, shape: tuple[int, ...]) -> Optional[Pixels]:
        """None if the finger is what counts."""
        if self._is_all:
            return np.ones(shape, np.bool_)
        if self._mask is not None and self._mask.shape != shape:
            raise ValueError(f"the print has the shape {shape}, but the mask {self._mask.shape}")
        return self._mask

    def for_library(self, shape: tuple[int, ...]) -> _structs.Region:
        """The caller must keep the result, which keeps its mask alive."""
        region = _structs.Region(crop=self.side, seed=self.seed)
        mask = self.mask_for(shape)
        if mask is not None:
            region.kept = page_of_bits(mask)
            region.mask = ctypes.pointer(region.kept.bitmap)
        return region


class Part(NamedTuple):
    """The page to code, and the pixels of it that count, unless those are the finger's."""

    page: _structs.Image
    shape: tuple[int, ...]
    mask: Optional[Pixels]
    square: Optional[Square]


def part_of(picture: Picture, ppi: Optional[float], region: Region) -> Part:
    page = picture.page_at(ppi)
    if not region.side:
        return Part(page, picture.shape, region.mask_for(picture.shape), None)
    asked, square = region.for_library(picture.shape), _structs.Square()
    try:
        with kept_image() as cropped:
            Call()("crop", page, asked.mask, ctypes.c_uint32(asked.crop),
                   ctypes.c_uint32(asked.seed), cropped, square)
    except Error as error:
        if error.status != "NO_FINGER":
            raise
        place = "mask" if asked.mask else "finger"
        raise Error(f"no square of {region.side} pixels fits on the {place}", "NO_FINGER") from None
    shape = region.side, region.side
    return Part(cropped, shape, np.ones(shape, np.bool_), square_from(square))


def crop(x: PrintLike, side: int, *, mask: MaskLike = None, seed: int = 1,
         max_pixels: int | None = None) -> tuple[Pixels, Square]:
    """Cuts a random square that lies wholly on the finger, or on the mask, and tells where.

    The seed and the pixels decide the place. It is the square that entropy takes, and that
    identify takes of a bi-level print.
    """
    picture = picture_of(x, pixel_limit(max_pixels))
    square = part_of(picture, None, Region(mask, operator.index(side), seed, max_pixels)).square
    assert square is not None
    return array_of(picture.page_to_store())[square.slices].copy(), square
