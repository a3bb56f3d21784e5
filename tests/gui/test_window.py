"""The real window, driven as a technician would."""

import subprocess
import sys
import time

import cv2
import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtWidgets import (
    QApplication,
    QInputDialog,
    QLabel,
    QMessageBox,
    QTableWidget,
)

from curate.project.frames import list_frames
from curate.project.project import Project
from curate.select.settings import load_settings
from gui.pages.capture.protocol_editor import ProtocolEditor
from gui.widgets.canvas import Canvas
from tests.helpers.exports import exported
from tests.helpers.small_takes import add_take, small_pictures, write_frames
from tests.helpers.technician import LEFT, Held, Key


def test_a_whole_day_and_the_export_holds_what_the_screen_showed(tech, tmp_path):
    (folder := tmp_path / "lab").mkdir()
    tech.click("New project…")
    tech.choose(folder)
    assert tech.window.rig.isVisible()
    tech.window.rig.camera.fields["view"].setCurrentText("2700k")
    tech.window.rig.camera.fields["size"].setCurrentText("320x180")
    tech.click("Show the picture")
    tech.wait(lambda: tech.window.rig.view.image)
    tech.click("Save the rig")
    tech.wait(lambda: tech.context.rig.camera.size == (320, 180))

    tech.window.capture.setup.attributes.item(2, 1).setText("warm")
    tech.start_take("<b>bench</b>")
    tech.rest()
    tech.start_take("shelf")
    tech.wait(lambda: (tech.window.capture.status.density or 0) > 0.3)
    assert tech.window.outputs.text() == "FOG ON" and any(tech.window.capture.bands.counts)
    tech.click("STOP\nEsc")
    tech.rest()
    project = Project(folder)
    assert [event.level for event in project.journal(2) if event.subject == "fog"] == [1, 0]
    assert (
        "stopped by the operator" in tech.window.notice.message.text()
        and not tech.window.outputs.text()
    )

    tech.click("Clear the room")
    tech.wait(lambda: "The room is clear" in tech.window.notice.message.text())
    tech.wait(lambda: tech.window.capture.density.text() == "Density 0.00")

    tech.click("Review")
    tech.rest()
    assert tech.viewer.snapshot.take.id == 1
    automatic = tech.kept_on_screen()
    for _ in range(3):
        tech.press(Key.Key_Right, Held.ShiftModifier)
    tech.press(Key.Key_D)
    tech.rest()
    assert (
        tech.kept_on_screen() == automatic[4:] and "dropped by hand" in tech.viewer.verdict.text()
    )
    tech.viewer.go(next(at for at in automatic[8:] if at + 1 not in automatic))
    tech.press(Key.Key_Period)
    inserted = tech.viewer.ordinal
    assert "not sampled" in tech.viewer.verdict.text()
    tech.press(Key.Key_K)
    tech.rest()
    tech.viewer.go(automatic[-1])
    tech.press(Key.Key_D)
    tech.press(Key.Key_Z, Held.ControlModifier)
    tech.press(Key.Key_W)
    tech.rest()
    assert tech.kept_on_screen() == sorted([*automatic[4:], inserted])
    tech.leave()

    tech.arrive()
    recent = tech.window.start.recent
    tech.qtbot.mouseClick(
        recent.viewport(), LEFT, pos=recent.visualItemRect(recent.item(0)).center()
    )
    tech.wait(lambda: tech.viewer.snapshot)
    tech.rest()
    assert tech.viewer.snapshot.take.id == 2 and tech.context.rig.camera.view == "2700k"
    seen = {}
    for _ in range(2):
        for ordinal in tech.kept_on_screen():
            tech.viewer.go(ordinal)
            seen[tech.viewer.snapshot.take.name, ordinal] = tech.picture_on_screen()
        tech.press(Key.Key_PageUp)
        tech.rest()
    assert ("<b>bench</b> take 1", inserted) in seen
    tech.click("Dataset")
    tech.wait(
        lambda: tech.window.dataset.takes.headline.text() == f"{len(seen)} pairs from 2 scenes"
    )
    tech.click("Export…")
    tech.click("Export")
    tech.wait(lambda: "Exported" in tech.window.dataset.export.outcome.text())
    rows = exported(folder / "export")
    assert {(row["take"], row["frame"]) for row in rows} == seen.keys()
    assert all(
        np.array_equal([row["smoky"], row["clean"]], seen[row["take"], row["frame"]])
        for row in rows
    )
    assert project.scenes()["<b>bench</b>"] == {"light": "warm"}
    tech.context.tell("<b>bench</b> take 1 is set aside.")
    named = [words for words in tech.window.findChildren(QLabel) if "<b>" in words.text()]
    assert named and {field.textFormat() for field in named} == {Qt.TextFormat.PlainText}


