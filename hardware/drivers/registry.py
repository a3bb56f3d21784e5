"""Drivers by the name that a rig file gives them."""

from collections.abc import Mapping

from hardware.drivers import dmx, modbus, network, relays
from hardware.drivers.base import Driver
from hardware.rig import OutputConfig

DRIVERS: dict[str, type[Driver]] = {
    "enttec-pro": dmx.EnttecPro,
    "open-dmx": dmx.OpenDmx,
    "artnet": network.ArtNet,
    "sacn": network.Sacn,
    "modbus": modbus.Modbus,
    "waveshare": modbus.Waveshare,
    "dtr": relays.ControlLines,
    "rts": relays.ControlLines,
    "strings": relays.Arduino,
    "lcus": relays.Lcus,
    "kmtronic": relays.Kmtronic,
    "numato": relays.Numato,
}


def make_drivers(outputs: Mapping[str, OutputConfig]) -> list[Driver]:
    """Return one unopened driver for each port or universe of a rig's outputs."""
    links: dict[str, dict[str, OutputConfig]] = {}
    for name, output in outputs.items():
        if output.wired:
            links.setdefault(output.link, {})[name] = output
    return [DRIVERS[next(iter(its.values())).driver](its) for its in links.values()]
