"""The entropy of one print, and the mutual information of one pair.

The figures have the names that `ridgez entropy --json` and `ridgez mi --json` give them.
"""

import ctypes
from dataclasses import dataclass, field
from typing import Any, Optional

import numpy as np
from numpy.typing import NDArray

from . import _structs
from ._codec import Models, options_for
from ._library import Call, library
from ._prints import PoseLike, PrintLike, analysis_of, picture_of

Costs = NDArray[np.float32]

IS_BOUND = {_structs.NOT_RECOGNISED: True, _structs.NOT_RECORDED: None, _structs.RECOGNISED: False}


@dataclass(frozen=True, eq=False)
class Entropy:
    """The size of a stream that was decoded.

    `is_bound` is False if the model recognises the print as one that it was trained on, and None
    if the model file does not record its training. A crop of a training print is not recognised.
    """

    bytes: int
    pixels: int
    finger_pixels: int
    bits_per_pixel: float
    bits_per_finger_pixel: Optional[float]
    ideal_bits: float
    seen_in_training: bool
    costs: Costs = field(repr=False)  # the bits of each pixel
    is_bound: Optional[bool]


@dataclass(frozen=True, eq=False)
class PairFigures:
    """The rates are in bits for each pixel of the overlap, and None if there is none."""

    aligned: bool
    negated: bool
    bytes_alone: int
    bytes_given: int
    overlap_pixels: int
    h_x: Optional[float]
    h_x_given_y: Optional[float]
    mi: Optional[float]


@dataclass(frozen=True, eq=False)
class MutualInformation(PairFigures):
    """What y tells of x. The rates are in bits for each pixel of the overlap, or None without one.

    `is_bound` is as in Entropy, for h_x and h_x_given_y. It is False if nothing was measured.
    """

    seen_in_training: bool
    costs_alone: Costs = field(repr=False)  # NaN outside the overlap
    costs_given: Costs = field(repr=False)
    is_bound: Optional[bool]


def _room_for_costs(page: _structs.Image) -> Costs:
    size = page.bitmap if page.kind == _structs.BILEVEL else page.raster
    return np.zeros((size.height, size.width), np.float32)


def _per(bits: float, pixels: int) -> Optional[float]:
    return bits / pixels if pixels else None


def mi_figures(found: _structs.Mi) -> dict[str, Any]:
    """The fields of a PairFigures."""
    overlap = found.overlap_pixels
    return dict(aligned=found.aligned, negated=found.negated, bytes_alone=found.bytes_alone,
                bytes_given=found.bytes_given, overlap_pixels=overlap,
                h_x=_per(found.bits_alone, overlap), h_x_given_y=_per(found.bits_given, overlap),
                mi=_per(found.bits_alone - found.bits_given, overlap))


def recognition_of(options: _structs.Options, x: _structs.Image,
                   y: Optional[_structs.Image] = None) -> int:
    """Asks each model that the measure uses about each print."""
    # Model files code only bi-level prints. None stands for the built-in models.
    files = options.models_by_is_channel if x.kind == _structs.BILEVEL else {}
    models = [files.get(False)]
    pages = [x]
    if y is not None:
        models.append(files.get(True))
        pages.append(y)
    return max(int(library.ridgez_model_recognises(model, ctypes.byref(page)))
               for model in models for page in pages)


def entropy(x: PrintLike, level: str = "default", *, model: Models = None,
            ppi: Optional[float] = None) -> Entropy:
    """Codes and decodes a print. With `ppi`, the stream holds that resolution, in a few bytes."""
    call = Call()
    options = options_for(call, level, model=model)
    page = picture_of(x).page_at(ppi)
    cost = _structs.Cost()
    costs = _room_for_costs(page)
    call("measure_entropy", page, options, cost, ctypes.c_void_p(costs.ctypes.data))
    on_finger = ctypes.c_uint64()
    call("finger_pixels", page, ctypes.byref(on_finger))
    size = cost.header_bytes + cost.map_bytes + cost.pixel_bytes
    recognition = recognition_of(options, page)
    return Entropy(bytes=size, pixels=costs.size, finger_pixels=on_finger.value,
                   bits_per_pixel=8 * size / costs.size,
                   bits_per_finger_pixel=_per(8 * size, on_finger.value),
                   ideal_bits=cost.map_bits + cost.pixel_bits,
                   seen_in_training=recognition == _structs.RECOGNISED, costs=costs,
                   is_bound=IS_BOUND[recognition])


def mi(x: PrintLike, y: PrintLike, level: str = "default", *, pose: Optional[PoseLike] = None,
       force: bool = False, model: Models = None) -> MutualInformation:
    """Estimates the bits that y saves in coding x.

    `force` uses y however poorly it aligns and whether or not it saves bits, so the estimate may
    fall below 0. To pool many pairs, use mi_by_finger.
    """
    call = Call()
    options = options_for(call, level, y, model, pose)
    page = picture_of(x).page
    options.print = analysis_of(x)
    options.force = force
    alone, given = _room_for_costs(page), _room_for_costs(page)
    found = _structs.Mi()
    call("measure_mi", page, options, found,
         _structs.MiDetails(alone.ctypes.data, given.ctypes.data))
    recognition = recognition_of(options, page, options.given_page.contents)
    return MutualInformation(
        **mi_figures(found), seen_in_training=recognition == _structs.RECOGNISED,
        costs_alone=alone, costs_given=given,
        is_bound=IS_BOUND[recognition] if found.overlap_pixels else False)
