"""Moving about in a take: the pair, the verdict in words, the thumbnails and the timeline."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QShortcut
from PySide6.QtWidgets import QSplitter, QWidget

from curate.project.records import FrameId, FrameRow, Reason, Status
from curate.review.snapshot import Snapshot
from gui.context import AppContext
from gui.widgets.basics import button, choice, column, label, panel, row
from gui.widgets.curve import MARKS, Curve, mark_of
from gui.widgets.grid import Grid
from gui.widgets.pair_view import MODES, PairView
from gui.workers.pictures import Pictures
from smokekit.video.footage import nearest

_AHEAD = 8
_KEYS = (
    "← → frames considered   ·   Shift: a range   ·   , . one video frame   ·   + − or wheel: zoom"
)


class Viewer(QWidget):
    """It shows, and leaves deciding to the page."""

    def __init__(self, context: AppContext) -> None:
        super().__init__()
        self.snapshot: Snapshot | None = None
        self.rows: Sequence[FrameRow] = ()
        self.ordinal, self._eye = 0, 0
        self.pictures = Pictures(self, context.fail)
        self.pair, self.grid, self.curve = PairView(), Grid(), Curve()
        self.verdict = label(scale=1.15, bold=True)
        self.verdict.setMinimumHeight(2 * self.verdict.fontMetrics().height())
        self.mode = choice(MODES)
        self.mode.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.mode.setToolTip("V changes the view.")
        self._eyes = button("Other eye", self._swap_eye, "E")
        self.splitter = QSplitter(childrenCollapsible=False)
        tools = row((self.verdict, 1), self._eyes, button("Flip", self._flip, "F"), self.mode)
        self.splitter.addWidget(panel(column((self.pair, 1), tools)))
        self.splitter.addWidget(self.grid)
        self.splitter.setStretchFactor(0, 1)
        self.splitter.setSizes([800, 440])
        self.curve.setMaximumHeight(170)
        legend = "   ".join(f"{mark[0]} {kind}" for kind, mark in MARKS.items())
        self.setLayout(
            layout := column(
                (self.splitter, 4),
                (self.curve, 1),
                row(label(legend, wrap=False), None, label(_KEYS, wrap=False)),
            )
        )
        layout.setContentsMargins(0, 0, 0, 0)
        self.mode.currentTextChanged.connect(self._set_mode)
        self.grid.chosen.connect(lambda ordinal: self.go(ordinal, select=False))
        self.curve.scrubbed.connect(self._scrub)
        self.pictures.arrived.connect(self._show_pair)
        context.opened.connect(lambda: self.pictures.use(context.project))
        keys: dict[str, Callable[[], object]] = {
            "Right": lambda: self.step(1),
            "Left": lambda: self.step(-1),
            "Shift+Right": lambda: self.step(1, extend=True),
            "Shift+Left": lambda: self.step(-1, extend=True),
            "Home": lambda: self.step(-len(self.rows)),
            "End": lambda: self.step(len(self.rows)),
            ".": lambda: self.go(self.ordinal + 1, by_one=1),
            ",": lambda: self.go(self.ordinal - 1, by_one=-1),
            "V": lambda: self.mode.setCurrentIndex((self.mode.currentIndex() + 1) % len(MODES)),
            "+": lambda: self.pair.zoom_by(2),
            "=": lambda: self.pair.zoom_by(2),
            "-": lambda: self.pair.zoom_by(0.5),
        }
        for key, action in keys.items():
            QShortcut(key, self).activated.connect(action)

    def show_take(self, snapshot: Snapshot) -> None:
        """Show a take. If it is the one already shown, stay at the same frame."""
        same = self.snapshot and self.snapshot.take.folder == snapshot.take.folder
        self.snapshot = snapshot
        self._eyes.setVisible(snapshot.take.layout != "mono")
        measured = [frame for frame in snapshot.rows if frame.density is not None]
        times, densities = (
            [frame.time_s for frame in measured],
            [frame.density or 0 for frame in measured],
        )
        self.curve.show_curve(times, densities, snapshot.journal, float(snapshot.times[-1]))
        if not same:
            kept = [frame.ordinal for frame in snapshot.rows if frame.status == "kept"]
            self.ordinal = kept[0] if kept else 0
            self.grid.view.clearSelection()
        self.show_rows(snapshot.rows)

    def show_rows(self, rows: Sequence[FrameRow]) -> None:
        """Show the take with these verdicts."""
        assert self.snapshot
        self.rows = rows
        self.curve.show_verdicts(rows)
        self.grid.show_frames(rows, self.snapshot.thumbnails)
        self.go(self.ordinal, select=not self.grid.selected())

    def targets(self) -> list[int]:
        """Return the frames that a decision is about: those selected, or else the one shown."""
        return self.grid.selected() or [self.ordinal]

    def step(self, by: int, extend: bool = False) -> None:
        """Move through the frames that pass the filters."""
        shown = [frame.ordinal for frame in self.grid.shown]
        if shown:
            at = (
                bisect_right(shown, self.ordinal) + by - 1
                if by > 0
                else bisect_left(shown, self.ordinal) + by
            )
            self.go(shown[min(max(at, 0), len(shown) - 1)], extend=extend)

    def go(self, ordinal: int, select: bool = True, extend: bool = False, by_one: int = 0) -> None:
        """Show any frame of the video. `by_one` is the direction of a single-frame step."""
        if not self.snapshot:
            return
        take_id, times = self.snapshot.take.id, self.snapshot.times
        self.ordinal = min(max(ordinal, 0), len(times) - 1)
        if select:
            self.grid.select(self.ordinal, extend)
        self.curve.point_at(float(times[self.ordinal]))
        shown = [frame.ordinal for frame in self.grid.shown]
        at = bisect_left(shown, self.ordinal)
        ahead = shown[max(0, at - 1) : at + 4]
        if by_one:
            ahead = [
                number
                for number in range(self.ordinal, self.ordinal + 3 * _AHEAD * by_one, by_one)
                if 0 <= number < len(times)
            ]
            # Decoding starts at a keyframe, so single frames are fetched in runs, and seldom.
            if all(self.pictures.get(FrameId(take_id, number)) for number in ahead[: 2 * _AHEAD]):
                self._show_pair()
                return
        reference = self._reference()
        wanted = [FrameId(take_id, self.ordinal), *([reference] if reference else [])]
        self.pictures.fetch(wanted, [FrameId(take_id, number) for number in ahead])
        self._show_pair()

    def _closest(self) -> FrameRow | None:
        return min(self.rows, key=lambda frame: abs(frame.ordinal - self.ordinal), default=None)

    def _reference(self) -> FrameId | None:
        closest = self._closest()
        if not closest or closest.reference_take_id is None or closest.reference_ordinal is None:
            return None
        return FrameId(closest.reference_take_id, closest.reference_ordinal)

    def _show_pair(self) -> None:
        if not self.snapshot:
            return
        closest = self._closest()
        frame, clean = (
            self.pictures.get(FrameId(self.snapshot.take.id, self.ordinal)),
            self.pictures.get(self._reference()),
        )
        stand_in = (
            QImage.fromData(self.snapshot.thumbnails.get(closest.ordinal, b""))
            if closest and not frame
            else None
        )
        smoky = frame[self._eye % len(frame)] if frame else stand_in
        self.pair.show_pair(
            smoky,
            clean[self._eye % len(clean)] if clean else None,
            bool(frame),
            self.snapshot.hidden_regions(self._reference(), self._eye),
        )
        where = f"Frame {self.ordinal} at {self.snapshot.times[self.ordinal]:.1f} s"
        if (take := self.snapshot.take).paired:
            where = f"Frame {self.ordinal}, {take.settings['pairs'][self.ordinal]['file']}"
        if closest and closest.ordinal == self.ordinal:
            density = "" if closest.density is None else f", density {closest.density:.2f}"
            words = f"dropped as {closest.reason}" if closest.reason else closest.status
            by_hand = closest.reason == Reason.MANUAL or (
                closest.status == Status.KEPT and self.ordinal in self.snapshot.decisions.keep
            )
            if by_hand or closest.failed_check:
                words = closest.detail
            elif closest.detail:
                words += f": {closest.detail}"
            self.verdict.setText(f"{MARKS[mark_of(closest)][0]} {where}{density}: {words}.")
        else:
            self.verdict.setText(f"{where} was not sampled. Keep inserts it.")

    def _scrub(self, time_s: float) -> None:
        if self.snapshot:
            self.go(int(nearest(self.snapshot.times, np.array([time_s]))[0]))

    def _set_mode(self, mode: str) -> None:
        self.pair.mode, self.pair.flipped = mode, False
        self.pair.update()

    def _flip(self) -> None:
        self.mode.setCurrentText("Flip")
        self.pair.flipped = not self.pair.flipped
        self.pair.update()

    def _swap_eye(self) -> None:
        self._eye += 1
        self._show_pair()
