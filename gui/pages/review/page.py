"""The Review page: choose a take, and decide about its frames."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedLayout, QWidget

from curate.project.records import FrameId, FrameRow, Status, Take
from curate.review.review import ConfirmationNeededError, Review
from curate.review.snapshot import Snapshot, read_snapshot
from curate.review.summary import describe
from gui.context import EDIT, AppContext
from gui.pages.review.fixes import FixButtons
from gui.pages.review.thresholds import Thresholds
from gui.pages.review.viewer import Viewer
from gui.widgets.basics import centred, choice, column, label, one_line, panel, row
from gui.widgets.controls import button, command, tick, tool
from gui.widgets.curve import MARKS
from gui.widgets.dialogs import ask, ask_text, show_text
from gui.workers import jobs
from smokekit.errors import SmokepairError

_LEGEND = {"dropped": "not needed"}


class ReviewPage(QWidget):
    """Every decision is stored as it is made, and the page then shows what was stored."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self._context = context
        self._take_id, self._ordinal = 0, -1
        self._listed: list[Take] = []
        self.takes = choice()
        self.takes.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.takes.setToolTip("Page Up and Page Down change the take.")
        self.takes.activated.connect(lambda at: self.show_take(self.takes.itemData(at)))
        self.reviewed = tick("Reviewed", "W")
        self.reviewed.clicked.connect(self._mark_reviewed)
        self.summary, self.fixes = one_line(), FixButtons(context, self._fix)
        self.viewer, self.thresholds = Viewer(context, self.fixes), Thresholds(self)
        self.viewer.moved.connect(self._offer_fixes)
        self.ignore = button("Mask a region", key="I", icon="selection-drag")
        self.ignore.setCheckable(True)
        self.ignore.toggled.connect(self._set_drawing)
        self._give_up = command(self, "Stop drawing", self.ignore.toggle, "Esc")
        self._give_up.setEnabled(False)
        legend = label(
            "   ".join(f"{mark[0]} {_LEGEND.get(kind, kind)}" for kind, mark in MARKS.items()),
            wrap=False,
        )
        decisions = row(
            button("Keep", self._keep, "K", icon="check"),
            button("Drop", self._drop, "D", icon="minus"),
            button("Automatic", self._release, "A"),
            button("Use as reference", self._use_as_reference, "R", icon="star-outline"),
            self.ignore,
            tool("Undo", "undo", lambda: self._decide(Review.undo), "Ctrl+Z"),
            tool("Redo", "redo", lambda: self._decide(Review.redo), "Ctrl+Y"),
            None,
            legend,
        )
        head = row(
            (self.takes, 1),
            self.reviewed,
            button("Borrow a reference…", self._borrow, "B"),
            button("Thresholds…", self.thresholds.show, "T", icon="tune-variant"),
        )
        read = tool("Read the whole summary", "text-long", self._read_summary, "S")
        top = panel(column(head, row((self.summary, 1), read)))
        self._stack = QStackedLayout()
        self._stack.addWidget(
            centred(
                "There is nothing to review yet.\n"
                "Make a take on the Capture page, or drop videos on this window."
            )
        )
        self._stack.addWidget(panel(column(top, (self.viewer, 1), decisions)))
        self.setLayout(column(self._stack))
        automatic = partial(Review.choose_reference, reference=None)
        unmask = partial(Review.ignore, regions=[])
        command(self, "Use the automatic reference", lambda: self._decide(automatic), "Shift+R")
        command(self, "Remove my masks", lambda: self._decide(unmask), "Shift+I")
        command(self, "Next take", lambda: self._turn(1), "PgDown")
        command(self, "Previous take", lambda: self._turn(-1), "PgUp")
        for part in (top, self.viewer.overview):
            context.full_screen_changed.connect(part.setHidden)
        self.viewer.pair.region_drawn.connect(self._add_region)
        self.thresholds.moved.connect(self._try_thresholds)
        self.thresholds.settled.connect(self._store_thresholds)
        self.thresholds.reset_take.connect(lambda: self._decide(Review.use_project_thresholds))
        self.thresholds.undo_project.connect(self._undo_thresholds)
        context.opened.connect(self._forget)
        context.takes_changed.connect(self._list_takes)

    def showEvent(self, event: QShowEvent) -> None:
        """Read afresh."""
        self._list_takes()

    def _forget(self) -> None:
        self._take_id = 0
        self._stack.setCurrentIndex(0)
        self.ignore.setChecked(False)

    def open_take(self, take_id: int, ordinal: int = -1) -> None:
        """Show a take, or the first that is not reviewed if it is gone."""
        self.thresholds.flush()
        self._take_id, self._ordinal = take_id, ordinal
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

        if self._context.project and (self.isVisible() or self.thresholds.isVisible()):
            self._context.reader.run(self._context.project.takes, show, "takes")

    def _turn(self, by: int) -> None:
        if take_id := self.takes.itemData(self.takes.currentIndex() + by):
            self.show_take(take_id)

    def _show(self, snapshot: Snapshot) -> None:
        self.viewer.show_take(snapshot)
        if self._ordinal >= 0:
            self.viewer.go(self._ordinal)
            self._ordinal = -1
        self.reviewed.setChecked(snapshot.take.reviewed)
        self.thresholds.show_take(snapshot)
        self._sum_up(snapshot.take, snapshot.rows)

    def _sum_up(self, take: Take, rows: list[FrameRow]) -> None:
        """Fill one line, so what casts doubt comes before the rest."""
        head, *rest = describe(take, rows)
        rest.sort(key=lambda line: line not in take.findings)
        self.summary.setText(" ".join([head.removeprefix(f"{take.name}: "), *rest]))

    def _read_summary(self) -> None:
        if snapshot := self._current():
            lines = [*describe(snapshot.take, self.viewer.rows), snapshot.take.comment]
            show_text(self, "About this take", "\n\n".join(lines))

    def _offer_fixes(self) -> None:
        self.fixes.offer(self._current(), None if self.viewer.player.playing else self.viewer.row)

    def _fix(self, decision: jobs.Decision) -> None:
        self._decide(decision, partial(decision, confirmed=True))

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
        self._context.mended.emit(EDIT)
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
        self.viewer.player.pause()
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
        self._give_up.setEnabled(drawing)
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
                self._sum_up(snapshot.take, rows)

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
