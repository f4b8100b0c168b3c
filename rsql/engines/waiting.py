"""Run a driver's call so that Ctrl-C can cancel it."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

T = TypeVar("T")


class Worker(ThreadPoolExecutor):
    """A driver may miss Ctrl-C in the calling thread, or drop its connection. So that thread only waits."""

    def __init__(self, cancel: Callable[[], object]) -> None:
        super().__init__(1)
        self._cancel = cancel

    def run(self, work: Callable[[], T]) -> T:
        future = self.submit(work)
        try:
            while not wait([future], timeout=0.2).done:
                pass
        except BaseException:
            pause = 0.05  # a cancel that comes before its statement is lost
            while not future.done():
                self._cancel()
                wait([future], timeout=pause)
                pause *= 2
            raise
        return future.result()
