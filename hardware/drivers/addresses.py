"""What a port's name or a node's address really stands for, so that two spellings compare equal."""

import os
import socket
from urllib.parse import urlsplit

NETWORK_PORT = "socket://"
"""How the name of a serial port on a device server begins."""

UDP_PORTS = {"artnet": 6454, "sacn": 5568}


def route(host: str, usual_port: int) -> tuple[str, tuple[str, int]]:
    """Return this computer's address towards `host[:port]`, and the host's own. Nothing is sent."""
    address = urlsplit(f"//{host}")
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.connect((address.hostname, address.port or usual_port))
        return probe.getsockname()[0], probe.getpeername()


def node_identity(host: str, usual_port: int) -> str:
    """Return a host's address and port in numbers, or its own words if it cannot be reached."""
    try:
        return "{}:{}".format(*route(host, usual_port)[1])
    except (OSError, ValueError, TypeError):
        return host.lower().removesuffix(f":{usual_port}")


def port_identity(port: str) -> str:
    """Return one name for all the names of a serial port."""
    if port.lower().startswith(NETWORK_PORT):
        return NETWORK_PORT + node_identity(urlsplit(port).netloc, 1)
    if (bare := port.upper().removeprefix("\\\\.\\")).startswith("COM") or os.name != "posix":
        return bare.removesuffix(":")
    return os.path.realpath(port).replace("/dev/tty.", "/dev/cu.")  # macOS has both for each port.
