"""The folded-away options: a side panel for reading, and one for writing."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QScrollArea, QWidget

from ...core.model.labels import DetectedFormat
from ...core.model.language import N_, tr
from ...core.model.options import ROLES
from ...core.workspace.choices import Choices
from ..widgets.controls import Choice, column, holder, label, tab_through, tooltip
from .option_editors import OptionEditor

_TABLE = "separator", "header_line", "sheet"
_READING = (
    "box_format",
    "box_units",
    "label_map",
    "multi_label",
    "stored_frame",
    "drop_duplicates",
    "start",
    "count",
    "check",
    "strict",
)
_WRITING = (
    "layout", "resize", "fit", "max_side", "quality", "group_pattern", "shuffle", "seed", "shards", "compression", "index",
    "charset", "pad_text", "rename_keys", "workers",
)  # fmt: skip
_WORDY = "format", "box_format", "box_units", "group_pattern"  # Their choices need the panel's whole width.
_MAX_COLUMNS_SHOWN = 60


def _form() -> QFormLayout:
    form = QFormLayout()
    form.setContentsMargins(0, 0, 0, 0)
    form.setFieldGrowthPolicy(form.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return form


class _Panel(QScrollArea):
    def __init__(self, choices: Choices) -> None:
        super().__init__()
        self._choices = choices
        self.editors: dict[str, OptionEditor] = {}
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * 46 + 20)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.hide()

    def _fill(self, title: str, *parts: QWidget) -> None:
        self.setAccessibleName(title)
        self.setWidget(holder(column(label(title, "title"), *parts, None, margin=4)))

    def _section(self, fields: Iterable[str]) -> QWidget:
        form = _form()
        for field in fields:
            editor = self.editors[field] = OptionEditor(field, self._choices, characters=6)
            editor.widget.setMinimumWidth(80)
            if editor.option.kind == "switch":
                form.addRow(editor.widget)
            elif field in _WORDY:
                form.addRow(label(editor.title))
                form.addRow(editor.widget)
            else:
                form.addRow(self._caption(editor.title), editor.widget)
        return holder(form)

    def _caption(self, text: str) -> QWidget:
        caption, width = label(), self.fontMetrics().horizontalAdvance("0") * 16
        caption.setText(self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, width))
        caption.setFixedWidth(width)
        caption.setToolTip(tooltip(text))
        return caption


class ReadingPanel(_Panel):
    def __init__(self, choices: Choices) -> None:
        super().__init__(choices)
        self._columns = _form()
        self.roles: list[Choice] = []
        first = self._section(["format", "encoding"])
        self._table = holder(column(self._section(_TABLE), self._columns))
        self._fill(tr("Import settings"), first, self._table, self._section(_READING))

    def recognise(self, found: DetectedFormat | None) -> None:
        """After a failure the columns stay as they are, so that a wrong role can be taken back."""
        if found is None:
            self._table.show()
            return
        for field, editor in self.editors.items():
            editor.show_guess(found.labels.format if field == "format" else found.settings.get(field))
        self._table.setVisible(found.labels.format in ("table", "list"))
        while self._columns.rowCount():
            self._columns.removeRow(0)
        self._given, self.roles = list(found.settings.get("columns", ())), []
        for place, (title, role) in enumerate(zip(found.column_titles[:_MAX_COLUMNS_SHOWN], self._given, strict=False)):
            name = f"{place + 1}: {title}"
            box = Choice(name, partial(self._set_role, place), tr("What this column holds."), 6)
            self.roles.append(box.offer({key: tr(text) for key, text in ROLES.items()}, role))
            self._columns.addRow(self._caption(name), box)
        tab_through(self.editors[_TABLE[-1]].widget, *self.roles)

    def _set_role(self, place: int, role: str) -> None:
        if role not in ("ignore", "class", "onehot") and role in self._given:  # The two columns swap.
            other = self._given.index(role)
            self._given[other] = self._given[place]
            if other < len(self.roles):
                self.roles[other].setCurrentIndex(list(ROLES).index(self._given[other]))
        self._given[place] = role
        self._choices.edit(N_("Change a column's role"), columns=tuple(self._given))


class WritingPanel(_Panel):
    def __init__(self, choices: Choices) -> None:
        super().__init__(choices)
        self._fill(tr("More options"), self._section(_WRITING))
