"""Lets Pillow open streams."""

import ctypes
from typing import Any

import numpy as np
from PIL import Image, ImageFile

from . import _structs
from ._codec import STREAM_SIGNATURE, options_for
from ._grey import Grey
from ._library import Call, Error, library, output
from ._pages import Pixels, array_of, colours_of, ink_of, pages_in


def _shown(page: _structs.Image) -> tuple[Pixels, int]:
    """A page that is not bi-level with its alpha or its tints applied, and the maxval of that."""
    pixels = array_of(page)
    if isinstance(pixels, Grey) and pixels.tints is not None:
        return pixels.tints[pixels], page.appearance.tint_maxval
    if isinstance(pixels, Grey) and pixels.alpha is not None:
        pixels = np.stack([pixels, pixels, pixels, pixels.alpha], axis=-1)
    return pixels, page.raster.maxval


def _picture_of(page: _structs.Image) -> Any:
    """Pillow has no maxval, so greys and colours are stretched to the range of their type."""
    if page.kind != _structs.BILEVEL:
        pixels, maxval = _shown(page)
    elif page.palette.maxval:
        pixels, maxval = colours_of(page), page.palette.maxval
    else:
        return Image.fromarray(~ink_of(page.bitmap))
    top = 65535 if maxval > 255 and pixels.ndim == 2 else 255
    stretched = (pixels.astype(np.uint32) * top + maxval // 2) // maxval
    return Image.fromarray(stretched.astype(np.min_scalar_type(top)))


class StreamFile(ImageFile.ImageFile):  # type: ignore[misc]
    format = "RIDGEZ"
    format_description = "ridgez stream"
    tile: list[Any]

    def _open(self) -> None:
        call = Call()
        options = options_for(call)
        options.max_pixels = 2 * (Image.MAX_IMAGE_PIXELS or 0)  # where Pillow itself refuses
        stream = self.fp.read()
        with output(_structs.Image) as image:
            try:
                call("decompress", stream, len(stream), options, image)
            except Error as error:
                raise OSError(str(error)) from error
            self._pictures = [_picture_of(page) for page in pages_in(image)]
            x, y = ctypes.c_double(), ctypes.c_double()
            if library.ridgez_resolution_ppi(*map(ctypes.byref, (image.resolution, x, y))):
                self.info["dpi"] = (x.value, y.value)
        self.n_frames = len(self._pictures)
        self.is_animated = self.n_frames > 1
        self._show(0)

    def _show(self, frame: int) -> None:
        picture = self._pictures[frame]
        self._frame, self._size, self.im, self.tile = frame, picture.size, picture.im, []
        # From Pillow 10.1 on, `mode` cannot be set.
        self.__dict__.update(mode=picture.mode, _mode=picture.mode)

    def load(self) -> Any:
        return Image.Image.load(self)

    def seek(self, frame: int) -> None:
        if self._seek_check(frame):
            self._show(frame)

    def tell(self) -> int:
        return self._frame


Image.register_open(StreamFile.format, StreamFile, lambda start: start[:2] == STREAM_SIGNATURE)
Image.register_extension(StreamFile.format, ".rdz")
