"""Reading the text files that users write."""

from pathlib import Path

from smokekit.errors import SmokepairError

MAX_BYTES = 1_000_000


def read_text(path: Path) -> str:
    """Return a file's text, which must be UTF-8 and within the size limit."""
    with path.open("rb") as file:
        stored = file.read(MAX_BYTES + 1)
    if len(stored) > MAX_BYTES:
        raise SmokepairError(f"{path} is larger than the limit of 1 MB.")
    try:
        if b"\0" not in stored:
            return stored.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError:
        pass
    raise SmokepairError(f"{path} is not UTF-8 text; save it as UTF-8.")
