"""The rig file: which camera, fog machine and suction are in use."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from hardware.cameras.passwords import HIDDEN, redact
from hardware.drivers.addresses import NETWORK_PORT, UDP_PORTS, node_identity, port_identity
from hardware.drivers.profiles import Profile, built_in_profiles
from smokekit.toml_files import KeyedError, Strict, load_toml
from smokekit.words import folded

SIMULATED, MANUAL = "simulated", "manual"

_DMX = {"profile", "channel"}
DRIVER_KEYS: dict[str, tuple[set[str], set[str]]] = {
    SIMULATED: (set(), set()),
    MANUAL: (set(), set()),
    "enttec-pro": ({"port"}, _DMX),
    "open-dmx": ({"port"}, _DMX),
    "artnet": ({"host"}, {"universe", *_DMX}),
    "sacn": ({"host"}, {"universe", *_DMX}),
    "modbus": ({"port"}, {"channel", "baud", "unit", "parity"}),
    "waveshare": ({"port"}, {"channel", "baud", "unit", "parity"}),
    "dtr": ({"port"}, set()),
    "rts": ({"port"}, set()),
    "strings": ({"port", "on", "off"}, {"baud", "greeting"}),
    "lcus": ({"port"}, {"channel", "baud"}),
    "kmtronic": ({"port"}, {"channel", "baud"}),
    "numato": ({"port"}, {"channel", "baud"}),
}
"""Each driver's required keys and its optional ones."""

_NEED_LINES = {"dtr", "rts", "open-dmx"}
_MOST_RELAYS = {"lcus": 16, "kmtronic": 8, "numato": 32, "waveshare": 32}
_Side = Annotated[int, Field(ge=32, le=8192)]
_Seconds = Annotated[float, Field(gt=0)]


class CameraConfig(Strict):
    """The `[camera]` table."""

    source: str = Field(min_length=1)
    command: tuple[str, ...] = ()
    """The program that feeds the camera `pipe`."""
    right: str | None = None
    right_command: tuple[str, ...] = ()
    stereo: Literal["side-by-side", "top-bottom", "interleaved"] | None = None
    swap_eyes: bool = False
    size: tuple[_Side, _Side] | None = None
    fps: float | None = Field(None, ge=2, le=1000)
    format: Annotated[str, AfterValidator(folded)] | None = None
    lock: bool = True
    view: Literal["daylight", "2700k", "6000k", "infrared", "endoscope"] = "daylight"
    smoke: Literal["white", "grey", "black"] = "white"
    seed: int | None = Field(None, ge=0)
    fill: float = Field(1.0, ge=0, le=100)
    delay_s: float = Field(0.3, ge=0, le=60)
    reheat_s: tuple[_Seconds, _Seconds] | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.right == "":
            raise KeyedError("“right” needs the second camera", "right")
        if self.right and self.stereo:
            raise KeyedError("give either “right” or “stereo”, not both", "stereo")
        if self.right and SIMULATED in (self.source, self.right):
            raise KeyedError(
                "the simulated camera sends both eyes in one picture: use “stereo”", "right"
            )
        for source, key in ((self.source, "command"), (self.right, "right_command")):
            if (source == "pipe") != bool(getattr(self, key)):
                raise KeyedError(f'“{key}” and a source of "pipe" go together', key)
        return self

    @property
    def simulated(self) -> bool:
        """Whether its pictures are invented."""
        return self.source == SIMULATED

    @property
    def replays(self) -> bool:
        """Whether its pictures come from a file."""
        return os.path.isfile(self.source)

    @property
    def layout(self) -> str:
        """The take's layout of eyes."""
        return "separate" if self.right else self.stereo or "mono"

    @property
    def feeds(self) -> list[tuple[str, tuple[str, ...]]]:
        """Each view's source, and its command if it is a pipe."""
        return [
            (self.source, self.command),
            *([(self.right, self.right_command)] if self.right else []),
        ]


