"""Entropy and mutual information of a collection, with 95% intervals over its fingers.

The figures, and their names, are those of `ridgez entropy --by-finger --json` and of
`ridgez mi --by-finger --json`. A figure that was not measured is None.
"""

from __future__ import annotations

import ctypes
import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Optional

import numpy as np
from numpy.typing import ArrayLike

from . import _structs
from ._codec import LoadedModels, Models, load_models, options_for
from ._grey import unmasked
from ._help import Concise
from ._information import entropy_in
from ._library import Call, Error, Handle, Progress, is_word, library, output, thread_count, warn
from ._measures import IS_BOUND, PairFigures, mi_figures, recognition_of
from ._omap import OMAPS
from ._own_models import PlainModel
from ._pages import check_ppi
from ._prints import PoseLike, Print, PrintLike, analysed, analysis_of, picture_of, refined
from ._region import MaskLike, Region
from ._threads import Recent, map_on_threads

Fingers = Mapping[Any, Sequence[PrintLike]]
PrintName = tuple[Any, int]  # a finger, and the index of one of its impressions
Intervals = dict[str, Optional[tuple[float, float]]]

ASSUMED_PPI = 500
MM_PER_INCH = 25.4
# Pairs come finger by finger, so a print's analysis is needed again soon or seldom.
ANALYSES_KEPT = 64
PAIR_KINDS = {_structs.PAIR_MATES: "mates", _structs.PAIR_CONTROL: "control",
              _structs.PAIR_CONTROL_AT_IDENTITY: "control_at_identity"}


class _Ends(NamedTuple):
    value: Optional[float]
    low: Optional[float]
    high: Optional[float]


class Interval(_Ends, metaclass=Concise):
    """A figure and the ends of its 95% interval, which need at least two fingers."""


@dataclass(frozen=True)
class PooledEntropy(metaclass=Concise):
    """The streams of many prints together. `intervals` has (low, high) for each rate, by name."""

    prints: int
    bytes: int
    pixels: int
    finger_pixels: int
    bits_per_pixel: float
    bits_per_finger_pixel: Optional[float]
    bits_per_mm2: Optional[float]
    ideal_bits_per_pixel: float
    intervals: Intervals
    seen_in_training: bool
    is_bound: Optional[bool]  # as in Entropy


@dataclass(frozen=True)
class EntropyByFinger(metaclass=Concise):
    """The figures of all prints in `total`, and those of each finger in the dict `fingers`.

    `too_small_to_crop` counts the prints that were left out because the crop does not fit.
    """

    total: PooledEntropy
    fingers: dict[Any, PooledEntropy] = field(repr=False)
    quantity: str
    too_small_to_crop: int


@dataclass(frozen=True)
class Pair(PairFigures):
    """A print x given y. Each is named by its finger and its index among that finger's prints.

    `kind` is "mates", "control" or "control_at_identity". The figures of mates are those of mi(),
    and the figures of a control are those of mi() with `force`.
    """

    kind: str
    x: PrintName
    y: PrintName


@dataclass(frozen=True)
class PooledMi(metaclass=Concise):
    """Many pairs together, as their total bits over their total overlap. None is clamped at 0.

    `intervals` has (low, high) for each rate, by name.
    """

    pairs: int
    aligned_pairs: int
    bytes_alone: int
    bytes_given: int
    overlap_pixels: int
    warp_bits: Optional[float]
    h_x: Optional[float]
    h_x_given_y: Optional[float]
    mi: Optional[float]
    h_x_per_mm2: Optional[float]
    h_x_given_y_per_mm2: Optional[float]
    mi_per_mm2: Optional[float]
    mi_above_control: Optional[float]  # for mates: mi less the higher control, if that is above 0
    intervals: Intervals


@dataclass(frozen=True)
class MiByFinger(metaclass=Concise):
    """The mates that align are those that share most, so report `all_pairs` beside `total`.

    total                the mates that aligned
    all_pairs            all mates, each at its best pose however poor
    control              different fingers, at the best pose found
    control_at_identity  the same with y not moved, which shows a sensor's pattern
    is_bound             as in MutualInformation
    fingers              `total` for each finger
    identical_pairs      the pairs of copies, which were left out
    """

    total: PooledMi
    all_pairs: PooledMi
    control: PooledMi
    control_at_identity: PooledMi
    seen_in_training: bool
    is_bound: Optional[bool]
    fingers: dict[Any, PooledMi] = field(repr=False)
    pairs: list[Pair] = field(repr=False)
    identical_pairs: list[tuple[PrintName, PrintName]] = field(repr=False)


