"""The structures of the installed headers, each named as there without its prefix."""

from collections.abc import Sequence
from ctypes import (CFUNCTYPE, POINTER, Structure, c_bool, c_char, c_char_p, c_double, c_float,
                    c_int, c_int64, c_size_t, c_uint, c_uint8, c_uint16, c_uint32, c_uint64,
                    c_void_p, sizeof)
from typing import Any

BILEVEL, GREY, COLOUR = range(3)
FORMAT_UNKNOWN = 0
MAX_NAME = 4095
SOUND, MENDED, INCOMPLETE = range(3)
NOT_RECOGNISED, NOT_RECORDED, RECOGNISED = range(3)
PAIR_MATES, PAIR_CONTROL, PAIR_CONTROL_AT_IDENTITY = range(3)
PROGRESS = CFUNCTYPE(c_bool, c_void_p, c_char_p, c_uint64, c_uint64)
MESSAGE = CFUNCTYPE(None, c_void_p, c_int, c_char_p)
SINK = CFUNCTYPE(c_bool, c_void_p, c_void_p, c_size_t)
SUPPLIER = CFUNCTYPE(c_bool, c_void_p, c_void_p, c_size_t, POINTER(c_size_t))


def _of(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


def _reserved(words: int) -> list[tuple[str, Any]]:
    return [("reserved", c_uint64 * words)]


def array_of(kind: Any, items: Sequence[Structure]) -> Any:
    return (kind * len(items))(*items)


class Monitor(Structure):
    _fields_ = [("progress", PROGRESS), ("message", MESSAGE), ("context", c_void_p), *_reserved(2)]


class Bitmap(Structure):
    _fields_ = [*_of(c_uint32, "width height"), ("bits", c_void_p)]


class Raster(Structure):
    _fields_ = [*_of(c_uint32, "width height"), ("maxval", c_uint16), ("samples", c_void_p)]


class Palette(Structure):
    _fields_ = [("maxval", c_uint16), *_of(c_uint16 * 4, "paper ink")]


class Ratio(Structure):
    _fields_ = _of(c_uint32, "numerator denominator")


class Resolution(Structure):
    _fields_ = [("unit", c_int), *_of(Ratio, "x y")]


class Buffer(Structure):
    _fields_ = [("data", c_void_p), ("size", c_size_t)]


class Appearance(Structure):
    _fields_ = [*_of(c_void_p, "alpha tints"), ("tint_maxval", c_uint16),
                ("reserved", c_uint16 * 3)]


class Image(Structure):
    pass


Image._fields_ = [
    ("bitmap", Bitmap), ("palette", Palette), ("resolution", Resolution), ("format", c_int),
    ("text", Buffer), ("next", POINTER(Image)), ("kind", c_int), *_of(c_bool, "binarized lossy"),
    ("raster", Raster), ("appearance", Appearance), *_reserved(8 - sizeof(Appearance) // 8)]


class ReadOptions(Structure):
    _fields_ = [("max_pixels", c_uint64), ("monitor", POINTER(Monitor)),
                *_of(c_bool, "bilevel_only no_colour skip_lossy"),
                *_of(c_uint32, "raw_width raw_height"), *_reserved(5)]


class ListedImage(Structure):
    _fields_ = [("status", c_int), ("cause", c_char_p), ("page", Image), *_reserved(2)]


class ImageList(Structure):
    _fields_ = [("images", POINTER(ListedImage)), ("count", c_size_t)]


class BinarizeOptions(Structure):
    _fields_ = [("method", c_int), *_of(c_bool, "no_mask invert"), ("resolution", Resolution),
                ("monitor", POINTER(Monitor)), *_reserved(6)]


class Binarizer(Structure):
    _fields_ = [("method", c_int), *_of(c_bool, "no_mask invert"), ("scale", c_uint16)]


class Pose(Structure):
    _fields_ = _of(c_double, "angle scale_x scale_y shift_x shift_y")


class Alignment(Structure):
    _fields_ = [*_of(c_bool, "aligned negated rigid reversed"), ("score", c_double),
                ("reason", c_char_p), ("pose", Pose), ("matrix", c_double * 6),
                ("stretch", c_float * 64), *_reserved(8)]


class Minutia(Structure):
    _fields_ = [*_of(c_double, "x y angle quality"), ("bifurcation", c_bool), *_reserved(2)]


class MinutiaList(Structure):
    _fields_ = [("minutiae", POINTER(Minutia)), ("count", c_size_t)]


class Square(Structure):
    _fields_ = _of(c_uint32, "left top side reserved")


class Region(Structure):
    _fields_ = [("mask", POINTER(Bitmap)), ("reserved_pointer", c_void_p),
                *_of(c_uint32, "crop seed")]


class Options(Structure):
    _fields_ = [
        *_of(c_void_p, "model given"), ("max_pixels", c_uint64), *_of(c_int, "level omap deform"),
        ("given_page", POINTER(Image)), *_of(c_void_p, "second_model cache"),
        ("monitor", POINTER(Monitor)), *_of(c_void_p, "print given_print"),
        ("alignment", POINTER(Alignment)), *_of(c_bool, "force strict"),
        *_of(c_uint32, "raw_width raw_height"), ("resolution", Resolution),
        ("given_map", POINTER(Image)), ("binarizer", Binarizer), ("region", Region),
        ("threads", c_uint), ("reserved_word", c_uint32), *_reserved(10 - sizeof(Region) // 8)]


class Info(Structure):
    _fields_ = [
        ("version", c_uint), *_of(c_uint32, "width height pages"), ("pixels", c_uint64),
        ("palette", Palette), ("resolution", Resolution), ("format", c_int), ("checksum", c_uint32),
        ("model", c_char_p), ("model_checksum", c_uint32), ("conditional", c_int),
        ("reference_checksum", c_uint32), ("text_bytes", c_size_t), *_of(c_int, "content kind"),
        ("maxval", c_uint16), ("binarized", c_bool), ("file_size", c_uint64),
        ("binarizer", Binarizer), *_of(c_bool, "has_alpha has_tints has_level needs_map"),
        ("level", c_int), *_of(c_uint32, "map_checksum wsq_images"), ("wsq_pixels", c_uint64),
        *_reserved(4)]


class Cost(Structure):
    _fields_ = [*_of(c_size_t, "header_bytes text_bytes warp_bytes map_bytes pixel_bytes"),
                *_of(c_double, "warp_bits map_bits pixel_bits"), ("map_block", c_uint),
                ("recipe_bytes", c_size_t), *_reserved(8)]


class Mi(Structure):
    _fields_ = [*_of(c_bool, "aligned negated"),
                *_of(c_uint64, "bytes_alone bytes_given overlap_pixels"),
                *_of(c_double, "bits_alone bits_given warp_bits"), ("crop", Square), *_reserved(6)]


class MiDetails(Structure):
    _fields_ = [*_of(c_void_p, "costs_alone costs_given stream_alone stream_given"), *_reserved(4)]


class Interval(Structure):
    _fields_ = [*_of(c_double, "value low high"), *_reserved(2)]


class Finger(Structure):
    _fields_ = [*_of(c_size_t, "impressions sensor"), *_reserved(2)]


class Pair(Structure):
    _fields_ = [*_of(c_size_t, "x y finger"), ("kind", c_int), ("measured", c_bool),
                *_of(Mi, "mi forced"), ("pixels_per_mm2", c_double), *_reserved(4)]


class PairList(Structure):
    _fields_ = [("pairs", POINTER(Pair)), ("count", c_size_t)]


class MiRates(Structure):
    _fields_ = _of(Interval, "h_x h_x_given_y mi")


class MiPool(Structure):
    _fields_ = [*_of(c_uint64, "pairs aligned_pairs bytes_alone bytes_given overlap_pixels"),
                *_of(c_double, "bits_alone bits_given warp_bits overlap_mm2"),
                *_of(MiRates, "per_pixel per_mm2"), ("mi_above_control", c_double), *_reserved(8)]


class MiPools(Structure):
    _fields_ = [*_of(MiPool, "aligned_mates all_mates control control_at_identity"), *_reserved(8)]


class IdentifyOptions(Structure):
    _fields_ = [("top", c_size_t), ("limits_angle", c_bool), ("max_angle", c_double),
                *_of(c_uint32, "crop seed"), ("coding", POINTER(Options)),
                ("monitor", POINTER(Monitor)), ("threads", c_uint), *_reserved(8)]


class Match(Structure):
    _fields_ = [("name", c_char_p), ("accepted", c_bool), *_of(c_double, "score bits warp_bits"),
                ("alignment", Alignment), *_reserved(4)]


class Identification(Structure):
    _fields_ = [("matches", POINTER(Match)), ("count", c_size_t), ("threshold", c_double),
                ("reason", c_char_p), ("crop", Square), *_reserved(4)]


class Entry(Structure):
    _fields_ = [("name", c_char_p), ("position", c_uint64), *_of(c_uint32, "hash reserved")]


class Attributes(Structure):
    _fields_ = [("seconds", c_int64), ("nanoseconds", c_uint32), *_of(c_uint, "mode hidden"),
                ("reserved", c_uint32 * 3)]


class EntryInfo(Structure):
    _fields_ = [
        ("attributes", Attributes), *_of(c_uint32, "width height pages"), ("format", c_int),
        ("resolution", Resolution), ("model", c_char_p), ("bytes", c_uint64), ("depth", c_uint),
        ("copy", c_bool), ("reference", c_char * (MAX_NAME + 1)), *_of(c_int, "content kind"),
        ("file_size", c_uint64), *_of(c_bool, "binarized sensor corrected link has_level"),
        ("reserved_bytes", c_uint8 * 3), ("level", c_int),
        *_of(c_uint32, "wsq_images reserved_word"), *_reserved(6)]


class Visit(Structure):
    _fields_ = [("index", c_size_t), ("entry", POINTER(Entry)), ("info", POINTER(EntryInfo)),
                ("image", POINTER(Image)), *_reserved(4)]


VISITOR = CFUNCTYPE(c_int, c_void_p, POINTER(Visit))


class Event(Structure):
    _fields_ = [("kind", c_int), *_of(c_char_p, "name path"), ("status", c_int), ("text", c_char_p),
                *_reserved(4)]


NOTIFY = CFUNCTYPE(None, c_void_p, POINTER(Event))


class ArchiveReport(Structure):
    _fields_ = [("health", c_int), *_of(c_uint64, "entries lost corrected missing"),
                *_of(c_uint64, "damaged_bytes unfinished_bytes"),
                *_of(c_uint64, "parity_bytes unprotected_bytes mended_bytes"),
                ("parity_used", c_double), *_reserved(2)]


class ArchiveOptions(Structure):
    _fields_ = [("monitor", POINTER(Monitor)), ("notify", NOTIFY), ("context", c_void_p),
                ("threads", c_uint), ("max_pixels", c_uint64), ("level", c_int),
                *_of(c_bool, "no_references replace repair image_only strip"),
                ("binarize", c_void_p), ("resolution", Resolution),
                *_of(c_uint32, "raw_width raw_height"), ("parity", c_int), ("quick", c_bool),
                ("dry_run", c_bool), ("reserved_bytes", c_uint8 * 2), *_reserved(7)]


class Source(Structure):
    _fields_ = [*_of(c_char_p, "name path"), ("file", POINTER(Buffer)), ("image", POINTER(Image)),
                ("attributes", c_void_p), ("no_follow", c_bool), ("padding", c_uint8 * 7),
                *_reserved(3)]
