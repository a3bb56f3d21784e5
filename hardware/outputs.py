"""The interface to a rig's fog machine and suction."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from smokekit.errors import SmokepairError

LEASE_S = 1.0


class ArmingError(SmokepairError):
    """The outputs cannot be opened. Nothing has fired."""

    outputs: Sequence[str] = ()
    """The outputs whose device is at fault, if that is known."""


class Levels(NamedTuple):
    """How hard each output runs, from 0 (off) to 1."""

    fog: float = 0.0
    suction: float = 0.0


OFF = Levels()


@dataclass(frozen=True)
class Report:
    """Something that the outputs did, or failed to do."""

    time_s: float
    subject: str
    """`fog` or `suction` with a level. Or with a text: `limit`, `lapsed` (the lease), `lost` (a
    link, while it was off), `fault` (off could not be delivered) or `recovered` (now it has)."""
    level: float | None = None
    text: str = ""
    link: str = ""
    """The outputs on the link that a `fault`, its recovery or a refusal is about."""


class Outputs(Protocol):
    """Fog and suction. They are off when opened, and go off by themselves unless held."""

    @property
    def keeps_trying(self) -> bool:
        """Whether something that outlives this program is still sending off."""

    def hold(self, levels: Levels) -> None:
        """Run at these levels for `LEASE_S` at most. Call again to go on."""

    def reports(self) -> list[Report]:
        """Return what has happened since the last call."""

    def close(self) -> None:
        """Switch off for good. Calling it twice is safe, and `reports` still answers."""
