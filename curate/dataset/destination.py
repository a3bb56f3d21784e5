"""An export's folder: it appears whole or not at all, and replaces only an earlier export."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from common.errors import SmokepairError

MANIFEST = ".smokepair-export"

_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}


def _files(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if not path.is_dir()}


def check_destination(out: Path) -> None:
    """Refuse a destination that holds anything but an earlier export."""
    if not out.exists():
        return
    if not out.is_dir():
        raise SmokepairError(f"{out} is a file, and an export needs a folder.")
    ours = (
        set((out / MANIFEST).read_text("utf-8", "replace").splitlines())
        if (out / MANIFEST).is_file()
        else set()
    )
    for path in out.rglob("*"):
        name = path.relative_to(out).as_posix()
        if not path.is_dir() and name not in ours and path.name not in {MANIFEST, *_LITTER}:
            raise SmokepairError(
                f"{out} holds other files, such as {name}; export to a new or empty folder."
            )


@contextmanager
def staged(out: Path) -> Iterator[Path]:
    """Give a folder to fill, which becomes `out` when the block ends without an error."""
    check_destination(out)
    out = out.resolve()
    work = out.with_name(f".{out.name}.{uuid.uuid4().hex[:8]}.partial")
    new, old = work / "new", work / "old"
    new.mkdir(parents=True)
    try:
        yield new
        (new / MANIFEST).write_text("\n".join(sorted(_files(new))), "utf-8")
        check_destination(out)
        if out.exists():
            out.rename(old)
        new.rename(out)
    finally:
        if old.exists() and not out.exists():
            old.rename(out)
        shutil.rmtree(work, ignore_errors=True)
