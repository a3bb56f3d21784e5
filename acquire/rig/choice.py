"""Which rig a take uses: the one named, else the project's last, else the simulated one."""

import os
import zlib
from collections.abc import Sequence
from pathlib import Path

import tomli_w
from platformdirs import user_config_path
from pydantic import ValidationError

from curate.project.project import Project
from hardware.cameras.passwords import hidden_parts, with_secrets, without_secrets
from hardware.rig import Rig, load_rig, simulated_rig
from smokekit.errors import SmokepairError
from smokekit.toml_files import first_problem


class SecretsNeededError(SmokepairError):
    """A project has all of its rig but what it never stores."""

    def __init__(self, rig: Rig) -> None:
        super().__init__(rig)
        self.rig = rig
        self.needs_command = any(command for _, command in rig.camera.feeds)
        """A command is never stored, nor run from a project that may be someone else's."""
        self.questions = [
            f"The {part} for {source}"
            for source, _ in rig.camera.feeds
            for part in hidden_parts(source)
        ]

    def __str__(self) -> str:
        lacking = "command" if self.needs_command else "password"
        return f"The project has its rig, but never stores the camera's {lacking}."

    def answered(self, secrets: Sequence[str]) -> Rig:
        """Return the whole rig, given an answer to each of `questions`."""
        answers, camera = iter(secrets), self.rig.camera
        sources = {"source": with_secrets(camera.source, answers)}
        if camera.right:
            sources["right"] = with_secrets(camera.right, answers)
        return self.rig.model_copy(update={"camera": camera.model_copy(update=sources)})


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
    try:
        rig = Rig.model_validate(last["rig"])
    except ValidationError as error:
        raise SmokepairError(
            f"The project's copy of its last rig cannot be used: {first_problem(error)[1]}"
        ) from error
    if (needed := SecretsNeededError(rig)).questions or needed.needs_command:
        raise needed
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
    project.store_setting("rig", {"file": path.as_posix(), "rig": rig.redacted(without_secrets)})
