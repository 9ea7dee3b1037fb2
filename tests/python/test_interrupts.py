"""Ctrl-C, or any other exception during a call, stops the library and reaches the caller."""

import fcntl
import os
import signal
import tempfile
import threading
import unittest
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import numpy as np

import ridgez
from ridgez._library import STATUSES, library
from support import GREY, X, Y

# Only a test that has failed waits this long.
PATIENCE_SECONDS = 20


def press_ctrl_c(*_):
    os.kill(os.getpid(), signal.SIGINT)
    return b""


class Interrupts(unittest.TestCase):
    def setUp(self):
        # A shell starts a background job with SIGINT ignored.
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, self.interrupt))
        self.interrupted = threading.Event()
        self.folder = Path(tempfile.mkdtemp(dir="."))
        self.path = self.folder / "prints.rdza"
        ridgez.pack(self.path, {"notes": b"left thumb"})
        self.before = self.path.read_bytes()

    def interrupt(self, *_):
        self.interrupted.set()
        raise KeyboardInterrupt

    def assert_nothing_written(self):
        self.assertEqual(list(self.folder.iterdir()), [self.path])
        self.assertEqual(self.path.read_bytes(), self.before)

    @contextmanager
    def assert_stopped_in(self, name):
        """Presses Ctrl-C as a function of the library begins, which must then give up."""
        function, statuses = getattr(library, name), []

        def interrupted(*arguments):
            press_ctrl_c()
            self.interrupted.wait(PATIENCE_SECONDS)
            statuses.append(function(*arguments))
            return statuses[-1]

        self.interrupted.clear()
        with mock.patch.object(library, name, interrupted), self.assertRaises(KeyboardInterrupt):
            yield
        self.assertEqual([STATUSES[status] for status in statuses], ["CANCELLED"], name)

    def test_read_bytes_gives_no_short_data(self):
        with ridgez.Archive(self.path) as archive:
            with mock.patch("ctypes.string_at", press_ctrl_c):
                self.assertRaises(KeyboardInterrupt, archive.read_bytes, "notes")
            with mock.patch("ctypes.string_at", side_effect=MemoryError):
                self.assertRaises(MemoryError, archive.read_bytes, "notes")
                with ThreadPoolExecutor() as pool:
                    self.assertRaises(MemoryError, pool.submit(archive.read_bytes, "notes").result)
            self.assertEqual(archive.read_bytes("notes"), b"left thumb")

    def test_a_stopped_writer_leaves_nothing(self):
        files = {f"{i}.pbm": np.roll(X, i, 0) for i in range(20)}
        with self.assert_stopped_in("ridgez_archive_add"):
            ridgez.pack(self.folder / "new.rdza", files, "best")
        with self.assert_stopped_in("ridgez_archive_add"):
            ridgez.pack(self.path, files, "best", overwrite=True)
        with self.assert_stopped_in("ridgez_archive_add"):
            ridgez.add(self.path, files, "best")
        self.assert_nothing_written()

    def test_long_calls_stop(self):
        bits, greys = np.tile(X, (6, 6)), np.tile(GREY, (10, 10))
        large = np.resize(GREY, (1500, 1500))
        stream = ridgez.compress(greys, "fast")
        for name, call in (("compress", lambda: ridgez.compress(greys, "best")),
                           ("compress", lambda: ridgez.compress(large, "best", threads=2)),
                           ("decompress", lambda: ridgez.decompress(stream)),
                           ("measure_entropy", lambda: ridgez.entropy(bits, "best")),
                           ("measure_mi", lambda: ridgez.mi(X, Y, "best")),
                           ("identify", lambda: ridgez.identify(X, [Y])),
                           ("binarize", lambda: ridgez.binarize(greys, "ridge"))):
            with self.assert_stopped_in("ridgez_" + name):
                call()

    def test_a_wait_for_another_writer_stops(self):
        gave_up = []
        with open(self.path, "rb") as other_writer:
            def give_up():
                gave_up.append(True)
                fcntl.flock(other_writer, fcntl.LOCK_UN)

            fcntl.flock(other_writer, fcntl.LOCK_EX)
            watchdog = threading.Timer(PATIENCE_SECONDS, give_up)
            watchdog.start()
            self.addCleanup(watchdog.cancel)
            with self.assertRaises(KeyboardInterrupt):
                threading.Timer(0.1, press_ctrl_c).start()
                ridgez.add(self.path, {"more": b""})
        self.assertFalse(gave_up)
        self.assert_nothing_written()

    def test_a_warning_that_is_an_error_leaves_nothing(self):
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            self.assertRaises(UserWarning, ridgez.add, self.path, {"cut.pbm": b"P4 99 99 "})
        self.assert_nothing_written()
