"""Errors that are shown to the user as they are."""


class SmokepairError(Exception):
    """A fault that the user can act on. Its message is one sentence naming the cause."""


def explain(error: SmokepairError | OSError) -> str:
    """Return the sentence to show for an error, with the file that the system named."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return str(error)
