"""Opening the window, and saying what is missing when it cannot open."""

import ctypes
import os
import sys
from importlib.util import find_spec
from pathlib import Path

from smokekit.errors import SmokepairError


def has_display() -> bool:
    """Whether there is somewhere to show a window."""
    named = any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    return named or sys.platform != "linux"


def _check_libraries() -> None:
    """Name a missing system library, where Qt would abort the process without saying which."""
    spec = find_spec("PySide6")
    if sys.platform != "linux" or not spec or not spec.origin:
        return
    qt = Path(spec.origin).parent / "Qt"
    on_x = (
        os.environ.get("QT_QPA_PLATFORM", "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
        == "xcb"
    )
    libraries = [qt / "lib/libQt6Gui.so.6"]
    if on_x:
        libraries.append(qt / "plugins/platforms/libqxcb.so")
    for library in libraries:
        try:
            if library.exists():
                ctypes.CDLL(str(library))
        except OSError as error:
            missing = str(error).split(":")[0]
            raise SmokepairError(
                f"The window needs the system library {missing}; "
                "docs/install.md lists the packages."
            ) from error


def open_window(project: Path | None) -> None:
    """Show the window until it is closed."""
    if not has_display():
        raise SmokepairError(
            "There is no display for the window; `smokepair --help` lists the commands."
        )
    _check_libraries()
    from gui.window import run

    run(project)
