"""Remakes the guide's screenshots: `make screenshots`."""

import argparse
import os
import tempfile
import time
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication

from acquire.run.demo import capture_demo
from acquire.run.operator import Controls
from curate.labels.masks import Labeller
from curate.plan.plans import use_preset
from curate.plan.target import set_target
from curate.project.frames import references_in_use
from curate.project.project import Project
from gui.menus import page_actions
from gui.pages.capture.protocol_editor import ProtocolEditor
from gui.pages.dataset.labels import LabelsTab
from gui.window import Window
from hardware.drivers.names import DRIVER_NAMES
from tests.helpers.restless import add_restless_take


def main() -> None:
    """Walk through a day in the real window, on the simulated rig."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path(__file__).with_name("screenshots"))
    parser.add_argument("--size", type=int, nargs=2, default=(1366, 768))
    parser.add_argument("--dark", action="store_true")
    parser.add_argument("--demo", type=Path, help="a demo project to reuse")
    options = parser.parse_args()
    options.out = options.out.resolve()
    options.out.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_STATE_HOME"] = scratch
        app = QApplication([])
        QSettings(f"{scratch}/smokepair/window.ini", QSettings.Format.IniFormat).setValue(
            "theme", "Dark" if options.dark else "Light"
        )
        project = options.demo or Path(scratch, "fog-lab")
        capture_demo(project, Controls(), lambda status: None, lambda project, take: None)
        window = Window()
        try:
            _walk(app, window, project, options)
        finally:
            for worker in window.context.workers:
                worker.close()


def _walk(app: QApplication, window: Window, project: Path, options: argparse.Namespace) -> None:
    window.resize(*options.size)
    window.show()
    context = window.context

    def wait(condition=lambda: not context.reader.busy and not context.tasks.busy) -> None:
        deadline = time.monotonic() + 90
        while not condition():
            assert time.monotonic() < deadline
            app.processEvents()
            time.sleep(0.005)

    def shoot(name: str, widget=window) -> None:
        soon = time.monotonic() + 0.5
        wait(lambda: time.monotonic() > soon)
        assert window.size().toTuple() == tuple(options.size), (name, window.size())
        widget.grab().save(str(options.out / f"{name}.png"))

    shoot("start")
    use_preset(stored := Project(project), "surveillance")
    for name, light in zip(stored.scenes(), ("natural", "6000 K", "infrared"), strict=False):
        stored.describe_scene(
            name, {"space": "small", "items": "sparse", "light": light, "angle": "eye"}
        )
    set_target(stored, 2000)
    reference = references_in_use(stored, [1])[0]
    Labeller(stored, reference).click("crate", [(440, 290, True)])
    context.open(project)
    wait()
    window.turn_to(window.rig)
    for name, driver, port in (("fog", "enttec-pro", "COM3"), ("suction", "lcus", "COM4")):
        window.rig.outputs[name].fields["driver"].setCurrentText(DRIVER_NAMES[driver])
        window.rig.outputs[name].fields["port"].setCurrentText(port)
    window.rig.outputs["fog"].fields["profile"].setCurrentText("Antari Z-1500")
    window.rig.preview.click()
    wait(lambda: window.rig.view.image)
    shoot("rig")
    window.turn_to(window.capture)
    context.tell("")
    setup = window.capture.setup
    setup.scene.setCurrentText("Workshop")
    setup.operator.setText("Day shift")
    next(action for _, action in page_actions(setup) if action.text() == "Edit…").trigger()
    shoot("protocol", editor := setup.findChild(ProtocolEditor))
    editor.close()
    wait(setup.check.isEnabled)
    setup.check.click()
    setup.ready.setChecked(True)
    wait(setup.start.isEnabled)
    shoot("check")
    setup.start.click()
    wait(lambda: (window.capture.status.density or 0) > 0.4)
    shoot("capture")
    context.stop()
    wait(lambda: not context.armed)
    context.tell("")
    window.turn_to(window.review)
    window.review.show_take(2)
    wait()
    window.review.viewer.step(3)
    shoot("review")
    window.review.thresholds.show()
    shoot("thresholds", window.review.thresholds)
    window.review.thresholds.close()
    window.turn_to(window.queue)
    shoot("queue")
    window.turn_to(window.dataset)
    wait()
    window.dataset.takes.tree.topLevelItem(1).setSelected(True)
    shoot("dataset")
    window.dataset.export.show()
    window.dataset.export.folder.setText("D:/fog-lab/export")
    wait(lambda: "about" in window.dataset.export.size_note.text())
    shoot("export", window.dataset.export)
    window.dataset.export.close()
    importer = window.dataset.importer
    importer.sources.addItems(["D:/card/part 1.mp4", "D:/card/part 2.mp4"])
    importer.join.setChecked(True)
    importer.show()
    shoot("import", importer)
    importer.close()
    window.dataset.tabs.setCurrentIndex(1)
    shoot("plan")
    window.dataset.tabs.setCurrentIndex(2)
    shoot("splits")
    window.dataset.tabs.setCurrentIndex(3)
    window.dataset.findChild(LabelsTab).name.setCurrentText("crate")
    shoot("labels")
    with tempfile.TemporaryDirectory() as scratch:
        spoilt = Project.open_or_create(Path(scratch, "screen"))
        add_restless_take(spoilt)
        context.open(spoilt.root)
        wait()
        wait(lambda: window.review.viewer.pair.exact)
        window.review.viewer.step(3)
        shoot("remedy")
    window.close()
    wait(lambda: not window.isVisible())


if __name__ == "__main__":
    main()
