"""The manual in a window, and About."""

import re
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QTextDocument
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from gui.widgets.basics import column, row
from gui.widgets.controls import button
from gui.widgets.dialogs import show_text
from smokekit.log import log_file
from smokekit.version import VERSION

_INSTALLED, _IN_A_CLONE = Path(__file__).with_name("manual"), Path(__file__).parents[1] / "docs"
_PICTURE_WIDTH = 860
_UNKNOWN = QTextDocument.ResourceType.UnknownResource


class _Browser(QTextBrowser):
    def doSetSource(self, name: QUrl | str, type: QTextDocument.ResourceType = _UNKNOWN) -> None:
        super().doSetSource(name, type)
        block = self.document().begin()
        while block.isValid():
            anchor = re.sub(r"[^\w -]", "", block.text().lower()).replace(" ", "-")
            if block.blockFormat().headingLevel() and anchor == QUrl(name).fragment():
                top = self.document().documentLayout().blockBoundingRect(block).top()
                self.verticalScrollBar().setValue(round(top))
            block = block.next()

    def loadResource(self, type: int, name: QUrl | str) -> object:
        found = super().loadResource(type, name)
        if type != QTextDocument.ResourceType.ImageResource.value:
            return found
        picture = QImage.fromData(found)
        width = min(picture.width(), _PICTURE_WIDTH)
        return picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)


def show_manual(parent: QWidget, page: str) -> None:
    """Show a page of the manual, such as `guide`. It needs no network."""
    dialog, browser = QDialog(parent), _Browser(openExternalLinks=True)
    dialog.setWindowTitle("Smokepair's manual")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    folder = _INSTALLED if _INSTALLED.is_dir() else _IN_A_CLONE
    browser.setSearchPaths([str(folder)])
    browser.setSource(QUrl(f"{page}.md"))
    back = button("Back", browser.backward, "Alt+Left", icon="chevron-left")
    dialog.setLayout(column(browser, row(back, None, button("Close", dialog.close))))
    dialog.resize(_PICTURE_WIDTH + 80, 680)
    dialog.show()


def show_about(parent: QWidget) -> None:
    """Show the version, the licence and where the log is."""
    show_text(
        parent,
        "About Smokepair",
        f"Smokepair {VERSION}\n\n"
        "It records smoke over a still scene, and pairs each smoky frame with its clean one.\n\n"
        "It is under the MIT licence. It uses Qt, FFmpeg and Material Design Icons, which have "
        f"licences of their own.\n\nThe log is in {log_file()}.",
        (560, 260),
    )
