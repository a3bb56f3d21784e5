"""The window's part in safety: STOP, alarms, and a rig form that changes only when asked."""

import os
import time

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QFileDialog,
    QInputDialog,
    QMenu,
    QMessageBox,
)
from shiboken6 import isValid

from acquire.rig.choice import remember_rig
from acquire.run.operator import Status
from curate.project.project import Project
from gui.widgets.dialogs import ask, ask_text
from hardware.cameras.discovery import Device
from hardware.guard.armed import ArmedRecord, left_on
from hardware.rig import Rig
from tests.helpers import synthetic_takes as synthetic
from tests.helpers.rigs import guard_of
from tests.helpers.technician import LEFT, Held, Key


def fog_for_ever(tech, folder):
    """Start a take whose protocol would keep the fog on for longer than any test waits."""
    (protocols := folder / "protocols").mkdir(exist_ok=True)
    (protocols / "long.toml").write_text("[[step]]\ndo = 'fog'\nseconds = 30")
    tech.context.rig_changed.emit()
    tech.window.capture.setup.protocol.setCurrentText("long")
    tech.start_take("bench")


def test_stop_works_with_each_kind_of_pop_up_open(widget, tech, tmp_path):
    tech.use_rig(tmp_path / "lab", widget.table())
    window = tech.window
    box = window.rig.camera.fields["size"]

    def complete():
        box.completer().setWidget(box)
        box.completer().setCompletionPrefix("1")
        box.completer().complete()

    def modal():
        question = QMessageBox(window)
        QTimer.singleShot(0, question.exec)

    pop_ups = {
        "list": box.showPopup,
        "completer": complete,
        "menu": lambda: (
            box.lineEdit().createStandardContextMenu().popup(window.geometry().center())
        ),
        "question": lambda: ask(window, "Sure?", "Yes", print),
        "text": lambda: ask_text(window, "Name?", print),
        "files": lambda: tech.context.pick("Choose", "file", print),
        "modal": modal,
    }
    window.rig.may_fire.click()
    for name, show in pop_ups.items():
        for by_key in (False, True):
            tech.button("Hold to test the fog").pressed.emit()
            tech.wait(lambda: widget.state.get(1))
            show()
            done = []

            def press(by_key=by_key, done=done):
                kinds = QMessageBox, QInputDialog, QFileDialog
                dialogs = [control for kind in kinds for control in tech.shown(kind)]
                done.append(top := QApplication.activePopupWidget() or next(iter(dialogs), None))
                if not top:
                    return
                # Through the window system, as a real click goes, and not straight to the button.
                place = window.stop.mapTo(window, window.stop.rect().center())
                if by_key:
                    QTest.keyClick(top.windowHandle(), Key.Key_Escape)
                else:
                    QTest.mouseClick(window.windowHandle(), LEFT, Held.NoModifier, place)
                done.append(time.perf_counter())
                if isValid(top):
                    top.close()

            QTimer.singleShot(50, press)
            tech.wait(lambda done=done: done)
            assert done[0], name
            tech.rest()
            assert not widget.state[1] and widget.changes[-1][0] - done[1] < 2, (name, by_key)
    assert not tech.shown(QMenu)


def test_closing_the_window_switches_off_at_once(widget, tech, tmp_path):
    tech.use_rig(tmp_path / "lab", widget.table())
    fog_for_ever(tech, tmp_path / "lab")
    tech.wait(lambda: widget.state.get(1) and tech.window.outputs.text() == "FOG ON")
    corner = tech.window.grab().toImage().pixelColor(5, 300)
    assert corner.name() == "#ff7a00"
    closed_s = time.perf_counter()
    tech.window.close()
    tech.wait(lambda: not tech.window.isVisible())
    assert not widget.state[1] and widget.changes[-1][0] - closed_s < 3
    assert Project(tmp_path / "lab").take(1).notes == ["It was stopped by the operator."]


def test_the_wheel_scrolls_the_rig_form_and_changes_nothing(tech, tmp_path):
    tech.use_rig(tmp_path / "lab", {"driver": "enttec-pro", "port": "COM3", "channel": 7})
    page = tech.window.rig
    controls = [*page.findChildren(QComboBox), *page.findChildren(QAbstractSpinBox)]
    before = [
        control.currentText() if isinstance(control, QComboBox) else control.text()
        for control in controls
    ]
    for control in controls:
        for turn in (120, -120, -120):
            control.setFocus()
            moved = QPoint(), QPoint(0, turn), Qt.MouseButton.NoButton, Held.NoModifier
            wheel = QWheelEvent(QPointF(), QPointF(), *moved, Qt.ScrollPhase.NoScrollPhase, False)
            QApplication.sendEvent(control, wheel)
    assert before == [
        control.currentText() if isinstance(control, QComboBox) else control.text()
        for control in controls
    ]


