"""Menus that open at the mouse."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QMenu, QWidget

Commands = Mapping[str, Callable[[], object]]
_MAX_TITLE_CHARACTERS = 60


def add_commands(menu: QMenu, commands: Commands) -> None:
    """Add an entry for each title. The titles may hold the user's own text."""
    for title, command in commands.items():
        shortened = title if len(title) <= _MAX_TITLE_CHARACTERS else f"{title[:_MAX_TITLE_CHARACTERS]}…"
        action = menu.addAction(shortened.replace("&", "&&").replace("\t", " "))
        action.triggered.connect(lambda _checked=False, command=command: command())


def context_menu(parent: QWidget, *sections: Commands) -> QMenu:
    """A menu with lines between its sections, which deletes itself once it has been shown."""
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for commands in sections:
        add_commands(menu, commands)
        menu.addSeparator()
    return menu


def open_menu(parent: QWidget, place: QPoint, *sections: Commands) -> None:
    if any(sections):
        context_menu(parent, *sections).popup(place)
