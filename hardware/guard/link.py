"""Keeps one driver at the wanted levels, on a thread of its own so that none holds up another."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

from hardware.drivers.base import Driver
from hardware.outputs import OFF, Levels, Report

_RETRY_S = 0.2


class Link:
    """Sends off first and last. After any failure it sends nothing but off, until that arrives."""

    def __init__(
        self, driver: Driver, report: Callable[[Report], None], may_be_on: bool = False
    ) -> None:
        self._driver, self._report = driver, report
        self._wanted, self._changed = OFF, threading.Event()
        self._closing = False
        self.outputs = " ".join(driver.outputs)
        self.may_be_on = may_be_on
        """Whether an on was attempted, with no off delivered since."""
        self.failure: str | None = None
        """The first failure."""
        self.tried = threading.Event()
        """Set once the first off has been delivered, or has failed."""
        self.thread = threading.Thread(target=self._run, name="link", daemon=True)
        self.thread.start()

    def set(self, levels: Levels) -> None:
        """Ask for new levels."""
        if levels != self._wanted:
            self._wanted = levels
            self._changed.set()

    def close(self) -> None:
        """Ask for off. The thread ends once the outputs cannot be on."""
        self._closing = True
        self._changed.set()

    def _run(self) -> None:
        failing = False
        while True:
            try:
                self._driver.open()
                if failing:
                    # A network's refusal of one packet shows only when the next is sent.
                    self._driver.send(dict.fromkeys(self._driver.outputs, 0.0))
                    time.sleep(_RETRY_S)
                self._send(OFF)
                if failing:
                    self._tell("recovered", "The connection is back, and the OFF command was sent.")
                failing = False
                self.tried.set()
                self._serve()
                return
            except Exception as error:  # Whatever went wrong, off must still be tried.
                if not failing:
                    self._tell_of_failure(error)
                failing = True
                self.tried.set()
            finally:
                with suppress(Exception):
                    self._driver.close()
            if self._closing and not self.may_be_on:
                return
            time.sleep(_RETRY_S)

    def _serve(self) -> None:
        while not self._closing:
            self._changed.wait(self._driver.refresh_s)
            self._changed.clear()
            self._send(OFF if self._closing or self.failure else self._wanted)
        self._send(OFF)
        self._driver.sign_off()

    def _send(self, levels: Levels) -> None:
        mine = {name: getattr(levels, name) for name in self._driver.outputs}
        self.may_be_on |= any(mine.values())
        self._driver.send(mine)
        self.may_be_on = any(mine.values())

    def _tell_of_failure(self, error: Exception) -> None:
        names = " and ".join(self._driver.outputs)
        self.failure = self.failure or str(error)
        where = self._driver.config.port or self._driver.config.host
        if self.may_be_on:
            self._tell(
                "fault",
                f"THE {names.upper()} MAY STILL BE ON: OFF cannot be delivered to {where} "
                f"({error}). Use the cut-off switch now.",
            )
        else:
            self._tell("lost", f"The link to the {names} on {where} was lost while off ({error}).")

    def _tell(self, subject: str, text: str) -> None:
        self._report(Report(time.perf_counter(), subject, text=text, link=self.outputs))
