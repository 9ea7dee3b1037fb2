"""An archive's details, and copying, comparing and repairing it, against the program."""

import dataclasses
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import ridgez
from support import X, X_PATH, Y, Y_PATH, TestCase, program, report

NAMES = ["set/a/x.pbm", "set/a/y.pbm", "set/b/link", "set/b/notes"]


def failing_report(*arguments):
    result = subprocess.run(["ridgez", *arguments, "--json"], capture_output=True)
    return json.loads(result.stdout)


def damage(path, name):
    """Zeroes some bytes of an entry, which is more than a checksum can correct."""
    with ridgez.Archive(path) as archive:
        position = archive._find(archive._open(), name).position
    with open(path, "r+b") as file:
        file.seek(position + 100)
        file.write(bytes(50))


class ArchiveTools(TestCase):
    def setUp(self):
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(tempfile.mkdtemp(dir="."))
        for folder in "set/a", "set/b":
            os.makedirs(folder)
        shutil.copyfile(X_PATH, "set/a/x.pbm")
        shutil.copyfile(Y_PATH, "set/a/y.pbm")
        Path("set/b/notes").write_text("left thumb")
        Path("set/b/link").symlink_to("notes")
        program("pack", "-q", "set.rdza", "set")
        self.archive = ridgez.Archive("set.rdza")
        self.dependant, self.reference = sorted(
            NAMES[:2], key=lambda name: self.archive.info(name).reference is None)

    def test_details_are_the_programs(self):
        expected = report("list", "set.rdza")
        self.assertEqual(self.archive.size, expected["total"]["bytes"])
        self.assertEqual(self.archive.folders(), [each["name"] for each in expected["folders"]])
        for entry in expected["entries"] + expected["folders"]:
            found = dataclasses.asdict(self.archive.info(entry["name"]))
            found.update(lost=False, mode=f"{found['mode']:04o}",
                         modified=found["modified"].strftime("%Y-%m-%dT%H:%M:%SZ"))
            self.assertEqual({key: found[key] for key in entry}, entry)
        self.assertEqual(self.archive.info(self.dependant).reference, self.reference)
        self.assertRaises(KeyError, self.archive.info, "other")

    def test_a_copy_is_the_programs(self):
        for names in [], ["set/b"], ["set/a/", "set/b/notes"], [self.dependant]:
            program("copy", "-q", "set.rdza", "program.rdza", *names)
            self.assertTrue(ridgez.copy("set.rdza", "module.rdza", *names).ok)
            self.assertEqual(Path("module.rdza").read_bytes(), Path("program.rdza").read_bytes())
            os.remove("module.rdza")
            os.remove("program.rdza")

    def test_a_copy_that_fails_changes_nothing(self):
        self.assertRaisesRegex(ridgez.Error, "no entry", ridgez.copy, "set.rdza", "new", "set/c")
        self.assertRaisesRegex(ValueError, "itself", ridgez.copy, "set.rdza", "./set.rdza")
        Path("cut.rdza").write_bytes(Path("set.rdza").read_bytes()[:2000])
        self.assertRaisesRegex(ridgez.Error, "missing", ridgez.copy, "cut.rdza", "new")
        self.assertFalse(os.path.exists("new"))
        ridgez.pack("other.rdza", {"set/b/notes": b"right thumb"})
        self.assertRaisesRegex(ridgez.Error, "notes", ridgez.copy, "set.rdza", "other.rdza")
        self.assertEqual(list(ridgez.Archive("other.rdza")), ["set/b/notes"])
        done = ridgez.copy("set.rdza", "other.rdza", replace=True)
        self.assertEqual(done.names("replaced"), ["set/b/notes"])

    def test_differences_are_the_programs(self):
        self.assertEqual((self.archive.diff().ok, self.archive.diff().names("same")), (True, NAMES))
        Path("set/b/notes").write_text("right thumb")
        os.rename("set/a/x.pbm", "set/z.pbm")
        found, expected = self.archive.diff(Path(".")), failing_report("diff", "set.rdza")
        self.assertEqual(found.total, dict(changed=1, missing=1, new=1, same=2))
        self.assertFalse(found.ok)
        self.assertEqual([vars(each) for each in found.events if each.event != "same"],
                         [each for each in expected["events"] if each["event"] != "same"])
        self.assertRaises(NotADirectoryError, self.archive.diff, "nowhere")

    def test_a_dict_is_compared(self):
        ridgez.pack("dict.rdza", {"a": X, "b": Y, "c": b"", "d": b"left thumb"}, "fast")
        found = ridgez.Archive("dict.rdza").diff({"a": X, "b": ~Y, "d": "set/b/notes", "e": b""})
        self.assertEqual([each.event for each in found.events],
                         ["same", "changed", "missing", "same", "new"])

    def test_a_file_that_cannot_be_compared_hides_no_other(self):
        os.remove("set/b/notes")
        os.mkfifo("set/b/notes")
        found = self.archive.diff()
        self.assertEqual((found.names("failed"), found.names("same")), (NAMES[3:], NAMES[:3]))

    def test_damage_is_reported_as_the_program_does(self):
        self.assertEqual((self.archive.test().ok, self.archive.test().entries), (True, 4))
        damage("set.rdza", self.reference)
        archive = ridgez.Archive("set.rdza")
        found, (expected,) = archive.test(), failing_report("test", "set.rdza")["files"]
        for key in "ok", "index", "entries", "lost", "corrected", "missing":
            self.assertEqual(getattr(found, key), expected[key], key)
        self.assertEqual([vars(event) for event in found.events], expected["events"])
        self.assertEqual(archive.diff().names("lost"), NAMES[:2])
        self.assertRaisesRegex(ridgez.Error, self.reference, archive.check)

    def test_a_repair_drops_what_is_lost_and_says_so(self):
        damage("set.rdza", self.dependant)
        with self.assertWarnsRegex(UserWarning, f"{self.dependant}: lost"):
            done = ridgez.repair("set.rdza")
        self.assertEqual((done.ok, done.names("lost")), (False, [self.dependant]))
        archive = ridgez.Archive("set.rdza")
        self.assertEqual((archive.test().ok, len(archive)), (True, 3))
        self.assertRaises(FileNotFoundError, ridgez.repair, "missing.rdza")

    def test_two_damaged_copies_mend_each_other(self):
        shutil.copyfile("set.rdza", "mirror.rdza")
        damage("set.rdza", self.reference)
        damage("mirror.rdza", self.dependant)
        self.assertTrue(ridgez.copy("mirror.rdza", "set.rdza", repair=True).ok)
        self.assertEqual(ridgez.Archive("set.rdza").diff().names("same"), NAMES)

    def test_a_reference_that_is_added_again_brings_back_its_dependant(self):
        damage("set.rdza", self.reference)
        with self.assertWarnsRegex(UserWarning, f"{self.dependant}: restored") as caught:
            ridgez.add("set.rdza", {self.reference: self.reference}, repair=True)
        self.assertEqual(caught.filename, __file__)
        self.assertEqual(ridgez.Archive("set.rdza").diff().names("same"), NAMES)

    def test_references_can_be_left_out(self):
        done = ridgez.pack("alone.rdza", {"x": X, "y": ridgez.Print(Y)}, references=False)
        self.assertEqual(done.total, {"stored": 2})
        archive = ridgez.Archive("alone.rdza")
        self.assertEqual([archive.info(name).reference for name in archive], [None, None])
