"""The shared library, and calls into it that raise exceptions."""

import ctypes
import os
import warnings
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Optional, TypeVar

from . import _structs
from ._cancel import Canceller

# `make install` leaves a relative link here, so the module works under any prefix.
library = ctypes.CDLL(str(Path(__file__).with_name("libridgez").resolve()), use_errno=True)
library.ridgez_version.restype = library.ridgez_status_text.restype = ctypes.c_char_p
for _name in "model_is_channel", "resolution_ppi", "same_pixels":
    getattr(library, "ridgez_" + _name).restype = ctypes.c_bool

Output = TypeVar("Output", bound=ctypes.Structure)
_FREE: dict[type, Any] = {_structs.Buffer: library.ridgez_buffer_free,
                          _structs.Image: library.ridgez_image_free,
                          _structs.ImageList: library.ridgez_image_list_free,
                          _structs.PairList: library.ridgez_pair_list_free}

# The values of ridgez_status, in order.
STATUSES = """OK MEMORY ARGUMENT IO FORMAT DAMAGED UNSUPPORTED LIMIT NOT_BILEVEL NEED_MODEL
    WRONG_MODEL NEED_REFERENCE WRONG_REFERENCE CPU NOT_FOUND CANCELLED NO_FINGER EXISTS
    INCOMPLETE""".split()


class Error(Exception):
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


class Call:
    """Calls the library, and turns what it says into warnings and exceptions."""

    def __init__(self, path: Optional[str] = None) -> None:
        self._path = path
        self._heard: list[tuple[int, str]] = []
        self._canceller = Canceller()
        self._has_callbacks = False

    def callback(self, prototype: Any, function: Callable[..., object]) -> Any:
        """A C function for this call. If `function` raises, the call stops and raises that."""
        self._has_callbacks = True
        return prototype(self._canceller.callback(function))

    def monitor(self) -> "ctypes._Pointer[_structs.Monitor]":
        """Collects the library's messages, and lets Ctrl-C stop the call."""
        heard = self._heard

        def hear(_: None, status: int, text: bytes) -> None:
            heard.append((status, text.decode(errors="backslashreplace")))

        monitor = _structs.Monitor(message=self.callback(_structs.MESSAGE, hear))
        self._canceller.watch(monitor)
        return ctypes.pointer(monitor)

    def __call__(self, function: str, *arguments: Any) -> None:
        """Passes a structure by address and an int as a size_t."""
        def call() -> tuple[int, int]:
            status = getattr(library, "ridgez_" + function)(*map(_passed, arguments))
            return status, ctypes.get_errno()

        status, errno = self._canceller.run(call) if self._has_callbacks else call()
        heard, self._heard[:] = self._heard[:], []
        for failure, text in heard:
            if not failure:
                warnings.warn(text, stacklevel=3)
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


def choice(what: str, word: str, words: str) -> int:
    """The value of `word` in a C enumeration whose names, in order, are `words`."""
    if word not in words.split():
        raise ValueError(f"{what} must be one of {', '.join(words.split())}, not {word!r}")
    return words.split().index(word)
