"""The window's look, in light and dark."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QAbstractButton, QApplication

from gui.widgets.controls import draw_icon

THEMES = ("Follow the system", "Light", "Dark")

_Role = QPalette.ColorRole
_COLOURS = {  # Light, then dark.
    (_Role.Window,): ("#f3f4f6", "#23262b"),
    (_Role.Base, _Role.ToolTipBase): ("#ffffff", "#191b1f"),
    (_Role.AlternateBase,): ("#f6f8fa", "#1f2227"),
    (_Role.Button,): ("#ffffff", "#33373e"),
    (_Role.WindowText, _Role.Text, _Role.ButtonText, _Role.ToolTipText): ("#1c2128", "#e6e8eb"),
    (_Role.PlaceholderText,): ("#626b77", "#9aa1ab"),
    (_Role.Highlight, _Role.Accent): ("#1f66c7", "#3b7fdc"),
    (_Role.HighlightedText,): ("#ffffff", "#ffffff"),
    (_Role.Link,): ("#1f66c7", "#7db3ff"),
    (_Role.Mid,): ("#c9ced6", "#484d56"),
    (_Role.Midlight,): ("#e4e7ec", "#2c3036"),
}
_DISABLED = "#a0a6af", "#6b717b"
_STYLE = """
QPushButton {{ background: palette(button); border: 1px solid palette(mid); border-radius: 5px; }}
QPushButton {{ padding: 4px 10px; }}
QPushButton[tool=true] {{ padding: 3px; }}
QPushButton:hover, QPushButton:focus {{ border-color: palette(highlight); }}
QPushButton:pressed, QPushButton:checked {{ background: {tint}; border-color: palette(highlight); }}
QPushButton:disabled {{ background: palette(window); }}
QPushButton::menu-indicator {{ subcontrol-position: right center; }}
QPushButton[primary=true]:enabled {{ background: palette(highlight); color: white; border: none; }}
#rail {{ background: palette(midlight); border-radius: 8px; }}
#rail QToolButton {{ background: none; border: none; border-radius: 5px; padding: 6px; }}
#rail QToolButton:checked {{ background: {tint}; font-weight: bold; }}
QTreeView::item {{ height: 22px; }}
QCheckBox::indicator:unchecked, QRadioButton::indicator:unchecked {{
    background: palette(base); border: 1px solid palette(placeholder-text); border-radius: 2px;
}}
QRadioButton::indicator:unchecked {{ border-radius: 6px; }}
QTableView {{ gridline-color: palette(mid); }}
QSplitter::handle {{ background: palette(mid); margin: 3px 0; height: 2px; }}
QGroupBox {{ font-weight: bold; }}
QProgressBar {{ background: palette(midlight); border: none; border-radius: 4px; }}
QProgressBar {{ text-align: center; }}
QProgressBar::chunk {{ background: {bar}; border-radius: 4px; }}
"""


def apply_theme(name: str) -> None:
    """Give the whole program one of `THEMES`."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    system_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    dark = name == "Dark" or (name != "Light" and system_is_dark)
    if app.property("dark") == dark:
        return
    app.setProperty("dark", dark)
    app.setStyle("Fusion")
    palette = QPalette(QColor(_COLOURS[_Role.Button,][dark]), QColor(_COLOURS[_Role.Window,][dark]))
    for roles, colours in _COLOURS.items():
        for role in roles:
            palette.setColor(role, QColor(colours[dark]))
    for role in (_Role.WindowText, _Role.Text, _Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(_DISABLED[dark]))
    app.setPalette(palette)
    tint, bar = (("#cfe0f7", "#8db8f0"), ("#27436b", "#2c62ab"))[dark]
    app.setStyleSheet(_STYLE.format(tint=tint, bar=bar))
    for control in app.allWidgets():
        if isinstance(control, QAbstractButton):
            draw_icon(control)
