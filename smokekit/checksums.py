"""SHA-256 of files, and lists of them as `sha256sum` writes them."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

CHECKSUMS = "SHA256SUMS"

_CHUNK_BYTES = 1 << 22


def sha256_of(files: Iterable[Path]) -> str:
    """Return the checksum of files laid end to end."""
    digest = hashlib.sha256()
    for path in files:
        with path.open("rb") as file:
            while chunk := file.read(_CHUNK_BYTES):
                digest.update(chunk)
    return digest.hexdigest()


def read_checksums(path: Path) -> list[tuple[str, str]]:
    """Return each line's checksum and name."""
    return [line.partition("  ")[::2] for line in path.read_text("utf-8", "replace").splitlines()]
