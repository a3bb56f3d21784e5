"""The Review page: choose a take, and decide about its frames."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QCheckBox, QStackedLayout, QWidget

from curate.project.records import FrameId, FrameRow, Status, Take
from curate.review.review import ConfirmationNeededError
from curate.review.snapshot import Snapshot, read_snapshot
from curate.review.summary import describe
from gui.desk import Desk
from gui.pages.review.thresholds import Thresholds
from gui.pages.review.viewer import Viewer
from gui.widgets.basics import ask, button, choice, column, give_key, label, panel, row
from gui.workers import jobs
from smokekit.errors import SmokepairError


class ReviewPage(QWidget):
    """Every decision is stored as it is made, and the page then shows what was stored."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._take_id = 0
        self.takes = choice()
        self.takes.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.takes.setToolTip("Page Up and Page Down change the take.")
        self.takes.activated.connect(lambda at: self.show_take(self.takes.itemData(at)))
        self.reviewed = QCheckBox("Reviewed  (W)")
        give_key(self.reviewed, "W")
        self.reviewed.clicked.connect(self._mark_reviewed)
        self.summary = label()
        self.viewer, self.thresholds = Viewer(desk), Thresholds(self)
        self.ignore = button("Ignore a region", key="I")
        self.ignore.setCheckable(True)
        self.ignore.toggled.connect(self._set_drawing)
        decisions = row(
            button("Keep", lambda: self._about_frames("keep"), "K"),
            button("Drop", lambda: self._about_frames("drop"), "D"),
            button("Automatic", lambda: self._about_frames("release"), "A"),
            button(
                "Use as reference",
                lambda: self._decide(
                    "choose_reference", FrameId(self._take_id, self.viewer.ordinal)
                ),
                "R",
            ),
            self.ignore,
            None,
            button("Undo", lambda: self._decide("undo"), "Ctrl+Z"),
            button("Redo", lambda: self._decide("redo"), "Ctrl+Y"),
        )
        head = row((self.takes, 1), self.reviewed, button("Thresholds…", self.thresholds.show, "T"))
        empty = label(
            "There is nothing to review yet.\n"
            "Make a take on the Capture page, or drop videos on this window.",
            1.3,
        )
        empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._stack = QStackedLayout()
        self._stack.addWidget(empty)
        self._stack.addWidget(panel(column(head, self.summary, (self.viewer, 1), decisions)))
        self.setLayout(column(self._stack))
        QShortcut("PgDown", self).activated.connect(lambda: self._turn(1))
        QShortcut("PgUp", self).activated.connect(lambda: self._turn(-1))
        QShortcut("Shift+R", self).activated.connect(lambda: self._decide("choose_reference", None))
        QShortcut("Shift+I", self).activated.connect(lambda: self._decide("ignore", []))
        self.viewer.pair.region_drawn.connect(self._add_region)
        self.thresholds.moved.connect(self._try_thresholds)
        self.thresholds.settled.connect(self._store_thresholds)
        desk.opened.connect(lambda: setattr(self, "_take_id", 0))
        desk.takes_changed.connect(self._list_takes)

    def open_take(self, take_id: int) -> None:
        """Show a take, or the first that is not reviewed if it is gone."""
        self._take_id = take_id
        self._list_takes()

    def show_take(self, take_id: int) -> None:
        """Read a take afresh, and show it."""
        self._take_id = take_id
        self.takes.setCurrentIndex(self.takes.findData(take_id))
        if project := self._desk.project:
            self._desk.reader.run(lambda: read_snapshot(project, take_id), self._show, "snapshot")

    def _list_takes(self) -> None:
        def show(every: list[Take]) -> None:
            takes = [take for take in every if take.survey]
            self.takes.clear()
            for take in takes:
                flags = " ✔" * take.reviewed + " (set aside)" * take.set_aside
                self.takes.addItem(f"{take.name}  —  scene {take.scene}{flags}", take.id)
            self._stack.setCurrentIndex(bool(takes))
            if takes:
                first = next((take for take in takes if not take.reviewed), takes[0])
                self.show_take(
                    self._take_id if self.takes.findData(self._take_id) >= 0 else first.id
                )

        if self._desk.project:
            self._desk.reader.run(self._desk.project.takes, show, "takes")

    def _turn(self, by: int) -> None:
        if take_id := self.takes.itemData(self.takes.currentIndex() + by):
            self.show_take(take_id)

    def _show(self, snapshot: Snapshot) -> None:
        self.viewer.show_take(snapshot)
        self.reviewed.setChecked(snapshot.take.reviewed)
        self.thresholds.show_settings(snapshot.settings)
        self.summary.setText(" ".join(describe(snapshot.take, snapshot.rows)))

    def _current(self) -> Snapshot | None:
        """Return the take on screen, unless another is on its way there."""
        snapshot = self.viewer.snapshot
        return snapshot if snapshot and snapshot.take.id == self._take_id else None

    def _decide(self, action: str, *arguments: object) -> None:
        if self._current():
            self._desk.said.emit("", "news")
            self._submit(self._desk.root, self._take_id, action, *arguments)

    def _submit(self, *job: object) -> None:
        def failed(error: SmokepairError | None) -> None:
            if isinstance(error, ConfirmationNeededError):
                question = f"{error}\n\nGo ahead all the same?"
                ask(self, question, "Go ahead", lambda: self._submit(*job, True))
            else:
                self._desk.fail(error)

        self._desk.edits.submit(
            jobs.decide, *job, done=lambda _: self._desk.takes_changed.emit(), failed=failed
        )

    def _about_frames(self, action: str) -> None:
        targets, rows = self.viewer.targets(), self.viewer.rows
        between = [one.ordinal for one in rows if targets[0] <= one.ordinal <= targets[-1]]
        if action != "keep" and len(targets) > 1 and between == targets:
            self._decide(action, [], [(targets[0], targets[-1])])
            return
        references = {one.ordinal for one in rows if one.status == Status.REFERENCE}
        self._decide(action, [at for at in targets if at not in references] or targets)

    def _set_drawing(self, drawing: bool) -> None:
        self.viewer.pair.drawing = drawing
        self.viewer.pair.setCursor(
            Qt.CursorShape.CrossCursor if drawing else Qt.CursorShape.ArrowCursor
        )

    def _add_region(self, region: tuple[float, float, float, float]) -> None:
        self.ignore.setChecked(False)
        self._decide("also_ignore", region)

    def _mark_reviewed(self, reviewed: bool) -> None:
        self._decide("mark_reviewed", reviewed)

    def _try_thresholds(self, changes: dict[str, float]) -> None:
        def show(rows: list[FrameRow]) -> None:
            if snapshot and snapshot is self._current():
                self.viewer.show_rows(rows)
                self.summary.setText(" ".join(describe(snapshot.take, rows)))

        if snapshot := self._current():
            self._desk.reader.run(lambda: snapshot.rows_with(changes), show, "trial")

    def _store_thresholds(self, changes: dict[str, float]) -> None:
        self._desk.edits.submit(
            jobs.set_thresholds,
            self._desk.root,
            self._take_id,
            changes,
            done=lambda _: self._desk.run_task(jobs.catch_up),
        )