def _or_none(number: float) -> Optional[float]:
    return None if math.isnan(number) else number


def _interval(found: _structs.Interval) -> Interval:
    return Interval(_or_none(found.value), _or_none(found.low), _or_none(found.high))


def interval_of_ratio(numerators: ArrayLike, denominators: ArrayLike) -> Interval:
    """The sum of the numerators over that of the denominators, given one of each for each finger.

    A finger whose denominator is 0 does not count.
    """
    above, below = (np.array(unmasked(each), np.float64) for each in (numerators, denominators))
    if above.ndim != 1 or above.shape != below.shape:
        raise ValueError("give one numerator and one denominator for each finger")
    found = _structs.Interval()
    Call()("interval_of_ratio", above.ctypes, below.ctypes, above.size, found)
    return _interval(found)


def _rate_fields(rates: Mapping[str, Interval]) -> dict[str, Any]:
    """A field for each rate's value, and the field `intervals`."""
    fields: dict[str, Any] = {name: rate.value for name, rate in rates.items()}
    fields["intervals"] = {name: None if rate.low is None else (rate.low, rate.high)
                           for name, rate in rates.items()}
    return fields


def _pixels_per_mm2(ppi: Optional[float]) -> float:
    if ppi is None:
        ppi = ASSUMED_PPI
    check_ppi(ppi)
    return float(ppi) ** 2 / MM_PER_INCH ** 2


def _names_of_prints(fingers: Fingers) -> list[PrintName]:
    """The prints in the order in which the library numbers them."""
    if not isinstance(fingers, Mapping):
        raise TypeError("give the prints as a dict, with a list of impressions for each finger")
    if not fingers:
        raise ValueError("there are no fingers")
    for finger, prints in fingers.items():
        if len(prints) == 0:
            raise ValueError(f"finger {finger!r} has no impressions")
    return [(finger, index) for finger, prints in fingers.items() for index in range(len(prints))]


class _PrintCost(NamedTuple):
    """What is kept of an Entropy, whose costs of each pixel would fill the memory."""

    bytes: int
    pixels: int
    finger_pixels: int
    ideal_bits: float
    ideal_bits_outside_mask: float
    is_bound: Optional[bool]
    quantity: str


def _bound_of_all(bounds: set[Optional[bool]]) -> Optional[bool]:
    if False in bounds:
        return False
    return None if None in bounds else True


def _pool_entropy(fingers: Sequence[Sequence[_PrintCost]], pixels_per_mm2: float) -> PooledEntropy:
    def by_finger(name: str) -> Any:
        return np.array([sum(getattr(cost, name) for cost in finger) for finger in fingers])

    sizes = by_finger("bytes")
    pixels = by_finger("pixels")
    finger_pixels = by_finger("finger_pixels")
    finger_bits = 8 * sizes - by_finger("ideal_bits_outside_mask")
    rates = {"bits_per_pixel": interval_of_ratio(8 * sizes, pixels),
             "bits_per_finger_pixel": interval_of_ratio(finger_bits, finger_pixels),
             "bits_per_mm2": interval_of_ratio(finger_bits, finger_pixels / pixels_per_mm2),
             "ideal_bits_per_pixel": interval_of_ratio(by_finger("ideal_bits"), pixels)}
    is_bound = _bound_of_all({cost.is_bound for finger in fingers for cost in finger})
    return PooledEntropy(prints=sum(map(len, fingers)), bytes=int(sizes.sum()),
                         pixels=int(pixels.sum()), finger_pixels=int(finger_pixels.sum()),
                         seen_in_training=is_bound is False, is_bound=is_bound,
                         **_rate_fields(rates))


def _group_costs(names: Sequence[PrintName], costs: Sequence[Optional[_PrintCost]],
                 region: Region) -> dict[Any, list[_PrintCost]]:
    """By finger. A print has no cost if the crop does not fit on it."""
    if not any(costs):
        raise Error(f"no square of {region.side} pixels fits on any print", "NO_FINGER")
    grouped: dict[Any, list[_PrintCost]] = {}
    for (finger, index), cost in zip(names, costs):
        if cost is not None:
            grouped.setdefault(finger, []).append(cost)
        else:
            warn(f"no square of {region.side} pixels fits on print {index} of finger {finger!r}, "
                 "so it is left out")
    return grouped


