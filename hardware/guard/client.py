"""The app's side of the guard. If the guard dies or hangs, this switches off in its place."""

import json
import os
import queue
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from hardware.drivers.registry import make_drivers
from hardware.guard.armed import ArmedRecord, forget, left_on
from hardware.guard.link import Link
from hardware.outputs import OFF, ArmingError, Levels, Report
from hardware.rig import SIMULATED, CameraConfig, Rig

_START_TIMEOUT_S = 30.0
_SILENCE_S = 1.2
_CLOSE_TIMEOUT_S = 3.0


class GuardedOutputs:
    """A rig's real outputs. Opening them sends off, or fails with the cause."""

    def __init__(self, rig: Rig, project: Path | None = None) -> None:
        # The guard needs no camera, and so no password.
        self._rig = rig.model_copy(update={"camera": CameraConfig(source=SIMULATED)})
        tables = {name: output.table() for name, output in rig.outputs.items() if output.wired}
        self._record = ArmedRecord(tables, project)
        self._reports: queue.SimpleQueue[Report] = queue.SimpleQueue()
        self._answer: queue.SimpleQueue[Report] = queue.SimpleQueue()
        self._heard_s = time.perf_counter()
        self._outbox: queue.SimpleQueue[object] = queue.SimpleQueue()
        self._armed = self._alarmed = self._closing = False
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "hardware.guard.process"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if sys.stderr and sys.stderr.isatty() else subprocess.DEVNULL,
            bufsize=0,
            env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])},
            # Ctrl+C and a kill of the app's process group must not reach it.
            start_new_session=True,
            # Detached, it would get a visible console from a virtual environment's launcher.
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0)
            | getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._listener = threading.Thread(target=self._listen, name="guard listener", daemon=True)
        self._listener.start()
        threading.Thread(target=self._write, name="guard writer", daemon=True).start()
        try:
            orders = self._rig.model_dump(mode="json", exclude_unset=True)
            self._outbox.put({"rig": orders, "record": str(self._record.path)})
            with suppress(queue.Empty):
                answer = self._answer.get(timeout=_START_TIMEOUT_S)
                if answer.subject == "refused":
                    refusal = ArmingError(f"The rig cannot be armed: {answer.text}.")
                    refusal.outputs = answer.link.split()
                    raise refusal
                for earlier in left_on(0):
                    if all(table in tables.values() for table in earlier.outputs.values()):
                        forget(earlier.record)
                return
            raise ArmingError("The rig cannot be armed: the safety guard does not answer.")
        except BaseException:
            self.close()
            raise

    @property
    def keeps_trying(self) -> bool:
        """Whether the guard lives. What this process sends in its place ends with it."""
        return self._process.poll() is None

    def hold(self, levels: Levels) -> None:
        """Take a lease."""
        now_s = time.perf_counter()
        if now_s - self._heard_s > _SILENCE_S:
            time.sleep(0.1)  # If it is this process that was held up, word is about to arrive.
            if time.perf_counter() - self._heard_s > _SILENCE_S:
                self._process.kill()
        self._outbox.put([*levels, now_s])

    def reports(self) -> list[Report]:
        """Return what has happened since the last call."""
        return [self._reports.get() for _ in range(self._reports.qsize())]

    def close(self) -> None:
        """Switch off. If that fails there is a `fault`, and the guard goes on trying."""
        self._closing = True
        self._outbox.put(None)
        self._listener.join(_CLOSE_TIMEOUT_S)
        if self._listener.is_alive() and not self._alarmed:
            self._process.kill()
            self._listener.join(_CLOSE_TIMEOUT_S)
        self._record.release(off=not (self._armed and self._record.path.exists()))

    def _write(self) -> None:
        """Write on a thread: a guard that hangs fills its pipe, which holds 4 kB on Windows."""
        assert self._process.stdin
        # The listener deals with a guard that has gone.
        with suppress(OSError), self._process.stdin as pipe:
            while (message := self._outbox.get()) is not None:
                pipe.write(json.dumps(message).encode() + b"\n")

    def _listen(self) -> None:
        assert self._process.stdout
        closed = False
        with (
            open(self._process.stdout.fileno(), "rb", closefd=False) as lines,
            suppress(ValueError),
        ):
            for line in lines:
                report, self._heard_s = Report(**json.loads(line)), time.perf_counter()
                if report.subject in ("ready", "refused"):
                    self._armed = report.subject == "ready"
                    self._answer.put(report)
                elif report.subject == "closed":
                    closed = True
                elif report.subject != "beat":
                    self._pass_on(report)
        self._process.stdout.close()
        self._process.wait()
        self._answer.put(Report(0, "refused", text="the safety guard could not start"))
        if self._armed and not closed:
            self._take_over()
        elif self._armed and not self._closing:
            self._pass_on(
                Report(
                    time.perf_counter(),
                    "lost",
                    text="The safety guard was ended, and switched off.",
                )
            )

    def _pass_on(self, report: Report) -> None:
        self._alarmed |= report.subject == "fault"
        self._reports.put(report)

    def _take_over(self) -> None:
        drivers = make_drivers(self._rig.outputs)
        links = [Link(driver, self._pass_on, may_be_on=True) for driver in drivers]
        self._pass_on(
            Report(
                time.perf_counter(), "lost", text="The safety guard died, so the app switched off."
            )
        )
        for link in links:
            link.close()
        for link in links:
            link.thread.join()
        forget(self._record.path)
        for name in self._rig.outputs:
            self._pass_on(Report(time.perf_counter(), name, getattr(OFF, name)))
