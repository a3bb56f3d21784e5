"""Quick work beside the window, on a thread. Results come back on the window's thread."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from PySide6.QtCore import QObject, Signal

from gui.workers.process import Failed, Result, ignore
from smokekit.errors import as_sentence


class Reader(QObject):
    """Runs quick work, such as a query, on one thread and in order."""

    _finished = Signal(object, object)

    def __init__(self, parent: QObject, failed: Failed) -> None:
        super().__init__(parent)
        self._failed = failed
        self._pool = ThreadPoolExecutor(1, "reader")
        self._latest: dict[str, object] = {}
        self._finished.connect(self._deliver)
        self.busy = 0
        """How many pieces of work have not yet been answered."""

    def run(
        self,
        work: Callable[[], Result],
        done: Callable[[Result], object] = ignore,
        topic: str = "",
        failed: Failed | None = None,
    ) -> None:
        """Do `work`, then call `done` with its result. New work on the same `topic` replaces it."""
        ticket = self._latest[topic] = object()

        def is_wanted() -> bool:
            return not topic or self._latest[topic] is ticket

        def attempt() -> None:
            answer: Callable[[Any], object] = ignore
            result: object = None
            try:
                if is_wanted():
                    result, answer = work(), done
            except Exception as error:  # Otherwise the window would wait for ever.
                result, answer = as_sentence(error), failed or self._failed
            self._finished.emit(lambda value: answer(value) if is_wanted() else None, result)

        with suppress(RuntimeError):  # Once the window has closed, there is nobody to answer.
            self._pool.submit(attempt)
            self.busy += 1

    def close(self) -> None:
        """Finish the work that has been asked for."""
        self._pool.shutdown()

    def _deliver(self, answer: Callable[[Any], None], result: object) -> None:
        self.busy -= 1
        answer(result)
