"""The shared library, and calls into it that raise exceptions."""

from __future__ import annotations

import ctypes
import functools
import operator
import os
import sys
import threading
import time
import traceback
import warnings
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path
from typing import Any, Optional, TypeVar

from . import _structs
from ._cancel import Canceller
from ._help import Concise

# pip puts the library here. `make install` leaves a relative link, which works under any prefix.
library = ctypes.CDLL(str(Path(__file__).with_name("libridgez").resolve()), use_errno=True)
library.ridgez_version.restype = library.ridgez_status_text.restype = ctypes.c_char_p
for _name in "is_archive", "model_is_channel", "resolution_ppi", "same_pixels":
    getattr(library, "ridgez_" + _name).restype = ctypes.c_bool

DEFAULT_MAX_PIXELS = 256 << 20
MAX_PIXEL_LIMIT = 2 ** 64 - 1
MAX_THREADS = 1024

Progress = Callable[[str, int, int], object]
Output = TypeVar("Output", bound=ctypes.Structure)
_FREE: dict[type, Any] = {_structs.Buffer: library.ridgez_buffer_free,
                          _structs.Identification: library.ridgez_identification_free,
                          _structs.Image: library.ridgez_image_free,
                          _structs.ImageList: library.ridgez_image_list_free,
                          _structs.MinutiaList: library.ridgez_minutia_list_free,
                          _structs.PairList: library.ridgez_pair_list_free}

# The values of ridgez_status, in order.
STATUSES = """OK MEMORY ARGUMENT IO FORMAT DAMAGED UNSUPPORTED LIMIT NOT_BILEVEL NEED_MODEL
    WRONG_MODEL NEED_REFERENCE WRONG_REFERENCE CPU NOT_FOUND CANCELLED NO_FINGER EXISTS
    INCOMPLETE""".split()


class Error(Exception, metaclass=Concise):
    """A failure of the library. `status` is its name in ridgez(3), such as "DAMAGED"."""

    def __init__(self, message: str, status: str) -> None:
        super().__init__(message, status)
        self.status = status

    def __str__(self) -> str:
        return str(self.args[0])


class ArgumentError(Error, ValueError):
    """An argument that the library does not take."""


def version() -> str:
    return str(library.ridgez_version().decode())


def text_of(message: bytes) -> str:
    """A message of the library may quote a file's bytes."""
    return message.decode(errors="backslashreplace")


def warn(text: str) -> None:
    """The warning names the line that called into this module."""
    packages = (frame.f_globals.get("__name__", "").partition(".")[0]
                for frame, _ in traceback.walk_stack(sys._getframe()))
    inner = takewhile((__package__, "contextlib").__contains__, packages)
    warnings.warn(text, stacklevel=len(list(inner)) + 1)


def whole_number(what: str, value: int, lowest: int, highest: int) -> int:
    """ctypes would wrap a number that is out of range, in silence."""
    number = operator.index(value)
    if not lowest <= number <= highest:
        raise ValueError(f"{what} must be from {lowest} to {highest}, not {value}")
    return number


def pixel_limit(max_pixels: Optional[int]) -> int:
    if max_pixels is None:
        return DEFAULT_MAX_PIXELS
    return whole_number("max_pixels", max_pixels, 1, MAX_PIXEL_LIMIT)


_this_thread = threading.local()


def use_one_thread() -> None:
    """Makes 1 the default for this thread's calls, since other threads have the other cores."""
    _this_thread.is_in_pool = True


@functools.lru_cache(1)
def _core_count(_second: int) -> int:
    """Counting reads files, which would slow small calls, so a count serves for a second."""
    return int(library.ridgez_core_count())


def thread_count(threads: Optional[int]) -> int:
    if threads is not None:
        return whole_number("threads", threads, 1, MAX_THREADS)
    if getattr(_this_thread, "is_in_pool", False):
        return 1
    return _core_count(int(time.monotonic()))


def _without_repeats(progress: Progress) -> Callable[[None, bytes, int, int], None]:
    """When the library only asks whether to go on, it repeats a report or names no stage."""
    latest = None

    def report(_: None, stage: bytes, done: int, total: int) -> None:
        nonlocal latest
        if stage and latest != (stage, done, total):
            latest = stage, done, total
            progress(stage.decode(), done, total)
    return report


