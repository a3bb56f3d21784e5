"""The guard's process. It imports nothing heavy, and outlives the app for as long as off takes.

It reads JSON lines: the rig with its record, then leases. It writes JSON lines: `ready` or
`refused`, then reports and a `beat` to show that it is alive. The end of its input means off.
"""

import json
import os
import queue
import signal
import sys
import threading
import time
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from pydantic import ValidationError

from hardware.drivers.registry import make_drivers
from hardware.guard.armed import forget
from hardware.guard.interlock import Interlock
from hardware.guard.link import Link
from hardware.outputs import Levels, Report
from hardware.rig import Rig
from smokekit.log import close_log, log
from smokekit.toml_files import first_problem

KEEP_TRYING_S = 3600

_TICK_S = 0.02
_BEAT_S = 0.2


class _Guard:
    def __init__(self, rig: Rig, record: Path) -> None:
        self._record, self._log = record, log()
        self._interlock = Interlock(rig.limits.burst_s, rig.limits.take_s)
        self._leases: queue.SimpleQueue[tuple[Levels, float] | None] = queue.SimpleQueue()
        self._outbox: queue.SimpleQueue[Report | None] = queue.SimpleQueue()
        for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK"):
            if hasattr(signal, name):
                signal.signal(getattr(signal, name), lambda *_: self._leases.put(None))
        self._links = [Link(driver, self._outbox.put) for driver in make_drivers(rig.outputs)]

    def run(self) -> None:
        # Each pipe has its own thread, so an app that freezes can block neither the clock nor off.
        speaker = threading.Thread(target=self._speak, daemon=True)
        speaker.start()
        threading.Thread(target=self._listen, daemon=True).start()
        try:
            for link in self._links:
                link.tried.wait()
            if failed := [link for link in self._links if link.failure]:
                causes = "; ".join(str(link.failure) for link in failed)
                self._say("refused", causes, " ".join(link.outputs for link in failed))
            else:
                self._say("ready")
                self._serve()
        finally:
            for link in self._links:
                link.close()
            self._interlock.end()
            self._allow()
            ends_s = time.perf_counter() + KEEP_TRYING_S
            for link in self._links:
                link.thread.join(max(0.0, ends_s - time.perf_counter()))
            if any(link.may_be_on for link in self._links):
                self._say("fault", "The guard has given up, and nothing sends OFF any more.")
            else:
                forget(self._record)
                self._say("closed")
            self._outbox.put(None)
            speaker.join(1)

    def _serve(self) -> None:
        beat_s = 0.0
        while True:
            with suppress(queue.Empty):
                if (lease := self._leases.get(timeout=_TICK_S)) is None:
                    return
                self._interlock.ask(*lease)
            if any(link.failure for link in self._links):
                self._interlock.end()
            self._allow()
            if time.perf_counter() > beat_s:
                beat_s = time.perf_counter() + _BEAT_S
                self._say("beat")

    def _allow(self) -> None:
        levels, reports = self._interlock.allow(time.perf_counter())
        for link in self._links:
            link.set(levels)
        for report in reports:
            self._outbox.put(report)

    def _say(self, subject: str, text: str = "", link: str = "") -> None:
        self._outbox.put(Report(time.perf_counter(), subject, text=text, link=link))

    def _listen(self) -> None:
        try:
            for line in sys.stdin:
                fog, suction, asked_at_s = json.loads(line)
                self._leases.put((Levels(fog, suction), asked_at_s))
        finally:
            self._leases.put(None)

    def _speak(self) -> None:
        while (report := self._outbox.get()) is not None:
            if report.subject != "beat":
                self._log.info(
                    "%s %s", report.subject, report.text if report.level is None else report.level
                )
            try:
                print(json.dumps(asdict(report)), flush=True)
            except OSError:  # The app is gone, so its terminal is the only one left to tell.
                if report.subject in ("fault", "recovered"):
                    with suppress(OSError):
                        print(f"\a{report.text}", file=sys.stderr, flush=True)


def main() -> None:
    """Guard the rig that the first line names."""
    orders = json.loads(sys.stdin.readline())
    try:
        rig = Rig.model_validate(orders["rig"])
    except ValidationError as error:  # Its addresses may resolve otherwise than they did.
        refusal = Report(0, "refused", text=first_problem(error)[1].rstrip("."))
        print(json.dumps(asdict(refusal)), flush=True)
        return
    _Guard(rig, Path(orders["record"])).run()
    close_log()
    os._exit(0)  # A normal exit would wait for the thread that is reading the input.


if __name__ == "__main__":
    main()
