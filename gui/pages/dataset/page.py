"""The Dataset page: takes, plan, splits and labels, with export."""

from PySide6.QtWidgets import QTabWidget, QWidget

from gui.context import AppContext
from gui.pages.dataset.export_dialog import ExportDialog
from gui.pages.dataset.take_list import TakeList
from gui.widgets.basics import button, column, panel, row
from gui.workers import dataset_jobs

_LATER = ("Plan", "Splits", "Labels")


class DatasetPage(QWidget):
    """Tabs but the first are built when first shown, so that the window opens quickly."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.takes, self.export = TakeList(context), ExportDialog(self, context)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.takes, "Takes")
        self._slots = {name: column() for name in _LATER}
        for name, slot in self._slots.items():
            self.tabs.addTab(panel(slot), name)
        self.tabs.currentChanged.connect(self._build)
        head = row(
            (self.takes.headline, 1),
            button("Check the files", lambda: context.run_task(dataset_jobs.check_files), big=True),
            button("Export…", self.export.show, "Ctrl+E", big=True),
        )
        self.setLayout(column(head, (self.tabs, 1)))

    def _build(self, at: int) -> None:
        name = self.tabs.tabText(at)
        if name in self._slots and self._slots[name].isEmpty():
            self._slots[name].addWidget(self._new_tab(name))

    def _new_tab(self, name: str) -> QWidget:
        from gui.pages.dataset.labels import LabelsTab
        from gui.pages.dataset.plan import PlanTab
        from gui.pages.dataset.splits import SplitsTab

        return (PlanTab, SplitsTab, LabelsTab)[_LATER.index(name)](self._context)
