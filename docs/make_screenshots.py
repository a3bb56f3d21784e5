"""Remakes the guide's screenshots: `make screenshots`."""

import argparse
import os
import tempfile
import time
from pathlib import Path

from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from acquire.run.demo import capture_demo
from acquire.run.operator import Controls
from curate.labels.masks import Labeller
from curate.plan.plans import use_preset
from curate.project.frames import references_in_use
from curate.project.project import Project
from gui.pages.dataset.labels import LabelsTab
from gui.window import Window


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
        app.setStyle("Fusion")
        if options.dark:
            app.setPalette(QPalette(QColor("#35383d")))
        project = options.demo or Path(scratch, "fog-lab")
        capture_demo(project, Controls(), lambda status: None, lambda project, take: None)
        _walk(app, project, options)


def _walk(app: QApplication, project: Path, options: argparse.Namespace) -> None:
    window = Window()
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
        widget.grab().save(str(options.out / f"{name}.png"))

    shoot("start")
    use_preset(stored := Project(project), "surveillance")
    for name, light in zip(stored.scenes(), ("natural", "6000 K", "infrared"), strict=False):
        stored.describe_scene(
            name, {"space": "small", "items": "sparse", "light": light, "angle": "eye"}
        )
    reference = references_in_use(stored, [1])[0]
    Labeller(stored, reference).click("crate", [(440, 290, True)])
    context.open(project)
    wait()
    window.turn_to(window.rig)
    for name, driver, port in (("fog", "enttec-pro", "COM3"), ("suction", "lcus", "COM4")):
        window.rig.outputs[name].fields["driver"].setCurrentText(driver)
        window.rig.outputs[name].fields["port"].setCurrentText(port)
    window.rig.outputs["fog"].fields["profile"].setCurrentText("antari-z1500")
    window.rig.preview.click()
    wait(lambda: window.rig.view.image)
    shoot("rig")
    window.turn_to(window.capture)
    window.notice.hide()
    setup = window.capture.setup
    setup.scene.setCurrentText("Workshop")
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
    window.notice.hide()
    window.turn_to(window.review)
    window.review.show_take(2)
    wait()
    window.review.viewer.step(3)
    shoot("review")
    window.review.thresholds.show()
    shoot("thresholds", window.review.thresholds)
    window.review.thresholds.close()
    window.turn_to(window.dataset)
    shoot("dataset")
    importer = window.dataset.takes.importer
    importer.sources.addItems(["D:/card/part 1.mp4", "D:/card/part 2.mp4"])
    importer.join.setChecked(True)
    importer.show()
    shoot("import", importer)
    importer.close()
    window.dataset.tabs.setCurrentIndex(1)
    shoot("plan")
    window.dataset.tabs.setCurrentIndex(3)
    window.dataset.findChild(LabelsTab).name.setCurrentText("crate")
    shoot("labels")
    window.close()
    wait(lambda: not window.isVisible())


if __name__ == "__main__":
    main()
