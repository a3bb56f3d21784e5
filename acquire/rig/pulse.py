"""The rig test: one output, on for a moment, under the same guard as in a take."""

import time
from collections.abc import Callable

from acquire.run.operator import Controls, Status
from acquire.safety.outputs import RigOutputs
from hardware.clock import WallClock
from hardware.outputs import OFF
from hardware.rig import Rig
from smokekit.errors import SmokepairError

LONGEST_S = 5.0


def pulse(
    rig: Rig,
    output: str,
    seconds: float,
    level: float,
    controls: Controls,
    watch: Callable[[Status], None],
) -> None:
    """Run `fog` or `suction` for a few seconds at most. The caller has had the operator's yes."""
    if output not in rig.outputs:
        raise SmokepairError(f"The rig has no {output}; it has {' and '.join(rig.outputs)}.")
    if not (0 < seconds <= LONGEST_S and 0 < level <= 1):
        raise SmokepairError(f"A test lasts up to {LONGEST_S:g} s, at a level above 0 and up to 1.")
    rig_outputs = RigOutputs(rig, WallClock(), controls)
    try:
        ends_s = time.perf_counter() + seconds
        while (
            time.perf_counter() < ends_s
            and not rig_outputs.broken
            and not (controls.stop.is_set() or controls.silent)
        ):
            rig_outputs.hold(controls.allowed(OFF._replace(**{output: level})))
            rig_outputs.reports()
            watch(rig_outputs.describe(Status(f"Testing the {output}")))
            time.sleep(0.02)
    finally:
        rig_outputs.shut_down(watch)
    if rig_outputs.broken:
        raise SmokepairError(rig_outputs.broken)
