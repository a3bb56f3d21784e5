"""Which rig a take uses: the one named, else the project's last, else the simulated one."""

import json
import os
import zlib
from pathlib import Path

import tomli_w
from platformdirs import user_config_path

from curate.project.project import Project
from hardware.rig import Rig, load_rig, simulated_rig
from smokekit.errors import SmokepairError


def choose_rig(project: Project | None, file: Path | None) -> tuple[Rig, str]:
    """Return the rig, and words that say which it is."""
    if file:
        return load_rig(file), f"the rig in {file}"
    last = project.setting("rig") if project else None
    if not project or not last:
        return simulated_rig(), "the simulated rig"
    path = project.root / last["file"]
    if path.is_file():
        return load_rig(path), f"the project's last rig, in {path}"
    rig = Rig.model_validate(last["rig"])
    if "***" in json.dumps(last["rig"]) or rig.camera.command or rig.camera.right_command:
        raise SmokepairError(
            f"The project's last rig, {path}, is gone, and its password or command is never "
            "stored; give --rig."
        )
    return rig, f"the project's copy of its last rig, {path.name}"


def save_rig(project: Project, rig: Rig) -> Path:
    """Make a rig the project's, in a file of the user's own: a shared project holds no password."""
    folder = user_config_path("smokepair", ensure_exists=True)
    file = folder / f"rig-{zlib.crc32(os.fsencode(project.root)):08x}.toml"
    file.touch(0o600)
    tables = rig.model_dump(mode="json", exclude_unset=True, exclude_none=True)
    file.write_text(tomli_w.dumps(tables), "utf-8")
    remember_rig(project, rig, file)
    return file


def remember_rig(project: Project, rig: Rig, file: Path) -> None:
    """Make a rig the project's last one."""
    path = file.resolve()
    path = path.relative_to(project.root) if path.is_relative_to(project.root) else path
    project.store_setting("rig", {"file": path.as_posix(), "rig": rig.redacted()})
