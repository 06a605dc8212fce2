"""The keys of the editor and of the large view. Most are labelImg's."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QKeyCombination, QPoint, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from ...core.model.language import N_, tr
from ...core.workspace.convert.open_image import OpenImage


class Binding(NamedTuple):
    """What some keys do. The help names the first `listed` of them; the rest are other ways to press the same."""

    title: str
    keys: tuple[str, ...]
    listed: int = 1


Commands = dict[Binding, Callable[[], object]]

PREVIOUS = Binding(N_("Previous image"), ("A", "Left", "PgUp"), listed=3)
NEXT = Binding(N_("Next image"), ("D", "Right", "PgDown"), listed=3)
DRAW = Binding(N_("Draw a box"), ("W",))
NEXT_BOX = Binding(N_("Select the next or the previous box"), ("Tab", "Shift+Tab"), listed=2)
SELECT_ALL = Binding(N_("Select all boxes"), ("Ctrl+A",))
CHANGE_CLASS = Binding(N_("Change the class"), ("Ctrl+E",))
DUPLICATE = Binding(N_("Duplicate the selected boxes"), ("Ctrl+D",))
DELETE = Binding(N_("Delete the selected boxes"), ("Del", "Backspace"))
ACCEPT = Binding(N_("Save the text, and go to the next image"), ("Return", "Enter"))
ACCEPT_AND_BACK = Binding(N_("Save the text, and go to the previous image"), ("Shift+Return", "Shift+Enter"))
ZOOM_IN = Binding(N_("Zoom in"), ("Ctrl++", "Ctrl+=", "Ctrl+Shift++", "Ctrl+Shift+="))
ZOOM_OUT = Binding(N_("Zoom out"), ("Ctrl+-",))
FIT = Binding(N_("Fit the image"), ("Ctrl+F", "Ctrl+0"))
UNDO = Binding(N_("Undo"), ("Ctrl+Z",))
REDO = Binding(N_("Redo"), ("Ctrl+Shift+Z", "Ctrl+Y"))
ESCAPE = Binding(N_("Cancel, deselect, or go back to the grid"), ("Esc",))
ENTER = Binding("", ("Return", "Enter"))
DIGITS = [Binding("", (str(digit), f"Shift+{digit}")) for digit in range(1, 10)]  # French keyboards need Shift.

_DIRECTIONS = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, -1), "Down": (0, 1)}
_NUDGE_PX = {"": 1, "Shift+": 10}
# For each combination of keys: how far it goes across and down, and whether it resizes rather than moves.
NUDGES = {
    Binding("", (f"{control}{shift}{arrow}",)): (x * pixels, y * pixels, bool(control))
    for control in ("", "Ctrl+")
    for shift, pixels in _NUDGE_PX.items()
    for arrow, (x, y) in _DIRECTIONS.items()
}


def is_pressed(binding: Binding, event: QKeyEvent) -> bool:
    modifiers = event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
    pressed = QKeySequence(QKeyCombination(modifiers, Qt.Key(event.key())))
    return any(pressed == QKeySequence(key) for key in binding.keys)


def key_names(binding: Binding) -> str:
    """The keys as this system writes them."""
    native = QKeySequence.SequenceFormat.NativeText
    return ", ".join(QKeySequence(key).toString(native) for key in binding.keys[: binding.listed])


def with_keys(binding: Binding) -> str:
    """A button's tooltip."""
    return f"{tr(binding.title)} ({key_names(binding)})"


def editor_keys() -> list[tuple[str, str]]:
    """Each key, or group of keys, with what it does."""

    def rows(*bindings: Binding) -> list[tuple[str, str]]:
        return [(key_names(binding), tr(binding.title)) for binding in bindings]

    return [
        *rows(PREVIOUS, NEXT, DRAW),
        (tr("W, then Enter"), tr("Add a box in the middle of the view")),
        *rows(NEXT_BOX, SELECT_ALL),
        (tr("Arrow keys"), tr("Move the selected boxes by one pixel, or by ten with Shift")),
        (tr("Ctrl+arrow keys"), tr("Resize the selected boxes")),
        *rows(CHANGE_CLASS, DUPLICATE, DELETE),
        ("1 – 9", tr("Give the image one of the first nine classes")),
        *rows(ACCEPT, ACCEPT_AND_BACK, ZOOM_IN, ZOOM_OUT, FIT, ESCAPE),
    ]


def looking_hint() -> str:
    return tr("A, D: previous, next image  ·  Wheel: zoom  ·  Drag: move  ·  Ctrl+F: fit  ·  Esc: back")


def hint_for(image: OpenImage, is_drawing: bool) -> str:
    """The keys that matter most at this moment, in one line."""
    if not image.can_edit:
        return tr("Nothing can be changed until the work in progress has ended.")
    if image.has_text:
        return tr("Enter: save and go on  ·  Page Up, Page Down: previous, next image  ·  Esc: back")
    if image.has_own_classes:
        return tr("1 to 9: choose a class  ·  Enter: find or make a class  ·  A, D: previous, next image  ·  Esc: back")
    if not image.has_boxes:
        return looking_hint()
    if is_drawing:
        return tr("Drag across the object  ·  Enter: a box in the middle  ·  Esc: cancel")
    if image.selected:
        return tr(
            "Arrows: move  ·  Ctrl+arrows: resize  ·  Ctrl+E: class  ·  Ctrl+D: duplicate  ·  Delete: delete  ·  Esc: deselect"
        )
    return tr(
        "W: draw a box  ·  Tab: select a box  ·  A, D: previous, next image  ·  Wheel: zoom  ·  Ctrl+F: fit  ·  Esc: back"
    )


def show_menu(parent: QWidget, point: QPoint, commands: Commands) -> None:
    """Offer these commands in a context menu, each with its key."""
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for binding, command in commands.items():
        action = menu.addAction(f"{tr(binding.title)}\t{key_names(binding)}")
        action.triggered.connect(lambda _checked=False, command=command: command())
    menu.popup(point)
