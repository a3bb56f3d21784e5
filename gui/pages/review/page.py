"""The Review page: choose a take, and decide about its frames."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QCheckBox, QStackedLayout, QWidget

from curate.project.records import FrameId, FrameRow, Status, Take
from curate.review.review import ConfirmationNeededError, Review
from curate.review.snapshot import Snapshot, read_snapshot
from curate.review.summary import describe
from gui.context import AppContext
from gui.pages.review.thresholds import Thresholds
from gui.pages.review.viewer import Viewer
from gui.widgets.basics import ask, ask_text, button, choice, column, give_key, label, panel, row
from gui.workers import jobs
from smokekit.errors import SmokepairError


class ReviewPage(QWidget):
    """Every decision is stored as it is made, and the page then shows what was stored."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._take_id = 0
        self._listed: list[Take] = []
        self.takes = choice()
        self.takes.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.takes.setToolTip("Page Up and Page Down change the take.")
        self.takes.activated.connect(lambda at: self.show_take(self.takes.itemData(at)))
        self.reviewed = QCheckBox("Reviewed  (W)")
        give_key(self.reviewed, "W")
        self.reviewed.clicked.connect(self._mark_reviewed)
        self.summary = label()
        self.viewer, self.thresholds = Viewer(context), Thresholds(self)
        self.ignore = button("Ignore a region", key="I")
        self.ignore.setCheckable(True)
        self.ignore.toggled.connect(self._set_drawing)
        decisions = row(
            button("Keep", self._keep, "K"),
            button("Drop", self._drop, "D"),
            button("Automatic", self._release, "A"),
            button("Use as reference", self._use_as_reference, "R"),
            self.ignore,
            None,
            button("Undo", lambda: self._decide(Review.undo), "Ctrl+Z"),
            button("Redo", lambda: self._decide(Review.redo), "Ctrl+Y"),
        )
        head = row(
            (self.takes, 1),
            self.reviewed,
            button("Borrow a reference…", self._borrow, "B"),
            button("Thresholds…", self.thresholds.show, "T"),
        )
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
        QShortcut("Shift+R", self).activated.connect(
            lambda: self._decide(partial(Review.choose_reference, reference=None))
        )
        QShortcut("Shift+I", self).activated.connect(
            lambda: self._decide(partial(Review.ignore, regions=[]))
        )
        self.viewer.pair.region_drawn.connect(self._add_region)
        self.thresholds.moved.connect(self._try_thresholds)
        self.thresholds.settled.connect(self._store_thresholds)
        self.thresholds.reset_take.connect(lambda: self._decide(Review.use_project_thresholds))
        self.thresholds.undo_project.connect(self._undo_thresholds)
        context.opened.connect(lambda: setattr(self, "_take_id", 0))
        context.takes_changed.connect(self._list_takes)

    def open_take(self, take_id: int) -> None:
        """Show a take, or the first that is not reviewed if it is gone."""
        self.thresholds.flush()
        self._take_id = take_id
        self._list_takes()

    def show_take(self, take_id: int) -> None:
        """Read a take afresh, and show it."""
        if take_id != self._take_id:
            self.thresholds.flush()
        self._take_id = take_id
        self.takes.setCurrentIndex(self.takes.findData(take_id))
        if project := self._context.project:
            self._context.reader.run(
                lambda: read_snapshot(project, take_id), self._show, "snapshot"
            )

    def _list_takes(self) -> None:
        def show(every: list[Take]) -> None:
            self._listed = takes = [take for take in every if take.summary]
            self.takes.clear()
            for take in takes:
                flags = (" ✔" if take.reviewed else "") + (" (set aside)" if take.set_aside else "")
                self.takes.addItem(f"{take.name}  —  scene {take.scene}{flags}", take.id)
            self._stack.setCurrentIndex(bool(takes))
            if takes:
                first = next((take for take in takes if not take.reviewed), takes[0])
                self.show_take(
                    self._take_id if self.takes.findData(self._take_id) >= 0 else first.id
                )

        if self._context.project:
            self._context.reader.run(self._context.project.takes, show, "takes")

    def _turn(self, by: int) -> None:
        if take_id := self.takes.itemData(self.takes.currentIndex() + by):
            self.show_take(take_id)

    def _show(self, snapshot: Snapshot) -> None:
        self.viewer.show_take(snapshot)
        self.reviewed.setChecked(snapshot.take.reviewed)
        self.thresholds.show_take(snapshot)
        self.summary.setText(" ".join(describe(snapshot.take, snapshot.rows)))

    def _current(self) -> Snapshot | None:
        """Return the take on screen, unless another is on its way there."""
        snapshot = self.viewer.snapshot
        return snapshot if snapshot and snapshot.take.id == self._take_id else None

    def _decide(self, decision: jobs.Decision, if_confirmed: jobs.Decision | None = None) -> None:
        """Make a decision about the take on screen. If it needs confirming, ask."""
        if not self._current():
            return
        take = self._context.root, self._take_id

        def submit(decision: jobs.Decision) -> None:
            self._context.edits.submit(
                jobs.decide,
                *take,
                decision,
                done=lambda _: self._context.takes_changed.emit(),
                failed=failed,
            )

        def failed(error: SmokepairError | None) -> None:
            if isinstance(error, ConfirmationNeededError) and if_confirmed:
                ask(
                    self, f"{error}\n\nGo ahead even so?", "Go ahead", partial(submit, if_confirmed)
                )
            else:
                self._context.fail(error)
                self._context.takes_changed.emit()

        self.thresholds.flush()
        self._context.said.emit("", "info")
        submit(decision)

    def _chosen_frames(self) -> list[int]:
        """Return the frames that a decision is about, less any reference among several."""
        targets = self.viewer.targets()
        references = {row.ordinal for row in self.viewer.rows if row.status == Status.REFERENCE}
        return [at for at in targets if at not in references] or targets

    def _frames_or_range(self) -> tuple[list[int], list[tuple[int, int]]]:
        """Return the chosen frames, or one range if no frame between them is left out."""
        targets, rows = self.viewer.targets(), self.viewer.rows
        between = [row.ordinal for row in rows if targets[0] <= row.ordinal <= targets[-1]]
        if len(targets) > 1 and between == targets:
            return [], [(targets[0], targets[-1])]
        return self._chosen_frames(), []

    def _keep(self) -> None:
        keep = partial(Review.keep, ordinals=self._chosen_frames())
        self._decide(keep, partial(keep, confirmed=True))

    def _drop(self) -> None:
        ordinals, ranges = self._frames_or_range()
        self._decide(partial(Review.drop, ordinals=ordinals, ranges=ranges))

    def _release(self) -> None:
        ordinals, ranges = self._frames_or_range()
        self._decide(partial(Review.release, ordinals=ordinals, ranges=ranges))

    def _use_as_reference(self) -> None:
        choose = partial(
            Review.choose_reference, reference=FrameId(self._take_id, self.viewer.ordinal)
        )
        self._decide(choose, partial(choose, confirmed=True))

    def _borrow(self) -> None:
        if not (snapshot := self._current()):
            return
        others = sorted(self._listed, key=lambda take: take.scene != snapshot.take.scene)
        lenders = {take.name: take.id for take in others if take.id != snapshot.take.id}

        def borrow(name: str) -> None:
            if self._take_id == snapshot.take.id:
                choose = partial(Review.borrow_reference, lender_id=lenders[name])
                self._decide(choose, partial(choose, confirmed=True))

        if lenders:
            question = f"Pair {snapshot.take.name} with the reference of this take:"
            ask_text(self, question, borrow, known=lenders, only_known=True)
        else:
            self._context.fail(SmokepairError("The project has no other take to borrow from."))

    def _set_drawing(self, drawing: bool) -> None:
        self.viewer.pair.drawing = drawing
        self.viewer.pair.setCursor(
            Qt.CursorShape.CrossCursor if drawing else Qt.CursorShape.ArrowCursor
        )

    def _add_region(self, region: tuple[float, float, float, float]) -> None:
        self.ignore.setChecked(False)
        self._decide(partial(Review.also_ignore, region=region))

    def _mark_reviewed(self, reviewed: bool) -> None:
        self._decide(partial(Review.mark_reviewed, reviewed=reviewed))

    def _try_thresholds(self, changes: dict[str, float]) -> None:
        def show(rows: list[FrameRow]) -> None:
            if snapshot and snapshot is self._current():
                self.viewer.show_rows(rows)
                self.summary.setText(" ".join(describe(snapshot.take, rows)))

        if snapshot := self._current():
            self._context.reader.run(lambda: snapshot.rows_with(changes), show, "trial")

    def _store_thresholds(self, changes: dict[str, float], for_project: bool) -> None:
        if not for_project:
            self._decide(partial(Review.set_thresholds, changes=changes))
            return
        take = self._context.root, self._take_id
        self._context.edits.submit(jobs.set_project_thresholds, *take, changes, done=self._catch_up)

    def _undo_thresholds(self) -> None:
        take = self._context.root, self._take_id
        self._context.edits.submit(jobs.undo_project_thresholds, *take, done=self._catch_up)

    def _catch_up(self, _: None) -> None:
        self._context.run_task(jobs.catch_up)
