"""The Python examples of ridgez(3), as they stand there."""

import contextlib
import io
import re
import shutil
import unittest

import ridgez
from support import TOP


def run_examples(heading):
    """Runs the examples below a heading in turn, and gives their variables and their output."""
    page = (TOP / "man/ridgez.3").read_text()
    _, python = page.split(".SH PYTHON\n")
    section = python.split(f".SS {heading}\n")[1].split(".SS ")[0]
    variables, output = {"ridgez": ridgez}, io.StringIO()
    for example in re.findall(r"^\.EX\n(.*?)^\.EE", section, re.DOTALL | re.MULTILINE):
        with contextlib.redirect_stdout(output):
            exec(example.replace(r"\-", "-"), variables)
    return variables, output.getvalue()


def setUpModule():
    for path in TOP.glob("corpus/prints/*.png"):
        shutil.copyfile(path, path.name)


class Manual(unittest.TestCase):
    def test_logistic_regression_is_checked_by_a_stream(self):
        variables, output = run_examples("Your own model")
        found, bound = variables["found"], variables["bound"]
        self.assertEqual(variables["w"].shape, (61,))
        self.assertAlmostEqual(len(found.stream), bound * found.pixels / 8, delta=3)
        self.assertLess(found.builtin.bytes, found.bytes)
        self.assertLess(found.bytes, 1.5 * found.builtin.bytes)
        self.assertIn(f"stream {found.bits_per_pixel:.4f}", output)
        self.assertIn("decoder", variables)

    def test_a_probe_is_identified(self):
        _, output = run_examples("Identification")
        self.assertRegex(output, r"^103_1.png True \d+\n")

    def test_a_map_is_given(self):
        variables, output = run_examples("The orientation map")
        self.assertAlmostEqual(float(output), 8 * len(variables["stream"]) / variables["x"].size)