def test_the_rig_form_never_saves_two_cameras_as_one_and_names_its_devices(tech, tmp_path):
    tech.use_rig(tmp_path / "lab", {"driver": "simulated"})
    form = tech.window.rig.camera
    form.fields["stereo"].setCurrentText("two cameras")
    tech.click("Save the rig")
    assert "both eyes in one picture" in tech.window.notice.message.text()
    tech.rest()
    form.offer([Device(f"@device_pnp_{at}", "Webcam", "") for at in "ab"])
    form.fields["source"].setCurrentText("Webcam")
    form.fields["right"].setCurrentText("")
    tech.click("Save the rig")
    assert "needs the second camera" in tech.window.notice.message.text()
    form.fields["right"].setCurrentText("Webcam #2")
    tech.click("Save the rig")
    tech.rest()
    assert [source for source, _ in tech.context.rig.camera.feeds] == [
        "@device_pnp_a",
        "@device_pnp_b",
    ]


def test_the_window_opens_with_the_alarm_of_a_double_death_and_sends_off(widget, tech):
    ArmedRecord({"fog": widget.table()}, None).release(off=False)
    tech.leave()
    tech.arrive()
    tech.wait(lambda: "FOG MAY STILL BE ON" in tech.window.cue.message.text())
    assert not widget.messages
    tech.click("Send the OFF command")
    tech.wait(lambda: not tech.window.cue.isVisible())
    assert widget.state[1] == 0 and not left_on(0)


@pytest.mark.parametrize("lock_is_late", [False, True])
def test_the_window_raises_an_alarm_when_its_worker_and_the_guard_die(
    widget, tech, tmp_path, monkeypatch, lock_is_late
):
    tech.use_rig(tmp_path / "lab", widget.table())
    looks = [[]] if lock_is_late else []
    monkeypatch.setattr("gui.widgets.alarms.left_on", lambda: looks.pop() if looks else left_on())
    tech.window.rig.may_fire.click()
    tech.button("Hold to test the fog").pressed.emit()
    tech.wait(lambda: widget.state.get(1))
    both = (guard := guard_of(os.getpid())), guard.parent()
    for action in ("suspend", "kill"):
        for process in both:
            getattr(process, action)()
    tech.wait(lambda: "FOG MAY STILL BE ON" in tech.window.cue.message.text())
    for status in (Status("", cue="Switch the suction ON."), Status("")):
        tech.context.rig_reported.emit(status)
        assert "FOG MAY STILL BE ON" in tech.window.cue.message.text() and widget.state[1]
    tech.click("Send the OFF command")
    tech.wait(lambda: not (tech.window.cue.isVisible() or widget.state[1]))


def test_a_shared_project_asks_for_its_password_and_keeps_the_rest(tech, project, tmp_path):
    camera = {"source": "rtsp://ann:s3cr3t@127.0.0.1:9/cam"}
    rig = Rig(camera=camera, fog={"driver": "lcus", "port": "COM4", "channel": 3})
    remember_rig(project, rig, tmp_path / "gone.toml")
    tech.context.open(project.root)
    dialog = tech.find(QInputDialog)
    assert tech.window.rig.outputs["fog"].fields["channel"].value() == 3 and not tech.context.rig
    dialog.setTextValue("s3cr3t")
    dialog.accept()
    tech.wait(lambda: tech.context.rig == rig)


@pytest.mark.parametrize("view", ["capped", "smoky"])
def test_start_is_barred_by_a_blank_picture_and_by_smoke_until_overruled(
    tech, room, tmp_path, view
):
    clean = room.clean * (view != "capped")
    curve = [(0, 0), (9, 0)] if view == "capped" else [(0, 0.6), (9, 0.6)]
    video = synthetic.write_video(
        tmp_path / "a.mp4", synthetic.Script(clean, curve, drift=0).pictures()
    )
    tech.use_rig(tmp_path / "lab", {"driver": "simulated"}, {"source": str(video)})
    tech.click("Capture")
    setup, page = tech.window.capture.setup, tech.window.capture
    tech.wait(lambda: page.view.image and page.density.text().startswith("Density about"))
    setup.scene.setCurrentText("bench")
    tech.click("1. Check the scene")
    tech.wait(lambda: "✘" in setup.findings.text())
    setup.ready.click()
    assert not setup.start.isEnabled() and setup.despite_smoke.isVisible() == (view == "smoky")
    setup.despite_smoke.setChecked(True)
    assert setup.start.isEnabled() == (view == "smoky")
