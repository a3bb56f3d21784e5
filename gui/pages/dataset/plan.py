"""The Plan tab: the target, the factors, the scenes' levels, and what to shoot next."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QProgressBar,
    QSpinBox,
    QTableWidget,
    QTableWidgetItem,
    QTreeWidgetItem,
)

from curate.plan import plan_file, plans
from curate.plan.counts import SceneCount
from curate.plan.plans import Coverage, Suggestion
from curate.plan.target import MAX_PAIRS, MAX_PER_SCENE, Target, set_target
from curate.project.project import Project
from curate.select.settings import band_counts
from gui.context import AppContext
from gui.pages.tab import Tab
from gui.widgets.basics import choice, column, ignore_wheel, label, row, tree
from gui.widgets.cells import FILLED, Cells
from gui.widgets.controls import button
from gui.widgets.dialogs import ask, ask_text
from gui.workers import dataset_jobs
from smokekit.errors import SmokepairError
from smokekit.words import folded


def _filled(scenes: list[SceneCount], target: Target) -> list[float]:
    """Return how full each band is. With no target, one pair fills it."""
    held = band_counts(density for scene in scenes for density in scene.densities)
    return [pairs / max(target.per_band * len(scenes), 1) for pairs in held]


class PlanTab(Tab[tuple[Coverage, Suggestion | None]]):
    """A scene's levels are edited in its row."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self._factors: plans.Factors = {}
        self._next: Suggestion | None = None
        self.headline, self.suggestion = label(bold=True), label()
        self.preset, self.progress = choice(plans.PRESETS), QProgressBar()
        self.pairs = QSpinBox(maximum=MAX_PAIRS, singleStep=1000)
        self.per_scene = QSpinBox(maximum=MAX_PER_SCENE, singleStep=10)
        for box in (self.pairs, self.per_scene):
            ignore_wheel(box).setKeyboardTracking(False)
            box.setSpecialValueText("none")
        self.pairs.valueChanged.connect(lambda pairs: self._aim(pairs, None))
        self.per_scene.valueChanged.connect(lambda pairs: self._aim(None, pairs))
        target = row(
            label("Target: pairs in all", wrap=False),
            self.pairs,
            label("and of each scene", wrap=False),
            self.per_scene,
            (self.progress, 1),
        )
        self.levels = tree({"Factor and level": 20, "Scenes": 9, "Pairs": 8, "Densities": 16})
        self.levels.setItemDelegate(Cells(self))
        self.levels.itemDoubleClicked.connect(
            lambda item: self._edit_factor((item.parent() or item).text(0))
        )
        self.scenes = QTableWidget()
        self.scenes.verticalHeader().hide()
        letter = self.fontMetrics().horizontalAdvance("x")
        self.scenes.horizontalHeader().setMinimumSectionSize(11 * letter)
        self.scenes.horizontalHeader().setMaximumSectionSize(26 * letter)
        self.scenes.setItemDelegate(
            Cells(self, lambda index: list(self._factors.values())[index.column() - 1])
        )
        self.scenes.setEditTriggers(QTableWidget.EditTrigger.AllEditTriggers)
        self.scenes.itemChanged.connect(self._level_edited)
        self.shoot = button(
            "Shoot it next", self._shoot, icon="record-circle-outline", primary=True
        )
        files = (
            button("Read a CSV…", lambda: context.pick("Choose a plan", "file", self._load)),
            button("Write a CSV…", lambda: context.pick("Name the plan's file", "new", self._save)),
        )
        factors = row(
            self.preset,
            button("Use the preset", self._use_preset),
            button("Add a factor…", self._edit_factor),
            None,
        )
        scenes = row(
            button("Plan a scene…", self._add_scene),
            button("Remove", self._remove_scene),
            None,
            *files,
        )
        self.setLayout(
            column(
                target,
                self.headline,
                row((self.suggestion, 1), self.shoot),
                (
                    row(
                        (column((self.levels, 1), factors), 2),
                        (column((self.scenes, 1), scenes), 3),
                    ),
                    1,
                ),
            )
        )

    def read(self, project: Project) -> tuple[Coverage, Suggestion | None]:
        """Count the plan's coverage."""
        return (coverage := Coverage(project)), coverage.suggest()

    def display(self, found: tuple[Coverage, Suggestion | None]) -> None:
        """Show it."""
        coverage, self._next = found
        self._factors = coverage.factors
        self.headline.setText(coverage.headline())
        self._show_target(coverage)
        for name in (
            name for name, its in plans.PRESETS.items() if its.keys() == self._factors.keys()
        ):
            self.preset.setCurrentText(name)
        self.suggestion.setText(self._next.describe() if self._next else "")
        self.shoot.setEnabled(bool(self._next))
        self.levels.clear()
        for factor, levels in coverage.factors.items():
            branch = QTreeWidgetItem(self.levels, [factor])
            branch.setToolTip(0, "Double-click to change its levels")
            for level in levels:
                its = coverage.with_level(factor, level)
                figures = str(len(its)), f"{sum(scene.pairs for scene in its):,}"
                QTreeWidgetItem(branch, [level, *figures]).setData(
                    3, FILLED, _filled(its, coverage.target)
                )
        self.levels.expandAll()
        self._show_scenes(coverage)

    def _show_target(self, coverage: Coverage) -> None:
        target = coverage.target
        for box, value in ((self.pairs, target.pairs), (self.per_scene, target.per_scene)):
            box.blockSignals(True)
            box.setValue(value)
            box.blockSignals(False)
        wanted = target.pairs or target.per_scene * len(coverage.scenes)
        self.progress.setTextVisible(bool(wanted))
        self.progress.setValue(min(100 * coverage.pairs // wanted, 100) if wanted else 0)

    def _aim(self, pairs: int | None, per_scene: int | None) -> None:
        self._change(lambda project: set_target(project, pairs, per_scene))()

    def _show_scenes(self, coverage: Coverage) -> None:
        wanted = f" of {coverage.target.per_scene:,}" if coverage.target.per_scene else ""
        self.scenes.blockSignals(True)
        self.scenes.setRowCount(len(coverage.scenes))
        self.scenes.setColumnCount(len(self._factors) + 3)
        self.scenes.setHorizontalHeaderLabels(["Scene", *self._factors, "Pairs", "Densities"])
        for at, scene in enumerate(coverage.scenes):
            cells = (
                scene.name,
                *map(scene.level, self._factors),
                f"{scene.pairs:,}{wanted}",
                "",
            )
            for side, text in enumerate(cells):
                cell = QTableWidgetItem(text)
                if not 0 < side <= len(self._factors):
                    cell.setFlags(cell.flags() & ~Qt.ItemFlag.ItemIsEditable)
                self.scenes.setItem(at, side, cell)
            cell.setData(FILLED, _filled([scene], coverage.target))
        self.scenes.resizeColumnsToContents()
        self.scenes.blockSignals(False)

    def _scene_at(self, at: int) -> str:
        cell = self.scenes.item(at, 0)
        return cell.text() if cell else ""

    def _level_edited(self, cell: QTableWidgetItem) -> None:
        scene, changes = (
            self._scene_at(cell.row()),
            {list(self._factors)[cell.column() - 1]: cell.text()},
        )
        self._change(lambda project: plans.change_scene(project, scene, changes))()

    def _use_preset(self) -> None:
        name = self.preset.currentText()
        use = self._change(lambda project: plans.use_preset(project, name))
        if self._factors:
            ask(self, "Replace the plan's factors? Scenes keep their attributes.", "Replace", use)
        else:
            use()

    def _edit_factor(self, factor: str = "") -> None:
        def store(text: str) -> None:
            name, _, levels = text.partition("=")
            if not levels.strip() and folded(name) not in map(folded, self._factors):
                self._context.fail(SmokepairError(f"Give its levels too: “{name.strip()} = a, b”."))
                return
            self._change(lambda project: plans.change_factors(project, {name: levels.split(",")}))()

        typed = f"{factor} = {', '.join(self._factors[factor])}" if factor else ""
        ask_text(
            self, "Such as “light = natural, infrared”. With no level, it is removed:", store, typed
        )

    def _add_scene(self) -> None:
        ask_text(
            self,
            "The scene's name:",
            lambda name: self._change(lambda project: plans.change_scene(project, name, {}))(),
        )

    def _remove_scene(self) -> None:
        if name := self._scene_at(self.scenes.currentRow()):
            self._change(lambda project: project.forget_scene(name))()

    def _shoot(self) -> None:
        if self._next:
            self._context.capture_wanted.emit(self._next.scene, self._next.attributes)

    def _load(self, paths: list[Path]) -> None:
        self._context.run_task(dataset_jobs.load_plan, paths[0])

    def _save(self, paths: list[Path]) -> None:
        path = paths[0] if paths[0].suffix else paths[0].with_suffix(".csv")
        self._change(lambda project: plan_file.save_plan(project, path))()