class Call:
    """Calls the library, and turns what it says into warnings and exceptions."""

    def __init__(self, path: Optional[str] = None, max_pixels: Optional[int] = None,
                 progress: Optional[Progress] = None, threads: Optional[int] = None) -> None:
        self.max_pixels = pixel_limit(max_pixels)
        self.progress = progress
        self.threads = threads
        self._path = path
        self._heard: list[tuple[int, str]] = []
        self._canceller = Canceller()
        # Cancelling takes a callback out of its monitor, perhaps while it runs, so it is kept here.
        self._callbacks: list[Any] = []

    def callback(self, prototype: Any, function: Callable[..., object]) -> Any:
        """A C function for this call. If `function` raises, the call stops and raises that."""
        self._callbacks.append(prototype(self._canceller.callback(function)))
        return self._callbacks[-1]

    def visitor(self, function: Callable[[_structs.Visit], object]) -> Any:
        """As `callback`, for the one kind of C function that answers with a status."""
        goes_on = self._canceller.callback(function)
        cancelled = STATUSES.index("CANCELLED")
        self._callbacks.append(
            _structs.VISITOR(lambda _, visit: 0 if goes_on(visit.contents) else cancelled))
        return self._callbacks[-1]

    def was_stopped_by(self, exception: BaseException) -> bool:
        """Whether the exception is Python's own, from a callback, and not the library's failure."""
        return self._canceller.was_stopped_by(exception)

    def hear(self, status: int, text: str) -> None:
        """Notes the cause of a failure or, with a status of 0, a warning."""
        self._heard.append((status, text))

    def monitor(self) -> ctypes._Pointer[_structs.Monitor]:
        """Collects the library's messages, reports progress, and lets Ctrl-C stop the call."""
        def hear(_: None, status: int, text: bytes) -> None:
            self.hear(status, text_of(text))

        monitor = _structs.Monitor(message=self.callback(_structs.MESSAGE, hear))
        if self.progress is not None:
            monitor.progress = self.callback(_structs.PROGRESS, _without_repeats(self.progress))
        self._canceller.watch(monitor)
        return ctypes.pointer(monitor)

    def __call__(self, function: str, *arguments: Any) -> None:
        """Passes a structure by address and an int as a size_t."""
        def call() -> tuple[int, int]:
            status = getattr(library, "ridgez_" + function)(*map(_passed, arguments))
            return status, ctypes.get_errno()

        status, errno = self._canceller.run(call) if self._callbacks else call()
        heard, self._heard[:] = self._heard[:], []
        for failure, text in heard:
            if not failure:
                warn(text)
        if status:
            raise self.exception(status, errno, "; ".join(t for failed, t in heard if failed))

    def exception(self, status: int, errno: int, cause: str) -> Exception:
        name = STATUSES[status] if status < len(STATUSES) else str(status)
        if name == "IO":
            return OSError(errno, cause or os.strerror(errno), self._path)
        if name == "MEMORY":
            return MemoryError()
        text = cause or library.ridgez_status_text(status).decode()
        kind = ArgumentError if name == "ARGUMENT" else Error
        return kind(f"{self._path}: {text}" if self._path else text, name)


def _passed(argument: Any) -> Any:
    if isinstance(argument, ctypes.Structure):
        return ctypes.byref(argument)
    return ctypes.c_size_t(argument) if isinstance(argument, int) else argument


class Handle:
    """An object of the library. It is freed once nothing refers to it, so never during a call."""

    def __init__(self, call: Call, create: str, free: str, *arguments: Any) -> None:
        self.pointer = self._as_parameter_ = ctypes.c_void_p()
        # At exit a daemon thread may still be using it.
        weakref.finalize(self, getattr(library, "ridgez_" + free), self.pointer).atexit = False
        call(create, *arguments, ctypes.byref(self.pointer))


@contextmanager
def output(kind: type[Output]) -> Iterator[Output]:
    """A structure for the library to fill. It is freed even if a call fills it and then raises."""
    filled = kind()
    try:
        yield filled
    finally:
        _FREE[kind](ctypes.byref(filled))


def bytes_in(buffer: _structs.Buffer) -> bytes:
    return ctypes.string_at(buffer.data, buffer.size) if buffer.size else b""


def is_word(value: object, *words: str) -> bool:
    """An array would compare itself with the words cell by cell."""
    return isinstance(value, str) and value in words


def choice(what: str, word: str, words: Sequence[str]) -> int:
    """The value of `word` in a C enumeration whose names, in order, are `words`."""
    if word not in words:
        raise ValueError(f"{what} must be one of {', '.join(words)}, not {word!r}")
    return words.index(word)
