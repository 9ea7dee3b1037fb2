"""Between arrays and the library's pages."""

import ctypes
from typing import Any, Optional

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _structs
from ._library import library

Pixels = NDArray[Any]
MAX_SIDE = 65535
INCH = 1
PPI_DENOMINATOR = 10000


def resolution_of(ppi: Optional[float]) -> _structs.Resolution:
    if ppi is None:
        return _structs.Resolution()
    if not 1 <= ppi <= 100000:
        raise ValueError(f"ppi must be from 1 to 100000, not {ppi}")
    denominator = 1 if ppi == int(ppi) else PPI_DENOMINATOR
    ratio = _structs.Ratio(round(ppi * denominator), denominator)
    return _structs.Resolution(INCH, ratio, ratio)


def page_of(pixels: ArrayLike, ppi: Optional[float] = None) -> _structs.Image:
    """A page that keeps its own copy of the pixels alive."""
    if hasattr(pixels, "getbands") and getattr(pixels, "mode") in ("1", "P"):
        raise TypeError("as an array, this Pillow image has True for paper, or palette indexes; "
                        "use ridgez.read, or ~numpy.asarray(image) for mode 1")
    array = np.asarray(pixels)
    if array.ndim != 2 or not all(1 <= side <= MAX_SIDE for side in array.shape):
        raise ValueError(f"a print has two sides of 1 to {MAX_SIDE}, not the shape {array.shape}")
    height, width = array.shape
    page = _structs.Image(resolution=resolution_of(ppi))
    data: Pixels
    if array.dtype == np.bool_:
        data = np.ascontiguousarray(np.packbits(array, axis=1))
        page.bitmap = _structs.Bitmap(width, height, data.ctypes.data)
    elif array.dtype.kind == "u" and array.dtype.itemsize <= 2:
        data = np.array(array, np.uint16, order="C")
        page.kind = _structs.GREY
        page.raster = _structs.Raster(width, height, np.iinfo(array.dtype).max, data.ctypes.data)
    else:
        raise TypeError(f"a print is of bool, uint8 or uint16, not of {array.dtype}")
    page.pixels = data
    return page


def _view(address: int, kind: Any, *shape: int) -> Pixels:
    return np.ctypeslib.as_array(ctypes.cast(address, ctypes.POINTER(kind)), shape)


def array_of(page: _structs.Image) -> Pixels:
    """A copy of the pixels. A colour page has a last axis of red, green, blue and alpha."""
    if page.kind == _structs.BILEVEL:
        bitmap = page.bitmap
        rows = _view(bitmap.bits, ctypes.c_uint8, bitmap.height, (bitmap.width + 7) // 8)
        return np.unpackbits(rows, axis=1, count=bitmap.width).view(np.bool_)
    raster = page.raster
    channels = (4,) if page.kind == _structs.COLOUR else ()
    samples = _view(raster.samples, ctypes.c_uint16, raster.height, raster.width, *channels)
    return samples.astype(np.uint8 if raster.maxval <= 255 else np.uint16)


def pages_in(image: _structs.Image) -> list[_structs.Image]:
    pages = [image]
    while pages[-1].next:
        pages.append(pages[-1].next.contents)
    return pages


def free(image: _structs.Image) -> None:
    library.ridgez_image_free(ctypes.byref(image))


def take_arrays(image: _structs.Image) -> list[Pixels]:
    """Frees an image that the library filled."""
    try:
        return [array_of(page) for page in pages_in(image)]
    finally:
        free(image)


def pick(arrays: list[Pixels], page: Optional[int]) -> Pixels:
    if page is None and len(arrays) > 1:
        raise ValueError(f"there are {len(arrays)} pages; pick one with page=, counted from 0")
    return arrays[page or 0]
