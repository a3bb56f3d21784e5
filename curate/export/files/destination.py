"""An output folder: it appears whole or not at all, and replaces only its own kind."""

import glob
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from smokekit.checksums import CHECKSUMS, read_checksums, sha256_of
from smokekit.errors import SmokepairError
from smokekit.staging import partial_folder, rename, sweep_partials

_MANIFEST = ".smokepair-"
_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}


def _files(folder: Path) -> Iterator[str]:
    for parent, folders, files in os.walk(folder):
        links = [name for name in folders if os.path.islink(os.path.join(parent, name))]
        inside = Path(parent).relative_to(folder).as_posix()
        yield from (f"{inside}/{name}".removeprefix("./") for name in files + links)


def check_destination(out: Path, kind: str = "export", inputs: Iterable[Path] = ()) -> None:
    """Refuse a destination that holds anything but earlier output of this kind."""
    if not out.exists():
        return
    if not out.is_dir():
        raise SmokepairError(f"{out} is a file, and a folder is needed.")
    if os.path.ismount(out) or Path.cwd().is_relative_to(out.resolve()):
        raise SmokepairError(f"{out} is a drive or the current folder; name a folder inside it.")
    if any(path.resolve().is_relative_to(out.resolve()) for path in inputs):
        raise SmokepairError(f"{out} holds the input; name a new or empty folder.")
    listing = out / f"{_MANIFEST}{kind}"
    ours = set(listing.read_text("utf-8", "replace").splitlines()) if listing.is_file() else set()
    for name in _files(out):
        last = name.rpartition("/")[2]
        if name not in ours and last not in {listing.name, *_LITTER} and not last.startswith("._"):
            raise SmokepairError(
                f"{out} holds other files, such as {name}; name a new or empty folder."
            )
    if edited := next(_edited(out, listing), None):
        raise SmokepairError(
            f"{out / edited} was changed after it was written; move it away, or name a new folder."
        )


def _edited(out: Path, listing: Path) -> Iterator[str]:
    """Yield the files that are newer than their list, and no longer match their checksum."""
    if listing.is_file() and (out / CHECKSUMS).is_file():
        written_ns = listing.stat().st_mtime_ns
        for digest, name in read_checksums(out / CHECKSUMS):
            with suppress(FileNotFoundError):
                if (
                    os.stat(out / name).st_mtime_ns >= written_ns
                    and sha256_of([out / name]) != digest
                ):
                    yield name


@contextmanager
def staged(out: Path, kind: str = "export", inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Give a folder to fill, which becomes `out` when the block ends without an error."""
    check_destination(out, kind, inputs)
    out = out.resolve()
    sweep_partials(out.parent, f".{glob.escape(out.name)}.????????")
    with partial_folder(out.with_name(f".{out.name}.{os.urandom(4).hex()}")) as work:
        new, old = work / "new", work / "old"
        new.mkdir()
        try:
            yield new
            listing = "\n".join(sorted(_files(new)))
            (new / f"{_MANIFEST}{kind}").write_text(listing, "utf-8", "replace")
            check_destination(out, kind)
            _put_in_place(new, old, out)
        finally:
            if old.exists() and not out.exists():
                rename(old, out)


def _put_in_place(new: Path, old: Path, out: Path) -> None:
    try:
        if out.exists():
            rename(out, old)
        rename(new, out)
    except PermissionError as error:
        spare = out.with_name(f"{out.name}-{os.urandom(2).hex()}")
        shutil.copytree(new, spare)
        raise SmokepairError(
            f"{out} cannot be written, as another program holds a file; the result is in {spare}."
        ) from error
