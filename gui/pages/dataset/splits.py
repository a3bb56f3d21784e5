"""The Splits tab: where each scene is, and the rule for new ones."""

from functools import partial

from PySide6.QtWidgets import QLineEdit, QSpinBox, QTreeWidgetItem

from curate.export.options import THICKNESSES, thickness_of
from curate.plan.counts import SceneCount, count_scenes
from curate.project.project import Project
from curate.splits.assign import Rule, load_rule
from curate.splits.names import SPLITS, TEST
from gui.context import AppContext
from gui.pages.tab import Tab
from gui.widgets.basics import choice, column, label, refill, row, tree
from gui.widgets.controls import button
from gui.widgets.dialogs import ask
from gui.workers import dataset_jobs
from smokekit.words import count

_WHAT = (
    "Whole scenes go to one split, and so do scenes that show the same view. A scene keeps its "
    "split from then on. An export gives new scenes a split too."
)


def _figures(scenes: list[SceneCount]) -> list[str]:
    kinds = [thickness_of(density) for scene in scenes for density in scene.densities]
    return [f"{number:,}" for number in (len(kinds), *map(kinds.count, THICKNESSES))]


class SplitsTab(Tab[tuple[list[SceneCount], Rule]]):
    """Nothing changes until a button is pressed."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.by, self.seed, self.shares = choice(), QSpinBox(maximum=2**31 - 1), QLineEdit()
        self.scenes = tree({"Split and scene": 50, "Pairs": 10, **dict.fromkeys(THICKNESSES, 10)})
        rule = row(
            label("Keep together", wrap=False),
            self.by,
            label("Train, validation, test", wrap=False),
            self.shares,
            label("Seed", wrap=False),
            self.seed,
            button("Split new scenes", self._assign),
            button("Assign again…", self._reset),
        )
        moves = [button(f"Move to {split}", partial(self._move, split)) for split in SPLITS]
        self.setLayout(column(label(_WHAT), rule, (self.scenes, 1), row(*moves, None)))

    def read(self, project: Project) -> tuple[list[SceneCount], Rule]:
        """Read the scenes that have pairs, and the rule."""
        return [scene for scene in count_scenes(project) if scene.pairs], load_rule(project)

    def display(self, found: tuple[list[SceneCount], Rule]) -> None:
        """Show them."""
        scenes, rule = found
        refill(
            self.by,
            dict.fromkeys(
                ["scene", rule.by, *(key for scene in scenes for key in scene.attributes)]
            ),
        )
        self.by.setCurrentText(rule.by)
        self.seed.setValue(min(rule.seed, self.seed.maximum()))
        self.shares.setText(",".join(f"{share:g}" for share in rule.shares))
        self.scenes.clear()
        for split in (*SPLITS, ""):
            if (its := [scene for scene in scenes if scene.split == split]) or split:
                title = f"{split or 'no split yet'}: {count(len(its), 'scene')}"
                branch = QTreeWidgetItem(self.scenes, [title, *_figures(its)])
                for scene in its:
                    QTreeWidgetItem(branch, [scene.name, *_figures([scene])])
        self.scenes.expandAll()

    def _assign(self, by_hand: dict[str, str] | None = None, reset: bool = False) -> None:
        rule = self.by.currentText(), self.seed.value(), self.shares.text()
        self._context.run_task(dataset_jobs.split, *rule, by_hand, reset)

    def _reset(self) -> None:
        question = "Assign every scene again? Results on the old test set will not be comparable."
        ask(self, question, "Assign again", lambda: self._assign(reset=True))

    def _move(self, split: str) -> None:
        for item in (selected for selected in self.scenes.selectedItems() if selected.parent()):
            move = partial(self._assign, {item.text(0): split})
            if split != TEST and item.parent() is self.scenes.topLevelItem(SPLITS.index(TEST)):
                ask(self, f"Take {item.text(0)} out of the test set?", f"Move to {split}", move)
            else:
                move()
