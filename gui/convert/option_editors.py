"""A control for each kind of option, kept in step with the choices."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from ...core.model.errors import UsageError
from ...core.model.job import Job
from ...core.model.language import N_, tr
from ...core.model.option import REPEATED, Option, parse_option, spell_option
from ...core.model.options import OPTIONS
from ...core.workspace.choices import Choices
from ..widgets.controls import Choice, named, set_quietly, spinner, switch
from ..widgets.path_field import PathField

# What an option means when it is left empty, and ready-made values that spare the user its syntax.
_UNSET = {
    "split": N_("As in the labels"),
    "resize": N_("Keep the size"),
    "group_pattern": N_("Only identical images"),
    "max_side": N_("No limit"),
    "count": N_("All"),
    "pad_text": N_("Off"),
}
_READY_MADE: dict[str, Mapping[str, str]] = {
    "encoding": {name: name for name in ("utf-8", "utf-16", "gb18030", "big5", "cp932", "cp1252")},
    "resize": {size: size for size in ("227x227", "224x224", "299x299", "128x128", "64x64", "32x32")},
    "split": {shares: shares for shares in ("train=80,val=20", "train=90,val=10", "train=70,val=15,test=15")},
    "group_pattern": {
        r"^(.*)/": N_("Images in one folder"),
        r"^(.*)[_-]": N_("Same name up to its last _ or -"),
        r"(?:^|/)([^/_-]+)[_-][^/]*$": N_("Same name up to its first _ or -"),
    },
}
Shower = Callable[[Any, Any], object]  # Gets the option's value, and what was guessed for it.


def _automatic(option: Option, guess: Any) -> str:
    if option.field in _UNSET:
        return tr(_UNSET[option.field])
    if guess is None:
        return tr("Automatic")
    return tr("{guess} (automatic)", guess=tr(option.choices.get(guess, str(guess))))


class _ListOpeningEdit(QLineEdit):
    """A click on “Automatic” or the like opens the list, as it does in the boxes that take no typing."""

    def __init__(self, box: Choice) -> None:
        super().__init__()
        self._box = box

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        if event.button() == Qt.MouseButton.LeftButton and self.text() == self._box.itemText(0):
            self.selectAll()
            self._box.showPopup()


class OptionEditor:
    def __init__(self, field: str, choices: Choices, characters: int = 12) -> None:
        self.option, self._choices, self._characters = OPTIONS[field], choices, characters
        self.title, self._tip = tr(self.option.title), tr(self.option.help)
        self._default, self._guess = getattr(Job("."), field), None
        makers = {"switch": self._switch, "choice": self._choice, "number": self._number, "file": self._file}
        self.widget, self._show = makers.get(
            self.option.kind, self._ready_made if field in _READY_MADE else self._text
        )()
        choices.options_changed.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        self._show(getattr(self._choices.values, self.option.field), self._guess)

    def show_guess(self, guess: Any) -> None:
        self._guess = guess if getattr(self._choices.values, self.option.field) is None else None
        self.refresh()

    def _set(self, value: Any) -> None:
        self._choices.set(**{self.option.field: value})

    def _set_typed(self, text: str) -> None:
        typed = [part.strip() for part in text.split(",")] if self.option.kind in REPEATED else text.strip()
        try:
            self._set(parse_option(self.option, typed) if text.strip() else self._default)
        except UsageError as error:
            self.refresh()
            self._choices.refused.emit(error)

    def _spelt(self, value: Any) -> str:
        return ", ".join(spell_option(self.option, value))

    def _switch(self) -> tuple[QWidget, Shower]:
        box = switch(self.title, self._set, self._tip)
        return box, lambda value, _: box.setChecked(value)

    def _choice(self) -> tuple[QWidget, Shower]:
        box = Choice(self.title, self._set, self._tip, self._characters)

        def show(value: Any, guess: Any) -> None:
            unset = {None: _automatic(self.option, guess)} if self._default is None else {}
            box.offer(unset | {key: tr(text) for key, text in self.option.choices.items()}, value)

        return box, show

    def _number(self) -> tuple[QWidget, Shower]:
        low, high = self.option.limits
        unset = low - 1 if self._default is None else None
        box = spinner(
            self.title,
            low if unset is None else unset,
            high,
            lambda value: self._set(None if value == unset else value),
            self._tip,
        )

        def show(value: Any, guess: Any) -> None:
            box.setSpecialValueText("" if unset is None else _automatic(self.option, guess))
            set_quietly(box, unset if value is None and unset is not None else value)

        return box, show

    def _file(self) -> tuple[QWidget, Shower]:
        field = PathField(self.title, tr("None"), files=True)
        named(field.edit, self.title, self._tip)
        field.chosen.connect(lambda paths: self._set(paths[0] if paths else None))
        return field, lambda value, _: field.show_paths([value] if value else [])

    def _text(self) -> tuple[QWidget, Shower]:
        edit = named(QLineEdit(), self.title, self._tip)
        edit.editingFinished.connect(lambda: self._set_typed(edit.text()))

        def show(value: Any, guess: Any) -> None:
            edit.setText(self._spelt(value))
            edit.setPlaceholderText(
                self.option.metavar or "" if self.option.kind in REPEATED else _automatic(self.option, guess)
            )

        return edit, show

    def _ready_made(self) -> tuple[QWidget, Shower]:
        box = Choice(self.title, self._set_typed, self._tip, self._characters)
        box.setLineEdit(edit := _ListOpeningEdit(box))
        box.setInsertPolicy(box.InsertPolicy.NoInsert)
        box.setCompleter(None)  # type: ignore[arg-type]

        def take_typed() -> None:
            if box.findText(edit.text()) < 0:  # A ready-made title is no value.
                self._set_typed(edit.text())

        edit.editingFinished.connect(take_typed)

        def show(value: Any, guess: Any) -> None:
            text, ready = self._spelt(value), {key: tr(title) for key, title in _READY_MADE[self.option.field].items()}
            box.offer(
                {"": _automatic(self.option, guess)} | ready | ({text: text} if text and text not in ready else {}),
                text,
            )
            edit.setCursorPosition(0)

        return box, show
