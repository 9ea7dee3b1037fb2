"""Entropy and mutual information. The names are those of `ridgez entropy --json` and `mi`."""

import ctypes
from dataclasses import dataclass, field
from typing import Optional

import numpy as np
from numpy.typing import NDArray

from . import _structs
from ._codec import Models, options_for
from ._library import Call, library
from ._prints import PoseLike, PrintLike, analysis_of, picture_of

Costs = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Entropy:
    """The size of a stream that was decoded: a bound, unless the print was seen in training."""

    bytes: int
    pixels: int
    finger_pixels: int
    bits_per_pixel: float
    bits_per_finger_pixel: Optional[float]
    ideal_bits: float
    seen_in_training: bool
    costs: Costs = field(repr=False)  # the bits of each pixel


@dataclass(frozen=True, eq=False)
class MutualInformation:
    """The rates are in bits for each pixel of the overlap, and None if there is none."""

    aligned: bool
    negated: bool
    bytes_alone: int
    bytes_given: int
    overlap_pixels: int
    h_x: Optional[float]
    h_x_given_y: Optional[float]
    mi: Optional[float]
    seen_in_training: bool
    costs_alone: Costs = field(repr=False)  # NaN outside the overlap
    costs_given: Costs = field(repr=False)


def _room_for_costs(page: _structs.Image) -> Costs:
    size = page.bitmap if page.kind == _structs.BILEVEL else page.raster
    return np.zeros((size.height, size.width), np.float32)


def _per(bits: float, pixels: int) -> Optional[float]:
    return bits / pixels if pixels else None


def _seen(*pages: _structs.Image) -> bool:
    return any(library.ridgez_seen_in_training(ctypes.byref(page)) for page in pages)


def entropy(x: PrintLike, level: str = "default", *, model: Models = None) -> Entropy:
    """Codes and decodes a print."""
    call, cost, on_finger = Call(), _structs.Cost(), ctypes.c_uint64()
    page = picture_of(x).page
    costs, options = _room_for_costs(page), options_for(call, level, model=model)
    call("measure_entropy", page, options, cost, ctypes.c_void_p(costs.ctypes.data))
    call("finger_pixels", page, ctypes.byref(on_finger))
    size = cost.header_bytes + cost.map_bytes + cost.pixel_bytes
    return Entropy(size, costs.size, on_finger.value, 8 * size / costs.size,
                   _per(8 * size, on_finger.value), cost.map_bits + cost.pixel_bits,
                   not options.model and _seen(page), costs)


def mi(x: PrintLike, y: PrintLike, level: str = "default", *, pose: Optional[PoseLike] = None,
       force: bool = False, model: Models = None) -> MutualInformation:
    """Estimates what y tells of x. `force` uses any pose, and lets the estimate fall below 0."""
    call, found = Call(), _structs.Mi()
    options = options_for(call, level, y, model, pose)
    page = picture_of(x).page
    options.print = analysis_of(x)
    options.force = force
    alone, given = _room_for_costs(page), _room_for_costs(page)
    call("measure_mi", page, options, found,
         _structs.MiDetails(alone.ctypes.data, given.ctypes.data))
    overlap = found.overlap_pixels
    return MutualInformation(
        found.aligned, found.negated, found.bytes_alone, found.bytes_given, overlap,
        _per(found.bits_alone, overlap), _per(found.bits_given, overlap),
        _per(found.bits_alone - found.bits_given, overlap),
        not options.second_model and _seen(page, options.given_page.contents), alone, given)
