"""The safety rules, with no input or output of their own: leases, and limits on fog's on-time."""

import math

from hardware.outputs import LEASE_S, OFF, Levels, Report

REST_S = 2.0
"""Fog must be off this long for the next to count as a new burst."""

_IDLE_GRACE_S = 2.0


class Interlock:
    """Turns what is asked for into what is allowed."""

    def __init__(self, burst_s: float, take_s: float) -> None:
        self._burst_limit_s, self._take_limit_s = burst_s, take_s
        self._asked, self._lease_ends_s = OFF, math.inf
        self._levels, self._since_s = OFF, 0.0
        self._burst_s = self._take_s = self._rested_s = 0.0
        self._cut = self._lapsed = False

    def ask(self, levels: Levels, asked_at_s: float) -> None:
        """Take a lease. It runs from when it was asked for, so a stale request is worth nothing."""
        self._asked, self._lease_ends_s = levels, asked_at_s + LEASE_S

    def end(self) -> None:
        """Go off, and expect no more leases."""
        self._asked, self._lease_ends_s = OFF, math.inf

    def allow(self, now_s: float) -> tuple[Levels, list[Report]]:
        """Return the levels for this moment, and a report of each change and each limit reached."""
        elapsed_s, self._since_s = now_s - self._since_s, now_s
        if self._levels.fog:
            self._burst_s, self._take_s = self._burst_s + elapsed_s, self._take_s + elapsed_s
        self._rested_s = 0.0 if self._levels.fog else self._rested_s + elapsed_s
        if self._rested_s >= REST_S - 1e-6:
            self._burst_s = 0.0
        reports = []
        if now_s >= self._lease_ends_s + (_IDLE_GRACE_S if self._asked == OFF else 0):
            # An app that wakes up must not fire at whoever has come in to see what is wrong.
            self._asked, self._lease_ends_s, self._lapsed = OFF, math.inf, True
            text = "The app stopped answering, so the fog went off and stayed off."
            reports.append(Report(now_s, "lapsed", text=text))
        limit = self._limit_reached()
        if self._asked.fog and limit and not self._cut:
            reports.append(
                Report(now_s, "limit", text=f"The fog was switched off at its limit of {limit}.")
            )
        # After a cut the fog stays off until it is asked for afresh.
        self._cut = bool(self._asked.fog and (self._cut or limit))
        levels = Levels(0.0 if self._cut or self._lapsed else self._asked.fog, self._asked.suction)
        if levels.fog != self._levels.fog:
            reports.append(Report(now_s, "fog", levels.fog))
        if levels.suction != self._levels.suction:
            reports.append(Report(now_s, "suction", levels.suction))
        self._levels = levels
        return levels, reports

    def _limit_reached(self) -> str | None:
        if self._take_s >= self._take_limit_s:
            return f"{self._take_limit_s:g} s a take"
        return (
            f"{self._burst_limit_s:g} s a burst" if self._burst_s >= self._burst_limit_s else None
        )
