"""Errors that are shown to the user as they are."""

import errno
import traceback
from enum import Enum, auto


class Remedy(Enum):
    """What would put an error right. The command line and the window each say how to do it."""

    CONFIRM = auto()
    CURATE = auto()
    GIVE_FPS = auto()
    GIVE_UNIT = auto()
    LABEL_DEPTH = auto()
    NAME_FRAME = auto()
    REOPEN = auto()
    SET_ATTRIBUTE = auto()


class SmokepairError(Exception):
    """A fault that the user can act on. Its message names the cause, and no command or button."""

    remedy: Remedy | None = None

    def __init__(self, message: object = "", remedy: Remedy | None = None) -> None:
        super().__init__(message)
        self.remedy = remedy or self.remedy


def explain(error: SmokepairError | OSError) -> str:
    """Return the sentence to show for an error, with the file that the system named."""
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return (
            f"The disk is full{f' at {error.filename}' if error.filename else ''}; free some "
            "space, and try again."
        )
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return str(error)


def as_sentence(error: BaseException) -> SmokepairError:
    """Return any error in a form to show. A bug's traceback is printed and logged."""
    if isinstance(error, SmokepairError | OSError):
        return error if isinstance(error, SmokepairError) else SmokepairError(explain(error))
    from smokekit.log import log, log_file

    traceback.print_exception(error)
    log().error("a fault of our own", exc_info=error)
    return SmokepairError(
        f"Smokepair met a fault of its own ({error!r}). Please report it, with {log_file()}."
    )
