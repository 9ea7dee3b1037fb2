"""An array means to the module what a file of the same picture means to the program."""

import copy
import pickle
import struct
import subprocess
import tracemalloc
from pathlib import Path

import numpy as np

import ridgez
from support import GREY, TestCase, X, Y, program, report, write_pgm


def painted(ink, dark, light, dtype=np.uint8):
    return np.where(ink, dark, light).astype(dtype)


class TwoValues(TestCase):
    def test_the_figures_are_the_programs(self):
        for dark, light, dtype in (0, 255, np.uint8), (30, 200, np.uint8), (0, 1, np.uint16):
            x, y = painted(X, dark, light, dtype), painted(Y, dark, light, dtype)
            write_pgm("x.pgm", x, np.iinfo(dtype).max)
            write_pgm("y.pgm", y, np.iinfo(dtype).max)
            found = ridgez.mi(x, y, "fast")
            expected = report("mi", "--level=fast", "x.pgm", "y.pgm")
            for key in "mi", "h_x", "bytes_given", "overlap_pixels":
                self.assertAlmostEqual(getattr(found, key), expected[key])
            found, expected = ridgez.entropy(x), report("entropy", "x.pgm")["files"][0]
            for key in "bytes", "finger_pixels":
                self.assertEqual(getattr(found, key), expected[key])
            self.assert_same(ridgez.binarize(x), X)

    def test_a_reference_is_the_same_in_any_values(self):
        stream = ridgez.compress(X, "fast", given=Y)
        self.assertEqual(ridgez.compress(X, "fast", given=painted(Y, 0, 255)), stream)
        self.assert_same(ridgez.decompress(stream, given=painted(Y, 7, 9)), X)

    def test_the_values_come_back(self):
        arrays = [painted(X, 0, 255), painted(X, 255, 0), painted(X, 0, 1), painted(X, 30, 200),
                  painted(X, 0, 255, np.uint16), painted(X, 0, 65535, np.uint16)]
        arrays += [np.full((3, 5), value, np.uint8) for value in (0, ord("\n"), ord("#"), 255)]
        ridgez.pack("two.rdza", {str(i): array for i, array in enumerate(arrays)}, "fast")
        with ridgez.Archive("two.rdza") as archive:
            for i, array in enumerate(arrays):
                self.assert_same(ridgez.decompress(ridgez.compress(array, "fast")), array)
                self.assert_same(archive[str(i)], array)

    def test_their_file_is_a_pgm(self):
        for array in painted(X, 0, 255), painted(X, 30, 200):
            write_pgm("two.pgm", array, 255)
            self.assertEqual(ridgez.decompress_file(ridgez.compress(array, "fast")),
                             Path("two.pgm").read_bytes())

    def test_they_cost_what_bits_do(self):
        palette_bytes = 16
        self.assertLessEqual(len(ridgez.compress(painted(X, 0, 255))),
                             len(ridgez.compress(X)) + palette_bytes)

    def test_a_file_of_two_values_still_reads_as_bool(self):
        write_pgm("two.pgm", painted(X, 30, 200), 255)
        self.assert_same(ridgez.read("two.pgm"), X)
        self.assert_same(ridgez.decompress(program("compress", "--image-only", "-c", "two.pgm")), X)


