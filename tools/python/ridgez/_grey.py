"""Grey arrays that are more than their samples: a 12-bit print, or one with alpha or tints."""

from __future__ import annotations

import operator
from typing import Any, Optional

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._help import Concise


def is_grey_type(dtype: np.dtype[Any]) -> bool:
    return dtype.kind == "u" and dtype.itemsize <= 2


class Grey(np.ndarray, metaclass=Concise):  # type: ignore[type-arg]
    """An array of uint8 or uint16 with a `maxval`, the value of white: 4095 for a 12-bit print.

    A print that was read may also have `alpha`, an array of its shape and scale, or `tints`, a
    palette with a row of red, green, blue and alpha for each value. Otherwise these are None.

    Slices, flips, quarter turns, copies and pickles keep all three. Arithmetic, or a change of
    type, may change the scale, so white is then the largest value of the type, as in any other
    array.
    """

    maxval: Optional[int]
    alpha: Optional[NDArray[Any]]
    tints: Optional[NDArray[Any]]

    def __new__(cls, pixels: ArrayLike, maxval: int) -> Grey:
        array = unmasked(pixels)
        if not is_grey_type(array.dtype):
            raise TypeError(f"a grey print is of uint8 or uint16, not of {array.dtype}")
        maxval = operator.index(maxval)
        lowest, highest = int(array.max(initial=1)), np.iinfo(array.dtype).max
        if not lowest <= maxval <= highest:
            raise ValueError(f"the maxval of these pixels must be from {lowest} to {highest}, "
                             f"not {maxval}")
        return _labelled(array, maxval, None, None)

    def __array_finalize__(self, source: Any) -> None:
        same_scale = isinstance(source, Grey) and source.dtype == self.dtype
        self.maxval = source.maxval if same_scale else None
        self.tints = source.tints if same_scale else None
        self.alpha = None  # only the methods below know where the pixels have gone

    def __getitem__(self, index: Any) -> Any:
        part = super().__getitem__(index)
        if isinstance(part, Grey) and self.alpha is not None:
            part.alpha = self.alpha[index]
        return part

    def transpose(self, *axes: Any) -> Grey:
        alpha = None if self.alpha is None else self.alpha.transpose(*axes)
        return _labelled(np.asarray(self).transpose(*axes), self.maxval, alpha, self.tints)

    @property
    def T(self) -> Grey:
        return self.transpose()

    def swapaxes(self, first: Any, second: Any) -> Grey:
        axes = list(range(self.ndim))
        axes[first], axes[second] = axes[second], axes[first]
        return self.transpose(axes)

    def copy(self, order: Any = "C") -> Grey:
        alpha = None if self.alpha is None else self.alpha.copy()
        return _labelled(np.array(self, order=order), self.maxval, alpha, self.tints)

    def __copy__(self) -> Grey:
        return self.copy("K")

    def __deepcopy__(self, memo: Any) -> Grey:
        duplicate = self.copy("K")
        duplicate.tints = None if self.tints is None else self.tints.copy()
        return duplicate

    def __array_wrap__(self, result: Any, context: Any = None, scalar: bool = False) -> Any:
        """Gives the result of arithmetic as a plain array or number."""
        if result is self:  # an operator that works in place, such as <<=
            self.maxval = self.alpha = self.tints = None
            return self
        plain = np.asarray(result)
        return plain if plain.ndim else plain[()]

    def __reduce__(self) -> tuple[Any, ...]:
        return _labelled, (np.asarray(self), self.maxval, self.alpha, self.tints)


def _labelled(array: NDArray[Any], maxval: Optional[int], alpha: Optional[NDArray[Any]],
              tints: Optional[NDArray[Any]]) -> Grey:
    grey = array.view(Grey)
    grey.maxval, grey.alpha, grey.tints = maxval, alpha, tints
    return grey


def unmasked(values: ArrayLike) -> NDArray[Any]:
    """As numpy.asarray, which would drop a mask in silence."""
    if np.ma.is_masked(values):  # type: ignore[no-untyped-call]
        raise TypeError("ridgez cannot leave out the masked values of an array; "
                        "give them a value with its filled() method")
    return np.asarray(values)


def maxval_of(pixels: NDArray[Any]) -> int:
    """A Grey to which a larger value was assigned is taken as a plain array."""
    if isinstance(pixels, Grey) and pixels.maxval and pixels.max() <= pixels.maxval:
        return pixels.maxval
    return int(np.iinfo(pixels.dtype).max)


def with_maxval(samples: NDArray[Any], maxval: int) -> NDArray[Any]:
    """A copy in the smallest type that holds the maxval. It is a Grey only if it has to be."""
    array = samples.astype(np.uint8 if maxval <= 255 else np.uint16)
    return array if maxval == np.iinfo(array.dtype).max else Grey(array, maxval)
