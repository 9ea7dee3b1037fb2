"""The figures of a collection, against those of the program's --by-finger."""

import dataclasses
import math
import unittest
from pathlib import Path
from unittest import mock

import numpy as np

import ridgez
from support import GREY, TOP, X, Y, report, write_pgm


def crop(name):
    pixels = ridgez.read(TOP / f"corpus/prints/{name}.png")
    row, column = pixels.shape[0] // 2, pixels.shape[1] // 2
    return pixels[row - 85:row + 85, column - 85:column + 85]


# Each folder is a sensor. One finger has a stranger among its prints, and one has a copy.
SOURCES = {"set/a/101": ["101_1", "101_2", "105_1"],
           "set/a/102": ["102_1", "102_2", "102_1"],
           "set/b/103": ["103_1", "103_2"],
           "set/b/104": ["104_1"],
           "set/c/106": ["106_1", "106_2"]}
FINGERS = {finger: [crop(name) for name in names] for finger, names in SOURCES.items()}
SENSORS = {finger: Path(finger).parent for finger in FINGERS}


def path_of(finger, index):
    return f"{finger}_{index + 1}.pgm"


def setUpModule():
    for finger, prints in FINGERS.items():
        SENSORS[finger].mkdir(parents=True, exist_ok=True)
        for index, pixels in enumerate(prints):
            write_pgm(path_of(finger, index), ~pixels, 1)


class ByFinger(unittest.TestCase):
    def assert_close(self, found, expected, name):
        if isinstance(expected, dict):
            self.assertEqual(list(found), list(expected))
            for key in expected:
                self.assert_close(found[key], expected[key], key)
        elif found is None or expected is None:
            self.assertIs(found, expected, name)
        else:
            np.testing.assert_allclose(np.float64(found), np.float64(expected), rtol=1e-8,
                                       err_msg=name)

    def assert_agrees(self, found, expected, but=""):
        """Every field is in the program's report, but for those that are named."""
        for name, value in dataclasses.asdict(found).items():
            if name not in but.split():
                self.assert_close(value, expected[name], name)

    def test_each_print_is_analysed_once_and_gets_one_baseline(self):
        module = ridgez._by_finger
        with mock.patch.object(module, "analysed", wraps=module.analysed) as analyses, \
                mock.patch.object(module, "_Baseline", wraps=module._Baseline) as baselines:
            ridgez.mi_by_finger(FINGERS, "fast", threads=1)
        prints = sum(map(len, FINGERS.values()))
        self.assertEqual((analyses.call_count, baselines.call_count), (prints, prints))

    def test_entropy_is_the_programs(self):
        found = ridgez.entropy_by_finger(FINGERS, "fast")
        expected = report("entropy", "--by-finger", "--level", "fast", "set")
        self.assert_agrees(found.total, expected["total"], but="prints")
        self.assertEqual(found.total.prints, expected["total"]["files"])
        self.assertEqual(list(found.fingers), [row["finger"] for row in expected["fingers"]])
        for row in expected["fingers"]:
            self.assert_agrees(found.fingers[row["finger"]], row, but="prints intervals is_bound")

    def test_mi_is_the_programs(self):
        found = ridgez.mi_by_finger(FINGERS, "fast", seed=70001, sensors=SENSORS)
        expected = report("mi", "--by-finger", "--level", "fast", "--seed", "70001", "set")
        self.assertTrue(0 < found.total.aligned_pairs < found.total.pairs)
        for name in "total", "all_pairs":
            self.assert_agrees(getattr(found, name), expected[name])
        for name in "control", "control_at_identity":
            self.assert_agrees(getattr(found, name), expected[name], but="mi_above_control")
        self.assertEqual(list(found.fingers), [row["finger"] for row in expected["fingers"]])
        for row in expected["fingers"]:
            self.assert_agrees(found.fingers[row["finger"]], row, but="intervals mi_above_control")
        mates = [pair for pair in found.pairs if pair.kind == "mates"]
        self.assertEqual(len(mates), len(expected["pairs"]))
        for pair, row in zip(mates, expected["pairs"]):
            self.assertEqual((path_of(*pair.x), path_of(*pair.y)), (row["x"], row["y"]))
            self.assert_agrees(pair, row, but="kind x y negated")
        self.assertEqual(found.identical_pairs, [(("set/a/102", 0), ("set/a/102", 2))])
        self.assertEqual((found.is_bound, found.seen_in_training), (True, False))

    def test_ppi_is_the_programs_option(self):
        fingers = {"103": FINGERS["set/b/103"], "104": FINGERS["set/b/104"]}
        options = "--by-finger", "--ppi", "600", "set/b"
        self.assert_agrees(ridgez.entropy_by_finger(fingers, ppi=600).total,
                           report("entropy", *options)["total"], but="prints")
        self.assert_agrees(ridgez.mi_by_finger(fingers, ppi=600).all_pairs,
                           report("mi", *options)["all_pairs"])

    def test_one_finger_has_no_interval_and_no_control(self):
        found = ridgez.mi_by_finger({7: [ridgez.Print(X), Y]}, "fast", threads=1)
        self.assertAlmostEqual(found.total.mi, ridgez.mi(X, Y, "fast").mi)
        self.assertIsNone(found.total.intervals["mi"])
        self.assertIsNone(found.total.mi_above_control)
        self.assertEqual((found.control.pairs, found.control.mi), (0, None))

    def test_a_model_file_that_does_not_record_its_training_gives_no_certain_bound(self):
        fingers, model = {"thumb": [X, Y]}, TOP / "tests/golden/v1/step2.rdzm"
        self.assertIsNone(ridgez.entropy_by_finger(fingers, model=model).total.is_bound)
        self.assertIsNone(ridgez.mi_by_finger(fingers, model=model).is_bound)

    def test_any_ratio_gets_its_interval(self):
        value, low, high = ridgez.interval_of_ratio([-2, -1, 0, 1, 2, 7], [1, 1, 1, 1, 1, 0])
        self.assertEqual((value, low), (0, -high))
        self.assertAlmostEqual(high, 2.776 * math.sqrt(2.5 / 5), 3)
        self.assertEqual(ridgez.interval_of_ratio([], []), (None, None, None))

    def test_bad_arguments_raise(self):
        for measure in ridgez.entropy_by_finger, ridgez.mi_by_finger:
            self.assertRaises(TypeError, measure, [X, Y])
            self.assertRaises(ValueError, measure, {})
            self.assertRaisesRegex(ValueError, "'b' has no", measure, {"a": [X, Y], "b": []})
            self.assertRaises(ValueError, measure, {"a": X})
            self.assertRaises(ValueError, measure, {"a": [X, Y]}, ppi=0)
            self.assertRaises(ValueError, measure, {"a": [X, Y]}, "quick")
        self.assertRaisesRegex(ValueError, "two impr", ridgez.mi_by_finger, {"a": [X], "b": [Y]})
        self.assertRaises(ValueError, ridgez.mi_by_finger, {"a": [X, Y]}, seed=-1)
        self.assertRaises(ridgez.ArgumentError, ridgez.mi_by_finger, {"a": [GREY, X]})
        self.assertRaisesRegex(ValueError, "follow one another", ridgez.mi_by_finger,
                               dict.fromkeys("abc", [X, Y]), sensors={"a": 1, "b": 2, "c": 1})
        self.assertRaises(ValueError, ridgez.interval_of_ratio, [1, 2], [1])
        self.assertRaises(ridgez.ArgumentError, ridgez.interval_of_ratio, [1, 2], [1, -1])
