"""Editing a protocol's steps. It is saved with the project only once it is sound."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QDialog, QLineEdit, QPlainTextEdit, QWidget

from acquire.protocol.steps import save_protocol
from gui.widgets.basics import button, column, label, row
from hardware.rig import Limits
from smokekit.errors import SmokepairError, explain

_HELP = (
    'Each [[step]] has do = "wait", "fog", "suction", "sweep" or "repeat". All but a '
    "repeat need seconds, their time limit. Any may end early with until_above or until_below (a "
    "density), or until_level = true. Fog and suction take a level from 0 to 1. A repeat takes "
    "times, and its own steps as [[step.step]]."
)


class ProtocolEditor(QDialog):
    """Calls `saved` with the protocol's name."""

    def __init__(
        self,
        parent: QWidget,
        source: Path,
        folder: Path,
        limits: Limits,
        saved: Callable[[str], object],
    ) -> None:
        super().__init__(parent)
        self._folder, self._limits, self._saved = folder, limits, saved
        self.setWindowTitle("Edit the protocol")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.name = QLineEdit(source.stem if source.parent == folder else f"my-{source.stem}")
        self.text = QPlainTextEdit(source.read_text("utf-8-sig"))
        self.text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.problem = label(bold=True)
        self.save = button("Save", self._save)
        self.setLayout(
            column(
                row(label("Name", wrap=False), self.name),
                label(_HELP),
                (self.text, 1),
                self.problem,
                row(None, button("Cancel", self.reject), self.save),
            )
        )
        self.resize(680, 600)

    def _save(self) -> None:
        try:
            path = save_protocol(
                self._folder, self.name.text(), self.text.toPlainText(), self._limits
            )
        except (SmokepairError, OSError) as error:
            self.problem.setText(explain(error))
            return
        self._saved(path.stem)
        self.accept()