def test_escape_in_a_dialog_and_a_frozen_window_both_switch_off(tech, widget, tmp_path):
    tech.use_rig(tmp_path / "lab", widget.table())

    def fog_by_hand():
        tech.start_take("bench")
        tech.wait(lambda: tech.window.capture.status.frames)
        tech.qtbot.mousePress(tech.button("Hold for fog"), LEFT)
        tech.wait(lambda: widget.state.get(1))

    def is_off_soon():
        """Wait without running the window's loop."""
        deadline = time.monotonic() + 3
        while widget.state[1] and time.monotonic() < deadline:
            time.sleep(0.01)
        return not widget.state[1]

    fog_by_hand()
    assert is_off_soon()
    tech.wait(lambda: "window stopped answering" in " ".join(tech.window.capture.status.warnings))
    assert tech.window.capture.holds["fog"].isDown() and not widget.state[1]
    tech.click("STOP\nEsc")
    tech.rest()
    fog_by_hand()
    tech.window.dataset.export.show()
    tech.qtbot.keyClick(tech.window.dataset.export.folder, Key.Key_Escape)
    tech.rest()
    assert not widget.state[1] and "stopped by the operator" in tech.window.notice.message.text()


def test_a_real_output_is_tested_only_while_held_and_after_a_yes(tech, widget, tmp_path):
    tech.use_rig(tmp_path / "lab", widget.table())
    tech.click("Hold to test the fog")
    assert "room is ready" in tech.window.notice.message.text() and not widget.messages
    tech.window.rig.may_fire.click()
    tech.qtbot.mousePress(test := tech.button("Hold to test the fog"), LEFT)
    tech.wait(lambda: widget.state.get(1))
    tech.qtbot.mouseRelease(test, LEFT)
    tech.rest()
    assert not widget.state[1] and widget.changes[-1][0] - widget.changes[-2][0] < 4
    tech.window.rig.outputs["fog"].fields["port"].setCurrentText("")
    tech.click("Save the rig")
    assert "needs “port”" in tech.window.notice.message.text()


def test_the_window_stays_open_until_a_manual_fog_is_confirmed_off(tech, tmp_path):
    tech.use_rig(tmp_path / "lab", {"driver": "manual"})
    tech.click("Capture")
    tech.click("Edit…")
    editor = tech.find(ProtocolEditor)
    while editor.steps.topLevelItemCount():
        tech.click("Remove the step")
    tech.click("Fog")
    editor.form.fields["seconds"].setValue(500)
    assert "In step 1, " in editor.verdict.text() and not editor.save.isEnabled()
    editor.form.fields["seconds"].setValue(20)
    assert editor.verdict.text() == "It takes up to 20 s."
    tech.click("Save")
    tech.start_take("bench")
    tech.wait(lambda: tech.window.cue.message.text() == "▶ Switch the fog ON.")
    tech.wait(lambda: tech.window.capture.view.image)
    on_style = tech.window.cue.styleSheet()
    tech.window.close()
    tech.wait(lambda: "OFF" in tech.window.cue.message.text())
    assert tech.window.isVisible() and tech.window.outputs.text() == "FOG ON"
    assert tech.window.cue.styleSheet() != on_style
    tech.wait(lambda: not (tech.window.capture.view.image or tech.window.capture.density.text()))
    tech.click("It is off")
    tech.wait(lambda: not tech.window.isVisible())


def test_a_dropped_video_is_imported_reviewed_and_deleted(tech, video, tmp_path):
    tech.drop(video)
    tech.choose(tmp_path / "lab")
    assert "17 of 17" in tech.window.notice.message.text()
    project = tech.context.project
    tech.click("Review")
    tech.rest()
    tech.viewer.grid.filter.setCurrentText("saturated")
    tech.press(Key.Key_Home)
    assert "is over 0.90" in tech.viewer.verdict.text()
    tech.press(Key.Key_K)
    question = tech.find(QMessageBox)
    assert "saturated" in question.text()
    next(answer for answer in question.buttons() if answer.text() == "Go ahead").click()
    tech.rest()
    assert "saturated" in {row.failed_check for row in list_frames(project)}
    tech.viewer.grid.filter.setCurrentText("kept")
    before = len(tech.kept_on_screen())
    tech.window.review.thresholds.sliders["saturated_above"].setValue(10)
    tech.wait(lambda: len(tech.kept_on_screen()) < 0.7 * before)
    tech.wait(lambda: tech.viewer.snapshot.decisions.thresholds == {"saturated_above": 0.5})
    assert load_settings(project).saturated_above == 0.9
    tech.click("Undo")
    tech.wait(lambda: len(tech.kept_on_screen()) == before)
    tech.click("Thresholds…")
    tech.window.review.thresholds.whole_project.click()
    tech.window.review.thresholds.sliders["saturated_above"].setValue(10)
    tech.wait(lambda: load_settings(project).saturated_above == 0.5)
    tech.click("Undo the last change")
    tech.wait(lambda: load_settings(project).saturated_above == 0.9)
    tech.window.review.thresholds.close()
    tech.rest()

    tech.viewer.panel.mode.setCurrentText("Difference")
    tech.click("Mask a region")
    middle = tech.viewer.pair.rect().center()
    tech.qtbot.mousePress(tech.viewer.pair, LEFT, pos=middle)
    tech.qtbot.mouseRelease(tech.viewer.pair, LEFT, pos=middle + QPoint(60, 40))
    tech.rest()
    ((left, top, right, bottom),) = tech.viewer.snapshot.decisions.ignored
    assert (left, top) == pytest.approx((0.5, 0.48), abs=0.03) and right > 0.55 and bottom > 0.55
    tech.qtbot.mouseClick(tech.viewer.curve, LEFT, pos=tech.viewer.curve.rect().center())
    assert 105 < tech.viewer.ordinal < 135

    tech.click("Dataset")
    tech.rest()
    tech.window.dataset.takes.tree.topLevelItem(0).setSelected(True)
    tech.pick("Set aside")
    tech.wait(lambda: tech.window.dataset.takes.headline.text().startswith("0 pairs"))
    tech.pick("Delete…")
    assert project.takes()
    tech.click("Delete")
    tech.rest()
    assert not project.takes() and not list((project.root / "takes").iterdir())
    assert QApplication.activeModalWidget() is None


