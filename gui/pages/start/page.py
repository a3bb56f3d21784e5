"""The Start page: new, open and recent projects, and the demo."""

from pathlib import Path

from platformdirs import user_data_path
from PySide6.QtWidgets import QListWidget, QWidget

from gui.context import AppContext
from gui.widgets.basics import column, label, panel, row
from gui.widgets.controls import button, enlarge
from gui.workers import jobs


class StartPage(QWidget):
    """Where a day begins."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.recent = QListWidget()
        self.recent.setSpacing(4)
        enlarge(self.recent, 1.1)
        self.recent.itemClicked.connect(lambda item: context.open(Path(item.text())))
        self.recent.itemActivated.connect(lambda item: context.open(Path(item.text())))
        self._recent_title = label(bold=True)
        actions = row(
            button(
                "New project…",
                lambda: context.choose_project(True),
                big=True,
                icon="plus",
                primary=True,
            ),
            button(
                "Open project…",
                lambda: context.choose_project(False),
                big=True,
                icon="folder-open-outline",
            ),
            button("Try the demo", self._demo, big=True, icon="weather-fog"),
        )
        body = panel(
            column(
                label("Smokepair", 2.4, bold=True),
                label(
                    "Record smoke over a still scene, and export "
                    "each smoky frame paired with its clean one.",
                    1.2,
                ),
                actions,
                label(
                    "Already have footage? Drop videos, or folders of frames, "
                    "anywhere on this window.",
                    1.1,
                ),
                self._recent_title,
                (self.recent, 20),
                None,
            )
        )
        body.setMaximumSize(820, 520)
        if layout := body.layout():
            layout.setSpacing(16)
        self.setLayout(column(None, (row(None, (body, 20), None), 20), None))
        context.opened.connect(self._list_recent)
        self._list_recent()

    def _list_recent(self) -> None:
        self.recent.clear()
        self.recent.addItems(self._context.recent())
        self.recent.setVisible(bool(self.recent.count()))
        self._recent_title.setText(
            "Recent projects" if self.recent.count() else "Recent projects will be listed here."
        )

    def _demo(self) -> None:
        self._context.open(
            user_data_path("smokepair") / "demo", True, lambda: self._context.run_task(jobs.demo)
        )
