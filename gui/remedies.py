"""How the window puts each kind of error right."""

from smokekit.errors import Remedy, SmokepairError

_REMEDIES = {
    Remedy.CURATE: "Open the project again to finish it.",
    Remedy.GIVE_FPS: "Give it under “Import…” on the Dataset page.",
    Remedy.GIVE_UNIT: "Choose its unit beside “Read files…”.",
    Remedy.LABEL_DEPTH: "Press “Make the missing depth”.",
    Remedy.NAME_FRAME: "Give that take one reference first.",
    Remedy.REOPEN: "Untick “Reviewed”.",
    Remedy.SET_ATTRIBUTE: "Set it on the Plan tab.",
}


def with_remedy(error: SmokepairError) -> str:
    """Return an error's sentence, with what to do about it in the window."""
    return f"{error} {_REMEDIES[error.remedy]}" if error.remedy in _REMEDIES else str(error)