def test_the_windows_process_never_imports_torch():
    code = "import sys, gui.window; assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_dataset_is_planned_split_labelled_and_exported_from_the_window(tech, project, tmp_path):
    for view in range(3):
        add_take(project, f"scene {view}", small_pictures(view))
    tech.open(project)
    tech.click("Dataset")
    page = tech.window.dataset
    page.tabs.setCurrentIndex(1)
    tech.click("Use the preset")
    tech.rest()
    tech.find(QTableWidget).item(0, 3).setText("infrared")
    tech.rest()
    tech.click("Shoot it next")
    assert tech.window.capture.setup.scene.currentText() == "large, cluttered, natural, high"
    tech.click("Dataset")
    page.tabs.setCurrentIndex(2)
    tech.rest()
    tech.click("Split new scenes")
    tech.rest()
    assert {take.split for take in project.takes()} == {"train", "validation", "test"}
    page.tabs.setCurrentIndex(3)
    canvas = tech.find(Canvas)
    canvas.parent().tool.setCurrentText("Brush")
    tech.rest()
    tech.qtbot.mouseClick(canvas, LEFT, pos=canvas.to_screen().map(QPointF(50, 30)).toPoint())
    tech.rest()
    tech.click("Export…")
    tech.rest()
    tech.qtbot.keyClicks(page.export.about["title"], "Fog")
    page.export.typed["thickness"].setText("thi")
    tech.wait(lambda: not page.export.start.isEnabled())
    page.export.typed["thickness"].setText("thick")
    tech.click("Export")
    tech.wait(lambda: "Exported 3 pairs" in page.export.outcome.text())
    out = project.root / "export"
    row = exported(out)[0]
    rows, columns = np.nonzero(cv2.imread(str(out / row["split"] / row["mask1_file"]), 0))
    assert (round(columns.mean()), round(rows.mean())) == (50, 30)
    card = (out / "README.md").read_text()
    assert "# Fog" in card and "light: infrared" in card


def test_the_window_imports_with_every_option_and_borrows_a_reference(tech, project, tmp_path):
    pictures = small_pictures(0, (0, 0, 0.15, 0.25, 0.4, 0.65))
    parts = {"a": pictures[:3], "b": pictures[3:], "right": pictures, "late": pictures[2:]}
    folders = {name: write_frames(tmp_path / name, frames) for name, frames in parts.items()}
    tech.open(project)
    tech.click("Dataset")
    dialog = tech.window.dataset.importer

    def bring(scene, *names, right=""):
        tech.click("Import…")
        for name in names:
            tech.click("Add a folder…")
            tech.choose(folders[name])
        dialog.scene.setCurrentText(scene)
        dialog.join.setChecked(len(names) > 1)
        dialog.fps.setValue(0.25)
        dialog.right.setText(str(right))
        tech.click("Import")
        tech.rest()

    bring("Bench", "a", "b", right=folders["right"])
    bring("bench", "late", right=folders["late"])
    assert [(take.scene, take.layout) for take in project.takes()] == [("Bench", "separate")] * 2
    assert list_frames(project, 1)[-1][1:3] == (5, 20)
    tech.click("Review")
    tech.window.review.show_take(2)
    tech.rest()
    tech.click("Borrow a reference…")
    tech.find(QInputDialog).accept()
    tech.rest()
    assert {row.reference_take_id for row in list_frames(project, 2)} == {1}
