"""Slow work beside a loop that must keep renewing its lease."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Generic, TypeVar

Result = TypeVar("Result")


class RepeatedJob(Generic[Result]):
    """In real time it runs on a thread, and skips its turn while busy."""

    def __init__(self, every_s: float, threaded: bool = True, first_s: float = 0.0) -> None:
        self._every_s, self._due_s = every_s, first_s
        self._pool = ThreadPoolExecutor(1, "live") if threaded else None
        self._running: Future[Result] | None = None

    def poll(self, now_s: float, work: Callable[[], Result]) -> Result | None:
        """Start the work if it is due, and return a result if there is a new one."""
        result = None
        if self._running and self._running.done():
            done, self._running = self._running, None
            result = done.result()
        if now_s >= self._due_s - 1e-6 and not self._running:
            self._due_s = now_s + self._every_s
            if not self._pool:
                return work()
            self._running = self._pool.submit(work)
        return result

    def finish(self) -> None:
        """Wait for what is running."""
        if self._pool:
            self._pool.shutdown()
