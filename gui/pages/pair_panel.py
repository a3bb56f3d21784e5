"""A pair with its findings, and the tools for looking at it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QImage, QPixmap
from PySide6.QtWidgets import QWidget

from curate.project.records import FrameId
from gui.context import AppContext
from gui.widgets.basics import as_image, choice, column, label, row
from gui.widgets.controls import button, command, tick, tool
from gui.widgets.layers import COLOURS, Layers, layers_of
from gui.widgets.pair_view import FLIP, MODES, PairView
from gui.workers import dataset_jobs
from smokekit.arrays import Picture, Region
from smokekit.errors import SmokepairError

_LAYER_KEYS = "Alt+1", "Alt+2", "Alt+3", "Alt+4"


@dataclass(frozen=True)
class Pair:
    """What to show."""

    frame: FrameId
    reference: FrameId | None
    findings: bytes | None = field(repr=False)
    ignored: Sequence[Region]
    stereo: bool
    stand_in: bytes | None = field(repr=False)
    """A thumbnail, for the time until the frame is here."""


class PairPanel(QWidget):
    """It fetches the pictures itself. `lead` stands at the start of its row of tools."""

    def __init__(self, context: AppContext, *lead: QWidget) -> None:
        super().__init__()
        self._context = context
        self._pair: Pair | None = None
        self._eye, self._layers = 0, Layers()
        self._rendering = False
        self._rendered: tuple[Pair | None, int] | None = None
        self.view, self.mode = PairView(), choice(MODES)
        self.mode.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.mode.currentTextChanged.connect(self._set_mode)
        self.layers = {
            name: tick(name, key, checked=True)
            for name, key in zip(COLOURS, _LAYER_KEYS, strict=True)
        }
        for name, box in self.layers.items():
            (swatch := QPixmap(10, 10)).fill(QColor(COLOURS[name]))
            box.setIcon(swatch)
            box.toggled.connect(partial(self._show_layer, name))
        self.layers["Smoke"].setChecked(False)
        self.exported = tick("As exported", "X")
        self.exported.toggled.connect(self._restart)
        self._eyes = tool("Other eye", "eye-outline", self._swap_eye, "E")
        self.zoom = label(wrap=False)
        self.zoom.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.zoom.setMinimumWidth(self.fontMetrics().horizontalAdvance("Zoom 0000%"))
        self.view.zoomed.connect(lambda: self.zoom.setText(f"Zoom {self.view.scale:.0%}"))
        tools = row(
            *lead,
            self.mode,
            tool("Flip", "compare", self._flip, "F"),
            self._eyes,
            None,
            *self.layers.values(),
            self.exported,
            None,
            self.zoom,
            button("Fit", self.view.fit, "Ctrl+0"),
            button("100%", lambda: self.view.zoom_by(1 / self.view.scale), "Ctrl+9"),
            tool("Full screen", "fullscreen", context.full_screen_wanted.emit),
        )
        self.setLayout(layout := column(tools, (self.view, 1)))
        layout.setContentsMargins(0, 0, 0, 0)
        command(self, "Next view", self._next_mode, "V")
        command(self, "Zoom in", lambda: self.view.zoom_by(2), "+", "=")
        command(self, "Zoom out", lambda: self.view.zoom_by(0.5), "-")
        context.pictures.arrived.connect(self._draw)
        context.opened.connect(self._forget)

    def show_pair(self, pair: Pair | None, ahead: Sequence[FrameId] | None = ()) -> None:
        """Show a pair, and fetch what comes next. With None, a fetch under way goes on."""
        self._pair, pictures = pair, self._context.pictures
        if pair:
            self._eyes.setVisible(pair.stereo)
            wanted = [pair.frame, *filter(None, [pair.reference])]
            if ahead is not None or not all(map(pictures.get, wanted)):
                pictures.fetch(wanted, ahead or ())
        self._restart()

    def show_moving(self, pair: Pair, eyes: Sequence[QImage]) -> None:
        """Show a frame of a video that is playing."""
        self._pair = None
        self.view.show_pair(
            self._of(eyes), self._fetched(pair.reference), True, self._layers_of(pair), ""
        )

    def _layers_of(self, pair: Pair) -> Layers:
        return layers_of(pair.findings, self._eye, pair.ignored)

    def _of(self, eyes: Sequence[QImage] | None) -> QImage | None:
        return eyes[self._eye % len(eyes)] if eyes else None

    def _fetched(self, frame: FrameId | None) -> QImage | None:
        return self._of(self._context.pictures.get(frame))

    def _forget(self) -> None:
        self._eye = 0
        self.exported.setChecked(False)
        self.show_pair(None)
        self.view.fit()

    def _restart(self) -> None:
        self._rendered = None
        self._layers = self._layers_of(self._pair) if self._pair else Layers()
        if not self._pair:
            self.view.show_pair(None, None, False, self._layers, "")
        self._draw()

    def _draw(self, remark: str = "") -> None:
        if not (pair := self._pair) or (self._rendered == (pair, self._eye) and not remark):
            return
        if not remark and self.exported.isChecked():
            remark = "working out the export…"
            self._render()
        elif not remark and (share := self._layers.masked_share):
            remark = f"exports black out {_percent(share)} of it"
        frame = self._fetched(pair.frame)
        smoky = frame or QImage.fromData(pair.stand_in or b"")
        self.view.show_pair(smoky, self._fetched(pair.reference), bool(frame), self._layers, remark)

    def _render(self) -> None:
        """Have a worker make the exported pair, of only the latest frame that was asked for."""
        asked = self._pair, self._eye

        def ended(result: tuple[Picture, Picture, float] | SmokepairError | None) -> None:
            self._rendering = False
            if asked != (self._pair, self._eye) or not self.exported.isChecked():
                self._draw()
                return
            self._rendered = asked
            if isinstance(result, tuple):
                remark = f"as exported, with {_percent(result[2])} blacked out"
                self.view.show_pair(
                    as_image(result[0]), as_image(result[1]), True, Layers(), remark
                )
            else:
                self._draw(str(result))

        if self._pair and not self._rendering:
            self._rendering = True
            target = self._context.root, self._pair.frame, self._eye
            self._context.edits.submit(
                dataset_jobs.exported_pair, *target, done=ended, failed=ended
            )

    def _show_layer(self, name: str, shown: bool) -> None:
        self.view.hidden_layers = (self.view.hidden_layers | {name}) - ({name} if shown else set())
        self.view.update()

    def _set_mode(self, mode: str) -> None:
        self.view.mode, self.view.flipped = mode, False
        self.view.zoom_by(1)

    def _next_mode(self) -> None:
        self.mode.setCurrentIndex((self.mode.currentIndex() + 1) % len(MODES))

    def _flip(self) -> None:
        self.mode.setCurrentText(FLIP)
        self.view.flipped = not self.view.flipped
        self.view.update()

    def _swap_eye(self) -> None:
        self._eye += 1
        self._restart()


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.01 or not share else "under 1%"
