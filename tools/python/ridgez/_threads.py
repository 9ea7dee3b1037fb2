"""Does the same work on many items at once."""

import functools
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, Optional, TypeVar

from ._library import Progress, thread_count, use_one_thread

Item = TypeVar("Item")
Result = TypeVar("Result")


def map_on_threads(stage: str, function: Callable[[Item], Result], items: Sequence[Item],
                   threads: Optional[int], progress: Optional[Progress]) -> list[Result]:
    """After an exception or Ctrl-C, the calls under way are finished and no more are begun."""
    executor = ThreadPoolExecutor(thread_count(threads), initializer=use_one_thread)
    results = []
    try:
        for result in executor.map(function, items):
            results.append(result)
            if progress is not None:
                progress(stage, len(results), len(items))
        return results
    finally:
        executor.shutdown(cancel_futures=True)


class _Slot(Generic[Result]):
    """The place of one result, with the lock that is held while it is made."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.result: Optional[Result] = None


class Recent(Generic[Result]):
    """Keeps the results for the numbers that were asked for last.

    Unlike lru_cache alone, it makes a result only once if several threads ask for it together.
    """

    def __init__(self, make: Callable[[int], Result], count: int) -> None:
        self._make = make
        self._lock = threading.Lock()
        self._slot_of = functools.lru_cache(count)(lambda _: _Slot[Result]())

    def get(self, number: int) -> Result:
        with self._lock:
            slot = self._slot_of(number)
        with slot.lock:
            if slot.result is None:
                slot.result = self._make(number)
            return slot.result
