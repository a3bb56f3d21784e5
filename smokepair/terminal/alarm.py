"""Saying first, before a command does anything, that a crash may have left fog on."""

import os
import sys
from collections.abc import Sequence

from hardware.guard.armed import left_on
from smokepair.terminal.output import answers_yes

_USE_A_RIG = {"capture", "clear", "demo", "devices", "doctor", "test-rig"}


def warn_of_fog_left_on(command: str | None, arguments: Sequence[str]) -> None:
    """Warn before a command that uses a rig or that rig's project, and offer to send off."""
    if command in (None, "gui", "off"):  # These have their own words.
        return
    for record in left_on():
        if command not in _USE_A_RIG and record.project not in map(os.path.realpath, arguments):
            continue
        print(f"\a{record.alarm}", file=sys.stderr, flush=True)
        if record.manual:
            print("Then run `smokepair off --confirm`.", file=sys.stderr)
        elif answers_yes("Send the OFF command now? Type yes: "):
            from acquire.safety.left_on import send_off_again

            send_off_again([record])
            print("OFF was sent.", file=sys.stderr)
        else:
            print("Nothing has been sent. `smokepair off` sends the OFF command.", file=sys.stderr)
