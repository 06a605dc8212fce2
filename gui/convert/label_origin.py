"""“Label comes from”: a column, the folder, or a part of the name, without a regular expression in sight."""

from typing import Literal

from PySide6.QtWidgets import QLineEdit, QWidget

from ...core.model.labels import DetectedFormat
from ...core.model.language import tr
from ...core.workspace.convert.choices import Choices
from ...core.workspace.convert.name_patterns import MAX_NUMBER, SEPARATORS, NameRule, NameRuleKind, recognise_pattern
from ..widgets.controls import column, label, named, row
from ..widgets.value_boxes import Choice, set_quietly, spinner

Origin = int | Literal["labels", "folders"] | NameRuleKind  # A number is the index of a column.

_LABEL_ROLES = ("class", "text", "value")
_SPARE_ROLES = ("ignore", "id")  # A column with such a role could hold the label instead.
_KIND_WIDTH_CHARACTERS = 19
_MAX_TITLE_CHARACTERS = 30
_DEFAULT_CHARACTER_COUNT = 3


class LabelOrigin(QWidget):
    """Controls that say where each image's label is taken from.

    They set the job's `columns`, `format` and `label_pattern`. Only those that the chosen `kind` needs are shown.
    """

    def __init__(self, choices: Choices) -> None:
        super().__init__()
        self._choices = choices
        self._detected: DetectedFormat | None = None

        title = tr("Label comes from")
        kind_tip = tr("Where each image's class or text is taken from.")
        self.kind = Choice(title, self._choose, kind_tip, characters=_KIND_WIDTH_CHARACTERS)

        number_name = tr("Which piece, or how many characters")
        self.number = spinner(number_name, 1, MAX_NUMBER, lambda _: self._set_name_rule(self.kind.value))
        self.number.setToolTip(number_name)

        separator_name = tr("Pieces are parted by")
        self.separator = Choice(separator_name, lambda _: self._set_name_rule("piece"), tip=separator_name)

        pattern_tip = tr("A regular expression whose first group is the label, found in the file's name.")
        self.pattern = named(QLineEdit(), tr("Name pattern"), pattern_tip)
        self.pattern.editingFinished.connect(self._set_typed_pattern)

        self.setLayout(column(label(title), self.kind, row(self.number, self.separator, self.pattern)))
        choices.options_changed.connect(self._refresh)
        self._refresh()

    def recognise(self, detected: DetectedFormat | None, has_plain_labels: bool) -> None:
        """Offer the origins that these labels have. None means that no labels could be read."""
        self._detected = detected
        is_fixed = not has_plain_labels and self._label_column is None  # Only a table offers a box another class.
        self.setVisible(not is_fixed or bool(self._choices.values.label_pattern))
        self._refresh()

    @property
    def _detected_format(self) -> str | None:
        return self._detected.labels.format if self._detected else None

    @property
    def _roles(self) -> list[str]:
        """The role of each column, if the labels are a table."""
        return list(self._detected.settings.get("columns", ())) if self._detected else []

    @property
    def _label_column(self) -> int | None:
        """The index of the column that holds the label, if exactly one does."""
        columns = [index for index, role in enumerate(self._roles) if role in _LABEL_ROLES]
        return columns[0] if len(columns) == 1 else None

    def _refresh(self) -> None:
        pattern = self._choices.values.label_pattern or ""
        rule = recognise_pattern(pattern) if pattern else NameRule("pattern")
        origin = rule.kind if pattern else self._origin_without_pattern()
        self.kind.offer(self._origin_titles(), origin)
        separator_titles = {separator: tr("by “{mark}”", mark=separator) for separator in SEPARATORS}
        self.separator.offer(separator_titles, rule.separator)
        set_quietly(self.number, rule.number)
        self.pattern.setText(pattern)
        self.number.setVisible(origin in ("first", "piece"))
        self.separator.setVisible(origin == "piece")
        self.pattern.setVisible(origin == "pattern")

    def _origin_without_pattern(self) -> Origin:
        if self._label_column is not None:
            return self._label_column
        label_format = self._choices.values.format or self._detected_format
        return "folders" if label_format == "folders" else "labels"

    def _origin_titles(self) -> dict[Origin, str]:
        """Every origin on offer. A table with one label column is offered column by column."""
        titles: dict[Origin, str] = {}
        if self._detected and self._label_column is not None:
            for index, role in enumerate(self._roles):
                if role in _LABEL_ROLES or role in _SPARE_ROLES:
                    title = self._detected.column_titles[index][:_MAX_TITLE_CHARACTERS]
                    titles[index] = tr("Column {number}: {title}", number=index + 1, title=title)
        else:
            titles["labels"] = tr("The label file")
        titles["folders"] = tr("The image's folder")
        titles["first"] = tr("The name's first characters")
        titles["piece"] = tr("A piece of the name")
        titles["pattern"] = tr("A pattern (advanced)")
        return titles

    def _choose(self, origin: Origin) -> None:
        if isinstance(origin, int):
            self._choices.set(columns=self._roles_with_label_in(origin), label_pattern=None)
        elif origin == "folders":
            self._choices.set(format="folders", label_pattern=None)
        elif origin == "labels":
            self._choices.set(format=self._label_file_format(), label_pattern=None)
        else:
            set_quietly(self.number, _DEFAULT_CHARACTER_COUNT if origin == "first" else 1)
            self._set_name_rule(origin)

    def _roles_with_label_in(self, column: int) -> list[str]:
        """The columns' roles, with the label moved to this column and its old column ignored."""
        label_role = next(role for role in self._roles if role in _LABEL_ROLES)
        roles = ["ignore" if role == label_role else role for role in self._roles]
        roles[column] = label_role
        return roles

    def _label_file_format(self) -> str | None:
        """The value of `format` with which a label file is read, rather than the names of folders or images."""
        if self._detected and self._detected_format == "folders" and self._detected.alternatives:
            return self._detected.alternatives[0].format
        chosen = self._choices.values.format
        return None if chosen in ("folders", "filename") else chosen

    def _set_name_rule(self, kind: NameRuleKind) -> None:
        job = self._choices.values
        rule = NameRule(kind=kind, number=self.number.value(), separator=self.separator.value)
        keeps_format = job.label_paths and job.format != "folders"
        self._choices.set(label_pattern=rule.to_pattern(), format=job.format if keeps_format else None)

    def _set_typed_pattern(self) -> None:
        self._choices.set(label_pattern=self.pattern.text() or None)
