"""Streams, figures and image files, against the program where it has the same."""

import dataclasses
import pickle
import sys
import threading
import unittest
from pathlib import Path

import numpy as np

import ridgez
from support import COLUMNS, GREY, STRANGER, TOP, X, X_PATH, Y, Y_PATH, TestCase, report


class Streams(TestCase):
    def test_true_is_ink(self):
        Path("dot.pbm").write_bytes(b"P1 3 1 0 1 0\n")
        self.assertEqual(ridgez.read("dot.pbm").tolist(), [[False, True, False]])

    def test_any_layout_comes_back(self):
        for x in X, X.T, X[::-2, 3:20], X[:1, :1], GREY, GREY.T, GREY.astype(np.uint16) * 200:
            self.assert_same(ridgez.decompress(ridgez.compress(x, "fast")), x)
        self.assertEqual(ridgez.compress(GREY.astype(">u2")), ridgez.compress(GREY.astype("<u2")))

    def test_a_stream_needs_its_print(self):
        stream = ridgez.compress(X, given=Y)
        self.assertLess(len(stream), len(ridgez.compress(X)))
        self.assertEqual(stream, ridgez.compress(ridgez.Print(X), given=ridgez.Print(Y)))
        self.assert_same(ridgez.decompress(bytearray(stream), given=Y), X)
        for given, status in (None, "NEED_REFERENCE"), (STRANGER, "WRONG_REFERENCE"):
            with self.assertRaises(ridgez.Error) as caught:
                ridgez.decompress(stream, given=given)
            self.assertEqual(pickle.loads(pickle.dumps(caught.exception)).status, status)

    def test_a_model_file_is_used(self):
        model = TOP / "tests/golden/v1/step2.rdzm"
        stream = ridgez.compress(X, model=model)
        self.assert_same(ridgez.decompress(stream, model=[model]), X)
        self.assertRaisesRegex(ridgez.Error, "missing model", ridgez.decompress, stream)
        self.assertRaises(ValueError, ridgez.compress, X, model=[model, model])

    def test_files_come_back(self):
        for data in (TOP / "corpus/prints/101_1.png").read_bytes(), b"notes", b"":
            self.assertEqual(ridgez.decompress_file(ridgez.compress_file(data, "fast")), data)
        with self.assertWarnsRegex(UserWarning, "kept as bytes"):
            ridgez.compress_file(X_PATH.read_bytes()[:100])

    def test_pages_are_not_dropped(self):
        Path("two.pbm").write_bytes(X_PATH.read_bytes() + Y_PATH.read_bytes())
        self.assertRaisesRegex(ValueError, "2 pages", ridgez.read, "two.pbm")
        self.assert_same(ridgez.read("two.pbm", page=1), Y)

    def test_a_bad_image_blocks_no_other(self):
        cut = (TOP / "corpus/prints/101_1.png").read_bytes()[:200]
        Path("three").write_bytes(X_PATH.read_bytes() + cut + Y_PATH.read_bytes())
        self.assert_same(ridgez.read("three", page=2), Y)
        self.assertRaisesRegex(ridgez.Error, "damaged PNG", ridgez.read, "three", page=1)
        self.assertRaisesRegex(ridgez.Error, "image 2", ridgez.read_pages, "three")

    def test_inspect_is_the_programs_info(self):
        paths = sorted(TOP.glob("tests/golden/v*/*.rdz"))
        for path, expected in zip(paths, report("info", *paths)["files"]):
            found = dataclasses.asdict(ridgez.inspect(path))
            for key in "bits_per_pixel", "ppi_x", "ppi_y":
                self.assertAlmostEqual(found.pop(key), expected.pop(key), 5)
            self.assertEqual(dict(found, file=str(path)), expected)
        self.assertEqual(ridgez.inspect(ridgez.compress_file(b"notes")).content, "bytes")
        self.assertRaises(ridgez.Error, ridgez.inspect, X_PATH)

    def test_bad_arguments_raise(self):
        self.assertRaises(TypeError, ridgez.compress, X.astype(float))
        self.assertRaises(TypeError, ridgez.compress, X.astype(int))
        self.assertRaises(TypeError, ridgez.decompress, 5)
        self.assertRaises(ValueError, ridgez.compress, X[0])
        self.assertRaises(ValueError, ridgez.compress, X[:0])
        self.assertRaises(ValueError, ridgez.compress, X, "quick")
        self.assertRaises(ValueError, ridgez.mi, X, Y, pose=np.zeros((2, 3)))
        self.assertRaises(FileNotFoundError, ridgez.read, "missing.png")
        self.assertRaisesRegex(ridgez.Error, "damaged", ridgez.decompress, ridgez.compress(X)[:-9])

    def test_other_threads_run_during_a_call(self):
        """With no forced switches, this thread gets to run only if the call lets go."""
        call = ridgez._library.Call()
        page = ridgez._pages.Picture(np.tile(X, (4, 4)), call.max_pixels).page
        stream = ridgez._structs.Buffer()
        worker = threading.Thread(target=call, args=("compress", page, None, stream))
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1000)
        worker.start()
        still_coding = worker.is_alive()
        worker.join()
        self.assertTrue(still_coding and ridgez._library.bytes_in(stream))


