"""The prints and helpers that the tests share."""

import json
import os
import subprocess
import unittest
from pathlib import Path

import numpy as np

import ridgez

TOP = Path(os.environ["SOURCE_DIR"])
X_PATH, Y_PATH = TOP / "tests/tools/pair/x.pbm", TOP / "tests/tools/pair/y.pbm"
X, Y = ridgez.read(X_PATH), ridgez.read(Y_PATH)
STRANGER = ridgez.read(TOP / "corpus/prints/104_1.png")
ROWS, COLUMNS = np.mgrid[:96, :110]
GREY = (128 + 100 * np.sin(0.7 * np.hypot(ROWS - 30, COLUMNS - 40))).astype(np.uint8)


def program(*arguments):
    return subprocess.check_output(["ridgez", *arguments])


def report(*arguments):
    return json.loads(program(*arguments, "--json"))


def write_pgm(path, greys, maxval):
    height, width = greys.shape
    samples = greys.astype(">u2" if maxval > 255 else "u1").tobytes()
    Path(path).write_bytes(b"P5\n%d %d\n%d\n" % (width, height, maxval) + samples)


class TestCase(unittest.TestCase):
    def assert_same(self, a, b):
        self.assertEqual((a.dtype, a.shape), (b.dtype, b.shape))
        np.testing.assert_array_equal(a, b)
