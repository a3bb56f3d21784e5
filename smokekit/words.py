"""Wording that messages share."""

import difflib
import unicodedata
from collections.abc import Iterable, Mapping


def count(number: int, noun: str) -> str:
    """Return "1 pair" or "2 pairs"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Iterable[object], most: int = 5) -> str:
    """Return "a, b, c and 7 more"."""
    every = list(map(str, names))
    return ", ".join(every[:most]) + (f" and {len(every) - most:,} more" if every[most:] else "")


def folded(text: str) -> str:
    """Return text without its case, its spaces or a last full stop: 2700 K is 2700k."""
    return "".join(unicodedata.normalize("NFKC", text).casefold().split()).removesuffix(".")


def guess(typed: str, known: Iterable[str]) -> str:
    """Return the end of a sentence about an unknown name: the closest one, or a full stop."""
    close = difflib.get_close_matches(typed, list(known), 1, 0.5)
    return f"; did you mean “{close[0]}”?" if close else "."


def describe_attributes(attributes: Mapping[str, str]) -> str:
    """Return "space: large, light: natural"."""
    return ", ".join(f"{name}: {level}" for name, level in attributes.items())


def format_bytes(size: float) -> str:
    """Return "320 kB", "45 MB" or "1.2 GB"."""
    for unit in ("kB", "MB", "GB", "TB"):
        if (size := size / 1000) < 999.5 or unit == "TB":
            break
    return f"{size:.1f} {unit}" if 0 < size < 10 and unit != "kB" else f"{size:.0f} {unit}"


def format_duration(seconds: float) -> str:
    """Return "45 s", "3 min 20 s" or "2 h 5 min"."""
    minutes, rest = divmod(round(seconds), 60)
    parts = {"h": minutes // 60, "min": minutes % 60, "s": rest if minutes < 60 else 0}
    return " ".join(f"{number} {unit}" for unit, number in parts.items() if number) or "0 s"
