"""Stops a call into the library when Python raises an exception during it.

An exception cannot pass through C, so ctypes prints and drops one that leaves a callback. Ctrl-C
is the usual case: Python runs signal handlers in the main thread, at its next line of Python, and
during a call that is the start of a callback, before any `try` in it. So a call with callbacks
runs in a thread of its own, and the main thread waits for it where it can catch the exception.
"""

import threading
from collections.abc import Callable
from typing import Any, Optional, TypeVar

from . import _structs

Result = TypeVar("Result")

# A signal that another thread receives does not wake the main thread, which must look for it.
POLL_SECONDS = 0.05

_REFUSE_TO_GO_ON = _structs.PROGRESS(lambda *_: False)


class Canceller:
    """Keeps the first exception of a call, cancels the call, and then raises that exception."""

    def __init__(self) -> None:
        self._exception: Optional[BaseException] = None
        self._monitors: list[_structs.Monitor] = []

    def _cancel(self, exception: BaseException) -> None:
        if self._exception is None:
            self._exception = exception
        for monitor in self._monitors:
            monitor.progress = _REFUSE_TO_GO_ON

    def was_stopped_by(self, exception: BaseException) -> bool:
        return exception is self._exception

    def watch(self, monitor: _structs.Monitor) -> None:
        """Cancels through this monitor, which need have no `progress` function until then.

        With one, each report of progress waits for the interpreter's lock. Beside a busy thread
        that takes milliseconds, and a grey print reports every row.
        """
        self._monitors.append(monitor)

    def callback(self, function: Callable[..., object]) -> Callable[..., bool]:
        """Wraps a function for the library to call. It returns False once the call must stop."""
        def guarded(*arguments: Any) -> bool:
            try:
                if self._exception is None:
                    function(*arguments)
            except BaseException as exception:
                self._cancel(exception)
            return self._exception is None
        return guarded

    def run(self, call: Callable[[], Result]) -> Result:
        """Returns or raises only once the library has returned, since it uses the arguments."""
        results: list[Result] = []
        work = self.callback(lambda: results.append(call()))
        if threading.current_thread() is threading.main_thread():
            self._run_in_thread(work)
        else:
            work()
        if self._exception is not None:
            raise self._exception
        return results[0]

    def _run_in_thread(self, work: Callable[[], object]) -> None:
        # Plain locks, because an interrupted Thread.join can take a running thread for finished.
        working, unfinished = threading.Lock(), threading.Lock()
        unfinished.acquire()

        def worker() -> None:
            with working:
                work()
            unfinished.release()

        try:
            threading.Thread(target=worker, name="ridgez").start()
            while not unfinished.acquire(timeout=POLL_SECONDS):
                pass
        except BaseException as exception:
            self._cancel(exception)
            # A worker that has not begun by now will skip its work.
            _wait_until_free(working)


def _wait_until_free(lock: threading.Lock) -> None:
    """Ignores a further Ctrl-C: the first one is about to be raised."""
    while True:
        try:
            with lock:
                return
        except BaseException:
            continue
