"""The orientation map and the minutiae, against the program."""

from pathlib import Path

import numpy as np

import ridgez
from support import GREY, X, X_PATH, Y, TestCase, program, report, write_pgm

MAP = ridgez.omap(X)


def setUpModule():
    program("omap", "-q", "-o", "map.png", X_PATH)


class Omap(TestCase):
    def test_the_map_is_the_programs(self):
        self.assert_same(MAP, ridgez.read("map.png"))
        self.assert_same(ridgez.omap(GREY), ridgez.omap(ridgez.binarize(GREY)))

    def test_the_minutiae_are_the_programs(self):
        found, expected = ridgez.minutiae(X), report("omap", X_PATH)["files"][0]["minutiae"]
        self.assertGreater(len(found), 3)
        self.assertEqual([each.type for each in found], [each["type"] for each in expected])
        for key in "x", "y", "angle", "quality":
            np.testing.assert_allclose([getattr(each, key) for each in found],
                                       [each[key] for each in expected], rtol=1e-6)
        self.assertEqual(ridgez.minutiae(np.zeros((50, 50), bool)), [])

    def test_a_stream_needs_its_map(self):
        stream = ridgez.compress(X, omap=MAP)
        self.assertLess(len(stream), len(ridgez.compress(X)))
        self.assertTrue(ridgez.inspect(stream).needs_map)
        for same in MAP, "map.png", Path("map.png"), MAP.repeat(2, 0).repeat(2, 1)[:-1]:
            self.assert_same(ridgez.decompress(stream, omap=same), X)
        for wrong, status in ("auto", "NEED_REFERENCE"), (MAP[::-1], "WRONG_REFERENCE"):
            with self.assertRaisesRegex(ridgez.Error, "orientation map") as caught:
                ridgez.decompress(stream, omap=wrong)
            self.assertEqual(caught.exception.status, status)

    def test_a_file_comes_back_by_a_map(self):
        stream = ridgez.compress_file(X_PATH.read_bytes(), omap=MAP)
        self.assertTrue(ridgez.inspect(stream).needs_map)
        self.assertEqual(ridgez.decompress_file(stream, omap=MAP), X_PATH.read_bytes())

    def test_a_map_of_two_values_keeps_its_degrees(self):
        coarse = np.where(MAP < 90, 45, 135).astype(np.uint8)
        write_pgm("coarse.pgm", coarse, 255)
        with self.assertWarns(UserWarning):
            stream = ridgez.compress(X, omap=180 - coarse)
        self.assertRaises(ridgez.Error, ridgez.decompress, stream, omap=coarse)
        stream = ridgez.compress(X, omap=coarse)
        self.assert_same(ridgez.decompress(stream, omap="coarse.pgm"), X)
        self.assertRaisesRegex(TypeError, "path", ridgez.decompress, stream,
                               omap=ridgez.read("coarse.pgm"))

    def test_entropy_is_the_programs_in_each_way(self):
        for word in "given", "coded", "none":
            found = ridgez.entropy(X, omap=word)
            expected = report("entropy", "--omap", word, X_PATH)
            self.assertEqual((found.bytes, found.quantity),
                             (expected["files"][0]["bytes"], expected["quantity"]))
        given = ridgez.entropy(X, omap=MAP)
        pooled = ridgez.entropy_by_finger({"thumb": [X]}, omap="given")
        self.assertEqual((pooled.total.bytes, pooled.quantity), (given.bytes, "H(X|O)"))

    def test_mistakes_are_named(self):
        self.assertRaisesRegex(ValueError, "the map itself", ridgez.compress, X, omap="given")
        self.assertRaisesRegex(ValueError, "one of auto", ridgez.compress, X, omap="codec")
        self.assertRaisesRegex(TypeError, "degrees", ridgez.compress, X, omap=MAP / 2)
        self.assertRaisesRegex(ridgez.Error, "needs one of", ridgez.compress, X, omap=MAP[:9])
        self.assertRaisesRegex(ValueError, "both", ridgez.compress, X, given=Y, omap=MAP)
        self.assertRaisesRegex(ridgez.Error, "bi-level", ridgez.entropy, GREY, omap="given")
        self.assertRaisesRegex(ValueError, "one print", ridgez.entropy_by_finger, {1: [X]},
                               omap=MAP)
