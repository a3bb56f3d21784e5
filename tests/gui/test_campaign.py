"""The window over a campaign: remedies, the queue, the viewer, housekeeping and the menus."""

import time

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QTextBrowser

from acquire.protocol.steps import PRESETS, load_protocol
from curate.plan.target import load_target
from curate.project.frames import list_frames
from curate.project.housekeeping import rename_take
from curate.project.project import Project
from curate.review.queue import review_queue
from gui.menus import page_actions
from gui.pages.capture.protocol_editor import ProtocolEditor
from gui.pages.dataset.plan import PlanTab
from hardware.drivers.names import DRIVER_NAMES, PROFILE_NAMES
from hardware.drivers.profiles import built_in_profiles
from hardware.rig import DRIVER_KEYS
from tests.helpers import synthetic_takes as synthetic
from tests.helpers.restless import WHERE, add_restless_take
from tests.helpers.small_takes import add_take, small_pictures
from tests.helpers.technician import Held, Key


def test_a_restless_take_is_rescued_with_one_key(tech, project):
    add_restless_take(project)
    tech.open(project)
    tech.wait(lambda: "dropped as changed" in tech.viewer.verdict.text())
    outline = tech.viewer.pair.layers.frame["Change"].boundingRect()
    assert outline.getCoords() == pytest.approx(
        (250 / 384, 30 / 216, 350 / 384, 100 / 216), abs=0.06
    )
    tech.rest()
    tech.press(Key.Key_Return, Held.ControlModifier)
    tech.wait(lambda: len(tech.kept_on_screen()) == 9)
    assert "exports black out 1" in tech.viewer.pair.remark
    assert tech.picture_on_screen()[0][WHERE].any()
    tech.press(Key.Key_X)
    tech.wait(lambda: "as exported" in tech.viewer.pair.remark)
    assert not np.any([picture[WHERE] for picture in tech.picture_on_screen()])


def test_the_queue_is_answered_key_by_key_and_undone(tech, doubtful):
    tech.open(doubtful)
    tech.click("Queue")
    page = tech.window.queue
    tech.wait(lambda: page.items)
    items = list(page.items)
    assert page.headline.text().startswith("1 doubtful reference")
    for key in (Key.Key_D, Key.Key_Z, *[Key.Key_K] * (len(items) - 1)):
        tech.press(key, Held.ControlModifier if key == Key.Key_Z else Held.NoModifier)
    assert page.items == items[-1:]
    tech.rest()
    assert len(review_queue(doubtful)) == 1 and not doubtful.take(1).set_aside
    assert list_frames(doubtful, 2)[items[1].ordinal].status == "kept"
    tech.press(Key.Key_Return)
    tech.wait(lambda: tech.viewer.snapshot.take.id == 3 and tech.viewer.ordinal == 3)


def test_the_queue_shows_the_change_that_an_unverified_frame_may_hide(tech, project):
    densities, left_lying = (0, 0, 0.2, 0.3, 0.4, 0.6, 0.8, 0.85), (2, 99, synthetic.box(0.004))
    add_take(project, "bench", small_pictures(0, densities, scene_events=[left_lying]))
    item = next(item for item in review_queue(project) if item.witness)
    assert f"frame {item.witness.ordinal} shows" in item.why
    tech.open(project)
    tech.click("Queue")
    page = tech.window.queue
    tech.wait(lambda: page.items)
    page.step([its.why for its in page.items].index(item.why))
    asked = page.item.ordinal
    tech.press(Key.Key_C)
    assert page.why.text().startswith(f"This is frame {item.witness.ordinal},")
    tech.press(Key.Key_K)
    tech.rest()
    assert list_frames(project, 1)[asked].status == "kept" and not page.witness.isChecked()


def test_the_viewer_plays_zooms_and_selects(tech, project, video):
    synthetic.curate_file(project, video)
    tech.open(project)
    tech.wait(lambda: tech.viewer.snapshot)
    tech.window.review.reviewed.setFocus()
    first, started = tech.viewer.ordinal, time.perf_counter()
    tech.press(Key.Key_Space)
    tech.wait(lambda: tech.viewer.ordinal >= first + 8)
    assert time.perf_counter() - started > 0.7
    tech.press(Key.Key_Space)
    tech.rest()
    assert not tech.viewer.player.playing and not project.take(1).reviewed
    tech.click("100%")
    assert tech.viewer.panel.zoom.text() == "Zoom 100%"
    tech.click("Fit")
    assert tech.viewer.pair.scale > 1.1
    every = [row.ordinal for row in tech.viewer.rows]
    tech.viewer.go(every[5])
    tech.press(Key.Key_End, Held.ShiftModifier)
    assert tech.viewer.targets() == every[5:]
    tech.press(Key.Key_A, Held.ControlModifier)
    assert tech.viewer.targets() == every
    tech.press(Key.Key_F11)
    tech.wait(lambda: not (tech.viewer.grid.isVisible() or tech.window.stop.isVisible()))
    tech.context.armed = 1
    tech.context.camera.changed.emit()
    assert tech.window.stop.isVisible()
    tech.context.armed = 0
    tech.press(Key.Key_Escape)
    tech.wait(tech.viewer.grid.isVisible)


