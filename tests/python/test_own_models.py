"""entropy and mi with models that are Python functions."""

import itertools

import numpy as np

import ridgez
from support import GREY, STRANGER, X, Y, TestCase

SMALL = X[100:130, 90:130]


def noise(share_of_ink, side):
    return np.random.default_rng(1).random((side, side)) < share_of_ink


def even(*_):
    return 0.5


def like_the_left(known, row, column):
    return 0.85 if known[row, column - 1] else 0.15


def like_y(known, row, column, y):
    return 0.99 if y[row, column] else 0.01


class OwnEntropy(TestCase):
    def test_a_constant_model_reaches_the_entropy_of_the_sample(self):
        for chance in 0.3, 0.001:
            x = noise(chance, 512)
            shares = np.array([x.mean(), 1 - x.mean()])
            expected = -x.size * (shares @ np.log2(shares)) / 8
            found = ridgez.entropy(x, "fast", model=lambda *_: chance)
            self.assertAlmostEqual(found.bytes, expected, delta=0.002 * expected + 16)

    def test_the_figures_are_those_of_a_stream(self):
        found = ridgez.entropy(SMALL, "fast", model=like_the_left)
        chances = np.where(np.pad(SMALL, ((0, 0), (1, 0)))[:, :-1], 0.85, 0.15)
        self.assert_same(ridgez.Decoder(found.stream).decode_bits(chances), SMALL)
        self.assertEqual((found.bytes, found.is_bound), (len(found.stream), None))
        self.assertAlmostEqual(found.ideal_bits / 8, found.bytes, delta=2)
        self.assertAlmostEqual(found.costs.sum(), found.ideal_bits, delta=0.01)
        self.assertEqual(found.builtin.bytes, ridgez.entropy(SMALL, "fast").bytes)
        for same in ~SMALL * np.uint8(255), ridgez.Print(SMALL):
            self.assertEqual(ridgez.entropy(same, model=like_the_left).stream, found.stream)

    def test_known_holds_the_past_and_nothing_else(self):
        order, visits = np.arange(SMALL.size).reshape(SMALL.shape), []

        def check(known, row, column):
            visits.append(order[row, column])
            self.assertTrue(np.array_equal(known, SMALL & (order < order[row, column])))
            return 0.5

        ridgez.entropy(SMALL, model=check)
        self.assertEqual(visits, 2 * list(order.flat))

    def test_reading_its_own_pixel_gains_nothing(self):
        x = noise(0.3, 64)
        peeking = ridgez.entropy(x, model=lambda known, r, c: 0.999 if known[r, c] else 0.3)
        self.assertEqual(peeking.stream, ridgez.entropy(x, model=lambda *_: 0.3).stream)

    def test_known_cannot_be_changed(self):
        for change in (lambda known: known.fill(True), lambda known: known.setflags(write=True),
                       lambda known: known.base.fill(True)):
            with self.assertRaisesRegex(ValueError, "read-only|WRITEABLE"):
                ridgez.entropy(SMALL, model=lambda known, *_: change(known))

    def test_a_model_must_repeat_itself(self):
        calls = itertools.count()
        changes_at = SMALL.size + 2 * SMALL.shape[1] + 3
        with self.assertRaisesRegex(ridgez.Error, "not decode: for row 2, column 3 .*0.5.*0.9"):
            ridgez.entropy(SMALL, model=lambda *_: 0.5 if next(calls) < changes_at else 0.9)

    def test_a_model_may_learn(self):
        counts = []

        def learner(known, row, column):
            if (row, column) == (0, 0):
                counts[:] = 1, 1
            else:
                counts[int(known.flat[row * known.shape[1] + column - 1])] += 1
            return counts[1] / sum(counts)

        x = noise(0.05, 64)
        self.assertLess(ridgez.entropy(x, model=learner).bits_per_pixel, 0.33)
        total = ridgez.entropy_by_finger({1: [x], 2: [~x]}, model=learner, threads=2).total
        self.assertLess(total.bits_per_pixel, 0.33)
        self.assertIsNone(total.is_bound)

    def test_mistakes_are_named(self):
        for bad, error in (np.nan, ValueError), (2, ValueError), (None, TypeError), (X, TypeError):
            with self.assertRaisesRegex(error, "row 1, column 0 .*from 0 to 1"):
                ridgez.entropy(SMALL, model=lambda known, row, column: bad if row else 0.5)
        self.assertRaises(ZeroDivisionError, ridgez.entropy, SMALL, model=lambda *_: 1 / 0)
        self.assertRaisesRegex(ridgez.Error, "binarize", ridgez.entropy, GREY, model=even)
        self.assertRaisesRegex(TypeError, "only in entropy", ridgez.compress, X, model=even)
        for model in even, [even], [even, "file"]:
            self.assertRaisesRegex(TypeError, "two functions", ridgez.mi, X, Y, model=model)


class OwnMi(TestCase):
    def test_the_channel_sees_the_aligned_y(self):
        x = STRANGER[120:260, 80:220]
        for y in STRANGER, ~STRANGER:
            found = ridgez.mi(x, y, "fast", model=(even, like_y))
            self.assertEqual((found.h_x, found.is_bound), (1, None))
            per_pixel = -np.log2(0.99) + found.warp_bits / found.overlap_pixels
            self.assertAlmostEqual(found.h_x_given_y, per_pixel, 6)
            decoder = ridgez.Decoder(found.stream_given)
            self.assert_same(decoder.decode_bits(np.where(x, 0.99, 0.01)), x)
            self.assertEqual(found.bytes_alone, len(found.stream_alone))
            self.assertEqual(found.builtin.mi, ridgez.mi(x, y, "fast").mi)

    def test_a_channel_that_ignores_y_only_pays_for_the_warp(self):
        models = like_the_left, lambda known, row, column, y: like_the_left(known, row, column)
        for pose in None, [[1, 0, 40], [0, 1, 30]]:
            found = ridgez.mi(X, Y, "fast", pose=pose, model=models)
            forced = ridgez.mi(X, Y, "fast", pose=pose, force=True)
            self.assertEqual(found.overlap_pixels, forced.overlap_pixels)
            self.assertAlmostEqual(found.mi * found.overlap_pixels, -forced.warp_bits)

    def test_strangers_are_measured_only_by_force(self):
        x = X[60:200, 60:200]
        found = ridgez.mi(x, STRANGER, "fast", model=(even, like_y))
        self.assertEqual((found.mi, found.is_bound), (None, False))
        self.assertLess(ridgez.mi(x, STRANGER, "fast", model=(even, like_y), force=True).mi, 0)
