"""Does the same work on many items at once."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Optional, TypeVar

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
