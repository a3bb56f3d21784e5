"""Drives the real window as a technician would."""

import numpy as np
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QFileDialog,
    QInputDialog,
)

from gui.window import Window
from hardware.rig import Rig
from tests.helpers.rigs import SMALL_CAMERA

Key, Held, LEFT = Qt.Key, Qt.KeyboardModifier, Qt.MouseButton.LeftButton


class Technician:
    def __init__(self, qtbot):
        self.qtbot = qtbot
        self.arrive()

    def arrive(self):
        self.window = Window()
        self.context, self.viewer = self.window.context, self.window.review.viewer
        self.window.show()

    def leave(self):
        self.window.close()
        self.wait(lambda: not self.window.isVisible())
        self.window.deleteLater()

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)

    def rest(self):
        self.wait(
            lambda: (
                not self.context.reader.busy
                and not any(worker.busy for worker in self.context.workers)
            )
        )

    def find(self, kind):
        return self.wait(lambda: self.shown(kind)) or self.shown(kind)[0]

    def shown(self, kind):
        return [widget for widget in self.window.findChildren(kind) if widget.isVisible()]

    def button(self, text):
        def usable():
            named = [
                candidate
                for candidate in self.shown(QAbstractButton)
                if text in (candidate.accessibleName(), candidate.text())
            ]
            return [candidate for candidate in named if candidate.isEnabled()]

        self.wait(usable)
        return usable()[0]

    def click(self, text):
        self.qtbot.mouseClick(self.button(text), LEFT)

    def pick(self, words):
        """Choose an entry of the page's menu."""
        menu = self.window.menus.page_menu
        menu.aboutToShow.emit()
        entries = [
            *menu.actions(),
            *(entry for sub in menu.actions() if sub.menu() for entry in sub.menu().actions()),
        ]
        entry = next(entry for entry in entries if entry.text().split("\t")[0] == words)
        assert entry.isEnabled()
        entry.trigger()

    def type_in(self, text):
        dialog = self.find(QInputDialog)
        dialog.setTextValue(text)
        dialog.accept()
        self.rest()

    def open(self, project):
        self.context.open(project.root)
        self.wait(lambda: self.context.project and self.context.root == project.root)
        self.rest()

    def press(self, key, held=Held.NoModifier):
        self.window.activateWindow()
        self.wait(self.window.isActiveWindow)
        self.qtbot.keyClick(self.window, key, held)

    def choose(self, path):
        dialog = self.find(QFileDialog)
        dialog.selectFile(str(path))
        dialog.filesSelected.emit([str(path)])
        dialog.close()
        self.wait(lambda: self.context.project)
        self.rest()

    def start_take(self, scene):
        self.click("Capture")
        setup = self.window.capture.setup
        setup.scene.setCurrentText(scene)
        self.click("1. Check the scene")
        self.wait(lambda: "Steady" in setup.findings.text())
        assert not setup.start.isEnabled() and "⚠" not in setup.findings.text()
        setup.ready.click()
        self.click("3. Start the take")

    def use_rig(self, folder, fog, camera=SMALL_CAMERA):
        self.context.open(folder, create=True)
        self.wait(lambda: self.context.project)
        self.rest()
        self.context.rig = Rig.model_validate({"camera": camera, "fog": fog})
        self.context.rig_changed.emit()

    def drop(self, path):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path))])
        self.window.dropEvent(
            QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, LEFT, Held.NoModifier)
        )

    def kept_on_screen(self):
        return [row.ordinal for row in self.viewer.grid.shown if row.status == "kept"]

    def picture_on_screen(self):
        self.wait(lambda: self.viewer.pair.exact and self.viewer.pair.clean)
        images = self.viewer.pair.smoky, self.viewer.pair.clean
        return [
            np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3]
            for image in images
        ]