def entropy_by_finger(fingers: Fingers, level: str = "default", *, mask: MaskLike = None,
                      crop: int | None = None, seed: int = 1, ppi: float | None = None,
                      omap: str = "auto", model: Models | PlainModel = None,
                      max_pixels: int | None = None, threads: int | None = None,
                      progress: Progress | None = None) -> EntropyByFinger:
    """Measures a collection, such as {"left thumb": [print, print], "right thumb": [print]}.

    `ppi` is the program's --ppi: the streams hold that resolution, and the rate per square
    millimetre uses it. Without it, 500 is assumed. A model that is a function gets one print at a
    time, whatever `threads` is, since it may keep state.
    """
    def measure(name: PrintName) -> Optional[_PrintCost]:
        finger, index = name
        call = Call(max_pixels=max_pixels)
        try:
            found = entropy_in(call, fingers[finger][index], region, level, model, omap, ppi)
        except Error as error:
            if error.status != "NO_FINGER" or not region.side:
                raise
            return None
        return _PrintCost(*(getattr(found, figure) for figure in _PrintCost._fields))

    if not is_word(omap, *OMAPS):
        raise ValueError(f"a map belongs to one print, so omap must be one of {', '.join(OMAPS)}")
    region = Region(mask, crop, seed, max_pixels)
    pixels_per_mm2 = _pixels_per_mm2(ppi)
    names = _names_of_prints(fingers)
    costs = map_on_threads("measuring", measure, names, 1 if callable(model) else threads, progress)
    grouped = _group_costs(names, costs, region)
    by_finger = list(grouped.values())
    return EntropyByFinger(
        total=_pool_entropy(by_finger, pixels_per_mm2), quantity=by_finger[0][0].quantity,
        fingers={finger: _pool_entropy([own], pixels_per_mm2) for finger, own in grouped.items()},
        too_small_to_crop=costs.count(None))


def _describe_fingers(fingers: Fingers, sensors: Optional[Mapping[Any, Hashable]]) -> Any:
    """An array of the library's fingers, which numbers the sensors."""
    described = (_structs.Finger * len(fingers))()
    numbers: dict[Hashable, int] = {}
    for each, (finger, prints) in zip(described, fingers.items()):
        sensor = None if sensors is None else sensors[finger]
        each.impressions = len(prints)
        each.sensor = numbers.setdefault(sensor, len(numbers))
        if each.sensor != len(numbers) - 1:
            raise ValueError(f"the fingers of sensor {sensor!r} must follow one another")
    return described


def _choose_pairs(fingers: Fingers, sensors: Optional[Mapping[Any, Hashable]],
                  seed: int) -> list[_structs.Pair]:
    described = _describe_fingers(fingers, sensors)
    with output(_structs.PairList) as chosen:
        Call()("choose_pairs", described, len(described), ctypes.c_uint32(seed), chosen)
        return [_structs.Pair.from_buffer_copy(pair) for pair in chosen.pairs[:chosen.count]]


class _PairSettings(NamedTuple):
    """The arguments of mi_by_finger that say how to measure each pair."""

    level: str
    models: LoadedModels
    ppi: Optional[float]
    pose: Optional[PoseLike]
    refine: bool
    region: Region
    max_pixels: Optional[int]


class _Baseline:
    """A print x with its codes without a reference, which the first of its pairs makes."""

    def __init__(self, x: Print, settings: _PairSettings) -> None:
        call = Call(max_pixels=settings.max_pixels)
        picture = picture_of(x, call.max_pixels)
        self.print = x
        self.page = picture.page_at(settings.ppi)
        self.region = settings.region.for_library(picture.shape)
        options = options_for(call, settings.level, model=settings.models)
        options.print = analysis_of(x)
        self.handle = Handle(call, "baseline_create", "baseline_free", self.page, options)


def _measure_pair(pair: _structs.Pair, x: _Baseline, y: Print,
                  settings: _PairSettings) -> Optional[int]:
    """Fills in the pair, and tells whether the models recognise its prints.

    A copy is no second impression, and its MI would swamp the rest. So it is not measured, and
    the answer is None.
    """
    call = Call(max_pixels=settings.max_pixels)
    y_page = picture_of(y, call.max_pixels).page
    if library.ridgez_same_pixels(ctypes.byref(x.page), ctypes.byref(y_page)):
        return None
    pose = settings.pose
    if settings.refine:
        pose = refined(x.print, y, pose, call.max_pixels)
    options = options_for(call, settings.level, y, settings.models, pose)
    options.region = x.region
    call("measure_pair", x.handle, options, pair)
    return recognition_of(options, x.page, y_page)


