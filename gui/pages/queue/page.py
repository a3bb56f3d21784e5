"""The Queue page: what needs a person's eye, over all takes, one key at a time."""

from collections import Counter
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker, QStringListModel, Qt, QTimer
from PySide6.QtWidgets import QListView, QStackedLayout

from curate.project.project import Project
from curate.project.records import FrameId
from curate.review.queue import Doubt, QueueItem, review_queue
from gui.context import AppContext
from gui.pages.pair_panel import Pair, PairPanel
from gui.pages.tab import Tab
from gui.widgets.basics import centred, column, label, panel, row
from gui.widgets.controls import button, command, tick
from gui.workers import jobs
from smokekit.errors import SmokepairError
from smokekit.words import count

_AHEAD = 6
_REST_MS = 1500
_KINDS = {
    Doubt.REFERENCE: "Doubtful reference",
    Doubt.UNVERIFIED: "Unverified",
    Doubt.NEAR_LIMIT: "Near a limit",
}
_Found = tuple[int, list[QueueItem]]


def _key(item: QueueItem) -> tuple[Doubt, int, int]:
    return item.doubt, item.take.id, item.ordinal


class QueuePage(Tab[_Found]):
    """An answer moves on at once, and is stored in the background."""

    def __init__(self, context: AppContext) -> None:
        super().__init__(context)
        self.items: list[QueueItem] = []
        self._answered: list[tuple[QueueItem, bool]] = []
        self._sent = self._stored = 0
        self._rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._rest.timeout.connect(context.takes_changed)
        self.headline, self.why = label(scale=1.2, bold=True), label(bold=True)
        self.why.setFixedHeight(3 * self.why.fontMetrics().lineSpacing())
        self.panel, self._meaning = PairPanel(context), label()
        self._lines, self._list = QStringListModel(self), QListView(uniformItemSizes=True)
        self._list.setModel(self._lines)
        self._list.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self._list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._list.setFixedHeight(6 * self.fontMetrics().height())
        self._list.pressed.connect(lambda index: self._go(index.row()))
        self._undo = button("Undo", self._take_back, "Ctrl+Z", icon="undo")
        self.witness = tick("Show the change", "C")
        self.witness.toggled.connect(self._show)
        answers = row(
            button("Accept", partial(self._answer, True), "K", icon="check", primary=True),
            button("Reject", partial(self._answer, False), "D", icon="close"),
            (self._meaning, 1),
            self.witness,
            button("Back", lambda: self.step(-1), "Left", icon="chevron-left"),
            button("Skip", lambda: self.step(1), "Right", icon="chevron-right"),
            button("Open the take", self._open, "Return", icon="filmstrip"),
        )
        self._stack = QStackedLayout()
        self._empty = centred("")
        self._stack.addWidget(self._empty)
        self._stack.addWidget(panel(column((self.panel, 1), self.why, answers, self._list)))
        self.setLayout(column(row((self.headline, 1), self._undo), (self._stack, 1)))
        command(self, "Go to the first", lambda: self._go(0), "Home")
        command(self, "Go to the last", lambda: self._go(len(self.items)), "End")
        context.opened.connect(self._forget)
        context.full_screen_changed.connect(self._list.setHidden)
        self._forget()

    @property
    def item(self) -> QueueItem | None:
        """The one on screen."""
        return self.items[self._at] if self.items else None

    def _forget(self) -> None:
        self._answered, self._at = [], 0
        self._list_items([])
        self._empty.setText("")

    def read(self, project: Project) -> _Found:
        """Read the queue, and note how many answers it can know of."""
        return self._stored, review_queue(project)

    def display(self, found: _Found) -> None:
        """Show it and stay on the same item, unless it lacks an answer that was given."""
        if found[0] == self._sent:
            keys = list(map(_key, found[1]))
            if self.item and _key(self.item) in keys:
                self._at = keys.index(_key(self.item))
            self._empty.setText(
                "Nothing waits for you.\nDoubtful references, unverified frames and frames "
                "near a limit will be listed here."
            )
            self._list_items(found[1])

    def _list_items(self, items: list[QueueItem]) -> None:
        self.items = items
        self._lines.setStringList(
            [f"{_KINDS[item.doubt]}:  {item.take.name}, frame {item.ordinal}" for item in items]
        )
        self._go(self._at)

    def step(self, by: int) -> None:
        """Move through the queue without answering."""
        self._go(self._at + by)

    def _go(self, at: int) -> None:
        self._at = max(min(at, len(self.items) - 1), 0)
        left = Counter(item.doubt for item in self.items)
        self.headline.setText(
            f"{count(left[Doubt.REFERENCE], 'doubtful reference')}  ·  "
            f"{left[Doubt.UNVERIFIED]:,} unverified  ·  {left[Doubt.NEAR_LIMIT]:,} near a limit"
        )
        self._undo.setEnabled(bool(self._answered))
        self._stack.setCurrentIndex(bool(self.items))
        if not (item := self.item):
            return
        self._list.setCurrentIndex(self._lines.index(self._at))
        self.witness.setVisible(bool(item.witness))
        self._meaning.setText(
            "Accept keeps this reference. Reject sets the whole take aside."
            if item.doubt is Doubt.REFERENCE
            else "Accept keeps the frame as a pair. Reject drops it."
        )
        with QSignalBlocker(self.witness):
            self.witness.setChecked(False)
        self._show()

    def _show(self) -> None:
        if not (item := self.item):
            return
        density = "" if item.density is None else f", density {item.density:.2f}"
        shown, why = item.frame, f"{item.take.name}, frame {item.ordinal}{density}. {item.why}"
        if item.witness and self.witness.isChecked():
            shown = item.witness
            why = (
                f"This is frame {shown.ordinal}, with the change. Press C to go back to frame "
                f"{item.ordinal}, which Accept and Reject decide."
            )
        self.why.setText(why)
        frame, stereo = FrameId(item.take.id, shown.ordinal), item.take.layout != "mono"
        ahead = [
            wanted
            for later in self.items[self._at + 1 : self._at + _AHEAD]
            for wanted in (FrameId(later.take.id, later.ordinal), later.frame.reference)
            if wanted
        ]
        pair = Pair(frame, shown.reference, shown.findings, item.ignored, stereo, shown.thumbnail)
        self.panel.show_pair(pair, ahead)

    def _answer(self, accept: bool) -> None:
        if item := self.item:
            self._answered.append((item, accept))
            self._send(jobs.answer, item, accept)
            if item.doubt is Doubt.REFERENCE and not accept:
                self._context.tell(f"{item.take.name} is set aside. Undo brings it back.")
                self._list_items([other for other in self.items if other.take.id != item.take.id])
                return
            del self.items[self._at]
            self._lines.removeRow(self._at)
            self._go(self._at)

    def _take_back(self) -> None:
        item, accepted = self._answered.pop()
        self._send(jobs.withdraw, item, accepted)
        self._list_items([*self.items[: self._at], item, *self.items[self._at :]])

    def _send(self, job: Callable[..., None], item: QueueItem, accept: bool) -> None:
        def ended(error: SmokepairError | None) -> None:
            self._stored += 1
            self._rest.start()
            if error:
                self._answered = [given for given in self._answered if given[0] is not item]
                self._context.fail(error)

        self._sent += 1
        self._rest.stop()
        self._context.edits.submit(job, self._context.root, item, accept, done=ended, failed=ended)

    def _open(self) -> None:
        if item := self.item:
            self._answered = []  # Undo would take back what is decided there instead.
            self._context.review_wanted.emit(item.take.id, item.ordinal)
