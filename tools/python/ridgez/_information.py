"""entropy and mi: by the library's models, or by the caller's functions beside those."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Optional, cast

import numpy as np

from . import _structs
from ._codec import Models
from ._grey import maxval_of
from ._library import Call, Error, Progress
from ._measures import (Entropy, MutualInformation, measure_entropy, measure_mi, mi_figures,
                        size_figures)
from ._omap import OmapLike
from ._own_models import ChannelModel, Ink, PlainModel, code_by, given
from ._pages import ink_of
from ._prints import PoseLike, PrintLike, align, analysed, picture_of, refined, warp
from ._region import MaskLike, Region, part_of


def _ink_to_code(page: _structs.Image) -> Ink:
    if page.kind != _structs.BILEVEL:
        raise Error("a model that is a function codes only bi-level prints; use binarize first",
                    "NOT_BILEVEL")
    return ink_of(page.bitmap)


def entropy(x: PrintLike, level: str = "default", *, mask: MaskLike = None,
            crop: int | None = None, seed: int = 1, omap: OmapLike = "auto",
            model: Models | PlainModel = None, ppi: float | None = None,
            max_pixels: int | None = None, threads: int | None = None,
            progress: Progress | None = None) -> Entropy:
    """Codes and decodes a print. With `ppi`, the stream holds that resolution, in a few bytes.

    With omap="given" it makes the print's orientation map O, and measures H(X|O).

    `model` may be a function model(known, row, column) that gives the chance of ink, from 0 to 1.
    `known` is a read-only array of the print's shape, in which that pixel and all later ones are
    False. The function is called for each pixel, row by row, and then again to decode. It could
    hold the print elsewhere, so the size is not certified as a bound.
    """
    region = Region(mask, crop, seed, max_pixels)
    call = Call(None, max_pixels, progress, threads)
    return entropy_in(call, x, region, level, model, omap, ppi)


def entropy_in(call: Call, x: PrintLike, region: Region, level: str, model: Models | PlainModel,
               omap: OmapLike, ppi: Optional[float]) -> Entropy:
    whole = picture_of(x, call.max_pixels)
    part = part_of(whole, ppi, region)
    if not callable(model):
        return measure_entropy(call, whole, part, level, model, omap)
    ink = _ink_to_code(part.page)
    builtin = measure_entropy(call, whole, part, level, None, omap)
    coded = code_by(model, ink, call.progress)
    return Entropy(**size_figures(len(coded.stream), coded.costs, builtin.finger_pixels, part),
                   ideal_bits=coded.ideal_bits, seen_in_training=False, is_bound=None,
                   quantity=builtin.quantity, stream=coded.stream, builtin=builtin)


def _pair_of_functions(model: Any) -> Optional[tuple[PlainModel, ChannelModel]]:
    """None if the model is of files."""
    members = model if isinstance(model, Sequence) else [model]
    if not any(map(callable, members)):
        return None
    if len(members) != 2 or not all(map(callable, members)):
        raise TypeError("give two functions, as model=(plain, channel)")
    return members[0], members[1]


def _aligned_ink(x: PrintLike, y: PrintLike, pose: PoseLike) -> Ink:
    warped = warp(x, y, pose)
    return np.asarray(warped <= maxval_of(warped) // 2)


def _mi_by_functions(call: Call, x: PrintLike, y: PrintLike, level: str,
                     functions: tuple[PlainModel, ChannelModel], pose: Optional[PoseLike],
                     force: bool, region: Region) -> MutualInformation:
    """The library's measure gives the overlap and the warp's bits, and the functions the costs."""
    plain, channel = functions
    if region.side:
        raise ValueError("with models that are functions, cut the square first with crop()")
    x, y = analysed(x, call.max_pixels), analysed(y, call.max_pixels)
    ink = _ink_to_code(picture_of(x, call.max_pixels).page)
    if pose is None:
        pose = align(x, y, progress=call.progress)
    builtin = measure_mi(call, x, y, level, None, pose, force, region)
    warp_bits = builtin.warp_bits
    if warp_bits == 0:  # the built-in models did without y, but the functions will use it
        warp_bits = measure_mi(call, x, y, level, None, pose, True, region).warp_bits

    alone = with_y = code_by(plain, ink, call.progress)
    if builtin.aligned or force:
        with_y = code_by(given(channel, _aligned_ink(x, y, pose)), ink, call.progress)
    outside = np.isnan(builtin.costs_alone)
    costs_alone = np.where(outside, np.float32(np.nan), alone.costs)
    costs_given = np.where(outside, np.float32(np.nan), with_y.costs)
    found = _structs.Mi(builtin.aligned, builtin.negated, bytes_alone=len(alone.stream),
                        bytes_given=len(with_y.stream), overlap_pixels=builtin.overlap_pixels,
                        warp_bits=warp_bits or 0)
    found.bits_alone = np.nansum(costs_alone, dtype=np.float64)
    found.bits_given = np.nansum(costs_given, dtype=np.float64) + found.warp_bits
    return replace(builtin, **mi_figures(found), seen_in_training=False, costs_alone=costs_alone,
                   costs_given=costs_given, is_bound=None if found.overlap_pixels else False,
                   stream_alone=alone.stream, stream_given=with_y.stream, builtin=builtin)


def mi(x: PrintLike, y: PrintLike, level: str = "default", *, pose: PoseLike | None = None,
       refine: bool = False, force: bool = False, mask: MaskLike = None, crop: int | None = None,
       seed: int = 1, model: Models | tuple[PlainModel, ChannelModel] = None,
       max_pixels: int | None = None, threads: int | None = None,
       progress: Progress | None = None) -> MutualInformation:
    """Estimates the bits that y saves in coding x.

    `force` uses y however poorly it aligns and whether or not it saves bits, so the estimate may
    fall below 0. To pool many pairs, use mi_by_finger.

    `model` may be two functions: plain(known, row, column), as in entropy, and
    channel(known, row, column, y). This y is all of the aligned y, in the shape of x, with True for
    ink. Their estimate may always fall below 0, and a weak plain model inflates it.
    """
    call, region = Call(None, max_pixels, progress, threads), Region(mask, crop, seed, max_pixels)
    functions = _pair_of_functions(model)
    if refine:
        x, y = analysed(x, max_pixels), analysed(y, max_pixels)
        pose = refined(x, y, pose, max_pixels)
    if functions is None:
        return measure_mi(call, x, y, level, cast(Models, model), pose, force, region)
    return _mi_by_functions(call, x, y, level, functions, pose, force, region)
