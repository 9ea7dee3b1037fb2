"""Reading and changing archives."""

import os
import subprocess
import unittest
from pathlib import Path

import numpy as np

import ridgez

GOLDEN = Path(os.environ["SOURCE_DIR"]) / "tests/golden"
FILE = GOLDEN / "images/moved1.pbm"
X = ridgez.read(FILE)


class Archives(unittest.TestCase):
    def test_a_released_archive_is_a_mapping(self):
        with ridgez.Archive(GOLDEN / "v1/parts.rdza") as archive:
            self.assertEqual((len(archive), list(archive)[0]), (7, "copy/moved1.pbm"))
            np.testing.assert_array_equal(archive["copy/moved1.pbm"], X)
            self.assertEqual(("moved2.pbm" in archive, "other" in archive), (True, False))
            self.assertRaises(KeyError, archive.__getitem__, "other")
            self.assertRaisesRegex(ValueError, "pages", archive.__getitem__, "pages.pgm")
            archive.check()
        self.assertRaisesRegex(ValueError, "closed", len, archive)
        self.assertRaises(FileNotFoundError, ridgez.Archive, "missing.rdza")

    def test_is_made_and_changed(self):
        odd = os.fsdecode(b"notes/\xff.txt")
        ridgez.pack("new.rdza", {"a.pbm": FILE, "b.pbm": ~X, odd: b"left thumb"})
        self.assertRaises(ridgez.Error, ridgez.pack, "new.rdza", {"c": b""})
        self.assertRaises(ridgez.Error, ridgez.add, "new.rdza", {"c": b"", "b.pbm": X})
        with ridgez.Archive("new.rdza") as archive:
            self.assertEqual(list(archive), ["a.pbm", "b.pbm", odd])
            self.assertEqual(archive.read_bytes("a.pbm"), FILE.read_bytes())
            self.assertEqual(archive.read_bytes(odd), b"left thumb")
            np.testing.assert_array_equal(archive["b.pbm"], ~X)
        ridgez.add("new.rdza", {"b.pbm": X}, replace=True)
        ridgez.remove("new.rdza", "a.pbm", "notes")
        with ridgez.Archive("new.rdza") as archive:
            self.assertEqual(list(archive), ["b.pbm"])
            np.testing.assert_array_equal(archive["b.pbm"], X)

    def test_a_link_does_not_pass_for_a_file(self):
        Path("linked").mkdir()
        Path("linked/notes").write_bytes(b"left thumb")
        Path("linked/link").symlink_to("notes")
        subprocess.run(["ridgez", "pack", "-q", "linked.rdza", "linked"], check=True)
        with ridgez.Archive("linked.rdza") as archive:
            self.assertRaisesRegex(ridgez.Error, "link", archive.read_bytes, "linked/link")
            self.assertRaises(ridgez.Error, archive.pages, "linked/link")
            self.assertEqual([archive.link_target(name) for name in archive], ["notes", None])
        ridgez.pack("named.rdza", {"link": "linked/link"})
        with ridgez.Archive("named.rdza") as archive:
            self.assertEqual(archive.read_bytes("link"), b"left thumb")

    def test_is_as_private_as_the_programs(self):
        self.addCleanup(os.umask, os.umask(0o022))
        Path("private").mkdir(0o700)
        for path, mode, expected in (("open", 0o644, 0o644), ("own", 0o600, 0o600),
                                     ("private/open", 0o644, 0o600)):
            Path(path).write_bytes(b"left thumb")
            Path(path).chmod(mode)
            ridgez.pack("module.rdza", {"notes": path})
            subprocess.run(["ridgez", "pack", "-q", "program.rdza", path], check=True)
            for archive in Path("module.rdza"), Path("program.rdza"):
                self.assertEqual(archive.stat().st_mode & 0o777, expected, (path, archive))
                archive.unlink()

    def test_a_cut_archive_does_not_pass_for_whole(self):
        whole = (GOLDEN / "v1/parts.rdza").read_bytes()
        Path("cut.rdza").write_bytes(whole[:len(whole) // 2])
        with ridgez.Archive("cut.rdza") as archive:
            self.assertRaisesRegex(ridgez.Error, "missing", list, archive)
            self.assertRaises(ridgez.Error, archive.check)
