"""The window's side of a worker process. Results come back on the window's thread."""

import multiprocessing
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, TypeVar, TypeVarTuple

from PySide6.QtCore import QObject, Signal

from gui.workers.messages import Command, Message, Reply, Run
from gui.workers.worker import Job, serve
from smokekit.errors import SmokepairError

Arguments = TypeVarTuple("Arguments")
Result = TypeVar("Result")
Failed = Callable[[SmokepairError | None], None]
"""Called with the error, or with None if the job was cancelled."""


class WorkerDiedError(SmokepairError):
    """A worker ended without finishing its jobs."""


def ignore(_: object) -> None:
    """Do nothing with a result."""


@dataclass(frozen=True)
class _Pending:
    done: Callable[[Any], object]
    failed: Failed
    event: Callable[[Any], None]
    idle: bool


class WorkerProcess(QObject):
    """A worker process, started when first needed, which runs one job at a time."""

    changed = Signal()
    """A job was added or has ended."""
    _heard = Signal(Reply, object)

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
        job: Callable[[Job, *Arguments], Result],
        *arguments: *Arguments,
        done: Callable[[Result], object] = ignore,
        failed: Failed | None = None,
        event: Callable[[Any], None] = ignore,
        idle: bool = False,
    ) -> None:
        """Queue a job of `gui.workers`. An `idle` one is stopped as soon as another comes."""
        self.start()
        self.stop_idling()
        self._pending.append(_Pending(done, failed or self._failed, event, idle))
        self.send(Run(job, arguments, idle))
        self.changed.emit()

    def stop_idling(self) -> None:
        """Stop the idle jobs, and no others."""
        self.send(Command.STOP_IDLE)

    def send(self, message: Message) -> None:
        """Send a message, if the process has been started."""
        if self._worker:
            with suppress(OSError):  # The listener reports a worker that has died.
                self._worker[1].send(message)

    def close(self) -> None:
        """Have the worker end, once it has stopped its jobs."""
        self.send(Command.QUIT)

    def _listen(self, pipe: Connection) -> None:
        with suppress(RuntimeError):  # The window may be gone first.
            with suppress(EOFError, OSError):
                while True:
                    self._heard.emit(*pipe.recv())
            self._heard.emit(Reply.DIED, None)

    def _deliver(self, kind: Reply, value: Any) -> None:
        if kind is Reply.EVENT:
            self._pending[0].event(value)
            return
        ended = [
            self._pending.popleft() for _ in range(len(self._pending) if kind is Reply.DIED else 1)
        ]
        if kind is Reply.DIED:
            self._worker, value = (
                None,
                WorkerDiedError(
                    "A background process died. Open the project again to recover its work."
                ),
            )
        for job in ended:
            (job.done if kind is Reply.DONE else job.failed)(value)
        self.changed.emit()