def _pool_mi(pairs: Sequence[_structs.Pair]) -> _structs.MiPools:
    pools = _structs.MiPools()
    Call()("pool_mi", _structs.array_of(_structs.Pair, pairs), len(pairs), pools)
    return pools


def _pooled_mi(pool: _structs.MiPool) -> PooledMi:
    rates = {name + suffix: _interval(getattr(per_unit, name))
             for suffix, per_unit in (("", pool.per_pixel), ("_per_mm2", pool.per_mm2))
             for name in ("h_x", "h_x_given_y", "mi")}
    return PooledMi(pairs=pool.pairs, aligned_pairs=pool.aligned_pairs,
                    bytes_alone=pool.bytes_alone, bytes_given=pool.bytes_given,
                    overlap_pixels=pool.overlap_pixels,
                    warp_bits=pool.warp_bits if pool.overlap_pixels else None,
                    mi_above_control=_or_none(pool.mi_above_control), **_rate_fields(rates))


def _named_pair(pair: _structs.Pair, names: Sequence[PrintName]) -> Pair:
    figures = pair.mi if pair.kind == _structs.PAIR_MATES else pair.forced
    return Pair(kind=PAIR_KINDS[pair.kind], x=names[pair.x], y=names[pair.y],
                **mi_figures(figures))


def _summarize(pairs: Sequence[_structs.Pair], names: Sequence[PrintName],
               recognitions: Sequence[Optional[int]]) -> MiByFinger:
    recognition = max(each or _structs.NOT_RECOGNISED for each, pair in zip(recognitions, pairs)
                      if pair.kind == _structs.PAIR_MATES)
    pools = _pool_mi(pairs)
    by_finger: dict[Any, list[_structs.Pair]] = {}
    for pair in pairs:
        finger, _ = names[pair.x]
        by_finger.setdefault(finger, []).append(pair)
    return MiByFinger(
        total=_pooled_mi(pools.aligned_mates), all_pairs=_pooled_mi(pools.all_mates),
        control=_pooled_mi(pools.control),
        control_at_identity=_pooled_mi(pools.control_at_identity),
        seen_in_training=recognition == _structs.RECOGNISED,
        is_bound=IS_BOUND[recognition] if pools.all_mates.overlap_pixels else False,
        fingers={finger: _pooled_mi(_pool_mi(own).aligned_mates)
                 for finger, own in by_finger.items()},
        pairs=[_named_pair(pair, names) for pair in pairs if pair.measured],
        identical_pairs=[(names[pair.x], names[pair.y])
                         for pair, each in zip(pairs, recognitions)
                         if each is None and pair.kind != _structs.PAIR_CONTROL_AT_IDENTITY])


def mi_by_finger(fingers: Fingers, level: str = "default", *, pose: PoseLike | None = None,
                 refine: bool = False, mask: MaskLike = None, crop: int | None = None,
                 seed: int = 1, sensors: Mapping[Any, Hashable] | None = None,
                 ppi: float | None = None, model: Models = None, max_pixels: int | None = None,
                 threads: int | None = None, progress: Progress | None = None) -> MiByFinger:
    """Measures each print given every later impression of its finger, and given a control.

    `fingers` and `ppi` are as for entropy_by_finger. The control is a print of another finger,
    which `seed` picks. If the prints are from several sensors, give each finger's sensor in
    `sensors`, so that its controls come from the same one.
    """
    def analyse(number: int) -> Print:
        finger, index = names[number]
        return analysed(fingers[finger][index], max_pixels)

    def measure(pair: _structs.Pair) -> Optional[int]:
        pair.pixels_per_mm2 = pixels_per_mm2
        return _measure_pair(pair, baselines.get(pair.x), prints.get(pair.y), settings)

    region = Region(mask, crop, seed, max_pixels)
    settings = _PairSettings(level, load_models(model), ppi, pose, refine, region, max_pixels)
    pixels_per_mm2 = _pixels_per_mm2(ppi)
    names = _names_of_prints(fingers)
    if len(names) == len(fingers):
        raise ValueError("no finger has two impressions")
    pairs = _choose_pairs(fingers, sensors, region.seed)
    prints = Recent(analyse, ANALYSES_KEPT)
    # The pairs come in the order of x, so each thread has one baseline in use at most.
    baselines = Recent(lambda number: _Baseline(prints.get(number), settings),
                       thread_count(threads))
    recognitions = map_on_threads("measuring", measure, pairs, threads, progress)
    return _summarize(pairs, names, recognitions)
