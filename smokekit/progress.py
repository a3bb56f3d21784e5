"""How long work reports to whoever waits for it."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with the step's name, the work done and the work in all. It may raise to cancel."""


def silent(step: str, done: int, total: int) -> None:
    """Report nothing."""
