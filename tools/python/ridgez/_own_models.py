"""Codes a bi-level print by a model that is a Python function, and decodes it again."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, Optional

import numpy as np
from numpy.typing import NDArray

from ._coder import Costs, Decoder, Encoder, as_chance
from ._library import ArgumentError, Error, Progress

Ink = NDArray[np.bool_]
PlainModel = Callable[[Ink, int, int], Any]
ChannelModel = Callable[[Ink, int, int, Ink], Any]


class Coded(NamedTuple):
    """A code that has been decoded and compared with its print."""

    stream: bytes
    ideal_bits: float
    costs: Costs


def _read_only(pixels: bytes | bytearray, shape: tuple[int, ...]) -> Ink:
    """Unlike a view of an array, this cannot be made writable by setting its flag."""
    return np.frombuffer(memoryview(pixels).toreadonly(), np.bool_).reshape(shape)


def given(channel: ChannelModel, y: Ink) -> PlainModel:
    """The model that shows this aligned Y to a channel model."""
    shown = _read_only(y.tobytes(), y.shape)
    return lambda known, row, column: channel(known, row, column, shown)


class _Walk:
    """Asks a model about each pixel in turn. Encoding and decoding share this one walk."""

    def __init__(self, model: PlainModel, shape: tuple[int, ...],
                 progress: Optional[Progress]) -> None:
        self._model = model
        self._shape = shape
        self._progress = progress
        # The model sees these bytes through one array, so a step copies nothing.
        self._pixels = bytearray(shape[0] * shape[1])
        self._known = _read_only(self._pixels, shape)

    def run(self, stage: str, reveal: Callable[[int, float], int]) -> None:
        """`reveal` takes a pixel's number and its chance, and gives the pixel."""
        model, pixels, known = self._model, self._pixels, self._known
        height, width = self._shape
        pixels[:] = bytes(len(pixels))
        for row in range(height):
            for column in range(width):
                answer = model(known, row, column)
                try:
                    chance = as_chance(answer)
                except (TypeError, ValueError) as error:
                    raise _bad_answer(error, row, column) from None
                number = row * width + column
                pixels[number] = reveal(number, chance)
            if self._progress is not None:
                self._progress(stage, row + 1, height)


def _bad_answer(error: Exception, row: int, column: int) -> Exception:
    text = f"the model's answer for row {row}, column {column} is wrong: {error}"
    return TypeError(text) if isinstance(error, TypeError) else ArgumentError(text, "ARGUMENT")


def _not_repeatable(encoded: NDArray[np.float64], decoded: NDArray[np.float64]) -> Error:
    """Names the first pixel whose chance changed, which is at or before the first wrong one."""
    row, column = np.unravel_index(np.argmax(encoded != decoded), encoded.shape)
    return Error(f"the stream does not decode: for row {row}, column {column} the model gave "
                 f"{encoded[row, column]} when encoding, but {decoded[row, column]} when decoding. "
                 "It must give the same chances again, so a model that learns must start afresh "
                 "at row 0, column 0", "WRONG_MODEL")


def _find_chances(walk: _Walk, ink: Ink) -> NDArray[np.float64]:
    chances = np.empty(ink.shape)
    noted, pixels = chances.reshape(-1).data, ink.tobytes()

    def reveal(number: int, chance: float) -> int:
        noted[number] = chance  # type: ignore[call-overload]
        return pixels[number]

    walk.run("coding", reveal)
    return chances


def _verify(walk: _Walk, ink: Ink, stream: bytes, encoded: NDArray[np.float64]) -> None:
    """Decodes by the model's new answers. The encoder's chances only explain a failure."""
    decoder, decoded = Decoder(stream), encoded.copy()
    noted, pixels = decoded.reshape(-1).data, ink.tobytes()

    def reveal(number: int, chance: float) -> int:
        noted[number] = chance  # type: ignore[call-overload]
        try:
            is_right = decoder.decode_bit(chance) == pixels[number]
            if number == len(pixels) - 1:
                decoder.finish()
        except Error:
            is_right = False
        if not is_right:
            raise _not_repeatable(encoded, decoded)
        return pixels[number]

    walk.run("decoding", reveal)


def code_by(model: PlainModel, ink: Ink, progress: Optional[Progress]) -> Coded:
    """Calls the model twice for each pixel: once to encode, and once to decode."""
    walk = _Walk(model, ink.shape, progress)
    chances = _find_chances(walk, ink)
    encoder = Encoder()
    costs = encoder.encode_bits(ink, chances)
    stream = encoder.finish()
    _verify(walk, ink, stream, chances)
    return Coded(stream, encoder.ideal_bits, costs)