def test_takes_are_found_renamed_and_merged_and_another_project_starts_afresh(
    tech, project, doubtful, tmp_path
):
    add_take(project, "bench", small_pictures(0))
    tech.open(project)
    tech.click("Dataset")
    takes, notice = tech.window.dataset.takes, tech.window.notice.message
    tech.click("Merge a project in…")
    tech.choose(doubtful.root)
    tech.wait(lambda: takes.tree.topLevelItemCount() == 4)
    assert "Theirs is now frames-0 (2)" in notice.text()
    takes.tree.sortByColumn(7, Qt.SortOrder.DescendingOrder)
    pairs = [int(takes.tree.topLevelItem(at).text(7)) for at in range(4)]
    assert pairs == sorted(pairs, reverse=True) and pairs[0] > pairs[-1]
    takes.tree.selectAll()
    takes.search.setText("HAZY doubtful")
    place = takes.geometry()
    tech.pick("Rename…")
    tech.type_in("frames-0")
    assert (
        notice.text() == "Problem: Another take is called frames-0." and takes.geometry() == place
    )
    tech.pick("Leave a note on its scene…")
    tech.type_in("Door open")
    assert not notice.text() and "Door open" in takes.details.toPlainText()
    takes.search.clear()
    takes.tree.selectAll()
    tech.pick("Set aside")
    tech.rest()
    assert all(take.set_aside for take in project.takes())
    takes.search.setText("bench")
    tech.pick("Rename…")
    tech.window.capture.setup.scene.setCurrentText("bench")
    tech.open(Project.open_or_create(tmp_path / "empty"))
    assert not (takes.search.text() or takes.tree.topLevelItemCount() or tech.viewer.snapshot)
    assert not tech.window.capture.setup.scene.currentText() and not tech.shown(QDialog)


def test_a_target_proposes_the_take_that_fills_it_and_presets_survive_the_editor(tech, project):
    tech.open(project)
    tech.click("Capture")
    setup = tech.window.capture.setup
    for path in PRESETS.glob("*.toml"):
        setup.protocol.setCurrentText(path.stem)
        tech.click("Edit…")
        tech.find(ProtocolEditor).save.click()
        saved = load_protocol(str(project.root / f"protocols/my-{path.name}"))
        assert saved.step == load_protocol(path.stem).step and saved.description
    tech.click("Dataset")
    tech.window.dataset.tabs.setCurrentIndex(1)
    tech.find(PlanTab).pairs.setValue(10_000)
    tech.rest()
    assert load_target(project).per_scene == 230
    tech.click("Shoot it next")
    assert (setup.scene.currentText(), setup.protocol.currentText()) == ("scene 1", "fill")
    setup.operator.setText("Night shift")
    tech.start_take("scene 1")
    tech.wait(lambda: tech.window.capture.status.frames)
    tech.click("STOP")
    tech.rest()
    settings = project.take(1).settings
    assert sum(settings["protocol"]["step"][1]["pairs_by_band"]) == 230
    assert settings["operator"] == "Night shift"
    tech.leave()
    tech.arrive()
    tech.open(project)
    assert tech.window.capture.setup.protocol.currentText() == "fill"


def test_every_page_fits_a_laptop_and_has_its_actions_in_the_menu(tech, doubtful):
    rename_take(doubtful, 1, "W" * 190)
    tech.open(doubtful)
    window = tech.window
    for page, tab in (
        *((name, 0) for name in ("Rig", "Capture", "Review", "Queue")),
        *(("Dataset", at) for at in range(4)),
    ):
        next(action for action in window.actions() if action.text() == page).trigger()
        window.dataset.tabs.setCurrentIndex(tab)
        tech.rest()
        least = window.minimumSizeHint()
        assert least.width() <= 1340 and least.height() <= 700, (page, tab)
        actions = [action for _, action in page_actions(window)]
        keys = [key.toString() for action in actions for key in action.shortcuts()]
        assert len(keys) == len(set(keys))
        words = {action.text() for action in actions} | {"STOP", "More"}
        named = {control.accessibleName() for control in tech.shown(QAbstractButton)} - {""}
        assert all(name.startswith("Hold") for name in named - words)
    for theme, dark in (("Dark", True), ("Light", False)):
        next(
            entry for entry in window.menus.findChildren(type(actions[0])) if entry.text() == theme
        ).trigger()
        assert (QApplication.palette().window().color().lightness() < 80) == dark
    tech.press(Key.Key_F1)
    assert "Technician's guide" in tech.find(QTextBrowser).toPlainText()


def test_every_device_has_a_real_name():
    assert DRIVER_NAMES.keys() == DRIVER_KEYS.keys()
    assert PROFILE_NAMES.keys() == built_in_profiles().keys()
