"""The Takes tab: a list to search and sort, the densities, and what the disk holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QCollator, QLocale, Qt
from PySide6.QtWidgets import QHeaderView, QLineEdit, QPlainTextEdit, QTreeWidget, QTreeWidgetItem

from curate.project.housekeeping import DiskUse, clear_cache, disk_use, scene_notes
from curate.project.project import Project
from curate.review.take_list import TakeFacts, list_takes
from curate.select.settings import BANDS, band_counts
from gui.context import AppContext
from gui.pages.dataset.take_actions import TakeActions
from gui.pages.tab import Tab
from gui.widgets.bands import Bands
from gui.widgets.basics import column, label, one_line, row, tree
from gui.widgets.controls import button, command
from smokekit.words import count, describe_attributes, folded, format_bytes, format_duration

_COLUMNS = {
    "Take": 28,
    "Scene": 20,
    "Date": 17,
    "Operator": 11,
    "Protocol": 13,
    "Length": 11,
    "Size": 9,
    "Pairs": 8,
    "Bands": 9,
    "Needs attention": 21,
    "State and note": 10,
}
_BY_DATE = list(_COLUMNS).index("Date")


@dataclass(frozen=True)
class _Found:
    takes: list[TakeFacts]
    scenes: dict[str, dict[str, str]]
    notes: dict[str, str]
    disk: DiskUse


class _Line(QTreeWidgetItem):
    """One take. Figures sort by their value, and names as people count."""

    _collator = QCollator(QLocale(QLocale.Language.English))
    _collator.setNumericMode(True)

    def __init__(self, facts: TakeFacts) -> None:
        take, bands = facts.take, sum(map(bool, band_counts(facts.densities)))
        words = take.name, take.scene, facts.date, facts.operator, facts.protocol
        state = ", ".join(filter(None, (*facts.states, " ".join(take.comment.split()))))
        cells: list[tuple[str, Any]] = [
            *((text, self._collator.sortKey(text)) for text in words),
            (format_duration(facts.length_s), facts.length_s),
            (format_bytes(facts.size_bytes), facts.size_bytes),
            (f"{len(facts.densities):,}", len(facts.densities)),
            (f"{bands} of {BANDS}", bands),
            (", ".join(facts.attention), (not facts.attention, facts.attention)),
            (state, state),
        ]
        super().__init__([text for text, _ in cells])
        self.facts, self.keys = facts, [key for _, key in cells]
        self.keys[_BY_DATE] = take.created_at, take.id
        self.words = folded(" ".join(text for text, _ in cells))

    def __lt__(self, other: Any) -> bool:
        at = self.treeWidget().sortColumn()
        return bool(self.keys[at] < other.keys[at])


class TakeList(Tab[_Found]):
    """The whole project at a glance."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._found: _Found | None = None
        self._lines: list[_Line] = []
        self.headline = label(scale=1.4, bold=True)
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.textChanged.connect(self._filter)
        self.tree = tree(_COLUMNS)
        self.tree.setRootIsDecorated(False)
        self.tree.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.tree.header().setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        self.tree.setSortingEnabled(True)
        self.tree.sortByColumn(_BY_DATE, Qt.SortOrder.AscendingOrder)
        self.tree.itemSelectionChanged.connect(self._selection_changed)
        self.on_takes = TakeActions(context, self.tree, self._change)
        self.details = QPlainTextEdit(
            readOnly=True, placeholderText="Select a take to see its details."
        )
        self.bands, self.disk = Bands(), one_line()
        for part in (self.details, self.bands):
            part.setFixedHeight(7 * self.fontMetrics().height())
        clear = button("Clear the cache", lambda: self._change(clear_cache)(), icon="broom")
        self.setLayout(
            column(
                row((self.search, 1), self.on_takes),
                (self.tree, 1),
                row((self.details, 1), (self.bands, 1)),
                row((self.disk, 1), clear),
            )
        )
        command(self, "Search", self.search.setFocus, "Ctrl+F")
        context.opened.connect(self._forget)

    def in_sight(self) -> bool:
        """Whether its headline is, which stands above every tab."""
        return self.headline.isVisible()

    def _forget(self) -> None:
        self._lines = []
        for part in (self.tree, self.search, self.headline, self.details):
            part.clear()

    def read(self, project: Project) -> _Found:
        """Read all that the list says."""
        return _Found(
            list_takes(project), project.scenes(), scene_notes(project), disk_use(project)
        )

    def display(self, found: _Found) -> None:
        """Show it, and keep the selection."""
        chosen, scroll = (
            {its.take.id for its in self._selected()},
            self.tree.verticalScrollBar().value(),
        )
        self._found, self._lines = found, []
        self.tree.clear()
        self._lines = list(map(_Line, found.takes))
        self.tree.addTopLevelItems(list(self._lines))
        self.tree.blockSignals(True)
        for line in self._lines:
            line.setSelected(line.facts.take.id in chosen)
        self.tree.blockSignals(False)
        self._filter()
        self.tree.verticalScrollBar().setValue(scroll)
        self.disk.setText(found.disk.describe())
        self._sum_up(found.takes)

    def _sum_up(self, takes: Sequence[TakeFacts]) -> None:
        yielding = [facts for facts in takes if facts.exported and facts.densities]
        densities = [density for facts in yielding for density in facts.densities]
        bands = band_counts(densities)
        self.bands.show_counts(bands, len(densities) - sum(bands))
        scenes = {facts.take.scene for facts in yielding}
        headline = f"{count(len(densities), 'pair')} from {count(len(scenes), 'scene')}"
        if len({facts.take.simulated for facts in takes}) > 1:
            headline += ". Simulated takes are left out, as there are real ones."
        self.headline.setText(
            headline if takes else "No takes yet. Make one on the Capture page, or import videos."
        )

    def _selected(self) -> list[TakeFacts]:
        """Return the selected takes, but none that the search hides."""
        return [line.facts for line in self._lines if line.isSelected() and not line.isHidden()]

    def _filter(self) -> None:
        wanted = list(map(folded, self.search.text().split()))
        for line in self._lines:
            line.setHidden(not all(word in line.words for word in wanted))
        self._selection_changed()

    def _selection_changed(self) -> None:
        if not (found := self._found):
            return
        chosen = self._selected()
        self.on_takes.act_on([facts.take for facts in chosen], found.notes)
        pairs = sum(len(facts.densities) for facts in chosen)
        lines = [f"{count(len(chosen), 'take')}, with {count(pairs, 'pair')}."] if chosen else []
        if self._lines and all(line.isHidden() for line in self._lines):
            lines = ["No take matches the search."]
        elif len(chosen) == 1:
            take, attention = chosen[0].take, ", ".join(chosen[0].attention)
            parts = {
                "Take": take.name,
                "Note": take.comment,
                "Needs attention": attention,
                "Scene": "; ".join(
                    filter(None, (take.scene, describe_attributes(found.scenes[take.scene])))
                ),
                "Note on the scene": found.notes[take.scene],
                "Remarks": " ".join(take.remarks),
            }
            lines = [f"{name}: {text}" for name, text in parts.items() if text]
        self.details.setPlainText("\n".join(lines))
