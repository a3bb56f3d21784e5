"""Wording that messages share."""


def count(number: int, noun: str) -> str:
    """Return "1 pair" or "2 pairs"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
