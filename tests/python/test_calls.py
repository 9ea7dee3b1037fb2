"""What all calls share: limits, threads, progress, pickled results and their help."""

import dataclasses
import pickle
import pydoc
from pathlib import Path
from unittest import mock

import numpy as np

import ridgez
from ridgez._codec import options_for
from ridgez._library import Call
from ridgez._threads import map_on_threads
from support import GREY, X, X_PATH, Y, TestCase

STREAM = ridgez.compress(X, "fast")
LARGE = np.resize(X, (2200000 // X.shape[1], X.shape[1]))  # enough for bands
FINGERS = {"thumb": [X, Y]}


def setUpModule():
    ridgez.pack("calls.rdza", {"x": X, "y": Y}, "fast")


def in_archive(method, *arguments):
    def call(max_pixels=None, **options):
        with ridgez.Archive("calls.rdza", max_pixels=max_pixels) as archive:
            return getattr(archive, method)(*arguments, **options)
    return call


def pack(**options):
    return ridgez.pack("packed.rdza", {"x": X, "y": Y}, "fast", overwrite=True, **options)


def copy_one(**options):
    """One print was coded by the other, so a copy of it alone has to decode both."""
    Path("copy.rdza").unlink(missing_ok=True)
    archive = ridgez.Archive("calls.rdza")
    (name,) = (name for name in archive if archive.info(name).reference)
    return ridgez.copy("calls.rdza", "copy.rdza", name, **options)


CALLS = dict(
    read=lambda **options: ridgez.read(X_PATH, **options),
    read_pages=lambda **options: ridgez.read_pages(X_PATH, **options),
    compress=lambda **options: ridgez.compress(X, "fast", **options),
    decompress=lambda **options: ridgez.decompress(STREAM, **options),
    decompress_file=lambda **options: ridgez.decompress_file(STREAM, **options),
    binarize=lambda **options: ridgez.binarize(GREY, **options),
    align=lambda **options: ridgez.align(X, Y, **options),
    entropy=lambda **options: ridgez.entropy(X, "fast", **options),
    own_entropy=lambda **options: ridgez.entropy(X[:9], model=lambda *_: 0.5, **options),
    mi=lambda **options: ridgez.mi(X, Y, "fast", **options),
    entropy_by_finger=lambda **options: ridgez.entropy_by_finger(FINGERS, "fast", **options),
    mi_by_finger=lambda **options: ridgez.mi_by_finger(FINGERS, "fast", **options),
    identify=lambda **options: ridgez.identify(X, [Y], **options),
    identify_in_archive=lambda **options: ridgez.identify(X[:99], "calls.rdza", **options),
    pack=pack, copy=copy_one, pages=in_archive("pages", "x"), check=in_archive("check"),
    test=in_archive("test"))


class Stop(Exception):
    pass


def stop(*_):
    raise Stop


def comparable(result):
    return dataclasses.asdict(result) if dataclasses.is_dataclass(result) else result


class Calls(TestCase):
    def test_max_pixels_is_a_limit(self):
        for name, call in CALLS.items():
            with self.subTest(name):
                with self.assertRaises(ridgez.Error) as caught:
                    call(max_pixels=100)
                self.assertEqual(caught.exception.status, "LIMIT")
                self.assertRaisesRegex(ValueError, "max_pixels", call, max_pixels=-1)
        self.assert_same(ridgez.decompress(STREAM, max_pixels=X.size), X)
        self.assertRaises(ridgez.Error, ridgez.decompress, STREAM, max_pixels=X.size - 1)

    def test_progress_is_reported_and_can_stop_a_call(self):
        for name, call in CALLS.items():
            with self.subTest(name):
                reports = []
                call(progress=lambda *report: reports.append(report))
                self.assertTrue(reports)
                for stage, done, total in reports:
                    self.assertTrue(stage and 0 <= done <= total, (stage, done, total))
                self.assertRaises(Stop, call, progress=stop)

    def test_threads_do_not_change_the_result(self):
        self.assertEqual(pack(threads=1), pack(threads=3))
        self.assertEqual(CALLS["mi_by_finger"](threads=1), CALLS["mi_by_finger"](threads=3))
        for threads in 0, -1:
            self.assertRaisesRegex(ValueError, "threads", pack, threads=threads)

    def test_threads_do_not_change_a_large_image(self):
        stream = ridgez.compress(LARGE, "fast")
        self.assertEqual(ridgez.inspect(stream).version, 3)
        for threads in 1, 2, 5:
            self.assertEqual(ridgez.compress(LARGE, "fast", threads=threads), stream)
            self.assert_same(ridgez.decompress(stream, threads=threads), LARGE)
        self.assertEqual(ridgez.entropy(LARGE, "fast", mask="all").bytes, len(stream))
        self.assertRaises(Stop, ridgez.compress, LARGE, threads=2, progress=stop)

    def test_a_call_uses_the_cores_unless_it_is_one_of_many(self):
        def threads_of(_):
            return options_for(Call()).threads

        with mock.patch("ridgez._library._core_count", return_value=7):
            self.assertEqual(threads_of(None), 7)
            self.assertEqual(map_on_threads("", threads_of, [1, 2], None, None), [1, 1])
        for name in "compress", "decompress", "decompress_file", "entropy", "mi", "pages":
            self.assertRaisesRegex(ValueError, "threads", CALLS[name], threads=0)

    def test_results_can_be_pickled(self):
        results = [call() for call in CALLS.values()]
        results += [ridgez.inspect(STREAM), ridgez.Archive("calls.rdza").info("x"),
                    ridgez.interval_of_ratio([1, 2], [3, 4]), ridgez.warp(X, Y),
                    ridgez.minutiae(X)]
        for result in results:
            again = pickle.loads(pickle.dumps(result))
            self.assertIs(type(again), type(result))
            np.testing.assert_equal(comparable(again), comparable(result))

    def test_a_pickled_alignment_keeps_its_elastic_fit(self):
        x, y, pose = pickle.loads(pickle.dumps((ridgez.Print(X), ridgez.Print(Y),
                                                ridgez.align(X, Y))))
        expected = ridgez.compress(X, given=Y)
        self.assertEqual(ridgez.compress(x, given=y, pose=pose), expected)
        self.assertNotEqual(ridgez.compress(x, given=y, pose=pose.matrix), expected)

    def test_help_is_short_and_whole(self):
        text = pydoc.render_doc(ridgez, renderer=pydoc.plaintext)
        self.assertLess(len(text.splitlines()), 20 * len(ridgez.__all__))
        self.assertIn("compress(x, level='default', given=None, *, ", text)
        self.assertIn("Archive(path, *, max_pixels=None)", text)
        for noise in "Union[", "__eq__", "argmax":
            self.assertNotIn(noise, text)
        for name in ridgez.__all__:
            member = getattr(ridgez, name)
            self.assertRegex(member.__doc__, r"\.\s*$|\n", name)
            if not isinstance(member, type):
                self.assertIn(name, ridgez.__doc__)
        self.assertIn("argmax", dir(ridgez.Grey(GREY, 255)))
