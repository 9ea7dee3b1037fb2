"""Masks, crops and given poses, against the program."""

import dataclasses

import numpy as np

import ridgez
from support import GREY, STRANGER, X, X_PATH, Y, Y_PATH, TestCase, report, write_pgm

MASK = np.zeros(X.shape, bool)
MASK[20:140, 30:130] = True
# Each of the module's arguments, and the program's options for the same.
REGIONS = [(dict(mask="all"), ["--mask", "all"]),
           (dict(mask=MASK), ["--mask", "mask.pgm"]),
           (dict(mask="mask.pgm", crop=90), ["--mask", "mask.pgm", "--crop", "90"]),
           (dict(crop=100, seed=7), ["--crop", "100", "--seed", "7"])]
MATE = Y[:X.shape[0], :X.shape[1]]
FINGERS = {"1": [X, MATE], "2": [X[::-1], MATE[::-1]]}
PATHS = [f"{finger}_{impression}.pgm" for finger in FINGERS for impression in (1, 2)]


def setUpModule():
    write_pgm("mask.pgm", ~MASK, 1)
    for path, pixels in zip(PATHS, sum(FINGERS.values(), [])):
        write_pgm(path, ~pixels, 1)


class Regions(TestCase):
    def assert_figures(self, found, expected, names):
        found = dataclasses.asdict(found)
        for name in names.split():
            self.assertAlmostEqual(found[name], expected[name], 4, name)

    def test_entropy_is_the_programs(self):
        for arguments, options in REGIONS + [(dict(crop=64, omap="given"),
                                              ["--crop", "64", "--omap", "given"])]:
            self.assert_figures(ridgez.entropy(X, **arguments),
                                report("entropy", X_PATH, *options)["files"][0],
                                "bytes pixels finger_pixels bits_per_finger_pixel crop")

    def test_mi_is_the_programs(self):
        for arguments, options in REGIONS:
            found = ridgez.mi(X, Y, "fast", force=True, **arguments)
            expected = report("mi", "--level", "fast", "--force", X_PATH, Y_PATH, *options)
            self.assert_figures(found, expected, "mi h_x overlap_pixels crop y_binarized")
            self.assertEqual(np.isfinite(found.costs_given).sum(), found.overlap_pixels)
        self.assertTrue(ridgez.mi(X, GREY, "fast").y_binarized)

    def test_figures_by_finger_are_the_programs(self):
        for arguments, options in REGIONS[1::2]:
            command = "--by-finger", "--level", "fast", *PATHS, *options
            self.assert_figures(ridgez.entropy_by_finger(FINGERS, "fast", **arguments).total,
                                report("entropy", *command)["total"],
                                "bytes bits_per_finger_pixel bits_per_mm2")
            found = ridgez.mi_by_finger(FINGERS, "fast", **arguments)
            expected = report("mi", *command)
            for pool in "all_pairs", "control":
                self.assert_figures(getattr(found, pool), expected[pool], "mi overlap_pixels")

    def test_a_crop_lies_on_the_finger(self):
        area = ridgez.finger_area(STRANGER)
        crops = [ridgez.crop(STRANGER, 80, seed=seed) for seed in range(5)]
        for pixels, square in crops:
            self.assert_same(pixels, STRANGER[square.slices])
            self.assertTrue(area[square.slices].all())
        self.assertEqual(len({square for _, square in crops}), 5)
        self.assertEqual(ridgez.entropy(STRANGER, crop=80).crop, crops[1][1])
        pixels, square = ridgez.crop(ridgez.Grey(GREY // 2, 127), 96, mask="all")
        self.assertEqual((pixels.maxval, pixels.shape, square.top), (127, (96, 96), 0))

    def test_a_print_that_is_too_small_is_named(self):
        self.assertRaisesRegex(ridgez.Error, "300 pixels fits on the finger", ridgez.crop, X, 300)
        self.assertRaisesRegex(ridgez.Error, "any print", ridgez.entropy_by_finger, FINGERS,
                               crop=300)
        with self.assertWarnsRegex(UserWarning, "print 0 of finger 'small'"):
            found = ridgez.entropy_by_finger({"small": [X[:50]], "large": [X]}, crop=80)
        self.assertEqual((found.too_small_to_crop, list(found.fingers)), (1, ["large"]))
        with self.assertWarnsRegex(UserWarning, "nothing is measured"):
            self.assertIsNone(ridgez.mi(X, Y, crop=300).mi)

    def test_own_models_count_the_same_pixels(self):
        found = ridgez.entropy(X, mask=MASK, model=lambda *_: 0.5)
        self.assertEqual(found.ideal_bits_outside_mask, (~MASK).sum())
        self.assertAlmostEqual(found.bits_per_finger_pixel, 1, 2)
        self.assertEqual(ridgez.entropy(X, crop=40, model=lambda *_: 0.5).ideal_bits, 1600)

    def test_a_known_channel_has_its_mi(self):
        random = np.random.default_rng(1)
        x = random.random((100, 100)) < 0.5
        flipped = random.random(x.shape) < 0.1
        models = (lambda *_: 0.5, lambda known, row, column, y: 0.9 if y[row, column] else 0.1)
        found = ridgez.mi(x, x ^ flipped, "fast", mask="all", pose="identity", model=models)
        truth = 1 + np.log2(np.where(flipped, 0.1, 0.9)).mean()
        self.assertAlmostEqual(found.mi, truth - found.warp_bits / x.size, 6)

    def test_a_given_pose_is_refined(self):
        matrix = ridgez.align(X, Y).matrix
        text = ",".join(map(repr, matrix.ravel().tolist()))
        found = ridgez.mi(X, Y, pose=matrix, refine=True)
        self.assert_figures(found, report("mi", f"--pose={text}", "--refine", X_PATH, Y_PATH), "mi")
        self.assertGreater(found.mi, ridgez.mi(X, Y, pose=matrix).mi)
        pooled = ridgez.mi_by_finger({1: [X, Y]}, pose=matrix, refine=True)
        self.assertAlmostEqual(pooled.total.mi, found.mi)
        stream = ridgez.compress(X, given=Y, pose=matrix, refine=True)
        self.assertEqual(len(stream), found.bytes_given)
        self.assert_same(ridgez.decompress(stream, given=Y), X)
        rigid = ridgez.warp(X, Y, matrix)
        self.assertFalse(np.array_equal(ridgez.warp(X, Y, matrix, refine=True), rigid))

    def test_mistakes_are_named(self):
        for call in ridgez.entropy, lambda x, **arguments: ridgez.mi(x, Y, **arguments):
            self.assertRaisesRegex(ValueError, "shape", call, X, mask=MASK.T)
            self.assertRaisesRegex(ValueError, "no pixel", call, X, mask=MASK & False)
            self.assertRaisesRegex(TypeError, "bool", call, X, mask=MASK.astype(np.uint8))
            self.assertRaisesRegex(ValueError, "crop", call, X, crop=0)
            self.assertRaisesRegex(ValueError, "seed", call, X, crop=9, seed=-1)
        self.assertRaisesRegex(ValueError, "whole print", ridgez.entropy, X, crop=64,
                               omap=ridgez.omap(X))
        self.assertRaisesRegex(ValueError, "needs .* a pose", ridgez.mi, X, Y, refine=True)
        self.assertRaisesRegex(ValueError, "2x3", ridgez.mi, X, Y, pose="same")
