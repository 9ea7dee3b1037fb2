"""The entropy of one print and the mutual information of one pair, as the library measures them.

The figures have the names that `ridgez entropy --json` and `ridgez mi --json` give them.
"""

from __future__ import annotations

import builtins
import ctypes
from dataclasses import dataclass, field
from typing import Any, Optional

import numpy as np

from . import _structs
from ._codec import Models, options_for
from ._coder import Costs
from ._help import Concise
from ._library import Call, is_word, library
from ._omap import OMAPS, OmapLike, omap as make_omap
from ._pages import Picture, array_of
from ._prints import PoseLike, PrintLike, analysis_of, picture_of
from ._region import Part, Region, Square, square_from

# Two sums of the same costs, in different orders, differ by less than this.
ROUNDING_BITS = 1e-3
IS_BOUND = {_structs.NOT_RECOGNISED: True, _structs.NOT_RECORDED: None, _structs.RECOGNISED: False}


@dataclass(frozen=True, eq=False)
class Entropy(metaclass=Concise):
    """The size of a stream that was decoded.

    `is_bound` is False if the model recognises the print as one that it was trained on, and None
    if the model file does not record its training. A crop of a training print is not recognised.
    `costs` has the bits of each pixel. `quantity` is "H(X|O)" if a map was given, or else "H(X)".

    A mask takes the place of the finger, and bits_per_finger_pixel then leaves out
    `ideal_bits_outside_mask`. With a `crop`, all figures and the costs are of that square.

    For a model that is a function, `is_bound` is None, `stream` is its code, and `builtin` is what
    ridgez's own model gives. That code has no header, so `ideal_bits` is the figure to compare.
    """

    bytes: int
    pixels: int
    finger_pixels: int
    bits_per_pixel: float
    bits_per_finger_pixel: Optional[float]
    ideal_bits: float
    seen_in_training: bool
    costs: Costs = field(repr=False)
    is_bound: Optional[bool]
    quantity: str
    ideal_bits_outside_mask: float
    crop: Optional[Square]
    stream: Optional[builtins.bytes] = field(default=None, repr=False)
    builtin: Optional[Entropy] = None


@dataclass(frozen=True, eq=False)
class PairFigures(metaclass=Concise):
    """The rates are in bits for each pixel of the overlap, and None if there is none."""

    aligned: bool
    negated: bool
    bytes_alone: int
    bytes_given: int
    overlap_pixels: int
    warp_bits: Optional[float]
    h_x: Optional[float]
    h_x_given_y: Optional[float]
    mi: Optional[float]
    crop: Optional[Square]


@dataclass(frozen=True, eq=False)
class MutualInformation(PairFigures):
    """What y tells of x. The rates are in bits for each pixel of the overlap, or None without one.

    `costs_alone` and `costs_given` have the bits of each pixel, and NaN outside the overlap. So
    mi * overlap_pixels is nansum(costs_alone - costs_given) - warp_bits.

    `is_bound` is as in Entropy, for h_x and h_x_given_y. It is False if nothing was measured.
    `y_binarized` tells that x is bi-level and y was not. A mask takes the place of the overlap.

    For models that are functions, `builtin` is what ridgez's own models give, and `stream_alone`
    and `stream_given` are the two codes. The second holds no warp, but h_x_given_y pays for one.
    """

    seen_in_training: bool
    costs_alone: Costs = field(repr=False)
    costs_given: Costs = field(repr=False)
    is_bound: Optional[bool]
    y_binarized: bool
    stream_alone: Optional[bytes] = field(default=None, repr=False)
    stream_given: Optional[bytes] = field(default=None, repr=False)
    builtin: Optional[MutualInformation] = None


def _per(bits: float, pixels: int) -> Optional[float]:
    return bits / pixels if pixels else None


