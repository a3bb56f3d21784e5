"""The Dataset page: takes, plan, splits and labels, with export."""

from importlib import import_module

from PySide6.QtWidgets import QTabWidget, QWidget

from gui.desk import Desk
from gui.pages.dataset.export_dialog import ExportDialog
from gui.pages.dataset.take_list import TakeList
from gui.widgets.basics import button, column, panel, row
from gui.workers import dataset_jobs

_LATER = {"Plan": "plan.PlanTab", "Splits": "splits.SplitsTab", "Labels": "labels.LabelsTab"}


class DatasetPage(QWidget):
    """Tabs but the first are built when first shown, so that the window opens quickly."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self.takes, self.export = TakeList(desk), ExportDialog(self, desk)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.takes, "Takes")
        self._slots = {name: column() for name in _LATER}
        for name, slot in self._slots.items():
            self.tabs.addTab(panel(slot), name)
        self.tabs.currentChanged.connect(self._build)
        head = row(
            (self.takes.headline, 1),
            button("Check the files", lambda: desk.run_task(dataset_jobs.check_files), big=True),
            button("Export…", self.export.show, "Ctrl+E", big=True),
        )
        self.setLayout(column(head, (self.tabs, 1)))

    def _build(self, at: int) -> None:
        name = self.tabs.tabText(at)
        if name in self._slots and self._slots[name].isEmpty():
            module, kind = _LATER[name].split(".")
            self._slots[name].addWidget(
                getattr(import_module(f"gui.pages.dataset.{module}"), kind)(self._desk)
            )
