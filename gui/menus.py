"""The menu bar. One of its menus lists every action of the page that is in sight."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu, QMenuBar, QWidget

from gui.context import AppContext
from gui.theme import THEMES, apply_theme
from gui.widgets.controls import literal

_GROUPED = {"Viewer": "Go and select", "PairPanel": "Picture"}
"""The actions within these kinds of widget have a menu of their own."""


def page_actions(page: QWidget) -> list[tuple[QWidget, QAction]]:
    """Return the actions that are in sight on a page, each with its owner."""
    return [
        (owner, action)
        for owner in (*page.findChildren(QWidget), page)
        if owner.isVisible() and owner.window() is page.window()
        for action in owner.actions()
        if action.text()
    ]


def _group(owner: QWidget | None) -> str:
    while owner and type(owner).__name__ not in _GROUPED:
        owner = owner.parentWidget()
    return _GROUPED[type(owner).__name__] if owner else ""


def _fill(menu: QMenu, actions: Iterable[QAction | None]) -> None:
    for action in actions:
        menu.addAction(action) if action else menu.addSeparator()


class Menus(QMenuBar):
    """Each list of actions has None where a line goes."""

    def __init__(
        self,
        context: AppContext,
        file: list[QAction | None],
        view: list[QAction | None],
        assistance: list[QAction | None],
    ) -> None:
        super().__init__()
        self._context, self._page = context, self.window()
        files, views = self.addMenu("&File"), self.addMenu("&View")
        _fill(files, file[:2])
        self._recent = files.addMenu("Recent projects")
        self._recent.aboutToShow.connect(self._list_recent)
        _fill(files, file[2:])
        _fill(views, view)
        themes, one_of = views.addMenu("Theme"), QActionGroup(self)
        for name in THEMES:
            action = one_of.addAction(themes.addAction(name, partial(self._choose_theme, name)))
            action.setCheckable(True)
            action.setChecked(name == context.memory.value("theme", THEMES[0]))
        self.page_menu = self.addMenu("")
        self.page_menu.aboutToShow.connect(self._list_page)
        _fill(self.addMenu("&Help"), assistance)

    def follow(self, name: str, page: QWidget) -> None:
        """Offer the actions of this page."""
        self._page = page
        self.page_menu.setTitle(f"&{name}")

    def _list_page(self) -> None:
        self.page_menu.clear()
        groups = {"": self.page_menu}
        for owner, action in sorted(page_actions(self._page), key=lambda it: bool(_group(it[0]))):
            if (name := _group(owner)) not in groups:
                groups[name] = self.page_menu.addMenu(name)
            # The key only shows here. It belongs to the page, and rests while that is hidden.
            words = f"{action.text()}\t{action.shortcut().toString()}"
            entry = groups[name].addAction(words, action.trigger)
            entry.setEnabled(owner.isEnabled() and action.isEnabled())

    def _list_recent(self) -> None:
        self._recent.clear()
        for folder in self._context.recent():
            self._recent.addAction(literal(folder), partial(self._context.open, Path(folder)))

    def _choose_theme(self, name: str) -> None:
        self._context.memory.setValue("theme", name)
        apply_theme(name)
