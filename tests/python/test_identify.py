"""Identification, against the program."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

import ridgez
from support import TOP, X_PATH, Y_PATH, TestCase, program, report

PRINTS = TOP / "corpus/prints"
PATHS = ["gallery/101_1.png", "gallery/102_1.png", "gallery/more/103_1.png"]
MATE = PATHS[2]
PROBE_PATH = PRINTS / "103_2.png"
PROBE = ridgez.read(PROBE_PATH)


def setUpModule():
    Path("gallery/more").mkdir(parents=True)
    for path in PATHS:
        shutil.copyfile(PRINTS / Path(path).name, path)
    Path("gallery/README.txt").write_text("three fingers")
    Path("gallery/.thumbnail.png").write_text("")
    program("pack", "-q", "--level", "fast", "gallery.rdza", "gallery")


class Identify(TestCase):
    @classmethod
    def setUpClass(cls):
        cls.gallery = ridgez.Gallery("gallery")

    def test_a_manifest_and_files_without_extensions_are_read(self):
        Path("plain").mkdir()
        shutil.copyfile(MATE, "plain/mate")
        Path("plain/notes").write_text("no print")
        self.assertEqual(len(ridgez.Gallery("plain")), 1)
        for text, encoding in (("Scans\r\nfinger;File name\r\na;mate\r\n", "utf-16"),
                               ("\ufeffmate,a\n\n", "utf-8")):
            Path("plain/list.csv").write_text(text, encoding)
            found = ridgez.identify(PROBE, "plain/list.csv")
            self.assertEqual([each.name for each in found.matches], ["plain/mate"])

    def test_matches_are_the_programs(self):
        for arguments, options in (({}, []),
                                   (dict(level="default", top=2), ["--level=default", "--top=2"]),
                                   (dict(crop=120, seed=3, max_angle=45),
                                    ["--crop=120", "--seed=3", "--max-angle=45"])):
            found = ridgez.identify(PROBE_PATH, self.gallery, **arguments)
            expected = report("identify", "--gallery", "gallery", PROBE_PATH, *options)
            (probe,) = expected["probes"]
            self.assertAlmostEqual(found.threshold, expected["threshold"])
            self.assertEqual(found.crop and vars(found.crop), probe["crop"])
            self.assertEqual([(each.name, each.accepted) for each in found.matches],
                             [(each["name"], each["accepted"]) for each in probe["matches"]])
            for match, theirs in zip(found.matches, probe["matches"]):
                np.testing.assert_allclose([match.score, match.bits, match.pose.degrees],
                                           [theirs["score"], theirs["bits"],
                                            theirs["pose"]["angle"]], rtol=1e-6)

    def test_only_the_mate_is_accepted(self):
        with ThreadPoolExecutor(2) as pool:
            mate, stranger = pool.map(lambda probe: ridgez.identify(probe, self.gallery),
                                      (PROBE, PRINTS / "104_1.png"))
        self.assertEqual([each.name for each in mate.matches if each.accepted], [MATE])
        self.assertFalse(any(each.accepted for each in stranger.matches))
        self.assertGreater(ridgez.mi(PROBE, ridgez.read(MATE), pose=mate.matches[0].pose).mi, 0.01)

    def test_a_turned_probe_is_beyond_max_angle(self):
        for max_angle, accepted in (180, True), (20, False):
            found = ridgez.identify(np.rot90(PROBE), [MATE], max_angle=max_angle)
            self.assertEqual(found.matches[0].accepted, accepted)

    def test_a_gallery_comes_from_many_sources(self):
        arrays = [ridgez.read(path) for path in PATHS]
        keyed = {1: ridgez.Print(arrays[0]), 2: Path(PATHS[1]).read_bytes(), ("a", 3): MATE}
        for prints, name in ((arrays, 2), (keyed, ("a", 3)), (map(Path, PATHS), MATE),
                             ("gallery.rdza", MATE), (ridgez.Archive("gallery.rdza"), MATE)):
            gallery = ridgez.Gallery(prints)
            self.assertEqual(len(gallery), 3)
            self.assertEqual(ridgez.identify(PROBE, gallery, top=1).matches[0].name, name)

    def test_each_page_is_a_print(self):
        Path("two.pbm").write_bytes(X_PATH.read_bytes() + Y_PATH.read_bytes())
        found = ridgez.identify(Y_PATH, "two.pbm")
        self.assertEqual([each.name for each in found.matches], ["two.pbm:2", "two.pbm:1"])
        self.assertRaisesRegex(ValueError, "several", ridgez.identify, "two.pbm", self.gallery)

    def test_a_blank_probe_has_a_reason(self):
        found = ridgez.identify(np.zeros((99, 99), bool), self.gallery)
        self.assertEqual((found.matches, found.reason), ([], "the probe shows no ridges"))

    def test_mistakes_are_named(self):
        Path("bad.png").write_bytes(Path(MATE).read_bytes()[:200])
        self.assertRaisesRegex(ridgez.Error, "bad.png", ridgez.Gallery, [MATE, "bad.png"])
        self.assertRaises(FileNotFoundError, ridgez.Gallery, "nowhere")
        self.assertRaisesRegex(ValueError, "no prints", ridgez.Gallery, {})
        self.assertRaisesRegex(ValueError, "same", ridgez.Gallery, {1: PROBE, "1": PROBE})
        self.assertRaisesRegex(TypeError, "many prints", ridgez.Gallery, PROBE)
        for name, value in ("top", 0), ("max_angle", -1), ("max_angle", np.nan), ("level", "x"):
            self.assertRaisesRegex(ValueError, name, ridgez.identify, PROBE, self.gallery,
                                   **{name: value})