class OutputConfig(Strict):
    """The `[fog]` or the `[suction]` table."""

    driver: str
    port: str = ""
    host: str = ""
    universe: int | None = None
    profile: str | Profile = "dimmer"
    channel: int = Field(1, ge=1, le=512)
    baud: int | None = Field(None, ge=300, le=4_000_000)
    unit: int = Field(1, ge=1, le=247)
    parity: Literal["none", "even", "odd"] = "none"
    on: str = ""
    off: str = ""
    greeting: str = ""

    model_config = Strict.model_config | {"str_strip_whitespace": False}  # `on` may end a line.

    @field_validator("port", "host")
    @classmethod
    def _stripped(cls, value: str) -> str:
        return value.strip()

    @field_validator("profile", mode="before")
    @classmethod
    def _own_profile(cls, value: Any) -> Any:
        return Profile.model_validate(value) if isinstance(value, dict) else value

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.driver not in DRIVER_KEYS:
            raise KeyedError(
                f"unknown driver “{self.driver}”; there are {', '.join(DRIVER_KEYS)}", "driver"
            )
        required, optional = DRIVER_KEYS[self.driver]
        for key in sorted(self.model_fields_set - required - optional - {"driver"}):
            raise KeyedError(f"the {self.driver} driver takes no “{key}”", key)
        for key in sorted(required):
            if not getattr(self, key):
                raise KeyedError(f"the {self.driver} driver needs “{key}”", key)
        if "://" in self.port and not self.port.startswith(NETWORK_PORT):
            raise KeyedError(f"a port on the network is written {NETWORK_PORT}host:port", "port")
        if "://" in self.port and self.driver in _NEED_LINES:
            raise KeyedError(f"the {self.driver} driver needs a port on this computer", "port")
        if isinstance(self.profile, str) and self.profile not in built_in_profiles():
            known = ", ".join(built_in_profiles())
            raise KeyedError(f"unknown profile “{self.profile}”; there are {known}", "profile")
        most = _MOST_RELAYS.get(self.driver, 513 - self.fixture.width)
        if self.channel > most:
            raise KeyedError(
                f"“channel” must be from 1 to {most} here, not {self.channel}", "channel"
            )
        first, last = (1, 63999) if self.driver == "sacn" else (0, 32767)
        if self.universe is not None and not first <= self.universe <= last:
            raise KeyedError(f"“universe” must be from {first} to {last}", "universe")
        if self.on and self.on == self.off:
            raise KeyedError("“on” and “off” must differ", "off")
        return self

    @property
    def fixture(self) -> Profile:
        """The DMX profile."""
        return built_in_profiles()[self.profile] if isinstance(self.profile, str) else self.profile

    @property
    def wired(self) -> bool:
        """Whether the computer switches a real device."""
        return self.driver not in (SIMULATED, MANUAL)

    @property
    def dmx_universe(self) -> int:
        """The universe, which starts at 1 in sACN and at 0 in Art-Net."""
        return int(self.driver == "sacn") if self.universe is None else self.universe

    @property
    def link(self) -> str:
        """The port or universe. Outputs with the same link share one driver."""
        if self.host:
            node = node_identity(self.host, UDP_PORTS[self.driver])
            return f"{self.driver} universe {self.dmx_universe} at {node}"
        return port_identity(self.port)

    def table(self) -> dict[str, Any]:
        """Return it as a rig file would have it."""
        return self.model_dump(mode="json", exclude_unset=True)

    def clash(self, other: Self) -> str | None:
        """Return why two outputs cannot share their link, if they cannot."""
        if {self.driver, other.driver} == {"dtr", "rts"}:
            return None
        if (self.driver, self.baud, self.parity) != (other.driver, other.baud, other.parity):
            return "with different drivers or speeds"
        if self.driver == "strings":
            return "and a string" if {self.on, self.off} & {other.on, other.off} else None
        taken = [
            set(range(output.channel, output.channel + output.fixture.width))
            for output in (self, other)
        ]
        return "and a channel" if taken[0] & taken[1] and self.unit == other.unit else None


class Limits(Strict):
    """The `[limits]` table: the most on-time that the fog is allowed."""

    burst_s: float = Field(30, gt=0, le=600)
    take_s: float = Field(300, gt=0, le=3600)
    unseen_s: float = Field(30, gt=0, le=600)
    """Of fog that shows nothing in the picture."""


class Rig(Strict):
    """A whole rig file."""

    camera: CameraConfig
    fog: OutputConfig
    suction: OutputConfig | None = None
    limits: Limits = Limits()

    @model_validator(mode="after")
    def _check(self) -> Self:
        fog, suction = self.fog, self.suction
        shared = suction and fog.wired and suction.wired and fog.link == suction.link
        if shared and suction and (clash := fog.clash(suction)):
            raise KeyedError(
                f"fog and suction share {fog.port or fog.host} {clash}", "suction", "channel"
            )
        return self

    @property
    def outputs(self) -> dict[str, OutputConfig]:
        """The outputs that the rig has, by name, fog first."""
        return {"fog": self.fog} | ({"suction": self.suction} if self.suction else {})

    @property
    def fires(self) -> bool:
        """Whether a take makes anything real happen."""
        return any(output.driver != SIMULATED for output in self.outputs.values())

    @property
    def simulation(self) -> str:
        """A sentence on which parts are simulated, if any are."""
        parts = [name for name, output in self.outputs.items() if output.driver == SIMULATED]
        if self.camera.simulated and self.fires:
            return "The camera is simulated: real outputs fire, but every picture is invented."
        if self.camera.simulated:
            return "The whole rig is simulated."
        if self.camera.replays and self.fires:
            return "The camera is simulated by a video file: real outputs fire unseen."
        verb = "is simulated: it does" if len(parts) == 1 else "are simulated: they do"
        return f"The {' and the '.join(parts)} {verb} not fire." if parts else ""

    def redacted(self, hide: Callable[[str], str] = redact) -> dict[str, Any]:
        """Return the rig as it may be stored and shown: with no password."""
        stored = self.model_dump(mode="json", exclude_unset=True)
        for key, value in stored["camera"].items():
            if key in ("source", "right") and value:
                stored["camera"][key] = hide(value)
            elif key.endswith("command") and value:
                stored["camera"][key] = [value[0], HIDDEN]  # Any argument could be a password.
        return stored


def simulated_rig(**camera: Any) -> Rig:
    """Return the rig that needs no hardware, with these keys in its `[camera]` table."""
    output = OutputConfig(driver=SIMULATED)
    return Rig(camera=CameraConfig(**{"source": SIMULATED} | camera), fog=output, suction=output)


def load_rig(path: Path) -> Rig:
    """Read a rig file. A video to replay is looked for beside it."""
    rig = load_toml(path, Rig)
    beside = {
        key: str((path.parent / name).absolute())
        for key, name in (("source", rig.camera.source), ("right", rig.camera.right))
        if name and name not in (SIMULATED, "pipe") and os.path.isfile(path.parent / name)
    }
    return rig.model_copy(update={"camera": rig.camera.model_copy(update=beside)})
