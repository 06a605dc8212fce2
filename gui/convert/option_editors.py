"""A control for each kind of option, kept in step with the choices."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from PySide6.QtWidgets import QLineEdit, QWidget

from ...core.model.encodings import ENCODINGS
from ...core.model.errors import UsageError
from ...core.model.language import N_, tr
from ...core.model.option import parse_option, spell_option
from ...core.model.options import OPTIONS
from ...core.workspace.convert.choices import Choices
from ...core.workspace.convert.draft import DEFAULTS, NAMING_COLUMNS, PARTS_OF_LABELS
from ...core.workspace.convert.shares import parse_shares, show_shares
from ..widgets.controls import named, switch
from ..widgets.path_field import PathField
from ..widgets.value_boxes import Choice, ListOpeningEdit, set_quietly, spinner
from .key_renames import KeyRenames

# What an option means when it is left empty, where that is not "Automatic".
_UNSET_TITLES = {
    "split": N_("As in the labels"),
    "resize": N_("Keep the size"),
    "group_pattern": N_("Only identical images"),
    "max_side": N_("No limit"),
    "count": N_("All"),
    "levels": N_("Off"),
    "pad_text": N_("Off"),
}
# Values that spare the user an option's syntax: each as it would be typed, with its title.
_PRESETS: dict[str, Mapping[str, str]] = {
    "encoding": ENCODINGS,
    "resize": {size: size for size in ("227x227", "224x224", "299x299", "128x128", "64x64", "32x32")},
    "levels": {levels: levels for levels in ("0:255", "0:1023", "0:4095", "0:16383", "0:65535", "0:1", "-1:1")},
    "split": {
        shares: show_shares(parse_shares(shares))
        for shares in ("train=80,val=20", "train=90,val=10", "train=70,val=15,test=15")
    },
    "group_pattern": {
        r"^(.*)/": N_("Images in one folder"),
        r"^(.*)[_-]": N_("Same name up to its last _ or -"),
        r"(?:^|/)([^/_-]+)[_-][^/]*$": N_("Same name up to its first _ or -"),
    },
}


class _Control(NamedTuple):
    """A widget, and the function that makes it show a value of its option."""

    widget: QWidget
    show: Callable[[Any], object]


class OptionEditor:
    """Makes the `widget` for one field of the job, which shows the field's value in `choices` and changes it there.

    A combo box is made wide enough for so many `characters`.
    """

    def __init__(self, field: str, choices: Choices, characters: int = 12) -> None:
        self.option = OPTIONS[field]
        self.title = tr(self.option.title)
        self._tip = tr(self.option.help)
        self._choices = choices
        self._default = getattr(DEFAULTS, field)
        self._guess: Any = None
        self._own_unset_title: str | None = None
        self._columns: Sequence[str] = ()
        self._control = self._make_control(characters)
        self.widget = self._control.widget
        choices.options_changed.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        self._control.show(self._value)

    def show_guess(self, guess: object) -> None:
        """Show what “Automatic” has turned out to mean. While the option is set, there is no guess to show."""
        self._guess = guess if self._value in (None, ()) else None
        self.refresh()

    def set_unset_title(self, title: str | None) -> None:
        """Say otherwise than usual what no value means. None goes back to the usual."""
        if title != self._own_unset_title:
            self._own_unset_title = title
            self.refresh()

    def offer_columns(self, names: Sequence[str]) -> None:
        """Give an option that names columns those to choose from."""
        self._columns = names
        self.refresh()

    @property
    def _value(self) -> Any:
        return getattr(self._choices.values, self.option.field)

    def _set(self, value: object) -> None:
        if self.option.field in PARTS_OF_LABELS:  # These change what is written, as the offers beside the grid do.
            self._choices.edit(self.option.title, **{self.option.field: value})
        else:
            self._choices.set(**{self.option.field: value})

    def _set_text(self, text: str) -> None:
        """Set the option to what was typed. A text that is no value is taken back, and the user is told why."""
        try:
            self._set(self._parse(text))
        except UsageError as error:
            self.refresh()
            self._choices.refused.emit(error)

    def _parse(self, text: str) -> object:
        """The value that a typed text stands for. Raises UsageError."""
        if not text.strip():
            return self._default
        if self.option.kind == "shares":
            return parse_shares(text)
        return parse_option(self.option, text.strip())

    def _format(self, value: object) -> str:
        """A value as it would be typed."""
        return ", ".join(spell_option(self.option, value))

    def _unset_title(self) -> str:
        """What the control says while the option has no value."""
        if self._own_unset_title:
            return self._own_unset_title
        if self.option.field in _UNSET_TITLES:
            return tr(_UNSET_TITLES[self.option.field])
        if self._guess is None:
            return tr("Automatic")
        titles = self.option.choices or _PRESETS.get(self.option.field, {})
        guess = tr(titles[self._guess]) if self._guess in titles else self._guess
        return tr("{guess} (automatic)", guess=guess)

    def _make_control(self, characters: int) -> _Control:
        match self.option.kind:
            case "switch":
                return self._check_box()
            case "choice":
                return self._combo_box(characters)
            case "number":
                return self._spin_box()
            case "file" | "records":
                return self._file_field()
            case "pairs":
                renames = KeyRenames(self.title, self._tip, self._set)
                return _Control(renames, renames.show_renames)
            case "names":
                return self._columns_box(characters)
            case _ if self.option.field in NAMING_COLUMNS:
                return self._column_box(characters)
            case _ if self.option.field in _PRESETS:
                return self._editable_combo_box(characters)
            case _:
                return self._text_field()

    def _check_box(self) -> _Control:
        box = switch(self.title, self._set, self._tip)
        return _Control(box, box.setChecked)

    def _combo_box(self, characters: int) -> _Control:
        box = Choice(self.title, self._set, self._tip, characters)

        def show(value: object) -> None:
            titles = {choice: tr(title) for choice, title in self.option.choices.items()}
            if self._default is None:
                titles = {None: self._unset_title()} | titles
            box.offer(titles, value)

        return _Control(box, show)

    def _column_box(self, characters: int) -> _Control:
        box = Choice(self.title, self._set, self._tip, characters)

        def show(chosen: str | None) -> None:
            box.offer({None: tr("None")} | {name: name for name in (*self._columns, chosen) if name}, chosen)

        return _Control(box, show)

    def _columns_box(self, characters: int) -> _Control:
        """Picking a column ticks it, or takes its tick away. The first entry names the ticked ones in their order."""

        def toggle(name: str | None) -> None:
            others = tuple(other for other in self._value if other != name)
            self._set(others if name is None or name in self._value else (*others, name))

        box = Choice(self.title, toggle, self._tip, characters)

        def show(chosen: Sequence[str]) -> None:
            unset = self._unset_title() if self._guess else tr("None")
            titles = {name: f"✓ {name}" if name in chosen else name for name in (*self._columns, *chosen)}
            box.offer({None: ", ".join(chosen) or unset} | titles)

        return _Control(box, show)

    def _spin_box(self) -> _Control:
        """For an option that can be unset, the box goes one below the lowest value, and that step stands for None."""
        lowest, highest = self.option.limits
        can_be_unset = self._default is None
        minimum = lowest - 1 if can_be_unset else lowest

        def set_number(number: int) -> None:
            self._set(None if number < lowest else number)

        box = spinner(self.title, minimum, highest, set_number, self._tip)

        def show(value: int | None) -> None:
            box.setSpecialValueText(self._unset_title() if can_be_unset else "")
            set_quietly(box, minimum if value is None else value)

        return _Control(box, show)

    def _file_field(self) -> _Control:
        if self.option.kind == "records":
            field = PathField(self.title, tr("Those at the output, if any"), files=True, folder=True)
        else:
            field = PathField(self.title, tr("None"), files=True)
        named(field.edit, self.title, self._tip)
        field.chosen.connect(lambda paths: self._set(paths[0] if paths else None))
        return _Control(field, lambda path: field.show_paths([path] if path else []))

    def _text_field(self) -> _Control:
        edit = named(QLineEdit(), self.title, self._tip)
        edit.editingFinished.connect(lambda: self._set_text(edit.text()))

        def show(value: object) -> None:
            edit.setText(self._format(value))
            edit.setPlaceholderText(self._unset_title())

        return _Control(edit, show)

    def _editable_combo_box(self, characters: int) -> _Control:
        """A list of presets that also takes a typed value. Each entry stands for a text, as it would be typed."""
        box = Choice(self.title, self._set_text, self._tip, characters)
        edit = ListOpeningEdit(box)
        box.setLineEdit(edit)
        box.setInsertPolicy(box.InsertPolicy.NoInsert)
        box.setCompleter(None)  # type: ignore[arg-type]

        def set_typed_text() -> None:
            if box.findText(edit.text()) < 0:  # The title of a preset is no value.
                self._set_text(edit.text())

        edit.editingFinished.connect(set_typed_text)

        def show(value: Any) -> None:
            text = self._format(value)
            presets = {preset: tr(title) for preset, title in _PRESETS[self.option.field].items()}
            titles = {"": self._unset_title()} | presets
            titles.setdefault(text, show_shares(value) if self.option.kind == "shares" else text)
            box.offer(titles, text)
            edit.setCursorPosition(0)

        return _Control(box, show)
