"""Buttons for what could turn the frame on screen into a pair."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from curate.project.records import FrameRow
from curate.review.fixes import Fix, fixes_for
from curate.review.snapshot import Snapshot
from gui.context import AppContext
from gui.widgets.basics import row
from gui.widgets.controls import button, literal
from gui.workers.jobs import Decision

_KEYS = "Ctrl+Return", "", ""
_LONGEST = 44


class FixButtons(QWidget):
    """The best comes first."""

    def __init__(self, context: AppContext, decide: Callable[[Decision], None]) -> None:
        super().__init__()
        self._context, self._decide = context, decide
        self._fixes: list[Fix] = []
        self._buttons = [
            button("Remedy", partial(self._apply, at), key, icon="auto-fix")
            for at, key in enumerate(_KEYS)
        ]
        self.setLayout(layout := row(*self._buttons))
        layout.setContentsMargins(0, 0, 0, 0)
        self._show([])

    def offer(self, snapshot: Snapshot | None, frame: FrameRow | None) -> None:
        """Show the remedies for a frame, once they are worked out."""
        self._show([])
        self._context.reader.run(
            lambda: fixes_for(snapshot, frame) if snapshot and frame else [], self._show, "fixes"
        )

    def _show(self, fixes: list[Fix]) -> None:
        self._fixes = fixes
        for at, control in enumerate(self._buttons):
            control.setVisible(at < len(fixes))
        for control, fix in zip(self._buttons, fixes, strict=False):
            words = fix.words if len(fix.words) <= _LONGEST else f"{fix.words[:_LONGEST]}…"
            control.setAccessibleName(words)
            control.setText(literal(words))
            control.actions()[0].setText(literal(words))

    def _apply(self, at: int) -> None:
        decision = self._fixes[at].decision
        self._show([])
        self._decide(decision)
