"""Converts between NumPy arrays and the library's pages."""

import ctypes
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Optional

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _structs
from ._grey import Grey, is_grey_type, maxval_of, unmasked, with_maxval
from ._library import Call, Error, library

Pixels = NDArray[Any]
MAX_SIDE = 65535
MAX_DEPTH = 16
INCH = 1
MAX_PPI = 100000
PPI_DENOMINATOR = 10000


def check_ppi(ppi: float) -> None:
    if not 1 <= ppi <= MAX_PPI:
        raise ValueError(f"ppi must be from 1 to {MAX_PPI}, not {ppi}")


def resolution_of(ppi: Optional[float]) -> _structs.Resolution:
    if ppi is None:
        return _structs.Resolution()
    check_ppi(ppi)
    denominator = 1 if ppi == int(ppi) else PPI_DENOMINATOR
    ratio = _structs.Ratio(round(ppi * denominator), denominator)
    return _structs.Resolution(INCH, ratio, ratio)


def _checked(pixels: ArrayLike, max_pixels: int) -> Pixels:
    """Refuses an array that is not a print. This comes before any copy, which could be huge."""
    if hasattr(pixels, "getbands") and getattr(pixels, "mode") in ("1", "P"):
        raise TypeError("as an array, this Pillow image has True for paper, or palette indexes; "
                        "use ridgez.read, or ~numpy.asarray(image) for mode 1")
    array = np.asanyarray(pixels)
    if array.ndim != 2 or not all(1 <= side <= MAX_SIDE for side in array.shape):
        raise ValueError(f"a print has two sides of 1 to {MAX_SIDE}, not the shape {array.shape}")
    if array.dtype != np.bool_ and not is_grey_type(array.dtype):
        raise TypeError(f"a print is of bool, uint8 or uint16, not of {array.dtype}")
    if array.size > max_pixels:
        height, width = array.shape
        raise Error(f"{width}x{height} is over the limit of {max_pixels} pixels", "LIMIT")
    return array


def _borrow(page: _structs.Image) -> _structs.Image:
    """A copy that shares the page's pixels, and keeps them alive."""
    copy = _structs.Image.from_buffer_copy(page)
    copy.kept = page
    return copy


def page_of_bits(ink: Pixels) -> _structs.Image:
    height, width = ink.shape
    rows = np.ascontiguousarray(np.packbits(ink, axis=1))
    page = _structs.Image(bitmap=_structs.Bitmap(width, height, rows.ctypes.data))
    page.kept = rows
    return page


def _grey_page(samples: Pixels, maxval: int) -> _structs.Image:
    """A grey page, however few values it has."""
    height, width = samples.shape
    words = np.array(samples, np.uint16, order="C")
    page = _structs.Image(kind=_structs.GREY,
                          raster=_structs.Raster(width, height, maxval, words.ctypes.data))
    page.kept = [words]
    return page


def _page_with_appearance(grey: Grey, maxval: int) -> _structs.Image:
    page = _grey_page(grey, maxval)

    def address_of(values: Pixels, shape: tuple[int, ...]) -> int:
        if values.shape != shape:
            raise ValueError(f"the print's alpha or tints need the shape {shape}")
        words = np.array(values, np.uint16, order="C")
        page.kept.append(words)
        return int(words.ctypes.data)

    if grey.alpha is not None:
        page.appearance.alpha = address_of(grey.alpha, grey.shape)
    if grey.tints is not None:
        page.appearance.tints = address_of(grey.tints, (maxval + 1, 4))
        page.appearance.tint_maxval = maxval_of(grey.tints)
    return page


@contextmanager
def kept_image() -> Iterator[_structs.Image]:
    """An image for the library to fill. It is freed once nothing refers to it."""
    page = _structs.Image()
    try:
        yield page
    finally:
        # The finalizer gets a copy, since a reference to the page would keep it alive.
        filled = _structs.Image.from_buffer_copy(page)
        weakref.finalize(page, library.ridgez_image_free, ctypes.byref(filled)).atexit = False


def page_of_file(call: Call, file: bytes) -> _structs.Image:
    with kept_image() as page:
        call("image_read", file, len(file), _structs.ReadOptions(max_pixels=call.max_pixels), page)
    return page


def _page_of_greys(greys: Pixels, maxval: int) -> _structs.Image:
    """The library reads them as a PGM, so it alone decides what is bi-level, and what is ink."""
    height, width = greys.shape
    samples = np.ascontiguousarray(greys, ">u2" if maxval > 255 else "u1")
    file = b"P5 %d %d %d\n" % (width, height, maxval) + samples.data
    page = page_of_file(Call(max_pixels=greys.size), file)
    page.format = _structs.FORMAT_UNKNOWN
    return page