def size_figures(size: int, costs: Costs, finger_pixels: int, part: Part) -> dict[str, Any]:
    """The fields of an Entropy that follow from the size of its stream and the pixels' costs."""
    outside = 0.0 if part.mask is None else float(costs[~part.mask].sum(dtype=np.float64))
    return dict(bytes=size, pixels=costs.size, finger_pixels=finger_pixels, costs=costs,
                bits_per_pixel=8 * size / costs.size, ideal_bits_outside_mask=outside,
                bits_per_finger_pixel=_per(8 * size - outside, finger_pixels), crop=part.square)


def mi_figures(found: _structs.Mi) -> dict[str, Any]:
    """The fields of a PairFigures."""
    overlap = found.overlap_pixels
    return dict(aligned=found.aligned, negated=found.negated, bytes_alone=found.bytes_alone,
                bytes_given=found.bytes_given, overlap_pixels=overlap,
                warp_bits=found.warp_bits if overlap else None,
                h_x=_per(found.bits_alone, overlap), h_x_given_y=_per(found.bits_given, overlap),
                mi=_per(found.bits_alone - found.bits_given, overlap),
                crop=square_from(found.crop))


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


def _count_finger_pixels(part: Part) -> int:
    if part.mask is not None:
        return int(np.count_nonzero(part.mask))
    count = ctypes.c_uint64()
    Call()("finger_pixels", part.page, ctypes.byref(count))
    return count.value


def measure_entropy(call: Call, whole: Picture, part: Part, level: str, model: Models,
                    omap: OmapLike) -> Entropy:
    if is_word(omap, "given"):
        omap = make_omap(array_of(part.page), max_pixels=call.max_pixels)
    elif part.square and not is_word(omap, *OMAPS):
        raise ValueError('a map is of a whole print, so with a crop use omap="given"')
    options = options_for(call, level, model=model, omap=omap)
    cost = _structs.Cost()
    costs = np.zeros(part.shape, np.float32)
    call("measure_entropy", part.page, options, cost, costs.ctypes)
    size = cost.header_bytes + cost.map_bytes + cost.pixel_bytes
    recognition = recognition_of(options, whole.page)
    return Entropy(**size_figures(size, costs, _count_finger_pixels(part), part),
                   ideal_bits=cost.map_bits + cost.pixel_bits,
                   seen_in_training=recognition == _structs.RECOGNISED,
                   is_bound=IS_BOUND[recognition],
                   quantity="H(X|O)" if options.given_map else "H(X)")


def _share_out_map(costs: Costs, bits: float, overlap_pixels: int) -> None:
    """The bits for an orientation map belong to no pixel, so each pixel gets an even share."""
    map_bits = bits - np.nansum(costs, dtype=np.float64)
    if map_bits > ROUNDING_BITS:
        costs += map_bits / overlap_pixels


def measure_mi(call: Call, x: PrintLike, y: PrintLike, level: str, model: Models,
               pose: Optional[PoseLike], force: bool, region: Region) -> MutualInformation:
    options = options_for(call, level, y, model, pose)
    picture = picture_of(x, call.max_pixels)
    options.print = analysis_of(x)
    options.force = force
    options.region = options.kept = region.for_library(picture.shape)
    alone, given = (np.zeros(picture.shape, np.float32) for _ in range(2))
    found = _structs.Mi()
    call("measure_mi", picture.page, options, found,
         _structs.MiDetails(alone.ctypes.data, given.ctypes.data))
    if not force and found.bits_given == found.bits_alone:  # y saved nothing, and so is not used
        given = alone.copy()
    _share_out_map(alone, found.bits_alone, found.overlap_pixels)
    _share_out_map(given, found.bits_given - found.warp_bits, found.overlap_pixels)
    y_page = options.given_page.contents
    recognition = recognition_of(options, picture.page, y_page)
    return MutualInformation(
        **mi_figures(found), seen_in_training=recognition == _structs.RECOGNISED,
        costs_alone=alone, costs_given=given, y_binarized=picture.page.kind != y_page.kind,
        is_bound=IS_BOUND[recognition] if found.overlap_pixels else False)
