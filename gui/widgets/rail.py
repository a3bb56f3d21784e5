"""The strip at the left of the window, with a button for each page."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QButtonGroup, QFrame, QSizePolicy, QToolButton

from gui.widgets.basics import column
from gui.widgets.controls import draw_icon


class Rail(QFrame):
    """`tabs` numbers the buttons from 0."""

    def __init__(self, pages: Sequence[tuple[str, str]]) -> None:
        """Each page has a name and an icon."""
        super().__init__()
        self.setObjectName("rail")
        self.tabs = QButtonGroup(self)
        for at, (name, icon) in enumerate(pages):
            tab = QToolButton()
            tab.setCheckable(True)
            tab.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            draw_icon(tab, icon)
            tab.setText(name)
            tab.setToolTip(f"Ctrl+{at + 1}")
            tab.setIconSize(QSize(24, 24))
            tab.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            tab.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
            self.tabs.addButton(tab, at)
        self.setLayout(layout := column(*self.tabs.buttons()))
        layout.setContentsMargins(4, 4, 4, 4)
        layout.setSpacing(0)