class Picture:
    """A copy of an array's pixels, in the forms that the library needs."""

    def __init__(self, pixels: ArrayLike, max_pixels: int) -> None:
        array = _checked(pixels, max_pixels)
        self.shape = array.shape
        plain = unmasked(array)
        self._maxval = 0 if array.dtype == np.bool_ else maxval_of(array)
        # `page` is what the program would read from a file of the same picture.
        if array.dtype == np.bool_:
            self.page = page_of_bits(plain)
        elif isinstance(array, Grey) and (array.alpha is not None or array.tints is not None):
            self.page = _page_with_appearance(array, self._maxval)
        else:
            self.page = _page_of_greys(plain, self._maxval)

    def page_at(self, ppi: Optional[float]) -> _structs.Image:
        """The page with this resolution, or with none."""
        page = _borrow(self.page)
        page.resolution = resolution_of(ppi)
        return page

    def page_to_store(self, ppi: Optional[float] = None) -> _structs.Image:
        """A page that array_of turns back into the array.

        A black and white page needs no palette. It gets one here all the same, so that an array
        of 0 and 255 does not come back as bool.
        """
        page, white = self.page_at(ppi), self._maxval
        if white and page.kind == _structs.BILEVEL and not page.palette.maxval:
            page.palette = _structs.Palette(white, (white, white, white, white), (0, 0, 0, white))
        return page

    def grey_pages(self) -> Iterator[_structs.Image]:
        """The samples as a grey page of each depth that holds them. An array of bool has none."""
        if not self._maxval:
            return
        samples = array_of(self.page_to_store())
        for depth in range(int(samples.max(initial=1)).bit_length(), MAX_DEPTH + 1):
            yield _grey_page(samples, 2 ** depth - 1)


def _view(address: int, kind: Any, *shape: int) -> Pixels:
    return np.ctypeslib.as_array(ctypes.cast(address, ctypes.POINTER(kind)), shape)


def ink_of(bitmap: _structs.Bitmap) -> Pixels:
    rows = _view(bitmap.bits, ctypes.c_uint8, bitmap.height, (bitmap.width + 7) // 8)
    return np.unpackbits(rows, axis=1, count=bitmap.width).view(np.bool_)


def colours_of(page: _structs.Image) -> Pixels:
    """A bi-level page in the colours of its palette: one sample a pixel if they are grey."""
    palette = page.palette
    colours = np.array([palette.paper, palette.ink], np.uint16)
    is_grey = (colours[:, :3] == colours[:, :1]).all() and (colours[:, 3] == palette.maxval).all()
    values = colours[:, 0] if is_grey else colours
    return with_maxval(values[ink_of(page.bitmap).view(np.uint8)], palette.maxval)


def array_of(page: _structs.Image) -> Pixels:
    """A copy of the pixels. A colour page has a last axis of red, green, blue and alpha."""
    if page.kind == _structs.BILEVEL:
        was_array_of_greys = page.palette.maxval and page.format == _structs.FORMAT_UNKNOWN
        return colours_of(page) if was_array_of_greys else ink_of(page.bitmap)
    raster = page.raster
    channels = (4,) if page.kind == _structs.COLOUR else ()
    samples = _view(raster.samples, ctypes.c_uint16, raster.height, raster.width, *channels)
    array, appearance = with_maxval(samples, raster.maxval), page.appearance
    if not appearance.alpha and not appearance.tints:
        return array
    grey = Grey(array, raster.maxval)
    if appearance.alpha:
        grey.alpha = _view(appearance.alpha, ctypes.c_uint16, *grey.shape).astype(grey.dtype)
    else:
        tints = _view(appearance.tints, ctypes.c_uint16, raster.maxval + 1, 4)
        grey.tints = with_maxval(tints, appearance.tint_maxval)
    return grey


def pages_in(image: _structs.Image) -> list[_structs.Image]:
    pages = [image]
    while pages[-1].next:
        pages.append(pages[-1].next.contents)
    return pages


def arrays_in(image: _structs.Image) -> list[Pixels]:
    return [array_of(page) for page in pages_in(image)]


def pick(arrays: list[Pixels], page: Optional[int]) -> Pixels:
    if page is None and len(arrays) > 1:
        raise ValueError(f"there are {len(arrays)} pages; pick one with page=, counted from 0")
    return arrays[page or 0]
