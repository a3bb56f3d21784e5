"""What can be done with the selected takes: as buttons, and as the list's context menu."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QTreeWidget, QWidget

from curate.project import housekeeping
from curate.project.project import Project
from curate.project.records import LIKE_HALVES, Take
from gui.context import AppContext
from gui.widgets.basics import row
from gui.widgets.controls import button, command
from gui.widgets.dialogs import ask, ask_text
from gui.workers import dataset_jobs
from smokekit.video.stereo import Layout
from smokekit.words import count

Change = Callable[[Callable[[Project], object]], Callable[[], None]]


class TakeActions(QWidget):
    """An action is offered only while it suits the selection."""

    def __init__(self, context: AppContext, view: QTreeWidget, change: Change) -> None:
        super().__init__()
        self._context, self._change = context, change
        self._takes: list[Take] = []
        self._scene_notes: Mapping[str, str] = {}
        add = partial(command, view)
        self._of_one = [
            add("Review", self._review, "Return"),
            add("Rename…", self._rename, "F2"),
            add("Leave a note…", self._note, "Ctrl+L"),
            add("Rename its scene…", self._rename_scene, "Shift+F2"),
            add("Leave a note on its scene…", self._note_scene),
            add("Stereo layout…", self._choose_layout),
        ]
        self._of_any = [
            add("Move to a scene…", self._move),
            add("Set aside", partial(self._set_aside, True)),
            add("Bring back", partial(self._set_aside, False)),
            add("Delete…", self._delete, "Del"),
        ]
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        view.itemDoubleClicked.connect(self._of_one[0].trigger)
        self._first, self._more = button("Review", icon="filmstrip"), button("More")
        self._first.clicked.connect(self._of_one[0].trigger)
        self._more.setMenu(menu := QMenu(self))
        menu.addActions(view.actions()[1:])
        self.setLayout(layout := row(self._first, self._more))
        layout.setContentsMargins(0, 0, 0, 0)
        self.act_on([], {})

    def act_on(self, takes: list[Take], scene_notes: Mapping[str, str]) -> None:
        """Make these the takes that the actions are about."""
        self._takes = [take for take in takes if not (take.recording and self._context.armed)]
        self._scene_notes = scene_notes
        self._first.setEnabled(len(self._takes) == 1)
        self._more.setEnabled(bool(self._takes))
        for action in (*self._of_one, *self._of_any):
            action.setEnabled(
                len(self._takes) == 1 or (bool(self._takes) and action in self._of_any)
            )
        self._of_any[1].setEnabled(not all(take.set_aside for take in self._takes))
        self._of_any[2].setEnabled(any(take.set_aside for take in self._takes))

    def _ask(self, question: str, store: Callable[[Project, str], object], **options: Any) -> None:
        """Ask for a text, and store it in the project that is open now."""
        given: list[str] = []
        change = self._change(lambda project: store(project, given[-1]))

        def answered(text: str) -> None:
            given.append(text)
            change()

        ask_text(self.window(), question, answered, **options)

    def _each(self, change: Callable[[Project, Take], object]) -> Callable[[], None]:
        takes = self._takes
        return self._change(lambda project: [change(project, take) for take in takes])

    def _review(self) -> None:
        self._context.review_wanted.emit(self._takes[0].id, -1)

    def _rename(self) -> None:
        take = self._takes[0]
        self._ask(
            "The take's new name:",
            lambda project, name: housekeeping.rename_take(project, take.id, name),
            text=take.name,
        )

    def _note(self) -> None:
        take = self._takes[0]
        self._ask(
            f"A note on {take.name}:",
            lambda project, text: housekeeping.note_take(project, take.id, text),
            text=take.comment,
            long=True,
        )

    def _rename_scene(self) -> None:
        scene = self._takes[0].scene
        self._ask(
            "The scene's new name:",
            lambda project, name: housekeeping.rename_scene(project, scene, name),
            text=scene,
        )

    def _note_scene(self) -> None:
        scene = self._takes[0].scene
        self._ask(
            f"A note on the scene {scene}:",
            lambda project, text: housekeeping.note_scene(project, scene, text),
            text=self._scene_notes[scene],
            long=True,
        )

    def _move(self) -> None:
        def move(project: Project, scene: str, takes: list[Take] = self._takes) -> None:
            for take in takes:
                project.move_take(take.id, scene)

        self._ask("Pick a scene, or name a new one:", move, known=list(self._scene_notes))

    def _set_aside(self, aside: bool) -> None:
        self._each(lambda project, take: project.update_take(take.id, set_aside=aside))()

    def _delete(self) -> None:
        named = self._takes[0].name if len(self._takes) == 1 else count(len(self._takes), "take")
        question = (
            f"Delete {named} permanently, with the video? "
            "To leave a take out of exports, set it aside instead."
        )
        ask(self.window(), question, "Delete", self._each(Project.delete_take))

    def _choose_layout(self) -> None:
        take = self._takes[0]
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
        ask_text(self.window(), question, correct, known=choices, only_known=True)
