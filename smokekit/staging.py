"""Folders for work in progress, which are locked while in use and swept away after a crash."""

import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

RENAME_PATIENCE_S = 10.0


def rename(source: Path, target: Path) -> None:
    """Rename finished work. On Windows, a virus scanner may hold one of its files for a while."""
    ends_s = time.monotonic() + RENAME_PATIENCE_S
    while time.monotonic() < ends_s:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(0.1)
    source.replace(target)


@contextmanager
def partial_folder(stem: Path) -> Iterator[Path]:
    """Give the new folder `<stem>.partial`. Whatever is still there at the end is deleted."""
    folder, lock = Path(f"{stem}.partial"), Path(f"{stem}.lock")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as cleanup:
        cleanup.enter_context(held := FileLock(lock))
        cleanup.callback(lock.unlink, missing_ok=True)
        cleanup.callback(held.release)
        cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
        folder.mkdir()
        yield folder


def sweep_partials(parent: Path, stems: str = "*") -> None:
    """Delete the partial folders that a crash left, of those whose stems match a pattern."""
    for folder in parent.glob(f"{stems}.partial"):
        with suppress(Timeout):
            with FileLock(lock := folder.with_suffix(".lock"), timeout=0):
                shutil.rmtree(folder, ignore_errors=True)
            lock.unlink(missing_ok=True)
