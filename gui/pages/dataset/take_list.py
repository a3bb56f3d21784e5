"""The Takes tab: scenes and takes with their counts, and the densities."""

from collections import Counter
from collections.abc import Callable, Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTreeWidgetItem

from curate.plan.counts import exportable
from curate.project.frames import kept_densities
from curate.project.project import Project
from curate.project.records import LIKE_HALVES, Take
from curate.select.settings import BANDS, band_of
from gui.context import AppContext
from gui.pages.dataset.import_dialog import ImportDialog
from gui.pages.dataset.tab import Tab
from gui.widgets.bands import Bands
from gui.widgets.basics import ask, ask_text, button, column, label, row, tree
from gui.workers import dataset_jobs
from smokekit.video.stereo import Layout
from smokekit.words import count, describe_attributes

_Tally = Counter[int | None]
_Found = tuple[list[Take], dict[int, _Tally], dict[str, dict[str, str]]]


def _figures(tallies: Iterable[_Tally]) -> list[str]:
    total = sum(tallies, _Tally())
    return [f"{total.total():,}", f"{len(total.keys() - {None})} of {BANDS}"]


class TakeList(Tab[_Found]):
    """The whole project at a glance."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._takes: dict[int, Take] = {}
        self.headline = label(scale=1.5, bold=True)
        self.tree = tree(
            {"Scene and take": 46, "Pairs": 10, "Bands": 12, "State": 26, "Remarks": 10}
        )
        self.tree.itemDoubleClicked.connect(
            lambda: self._with_take(lambda take: context.review_wanted.emit(take.id))
        )
        self.tree.itemSelectionChanged.connect(self._enable)
        self.bands = Bands()
        self.bands.setFixedHeight(140)
        self.actions_on_take = [
            button(
                "Review", lambda: self._with_take(lambda take: context.review_wanted.emit(take.id))
            ),
            button("Move to a scene…", lambda: self._with_take(self._move)),
            button("Stereo layout…", lambda: self._with_take(self._choose_layout)),
            button("Set aside, or bring back", lambda: self._with_take(self._set_aside)),
            button("Delete…", lambda: self._with_take(self._delete)),
        ]
        self.importer = ImportDialog(self, context)
        actions = row(button("Import…", self.importer.show, "Ctrl+I"), None, *self.actions_on_take)
        self.setLayout(column((self.tree, 1), actions, self.bands))
        self._enable()

    def read(self, project: Project) -> _Found:
        """Count each take's pairs by band."""
        kept = kept_densities(project)
        tallies = {take_id: Counter(map(band_of, its)) for take_id, its in kept.items()}
        return project.takes(), tallies, project.scenes()

    def display(self, found: _Found) -> None:
        """Show the counts."""
        takes, tallies, scenes = found
        chosen, counted = self._selected(), {take.id for take in exportable(takes)}
        self._takes = {take.id: take for take in takes}
        self.tree.clear()
        for scene, attributes in scenes.items():
            if not (mine := [take for take in takes if take.scene == scene]):
                continue
            figures = _figures(
                tallies.get(take.id, _Tally()) for take in mine if take.id in counted
            )
            branch = QTreeWidgetItem(
                self.tree,
                [scene, *figures, count(len(mine), "take"), describe_attributes(attributes)],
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
        self.bands.show_counts([total[band] for band in range(BANDS)], total[None])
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
            action.setEnabled(bool(take and not (take.recording and self._context.armed)))

    def _with_take(self, action: Callable[[Take], object]) -> None:
        if (take := self._selected()) and not (take.recording and self._context.armed):
            action(take)

    def _set_aside(self, take: Take) -> None:
        self._change(lambda project: project.update_take(take.id, set_aside=not take.set_aside))()

    def _choose_layout(self, take: Take) -> None:
        root, separate = self._context.root, take.layout == Layout.SEPARATE
        layouts = [layout for layout in Layout if (layout is Layout.SEPARATE) == separate]
        layouts.sort(key=lambda layout: layout != (take.settings.get(LIKE_HALVES) or take.layout))
        choices = {str(layout): (layout, False) for layout in layouts}
        choices |= {
            f"{layout}, right eye first": (layout, True) for layout in layouts if layout != "mono"
        }

        def correct(chosen: str) -> None:
            if root == self._context.root:
                self._context.run_task(dataset_jobs.set_layout, take.id, *choices[chosen])

        question = f"How do the pictures of {take.name} hold the eyes?"
        ask_text(self, question, correct, known=choices, only_known=True)

    def _delete(self, take: Take) -> None:
        question = (
            f"Delete {take.name} and its video permanently? "
            "To leave it out of exports, set it aside instead."
        )
        ask(self, question, "Delete", self._change(lambda project: project.delete_take(take)))

    def _move(self, take: Take) -> None:
        def move(scene: str) -> None:
            self._change(lambda project: project.move_take(take.id, scene))()

        scenes = dict.fromkeys(other.scene for other in self._takes.values())
        ask_text(self, "Pick a scene for the take, or name a new one:", move, known=scenes)
