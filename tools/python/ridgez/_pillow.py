"""Lets Pillow open streams."""

from typing import Any

import numpy as np
from PIL import Image, ImageFile

from . import _structs
from ._codec import STREAM_SIGNATURE, options_for
from ._grey import Grey
from ._info import ppi_of
from ._library import Call, Error, output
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
    fp: Any

    def _open(self) -> None:
        # Pillow itself refuses an image of twice its limit.
        call = Call(max_pixels=int(2 * (Image.MAX_IMAGE_PIXELS or 0)) or None)
        options = options_for(call)
        stream = self.fp.read()
        with output(_structs.Image) as image:
            try:
                call("decompress", stream, len(stream), options, image)
            except Error as error:
                raise OSError(str(error)) from error
            self._pictures = [_picture_of(page) for page in pages_in(image)]
            ppi = ppi_of(image.resolution)
        if ppi:
            self.info["dpi"] = ppi
        self.n_frames = len(self._pictures)
        self.is_animated = self.n_frames > 1
        self._show(0)

    def _show(self, frame: int) -> None:
        # The copy can be written to. A picture itself may share the memory of its array.
        picture = self._pictures[frame].copy()
        self.readonly = 0
        self._frame, self._size, self.im, self.tile = frame, picture.size, picture.im, []
        # From Pillow 10.1 on, `mode` cannot be set.
        self.__dict__.update(mode=picture.mode, _mode=picture.mode)

    def load(self) -> Any:
        # Every page is decoded by now. Pillow says whose file it is only after _open, so it is
        # closed here, as for Pillow's own formats. A copy from a pickle has no file.
        if getattr(self, "_exclusive_fp", False) and self.fp:
            self.fp.close()
        self.fp = None
        return Image.Image.load(self)

    def seek(self, frame: int) -> None:
        if self._seek_check(frame):
            self._show(frame)

    def tell(self) -> int:
        return self._frame


Image.register_open(StreamFile.format, StreamFile, lambda start: start[:2] == STREAM_SIGNATURE)
Image.register_extension(StreamFile.format, ".rdz")
