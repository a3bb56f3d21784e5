"""Errors that are shown to the user as they are."""

import errno
import traceback


class SmokepairError(Exception):
    """A fault that the user can act on. Its message is one sentence naming the cause."""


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
