"""Keeping a project's folder tidy after a crash."""

import shutil

from filelock import FileLock, Timeout

from curate.index.project import Project


def sweep_partial_imports(project: Project) -> None:
    """Delete the half-made copies that a crash left. Those being made now are locked."""
    for staging in project.root.glob("takes/*.partial"):
        try:
            with FileLock(staging.with_suffix(".lock"), timeout=0):
                shutil.rmtree(staging, ignore_errors=True)
        except Timeout:
            continue
        staging.with_suffix(".lock").unlink(missing_ok=True)
