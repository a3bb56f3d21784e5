"""The Dataset page: scenes and takes with their counts, the densities, and export."""

from collections import Counter
from collections.abc import Callable, Iterable

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QComboBox,
    QHeaderView,
    QInputDialog,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from common.words import count
from curate.dataset.pairs import exportable
from curate.index.frames import kept_densities
from curate.index.project import Project
from curate.index.records import Take
from curate.selection.settings import BANDS, band_of
from gui.desk import Desk
from gui.pages.export_dialog import ExportDialog
from gui.widgets.bands import Bands
from gui.widgets.basics import ask, button, column, label, plain_typing, row

_Tally = Counter[int | None]


def _read(project: Project) -> tuple[list[Take], dict[int, _Tally], dict[str, dict[str, str]]]:
    tallies = {
        take_id: Counter(map(band_of, kept)) for take_id, kept in kept_densities(project).items()
    }
    return project.takes(), tallies, project.scenes()


def _figures(tallies: Iterable[_Tally]) -> list[str]:
    total = sum(tallies, _Tally())
    return [f"{total.total():,}", f"{len(total.keys() - {None})} of {BANDS}"]


class DatasetPage(QWidget):
    """The whole project at a glance."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._takes: dict[int, Take] = {}
        self.headline = label(scale=1.5, bold=True)
        self.tree = QTreeWidget()
        self.tree.setAlternatingRowColors(True)
        self.tree.setUniformRowHeights(True)
        self.tree.setHeaderLabels(["Scene and take", "Pairs", "Bands", "State", "Remarks"])
        self.tree.header().setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        for at, letters in enumerate((46, 10, 12, 26)):
            self.tree.setColumnWidth(at, letters * self.fontMetrics().horizontalAdvance("x"))
        self.tree.itemDoubleClicked.connect(
            lambda: self._with_take(lambda take: desk.review_wanted.emit(take.id))
        )
        self.tree.itemSelectionChanged.connect(self._enable)
        self.bands = Bands()
        self.bands.setFixedHeight(170)
        self.export = ExportDialog(self, desk)
        self.actions_on_take = [
            button(
                "Review", lambda: self._with_take(lambda take: desk.review_wanted.emit(take.id))
            ),
            button("Move to a scene…", lambda: self._with_take(self._move)),
            button("Set aside, or bring back", lambda: self._with_take(self._set_aside)),
            button("Delete…", lambda: self._with_take(self._delete)),
        ]
        importing = button(
            "Import videos…",
            lambda: desk.pick("Choose videos", "files", desk.import_files),
            "Ctrl+I",
        )
        frames = button(
            "Import a folder…",
            lambda: desk.pick("Choose a folder of frames or videos", "folder", desk.import_files),
        )
        head = row((self.headline, 1), button("Export…", self.export.show, "Ctrl+E", big=True))
        self.setLayout(
            column(
                head,
                (self.tree, 1),
                row(*self.actions_on_take, None, importing, frames),
                self.bands,
            )
        )
        desk.takes_changed.connect(self._refresh)
        self._enable()

    def showEvent(self, event: QShowEvent) -> None:
        """Count afresh. While hidden, the page does not keep up."""
        self._refresh()

    def _refresh(self) -> None:
        if self.isVisible() and (project := self._desk.project):
            self._desk.reader.run(
                lambda: _read(project), lambda found: self._show(*found), "dataset"
            )

    def _show(
        self, takes: list[Take], tallies: dict[int, _Tally], scenes: dict[str, dict[str, str]]
    ) -> None:
        chosen, counted = self._selected(), {take.id for take in exportable(takes)}
        self._takes = {take.id: take for take in takes}
        self.tree.clear()
        for scene, attributes in scenes.items():
            if not (mine := [take for take in takes if take.scene == scene]):
                continue
            figures = _figures(
                tallies.get(take.id, _Tally()) for take in mine if take.id in counted
            )
            described = ", ".join(f"{name}: {value}" for name, value in attributes.items())
            branch = QTreeWidgetItem(
                self.tree, [scene, *figures, count(len(mine), "take"), described]
            )
            font = branch.font(0)
            font.setBold(True)
            branch.setFont(0, font)
            for take in mine:
                states = {
                    "unfinished": take.recording,
                    "set aside": take.set_aside,
                    "simulated": take.simulated,
                    "reviewed": take.reviewed,
                    "not exported": take.id not in counted,
                }
                state = ", ".join(name for name, holds in states.items() if holds)
                leaf = QTreeWidgetItem(
                    branch,
                    [
                        take.name,
                        *_figures([tallies.get(take.id, _Tally())]),
                        state,
                        " ".join(take.remarks),
                    ],
                )
                leaf.setData(0, Qt.ItemDataRole.UserRole, take.id)
                leaf.setSelected(bool(chosen and chosen.id == take.id))
        self.tree.expandAll()
        total = sum((tallies.get(take_id, _Tally()) for take_id in counted), _Tally())
        self.bands.show_counts([total[band] for band in range(BANDS)])
        yielding = {take.scene for take in takes if take.id in counted and take.id in tallies}
        headline = f"{count(total.total(), 'pair')} from {count(len(yielding), 'scene')}"
        if any(take.simulated for take in takes) and not all(take.simulated for take in takes):
            headline += ". Simulated takes are left out, as there are real ones."
        self.headline.setText(
            headline if takes else "No takes yet. Make one on the Capture page, or import videos."
        )

    def _selected(self) -> Take | None:
        items = self.tree.selectedItems()
        return self._takes.get(items[0].data(0, Qt.ItemDataRole.UserRole)) if items else None

    def _enable(self) -> None:
        take = self._selected()
        for action in self.actions_on_take:
            action.setEnabled(bool(take and not (take.recording and self._desk.armed)))

    def _with_take(self, action: Callable[[Take], object]) -> None:
        if (take := self._selected()) and not (take.recording and self._desk.armed):
            action(take)

    def _change(self, change: Callable[[Project], object]) -> Callable[[], None]:
        """Return an action on the project that is open now, whichever is open when it runs."""
        project = self._desk.project
        assert project
        return lambda: self._desk.reader.run(
            lambda: change(project), lambda _: self._desk.takes_changed.emit()
        )

    def _set_aside(self, take: Take) -> None:
        self._change(lambda project: project.update_take(take.id, set_aside=not take.set_aside))()

    def _delete(self, take: Take) -> None:
        question = (
            f"Delete {take.name} and its video for good? "
            "To leave it out of exports, set it aside instead."
        )
        ask(self, question, "Delete", self._change(lambda project: project.delete_take(take)))

    def _move(self, take: Take) -> None:
        dialog = QInputDialog(self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle("Move the take")
        dialog.setLabelText("Pick a scene, or name a new one:")
        dialog.setComboBoxEditable(True)
        dialog.setComboBoxItems(list(dict.fromkeys(one.scene for one in self._takes.values())))
        for box in dialog.findChildren(QComboBox):
            plain_typing(box)
        dialog.textValueSelected.connect(
            lambda scene: self._change(lambda project: project.move_take(take.id, scene))()
        )
        dialog.show()
