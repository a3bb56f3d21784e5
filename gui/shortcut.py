"""The app's icon, and its entry in the system's menu."""

import sys
from pathlib import Path

from PIL import Image
from platformdirs import user_data_path

ICON = Path(__file__).with_name("icon.png")


def add_to_menu() -> Path:
    """Add a launcher that opens no console, and return where it is."""
    from pyshortcuts import make_shortcut

    suffix = {"win32": ".ico", "darwin": ".icns"}.get(sys.platform, ".png")
    icon = user_data_path("smokepair", ensure_exists=True) / f"icon{suffix}"
    with Image.open(ICON) as picture:
        picture.save(icon)
    python = Path(sys.executable)
    # Only Windows' shortcuts keep the program apart from its arguments.
    program = str(python.with_name("pythonw.exe")) if sys.platform == "win32" else f'"{python}"'
    on_mac = sys.platform == "darwin"  # It has no menu, and its Desktop needs no administrator.
    made = make_shortcut(
        "-P -m smokepair",
        name="Smokepair",
        description="Record, curate and export smoke-removal datasets",
        icon=str(icon),
        executable=program,
        terminal=False,
        desktop=on_mac,
        startmenu=not on_mac,
    )
    return Path(made.desktop_dir if on_mac else made.startmenu_dir, made.target)
