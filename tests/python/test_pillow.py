"""The plug-in that lets Pillow open streams."""

import io
import unittest
from pathlib import Path

import numpy as np
from PIL import Image

import ridgez
from support import GREY, TOP, X


class Pillow(unittest.TestCase):
    def test_opens_streams(self):
        picture = Image.open(io.BytesIO(ridgez.compress(X, ppi=569)))
        self.assertEqual((picture.mode, picture.info["dpi"]), ("1", (569, 569)))
        np.testing.assert_array_equal(np.asarray(picture), ~X)
        self.assertRaises(TypeError, ridgez.compress, picture)
        for greys in GREY, X * np.uint8(255):
            picture = Image.open(io.BytesIO(ridgez.compress(greys)))
            np.testing.assert_array_equal(np.asarray(picture), greys)
        with Image.open(TOP / "tests/golden/v1/default_pages.rdz") as pages:
            pages.seek(1)
            self.assertEqual((pages.n_frames, pages.tell()), (2, 1))
        self.assertRaises(OSError, Image.open, io.BytesIO(ridgez.compress(X)[:-9]))

    def test_closes_only_its_own_file(self):
        Path("x.rdz").write_bytes(ridgez.compress(X))
        picture = Image.open("x.rdz")
        own = picture.fp
        picture.load()
        self.assertTrue(own.closed)
        with open("x.rdz", "rb") as borrowed:
            Image.open(borrowed).load()
            self.assertFalse(borrowed.closed)

    def test_an_image_can_be_written_to(self):
        for pixels in X, GREY, GREY.astype(np.uint16) * 200:
            picture = Image.open(io.BytesIO(ridgez.compress(pixels, "fast")))
            for value in 0, 255:
                picture.load()[3, 2] = value
                self.assertEqual(picture.getpixel((3, 2)), value)

    def test_shows_alpha_and_tints(self):
        for name in "alpha_palette", "tinted_alpha":
            with Image.open(TOP / f"tests/golden/v3/fast_{name}.rdz") as ours, \
                    Image.open(TOP / f"tests/golden/images/files/{name}.png") as theirs:
                expected = np.asarray(theirs.convert("RGBA"))
                visible = expected[..., 3] > 0
                np.testing.assert_array_equal(np.asarray(ours)[..., 3], expected[..., 3])
                np.testing.assert_array_equal(np.asarray(ours)[visible], expected[visible])
