"""A worker process's side: it runs jobs in order, and listens to the window meanwhile."""

import queue
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from acquire.run.operator import Controls, Status
from gui.workers.messages import Command, Heartbeat, Reply, Run
from smokekit.errors import as_sentence

_EVENT_EVERY_S = 0.07


class CancelledError(Exception):
    """The user gave up on a job."""


class Job:
    """What a running job has of the window."""

    def __init__(self, send: Callable[[tuple[Reply, Any]], None], idle: bool) -> None:
        self.controls, self.idle = Controls(), idle
        self._send, self._sent_s = send, 0.0

    def progress(self, step: str, done: int, total: int) -> None:
        """Report progress, and end the job here if it was cancelled."""
        if self.controls.stop.is_set():
            raise CancelledError
        self._sometimes((step, done, total))

    def watch(self, status: Status) -> None:
        """Report a take's status."""
        self._sometimes(status, force=not status.eyes)

    def _sometimes(self, event: object, force: bool = False) -> None:
        if force or time.perf_counter() - self._sent_s > _EVENT_EVERY_S:
            self._sent_s = time.perf_counter()
            self._send((Reply.EVENT, event))


def serve(window: Connection) -> None:
    """Run jobs until the window closes or dies. Either of those stops what is running."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    waiting: queue.SimpleQueue[tuple[Job, Run] | None] = queue.SimpleQueue()
    jobs: list[Job] = []

    def send(message: tuple[Reply, Any]) -> None:
        with suppress(OSError):
            window.send(message)

    def listen() -> None:
        with suppress(EOFError, OSError):
            while (message := window.recv()) is not Command.QUIT:
                if isinstance(message, Run):
                    jobs.append(Job(send, message.idle))
                    waiting.put((jobs[-1], message))
                else:
                    for job in jobs[:]:
                        _control(job, message)
        for job in jobs[:]:
            job.controls.stop.set()
            job.controls.absent.set()
        waiting.put(None)

    threading.Thread(target=listen, daemon=True).start()
    while item := waiting.get():
        job, run = item
        try:
            send((Reply.DONE, run.function(job, *run.arguments)))
        except CancelledError:
            send((Reply.FAILED, None))
        except Exception as error:  # The window must hear of the end of every job.
            send((Reply.FAILED, as_sentence(error)))
        jobs.remove(job)


def _control(job: Job, message: Command | Heartbeat) -> None:
    controls = job.controls
    match message:
        case Heartbeat(by_hand):
            controls.answer(by_hand)
        case Command.STOP:
            controls.stop.set()
        case Command.STOP_IDLE if job.idle:
            controls.stop.set()
        case Command.CONFIRM_OFF:
            controls.confirmed.set()
        case Command.NEXT_STEP:
            controls.next_step.set()
        case Command.FINISH:
            controls.finish.set()
        case Command.MARK:
            controls.mark()