class Maxval(TestCase):
    @classmethod
    def setUpClass(cls):
        synth = "ridgez-lab synth --grey --fingers 1 --impressions 1 --size 128 --format pgm"
        subprocess.run([*synth.split(), "--out-dir", "."], check=True, capture_output=True)
        cls.greys = ridgez.read("101_1.pgm")

    def deep_pair(self, maxval):
        """Writes two overlapping parts of a print as x.pgm and y.pgm."""
        deep = (self.greys.astype(np.uint32) * maxval // 255).astype(np.uint16)
        write_pgm("x.pgm", deep[4:, 6:], maxval)
        write_pgm("y.pgm", deep, maxval)
        return ridgez.read("x.pgm"), ridgez.read("y.pgm")

    def assert_needs_reference(self, stream):
        with self.assertRaises(ridgez.Error) as caught:
            ridgez.decompress(stream)
        self.assertEqual(caught.exception.status, "NEED_REFERENCE")

    def test_the_programs_streams_decode(self):
        for maxval in 4095, 1000, 63:
            x, y = self.deep_pair(maxval)
            stream = program("compress", "--level=fast", "--given", "y.pgm", "-c", "x.pgm")
            self.assert_needs_reference(stream)
            for given in y, y.copy(), ridgez.Print(y), pickle.loads(pickle.dumps(y)):
                self.assert_same(ridgez.decompress(stream, given=given), x)
            self.assertEqual(ridgez.decompress_file(stream, given=y), Path("x.pgm").read_bytes())

    def test_the_program_decodes_the_modules_streams(self):
        x, y = self.deep_pair(4095)
        stream = ridgez.compress(x, "fast", given=y)
        self.assert_needs_reference(stream)
        Path("x.rdz").write_bytes(stream)
        self.assertEqual(program("decompress", "--given=y.pgm", "--format=pgm", "-c", "x.rdz"),
                         Path("x.pgm").read_bytes())

    def test_a_reference_of_another_depth_is_recognised(self):
        """Version 0.2.0 took every array for one of the full depth of its type."""
        x, y = self.deep_pair(4095)
        plain_x, plain_y = np.asarray(x), np.asarray(y)
        for coded, coded_by, decoded_by in (x, y, plain_y), (plain_x, plain_y, y):
            stream = ridgez.compress(coded, "fast", given=coded_by, pose=[1, 0, -6, 0, 1, -4])
            self.assert_needs_reference(stream)
            self.assert_same(ridgez.decompress(stream, given=decoded_by), x)
        with self.assertRaises(ridgez.Error) as caught:
            ridgez.decompress(stream, given=y[1:])
        self.assertEqual(caught.exception.status, "WRONG_REFERENCE")

    def test_it_lasts_while_the_scale_does(self):
        def stored_maxval(array):
            return getattr(ridgez.decompress(ridgez.compress(array, "fast")), "maxval", "full")

        deep = ridgez.Grey(GREY[:8, :8].astype(np.uint16) * 16, 4095)
        for kept in deep, deep.T, deep[2:, ::-1], deep.copy():
            self.assertEqual(stored_maxval(kept), 4095)
        shifted, assigned = deep.copy(), deep.copy()
        shifted >>= 1
        assigned[0, 0] = 5000
        for rescaled in deep * 16, deep // 2, deep.astype(np.uint8), shifted, assigned:
            self.assertEqual(stored_maxval(rescaled), "full")
        self.assertEqual((type(deep + 1), type(deep.max())), (np.ndarray, np.uint16))
        self.assertIs(type(self.greys), np.ndarray)
        self.assertRaises(ValueError, ridgez.Grey, GREY, 100)
        self.assertRaises(ValueError, ridgez.Grey, GREY, 256)
        self.assertRaises(TypeError, ridgez.Grey, X, 1)


class Appearance(TestCase):
    """The binarizer sees a print with its alpha or its tints, so an array must keep them."""

    def write_prints(self):
        height, width = GREY.shape
        alpha = np.full_like(GREY, 255)
        alpha[:, :30] = 0
        header = b"P7\nWIDTH %d\nHEIGHT %d\nDEPTH 2\nMAXVAL 255\n" % (width, height)
        header += b"TUPLTYPE GRAYSCALE_ALPHA\nENDHDR\n"
        Path("alpha.pam").write_bytes(header + np.stack([GREY, alpha], axis=-1).tobytes())

        palette = b"".join(bytes([grey // 2, grey, grey, 0]) for grey in range(256))  # blue first
        rows = np.pad(GREY[::-1], ((0, 0), (0, -width % 4))).tobytes()
        start = 54 + len(palette)
        header = struct.pack("<2sI4xIIiiHH24x", b"BM", start + len(rows), start, 40, width, height,
                             1, 8)
        Path("tinted.bmp").write_bytes(header + palette + rows)
        return "alpha.pam", "tinted.bmp"

    def test_the_programs_streams_decode(self):
        for name in self.write_prints():
            grey = ridgez.read(name)
            program("binarize", "-f", "-o", "bits.pbm", name)
            bits = ridgez.read("bits.pbm")
            stream = program("compress", "--given", name, "-c", "bits.pbm")
            self.assertRaises(ridgez.Error, ridgez.decompress, stream)
            for kept in grey, grey[:, :], grey.copy(), pickle.loads(pickle.dumps(grey)):
                self.assert_same(ridgez.binarize(kept), bits)
                self.assert_same(ridgez.decompress(stream, given=kept), bits)

    def test_they_come_back(self):
        with_alpha, tinted = (ridgez.read(name)[5:, 20:] for name in self.write_prints())
        back = ridgez.decompress(ridgez.compress(with_alpha, "fast"))
        self.assert_same(back, GREY[5:, 20:])
        self.assertEqual(back.alpha[0, 9:11].tolist(), [0, 255])
        back = ridgez.decompress(ridgez.compress(tinted, "fast"))
        self.assert_same(back.tints[back][..., 2], GREY[5:, 20:] // 2)
        with_alpha.alpha = with_alpha.alpha[1:]
        self.assertRaises(ValueError, ridgez.compress, with_alpha)

    def test_alpha_moves_with_its_pixels(self):
        grey = ridgez.read(self.write_prints()[0])[:40, :50]
        moves = (np.rot90, np.fliplr, np.transpose, copy.copy, copy.deepcopy,
                 lambda array: array.T, lambda array: array.swapaxes(-1, 0))
        for move in moves:
            back = ridgez.decompress(ridgez.compress(move(grey), "fast"))
            self.assert_same(back, move(GREY[:40, :50]))
            self.assert_same(back.alpha, move(grey.alpha))


class Refusals(TestCase):
    CALLS = (ridgez.compress, ridgez.entropy, ridgez.binarize, ridgez.finger_area, ridgez.Print,
             lambda array: ridgez.mi(X, array), lambda array: ridgez.compress(X, given=array),
             lambda array: ridgez.pack("refused.rdza", {"a": array}))

    def test_a_mask_is_not_dropped(self):
        for call in self.CALLS:
            for masked in np.ma.masked_less(GREY, 50), np.ma.array(X, mask=X):
                self.assertRaisesRegex(TypeError, "masked", call, masked)
        matrix = np.ma.masked_equal([[1, 0, 0], [0, 1, 0]], 0)
        self.assertRaisesRegex(TypeError, "masked", ridgez.mi, X, Y, pose=matrix)
        self.assertEqual(ridgez.compress(np.ma.array(X, mask=False)), ridgez.compress(X))

    def test_a_huge_view_is_not_copied(self):
        tracemalloc.start()
        self.addCleanup(tracemalloc.stop)
        for value in True, np.uint8(7):
            huge = np.broadcast_to(value, (60000, 60000))
            for call in *self.CALLS, ridgez.compress_file:
                with self.assertRaises(ridgez.Error) as caught:
                    call(huge)
                self.assertEqual(caught.exception.status, "LIMIT")
                _, peak = tracemalloc.get_traced_memory()
                self.assertLess(peak, 10 << 20)
