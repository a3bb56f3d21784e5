"""A record on disk of each armed rig. One that outlives its program means that fog may be on."""

import json
import os
import time
import uuid
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from platformdirs import user_state_path

Tables = Mapping[str, Mapping[str, Any]]
"""A rig file's tables for some outputs, by their names."""

_GUARD_S = 1.0  # A guard whose app has just died needs this long at most.


def _folder() -> Path:
    return user_state_path("smokepair") / "armed"


def forget(record: Path) -> None:
    """Delete a record, as its outputs are off."""
    for path in (record, record.with_suffix(".lock")):
        with suppress(OSError):
            path.unlink()


class ArmedRecord:
    """Written before anything can fire, and locked for as long as its program is in charge."""

    def __init__(self, outputs: Tables, project: Path | None) -> None:
        from filelock import FileLock

        self.path = _folder() / f"{uuid.uuid4().hex}.json"
        self._lock = FileLock(self.path.with_suffix(".lock"), thread_local=False)
        since = time.strftime("%Y-%m-%d %H:%M")
        with suppress(OSError):
            self._lock.acquire()
            with (partial := self.path.with_suffix(".partial")).open("w", encoding="utf-8") as file:
                json.dump({"outputs": outputs, "project": str(project or ""), "since": since}, file)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(self.path)

    def release(self, off: bool) -> None:
        """Give the record up. It stays behind unless the outputs are known to be `off`."""
        if off:
            forget(self.path)
        self._lock.release()
        if off:
            forget(self.path)  # Windows deletes no lock that is held.


@dataclass(frozen=True)
class LeftOn:
    """Outputs that nobody saw go off."""

    record: Path
    outputs: Tables
    project: str
    since: str

    @property
    def manual(self) -> bool:
        """Whether only a person can switch them off."""
        return all(table["driver"] == "manual" for table in self.outputs.values())

    @property
    def alarm(self) -> str:
        """What to say, before anything else."""
        places = {table.get("port") or table.get("host") for table in self.outputs.values()}
        where = "" if self.manual else f" on {' and '.join(sorted(map(str, places)))}"
        return (
            f"THE {' AND '.join(self.outputs).upper()} MAY STILL BE ON: the rig that was armed"
            f"{where} at {self.since} was never seen to go off. "
            + ("Switch it off by hand." if self.manual else "Use the cut-off switch if it runs.")
        )


def left_on(patience_s: float = _GUARD_S) -> list[LeftOn]:
    """Return what programs that have ended may have left on."""
    found = [one for path in sorted(_folder().glob("*.json")) if (one := _abandoned(path))]
    ends_s = time.monotonic() + patience_s
    while (
        found := [record for record in found if record.record.exists()]
    ) and time.monotonic() < ends_s:
        time.sleep(0.05)
    return found


def _abandoned(record: Path) -> LeftOn | None:
    from filelock import FileLock

    with suppress(OSError), FileLock(record.with_suffix(".lock"), timeout=0):
        return LeftOn(record, **json.loads(record.read_text("utf-8")))
    return None
