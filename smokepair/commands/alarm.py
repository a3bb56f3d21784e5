"""Saying first, before a command does anything, that a crash may have left fog on."""

import os
import sys
from collections.abc import Sequence

from hardware.armed import left_on
from smokepair.commands.terminal import answers_yes

_USE_A_RIG = {"capture", "clear", "demo", "devices", "doctor", "test-rig"}


def warn_of_fog_left_on(command: str | None, arguments: Sequence[str]) -> None:
    """Warn before a command that uses a rig or that rig's project, and offer to send off."""
    if command in (None, "gui", "off"):  # These have their own words.
        return
    for one in left_on():
        if command not in _USE_A_RIG and one.project not in map(os.path.realpath, arguments):
            continue
        print(f"\a{one.alarm}", file=sys.stderr, flush=True)
        if one.manual:
            print("Then run `smokepair off --confirm`.", file=sys.stderr)
        elif answers_yes("Send off now? Type yes: "):
            from acquire.run.left_on import send_off_again

            send_off_again([one])
            print("Off was sent.", file=sys.stderr)
        else:
            print("Nothing has been sent. `smokepair off` sends off.", file=sys.stderr)
