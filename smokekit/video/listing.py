"""Listing a folder's files in the order that people expect, without the system's litter."""

import re
from collections.abc import Iterable
from pathlib import Path

PICTURE_SUFFIXES = {
    *(".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm"),
    *(".heic", ".heif", ".avif", ".dcm"),
}
VIDEO_SUFFIXES = {
    *(".mp4", ".m4v", ".mov", ".mkv", ".avi", ".ts", ".mts", ".m2ts", ".webm", ".mpg", ".wmv"),
    *(".nut", ".dav", ".h264", ".264", ".h265", ".265", ".hevc", ".mjpeg", ".flv", ".mxf"),
}

_LITTER = {
    "thumbs.db",
    "ehthumbs.db",
    "desktop.ini",
    "__macosx",
    "$recycle.bin",
    "system volume information",
    "lost+found",
    "@eadir",
    "icon\r",
}


def is_litter(name: str) -> bool:
    """Whether a file or a folder is hidden, or is one that a system leaves behind."""
    return name.startswith(".") or name.casefold() in _LITTER


def natural_order(paths: Iterable[Path]) -> list[Path]:
    """Sort by name, with numbers by their value: 2.png comes before 10.png."""

    def key(path: Path) -> tuple[list[str | int], str]:
        parts = re.split(r"([0-9]+)", path.stem.casefold())
        return [int(part) if index % 2 else part for index, part in enumerate(parts)], path.name

    return sorted(paths, key=key)


def list_folder(folder: Path) -> list[Path]:
    """Return all that a folder holds."""
    return natural_order(path for path in folder.iterdir() if not is_litter(path.name))


def list_files(folder: Path, suffixes: set[str]) -> list[Path]:
    """Return a folder's files with these suffixes."""
    return [
        path for path in list_folder(folder) if path.suffix.lower() in suffixes and path.is_file()
    ]
