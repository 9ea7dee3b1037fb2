"""The arithmetic coder, for a model of the caller's own."""

from __future__ import annotations

import ctypes
import threading
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _structs
from ._codec import Bytes, bytes_of
from ._grey import unmasked
from ._help import Concise
from ._library import ArgumentError, Call, Error, Handle, bytes_in, library, output

Costs = NDArray[np.float32]

NUMBER_KINDS = "biuf"  # NumPy's bool, integers and floats


def _quick_function(name: str, *argument_types: Any) -> Any:
    """It keeps the interpreter's lock, since giving that up takes longer than coding a bit."""
    prototype = ctypes.PYFUNCTYPE(ctypes.c_int, *argument_types)
    return prototype(("ridgez_" + name, library))


_encode_bit = _quick_function("encode_bit", ctypes.c_void_p, ctypes.c_bool, ctypes.c_double)
_decode_bit = _quick_function("decode_bit", ctypes.c_void_p, ctypes.c_double, ctypes.c_void_p)
library.ridgez_encoder_ideal_bits.restype = ctypes.c_double


def as_chance(value: Any) -> float:
    """Refuses what the library would refuse, but with the value in the message."""
    if not hasattr(value, "__float__") or getattr(value, "shape", ()) != ():
        raise TypeError(f"a chance is a number from 0 to 1, not {type(value).__name__}")
    chance = float(value)
    if not 0 <= chance <= 1:
        raise ArgumentError(f"a chance is a number from 0 to 1, not {chance}", "ARGUMENT")
    return chance


def _as_chances(values: ArrayLike) -> NDArray[np.float64]:
    array = unmasked(values)
    if array.dtype.kind not in NUMBER_KINDS:
        raise TypeError(f"chances are numbers from 0 to 1, not of {array.dtype}")
    # If any chance is out of range then one of the extremes is, and a NaN spreads to both.
    as_chance(array.min(initial=1))
    as_chance(array.max(initial=0))
    return np.asarray(array, np.float64, order="C")


def _as_bits(values: ArrayLike) -> NDArray[np.bool_]:
    array = unmasked(values)
    bits = np.asarray(array, np.bool_, order="C")
    if array.dtype != np.bool_ and not np.array_equal(array, bits):
        raise ValueError("bits must be 0 or 1")
    return bits


class Encoder(metaclass=Concise):
    """An arithmetic encoder. Each bit comes with its chance: the probability that it is 1.

    A chance is from 0 to 1, and counts as at least 1/65536 from either end. So a bit that was
    called impossible still decodes, and costs 16 bits. NaN or any other number is a ValueError,
    and the call then codes nothing.
    """

    def __init__(self) -> None:
        self._handle = Handle(Call(), "encoder_create", "encoder_free")
        # The library lets only one thread at a time use a coder.
        self._lock = threading.Lock()
        self._finished = False

    def _require_open(self) -> None:
        if self._finished:
            raise ValueError("the encoder has finished")

    def encode_bit(self, bit: bool, chance: float) -> None:
        """Codes one bit."""
        if bit not in (0, 1):
            raise ValueError(f"a bit must be 0 or 1, not {bit!r}")
        with self._lock:
            self._require_open()
            status = _encode_bit(self._handle.pointer, bit, as_chance(chance))
        if status:
            raise Call().exception(status, 0, "")

    def encode_bits(self, bits: ArrayLike, chances: ArrayLike) -> Costs:
        """Codes an array row by row, and gives each bit's ideal length.

        `chances` has the same shape, or is one number for all.
        """
        bit_array, chance_array = _as_bits(bits), _as_chances(chances)
        if chance_array.ndim == 0:
            chance_array = np.full(bit_array.shape, chance_array)
        if chance_array.shape != bit_array.shape:
            raise ValueError(f"the bits have the shape {bit_array.shape}, "
                             f"but the chances {chance_array.shape}")
        costs = np.empty(bit_array.shape, np.float32)
        with self._lock:
            self._require_open()
            Call()("encode_bits", self._handle, bit_array.ctypes, chance_array.ctypes, costs.size,
                   costs.ctypes)
        return costs

    @property
    def ideal_bits(self) -> float:
        """The sum of -log2 of the probability of each bit so far."""
        with self._lock:
            return float(library.ridgez_encoder_ideal_bits(self._handle))

    def finish(self) -> bytes:
        """Ends the code and gives it. It has no header, no count of its bits and no checksum."""
        with self._lock, output(_structs.Buffer) as code:
            self._require_open()
            self._finished = True
            Call()("encoder_finish", self._handle, code)
            return bytes_in(code)


def _ran_out() -> Error:
    return Error("the code has run out: it is cut short, or these are not the encoder's chances",
                 "DAMAGED")


class Decoder(metaclass=Concise):
    """Gives back the bits of an Encoder's code, if it gets the same chances in the same order."""

    def __init__(self, code: Bytes) -> None:
        data = bytes_of(code)
        self._handle = Handle(Call(), "decoder_create", "decoder_free", data, len(data))
        self._lock = threading.Lock()
        self._bit = ctypes.c_bool()
        self._bit_address = ctypes.addressof(self._bit)

    def decode_bit(self, chance: float) -> bool:
        """Decodes one bit."""
        with self._lock:
            if _decode_bit(self._handle.pointer, as_chance(chance), self._bit_address):
                raise _ran_out()
            return self._bit.value

    def decode_bits(self, chances: ArrayLike) -> NDArray[np.bool_]:
        """Decodes a bit for each chance, row by row."""
        array = _as_chances(chances)
        bits = np.empty(array.shape, np.bool_)
        count = ctypes.c_size_t(bits.size)
        with self._lock:
            if library.ridgez_decode_bits(self._handle, array.ctypes, count, bits.ctypes):
                raise _ran_out()
        return bits

    def finish(self) -> None:
        """Raises Error unless the code ends here. That shows most mistakes, but not all."""
        with self._lock:
            if library.ridgez_decoder_finish(self._handle):
                raise Error("the code does not end here: it has more bits, or these were not the "
                            "encoder's chances", "DAMAGED")
