"""Moving about in a take: the pair, the verdict in words, the thumbnails and the timeline."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent, QImage
from PySide6.QtWidgets import QSplitter, QWidget

from curate.project.records import FrameId, FrameRow, Reason, Status
from curate.review.snapshot import Snapshot
from gui.context import AppContext
from gui.pages.pair_panel import Pair, PairPanel
from gui.widgets.basics import column, label, panel, row
from gui.widgets.controls import command, draw_icon, tool
from gui.widgets.curve import MARKS, Curve, mark_of
from gui.widgets.grid import Grid
from gui.workers.player import Player
from smokekit.video.footage import nearest

_AHEAD = 8


class Viewer(QWidget):
    """It shows, and leaves deciding to the page. `remedies` stands beside the verdict."""

    moved = Signal()

    def __init__(self, context: AppContext, remedies: QWidget) -> None:
        super().__init__()
        self._context = context
        self.snapshot: Snapshot | None = None
        self.rows: Sequence[FrameRow] = ()
        self.ordinal = 0
        self.player = Player(self, context.fail)
        self._play = tool("Play or pause", "play", self._play_or_pause, "Space")
        self.panel, self.grid, self.curve = PairPanel(context, self._play), Grid(), Curve()
        self.pair = self.panel.view
        self.verdict = label(bold=True)
        self.verdict.setFixedHeight(2 * self.verdict.fontMetrics().lineSpacing() + 2)
        self.curve.setFixedHeight(5 * self.fontMetrics().height() + 6)
        self.overview = panel(column((self.grid, 1), self.curve))
        self.splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self.splitter.addWidget(panel(column((self.panel, 1), row((self.verdict, 1), remedies))))
        self.splitter.addWidget(self.overview)
        self.splitter.setStretchFactor(0, 1)
        self.splitter.setSizes([2000, 1])
        self.setLayout(layout := column(self.splitter))
        layout.setContentsMargins(0, 0, 0, 0)
        self.grid.chosen.connect(lambda ordinal: self.go(ordinal, select=False))
        self.curve.scrubbed.connect(self._scrub)
        self.player.shown.connect(self._show_moving)
        self.player.stopped.connect(self._stopped)
        context.opened.connect(self._forget)
        self._add_keys()

    def _add_keys(self) -> None:
        far = 10**9
        for words, by, key in (
            ("next thumbnail", 1, "Right"),
            ("previous thumbnail", -1, "Left"),
            ("first thumbnail", -far, "Home"),
            ("last thumbnail", far, "End"),
        ):
            command(self, f"Go to the {words}", partial(self.step, by), key)
            command(self, f"Select up to the {words}", partial(self.step, by, True), f"Shift+{key}")
        command(self, "Select all", self.grid.view.selectAll, "Ctrl+A")
        command(self, "One video frame on", lambda: self.go(self.ordinal + 1, by_one=1), ".")
        command(self, "One video frame back", lambda: self.go(self.ordinal - 1, by_one=-1), ",")

    def _forget(self) -> None:
        self.snapshot, self.rows = None, ()
        self.player.pause()
        self.grid.reset()

    def hideEvent(self, event: QHideEvent) -> None:
        """Stop playing."""
        self.player.pause()

    def show_take(self, snapshot: Snapshot) -> None:
        """Show a take. If it is the one already shown, stay at the same frame."""
        self.player.pause()
        same = self.snapshot and self.snapshot.take.folder == snapshot.take.folder
        self.snapshot = snapshot
        measured = [frame for frame in snapshot.rows if frame.density is not None]
        times = [frame.time_s for frame in measured]
        densities = [frame.density or 0 for frame in measured]
        self.curve.show_curve(times, densities, snapshot.journal, float(snapshot.times[-1]))
        if not same:
            self.ordinal = _first_to_see(snapshot.rows)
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
        self.player.pause()
        return self.grid.selected() or [self.ordinal]

    @property
    def row(self) -> FrameRow | None:
        """The frame on screen, if it has been considered."""
        closest = self._closest()
        return closest if closest and closest.ordinal == self.ordinal else None

    def step(self, by: int, extend: bool = False) -> None:
        """Move through the frames that pass the filters."""
        if shown := [frame.ordinal for frame in self.grid.shown]:
            here = (
                bisect_right(shown, self.ordinal) - 1
                if by > 0
                else bisect_left(shown, self.ordinal)
            )
            self.go(shown[min(max(here + by, 0), len(shown) - 1)], extend=extend)

    def go(self, ordinal: int, select: bool = True, extend: bool = False, by_one: int = 0) -> None:
        """Show any frame of the video. `by_one` is the direction of a single-frame step."""
        if not self.snapshot:
            return
        self.player.pause()
        take_id, count = self.snapshot.take.id, len(self.snapshot.times)
        self.ordinal = min(max(ordinal, 0), count - 1)
        if select:
            self.grid.select(self.ordinal, extend)
        shown = [frame.ordinal for frame in self.grid.shown]
        at = bisect_left(shown, self.ordinal)
        near: Sequence[int] = shown[max(0, at - 1) : at + 4]
        if by_one:
            near = range(self.ordinal, self.ordinal + 3 * _AHEAD * by_one, by_one)
        ahead = [FrameId(take_id, number) for number in near if 0 <= number < count]
        # Decoding starts at a keyframe, so single frames are fetched in runs, and seldom.
        stocked = by_one and all(map(self._context.pictures.get, ahead[: 2 * _AHEAD]))
        self.panel.show_pair(self._pair(self.snapshot), None if stocked else ahead)
        self._say_verdict(self.snapshot)
        self.moved.emit()

    def _closest(self) -> FrameRow | None:
        return min(self.rows, key=lambda frame: abs(frame.ordinal - self.ordinal), default=None)

    def _pair(self, snapshot: Snapshot) -> Pair:
        closest = self._closest()
        stored = snapshot.frames.get(closest.ordinal) if closest else None
        return Pair(
            FrameId(snapshot.take.id, self.ordinal),
            stored.reference if stored else None,
            stored.findings if stored and self.row and not self.player.playing else None,
            snapshot.decisions.ignored,
            snapshot.take.layout != "mono",
            snapshot.thumbnails.get(closest.ordinal) if closest else None,
        )

    def _say_verdict(self, snapshot: Snapshot) -> None:
        self.curve.point_at(time_s := float(snapshot.times[self.ordinal]))
        where = f"Frame {self.ordinal} at {time_s:.1f} s"
        if snapshot.take.paired:
            where = f"Frame {self.ordinal}, {snapshot.take.settings['pairs'][self.ordinal]['file']}"
        if self.player.playing:
            self.verdict.setText(f"Playing. {where}.")
        elif row := self.row:
            density = "" if row.density is None else f", density {row.density:.2f}"
            words = f"dropped as {row.reason}" if row.reason else row.status
            by_hand = row.reason == Reason.MANUAL or (
                row.status == Status.KEPT and self.ordinal in snapshot.decisions.keep
            )
            if by_hand or row.failed_check:
                words = row.detail
            elif row.detail:
                words += f": {row.detail}"
            self.verdict.setText(f"{MARKS[mark_of(row)][0]} {where}{density}: {words}.")
        else:
            self.verdict.setText(f"{where} was not sampled. Keep inserts it.")

    def _scrub(self, time_s: float) -> None:
        if self.snapshot:
            self.go(int(nearest(self.snapshot.times, np.array([time_s]))[0]))

    def _play_or_pause(self) -> None:
        if self.player.playing:
            self.player.pause()
        elif (snapshot := self.snapshot) and self._context.project:
            first = self.ordinal % max(len(snapshot.times) - 1, 1)
            references = {frame.reference for frame in snapshot.frames.values() if frame.reference}
            self._context.pictures.fetch(sorted(references)[:_AHEAD], ())
            self.player.play(self._context.project, snapshot.take, snapshot.times, first)
            draw_icon(self._play, "pause")
            self.moved.emit()

    def _show_moving(self, ordinal: int, eyes: list[QImage]) -> None:
        if self.snapshot:
            self.ordinal = ordinal
            self._context.pictures.keep(FrameId(self.snapshot.take.id, ordinal), eyes)
            self.panel.show_moving(self._pair(self.snapshot), eyes)
            self._say_verdict(self.snapshot)

    def _stopped(self) -> None:
        draw_icon(self._play, "play")
        self.go(self.ordinal)


def _first_to_see(rows: Sequence[FrameRow]) -> int:
    """Return the first pair. If most frames were lost, return the first that shows why."""
    kept = [row.ordinal for row in rows if row.status == Status.KEPT]
    lost = [row.ordinal for row in rows if mark_of(row) == "spoilt"]
    return next(iter(lost if len(lost) > len(kept) else kept), 0)
