"""Sending off to a rig that a crash may have left on."""

from hardware.guard.armed import LeftOn, forget
from hardware.guard.client import GuardedOutputs
from hardware.rig import SIMULATED, Rig
from smokekit.errors import SmokepairError


def send_off(rig: Rig) -> None:
    """Send off to each wired output. No output is ever switched on."""
    outputs = GuardedOutputs(rig)
    outputs.close()
    for report in outputs.reports():
        if report.subject in ("fault", "lost"):
            raise SmokepairError(report.text)


def send_off_again(left: list[LeftOn]) -> None:
    """Send off to wired outputs that were left on, and forget each rig once it is delivered."""
    unused = {"camera": {"source": SIMULATED}, "fog": {"driver": SIMULATED}}
    failures: list[str] = []
    for record in left:
        # Each output is sent to alone, so that a missing suction cannot keep off from the fog.
        before = len(failures)
        for name, table in record.outputs.items():
            try:
                send_off(Rig.model_validate(unused | {name: table}))
            except SmokepairError as error:
                failures.append(str(error))
        if len(failures) == before:
            forget(record.record)
    if failures:
        raise SmokepairError(
            f"The OFF command was NOT delivered. Use the cut-off switch. {failures[0]}"
        )
