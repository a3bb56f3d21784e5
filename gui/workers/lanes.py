"""The window's side of its workers. Results come back on the window's thread."""

import multiprocessing
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

from PySide6.QtCore import QObject, Signal

from gui.workers.worker import serve
from smokekit.errors import SmokepairError, as_sentence

Failed = Callable[[SmokepairError | None], None]
"""Called with the error, or with None if the job was cancelled."""


class WorkerDiedError(SmokepairError):
    """A worker ended without finishing its jobs."""


def _ignore(_: object) -> None:
    pass


@dataclass(frozen=True)
class _Pending:
    done: Callable[[Any], None]
    failed: Failed
    event: Callable[[Any], None]
    idle: bool


class Lane(QObject):
    """A worker process, started when first needed, which runs one job at a time."""

    changed = Signal()
    """A job was added or has ended."""
    _heard = Signal(str, object)

    def __init__(self, parent: QObject, failed: Failed) -> None:
        super().__init__(parent)
        self._failed = failed
        self._pending: deque[_Pending] = deque()
        self._worker: tuple[BaseProcess, Connection] | None = None
        self._heard.connect(self._deliver)

    @property
    def busy(self) -> bool:
        """Whether a job is running or waiting."""
        return any(not job.idle for job in self._pending)

    @property
    def idling(self) -> bool:
        """Whether it has a job that only fills the time between others."""
        return any(job.idle for job in self._pending)

    @property
    def waiting(self) -> int:
        """How many jobs are running or waiting."""
        return len(self._pending)

    def start(self) -> None:
        """Start the process ahead of its first job."""
        if self._worker is None:
            context = multiprocessing.get_context("spawn")
            pipe, far_end = context.Pipe()
            process = context.Process(target=serve, args=(far_end,))
            process.start()
            far_end.close()
            self._worker = process, pipe
            threading.Thread(target=self._listen, args=(pipe,), daemon=True).start()

    def submit(
        self,
        job: Callable[..., Any],
        *arguments: object,
        done: Callable[[Any], None] = _ignore,
        failed: Failed | None = None,
        event: Callable[[Any], None] = _ignore,
        idle: bool = False,
    ) -> None:
        """Queue a job of `gui.workers`. An `idle` one is stopped as soon as another comes."""
        self.start()
        self.stop_idling()
        self._pending.append(_Pending(done, failed or self._failed, event, idle))
        self.tell("run", (job, arguments, idle))
        self.changed.emit()

    def stop_idling(self) -> None:
        """Stop the idle jobs, and no others."""
        self.tell("wake")

    def tell(self, kind: str, value: object = None) -> None:
        """Send a word such as `stop` to every job that is running or waiting."""
        if self._worker:
            with suppress(OSError):  # The listener reports a worker that has died.
                self._worker[1].send((kind, value))

    def close(self) -> None:
        """Have the worker end, once it has stopped its jobs."""
        self.tell("quit")

    def _listen(self, pipe: Connection) -> None:
        with suppress(RuntimeError):  # The window may be gone first.
            with suppress(EOFError, OSError):
                while True:
                    self._heard.emit(*pipe.recv())
            self._heard.emit("died", None)

    def _deliver(self, kind: str, value: Any) -> None:
        if kind == "event":
            self._pending[0].event(value)
            return
        ended = [
            self._pending.popleft() for _ in range(len(self._pending) if kind == "died" else 1)
        ]
        if kind == "died":
            self._worker, value = (
                None,
                WorkerDiedError(
                    "A background process died. Open the project again to recover its work."
                ),
            )
        for job in ended:
            (job.done if kind == "done" else job.failed)(value)
        self.changed.emit()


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
        self, work: Callable[[], Any], done: Callable[[Any], None] = _ignore, topic: str = ""
    ) -> None:
        """Do `work`, then call `done` with its result. New work on the same `topic` replaces it."""
        ticket = self._latest[topic] = object()

        def is_wanted() -> bool:
            return not topic or self._latest[topic] is ticket

        def attempt() -> None:
            answer: Callable[[Any], None] = _ignore
            result = None
            try:
                if is_wanted():
                    result, answer = work(), done
            except Exception as error:  # Otherwise the window would wait for ever.
                result, answer = as_sentence(error), self._failed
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
