"""The Dataset page: takes, plan, splits and labels, with export."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from gui.context import AppContext
from gui.pages.dataset.export_dialog import ExportDialog
from gui.pages.dataset.import_dialog import ImportDialog
from gui.pages.dataset.take_list import TakeList
from gui.widgets.basics import column, panel, row
from gui.widgets.controls import button
from gui.workers import dataset_jobs

_LATER = ("Plan", "Splits", "Labels")


def _delete(tab: QWidget, _: object) -> None:
    tab.deleteLater()


class DatasetPage(QWidget):
    """Tabs but the first are built when first shown, so that the window opens quickly."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self.takes, self.export = TakeList(context), ExportDialog(self, context)
        self.importer = ImportDialog(self, context)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.takes, "Takes")
        self._slots = {name: column() for name in _LATER}
        for name, slot in self._slots.items():
            self.tabs.addTab(panel(slot), name)
        self.tabs.currentChanged.connect(self._build)
        head = row(
            (self.takes.headline, 1),
            button("Import…", self.importer.show, icon="tray-arrow-down"),
            button("Merge a project in…", self.merge, icon="call-merge"),
            button("Export…", self.export.show, icon="tray-arrow-up", primary=True),
        )
        self.setLayout(column(head, (self.tabs, 1)))
        context.opened.connect(self._start_afresh)

    def showEvent(self, event: QShowEvent) -> None:
        """Bring the headline up to date."""
        self.takes.refresh()

    def merge(self) -> None:
        """Ask for another project, and bring its takes in."""
        self._context.pick(
            "Choose the folder of the project to bring in",
            "folder",
            lambda found: self._context.run_task(dataset_jobs.merge, found[0]),
        )

    def _start_afresh(self) -> None:
        self.tabs.setCurrentIndex(0)
        for slot in self._slots.values():
            if (item := slot.takeAt(0)) and (tab := item.widget()):
                tab.hide()
                # A read may still be on its way to it.
                self._context.reader.run(tuple, partial(_delete, tab))

    def _build(self, at: int) -> None:
        name = self.tabs.tabText(at)
        if name in self._slots and self._slots[name].isEmpty():
            self._slots[name].addWidget(self._new_tab(name))

    def _new_tab(self, name: str) -> QWidget:
        from gui.pages.dataset.labels import LabelsTab
        from gui.pages.dataset.plan import PlanTab
        from gui.pages.dataset.splits import SplitsTab

        return (PlanTab, SplitsTab, LabelsTab)[_LATER.index(name)](self._context)
