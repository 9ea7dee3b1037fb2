"""Parity, quick comparisons, dry runs, and archives in open files."""

import io
import os
import tempfile
from pathlib import Path

import ridgez
from support import X, X_PATH, Y_PATH, TestCase

FILES = {"x.pbm": X_PATH, "y.pbm": Y_PATH}


class Trickle(io.RawIOBase):
    """An unbuffered file that takes only a few bytes at a time."""

    def __init__(self):
        self.taken = b""

    def write(self, data):
        self.taken += data[:100]
        return len(data[:100])


class Upkeep(TestCase):
    def setUp(self):
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(tempfile.mkdtemp(dir="."))
        ridgez.pack("a.rdza", FILES, "fast")
        self.packed = Path("a.rdza").read_bytes()

    def test_a_quick_diff_decodes_nothing(self):
        with ridgez.Archive("a.rdza", max_pixels=1) as archive:
            self.assertTrue(archive.diff(FILES, quick=True).ok)
            self.assertFalse(archive.diff(FILES).ok)
            changed = archive.diff({**FILES, "y.pbm": X_PATH}, quick=True)
        self.assertEqual(changed.names("changed"), ["y.pbm"])

    def test_a_dry_run_gives_the_report_of_the_real_one(self):
        files = {**FILES, "notes": b"left thumb"}
        added = ridgez.add("a.rdza", files, dry_run=True)
        removed = ridgez.remove("a.rdza", "x.pbm", dry_run=True)
        ridgez.add("new.rdza", files, dry_run=True)
        self.assertEqual(os.listdir(), ["a.rdza"])
        self.assertEqual(Path("a.rdza").read_bytes(), self.packed)
        self.assertEqual(added, ridgez.add("a.rdza", files))
        self.assertEqual(removed, ridgez.remove("a.rdza", "x.pbm"))

    def test_an_open_file_stands_for_a_path(self):
        sent = Trickle()
        ridgez.pack(sent, FILES, "fast")
        self.assertEqual(sent.taken, self.packed)
        part = io.BytesIO()
        ridgez.copy(io.BytesIO(sent.taken), part, "x.pbm")
        part.seek(0)
        with ridgez.Archive(part) as archive:
            self.assertEqual(list(archive), ["x.pbm"])
            self.assertTrue((archive["x.pbm"] == X).all())

    def test_the_error_of_an_open_file_is_raised(self):
        closed = io.BytesIO()
        closed.close()
        self.assertRaisesRegex(ValueError, "closed", ridgez.Archive, closed)
        self.assertRaisesRegex(ValueError, "closed", ridgez.copy, "a.rdza", closed)
        self.assertRaises(TypeError, ridgez.pack, io.StringIO(), FILES)
        self.assertRaises(TypeError, ridgez.add, io.BytesIO(), FILES)
        self.assertRaises(ridgez.Error, ridgez.Archive, io.BytesIO(b"no archive"))

    def test_the_parity_mends_a_run_of_damage(self):
        ridgez.add("a.rdza", {}, parity=20)
        with open("a.rdza", "r+b") as file:
            file.seek(100)
            file.write(b"x" * 50)
        with ridgez.Archive("a.rdza") as archive:
            report = archive.test(quick=True)
        self.assertFalse(report.ok)
        self.assertEqual(report.lost, 0)
        self.assertGreater(report.mended_bytes, 45)
        self.assertGreater(report.parity_used, 0)
        ridgez.add("a.rdza", {}, parity=0)
        with ridgez.Archive("a.rdza") as archive:
            self.assertEqual(archive.test().parity_bytes, 0)
        self.assertRaises(ridgez.Error, ridgez.add, "a.rdza", {}, parity=-1)