class Figures(unittest.TestCase):
    def test_entropy_is_the_programs(self):
        found, expected = ridgez.entropy(X), report("entropy", X_PATH)["files"][0]
        for key in "bytes", "finger_pixels", "bits_per_finger_pixel", "seen_in_training":
            self.assertAlmostEqual(getattr(found, key), expected[key])
        self.assertAlmostEqual(found.costs.sum() / expected["ideal_pixel_bits"], 1, 3)
        self.assertEqual(ridgez.finger_area(X).sum(), found.finger_pixels)

    def test_mi_is_the_programs(self):
        found, expected = ridgez.mi(X, Y), report("mi", X_PATH, Y_PATH)
        for key in "mi", "h_x", "bytes_given", "overlap_pixels", "warp_bits":
            self.assertAlmostEqual(getattr(found, key), expected[key])
        self.assertEqual(np.isfinite(found.costs_given).sum(), found.overlap_pixels)
        self.assertIsNone(ridgez.mi(X, STRANGER, "fast").mi)

    def test_the_cost_maps_add_up_to_the_mi(self):
        useless = [[1, 0, 40], [0, 1, 30]]
        for y, pose, force in (Y, None, False), (X, None, False), (Y, useless, False), \
                (Y, useless, True):
            found = ridgez.mi(X, y, "fast", pose=pose, force=force)
            alone, given = (np.nansum(costs, dtype=float)
                            for costs in (found.costs_alone, found.costs_given))
            for bits, rate in (alone, found.h_x), (alone - given - found.warp_bits, found.mi):
                self.assertAlmostEqual(bits, rate * found.overlap_pixels, delta=0.01)

    def test_warp_lays_y_on_x(self):
        x = STRANGER[20:, 30:]
        for pose in None, [[1, 0, -30], [0, 1, -20]]:
            warped = ridgez.warp(x, STRANGER, pose)
            np.testing.assert_array_equal(warped, ~x * warped.maxval)
        aligned = ridgez.align(X, Y)
        elastic, rigid = ((ridgez.warp(X, Y, pose) < 64) == X for pose in (aligned, aligned.matrix))
        self.assertGreater(elastic.mean(), rigid.mean())

    def test_a_bound_is_certified_only_where_training_is_recorded(self):
        plain, channel = TOP / "tests/golden/v1/step2.rdzm", TOP / "tests/golden/v1/channel.rdzm"
        self.assertIs(ridgez.entropy(X).is_bound, True)
        self.assertIs(ridgez.entropy(X, model=plain).is_bound, None)
        self.assertIs(ridgez.entropy(GREY, model=plain).is_bound, True)
        self.assertIs(ridgez.mi(X, Y, "fast").is_bound, True)
        self.assertIs(ridgez.mi(X, Y, model=channel).is_bound, None)
        self.assertIs(ridgez.mi(X, STRANGER, "fast").is_bound, False)

    def test_a_known_shift_is_found(self):
        found = ridgez.align(STRANGER[20:, 30:], STRANGER)
        self.assertTrue(found.aligned)
        np.testing.assert_allclose(found.matrix, [[1, 0, -30], [0, 1, -20]], atol=0.5)
        self.assertGreater(ridgez.mi(STRANGER[20:, 30:], STRANGER, "fast", pose=found).mi, 0.1)

    def test_a_changed_matrix_is_used(self):
        x, y = ridgez.Print(STRANGER[20:, 30:]), ridgez.Print(STRANGER)
        found = ridgez.align(x, y)
        right = ridgez.mi(x, y, "fast", pose=found).bytes_given
        moved = found.matrix + [[0, 0, 25], [0, 0, 0]]
        wrong = ridgez.mi(x, y, "fast", pose=moved).bytes_given
        self.assertGreater(wrong, 2 * right)
        replaced = dataclasses.replace(found, matrix=moved)
        self.assertEqual(ridgez.mi(x, y, "fast", pose=replaced).bytes_given, wrong)
        negated = dataclasses.replace(found, negated=True)
        self.assertTrue(ridgez.mi(x, y, "fast", pose=negated).negated)
        found.matrix[0, 2] += 25
        self.assertEqual(ridgez.mi(x, y, "fast", pose=found).bytes_given, wrong)

    def test_dark_ridges_become_ink(self):
        inner = np.s_[20:-20, 20:-20]
        self.assertGreater((ridgez.binarize(GREY) == (GREY < 128))[inner].mean(), 0.9)
        self.assertGreater((ridgez.binarize(GREY, invert=True) == (GREY > 128))[inner].mean(), 0.9)
        with self.assertRaises(ridgez.Error) as caught:
            ridgez.binarize(COLUMNS.astype(np.uint8))
        self.assertEqual(caught.exception.status, "NO_FINGER")
