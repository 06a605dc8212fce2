"""The folded-away options: a side panel for reading, and one for writing."""

from collections.abc import Collection, Iterable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFormLayout, QScrollArea, QWidget

from ...core.model.errors import StudioError
from ...core.model.labels import DetectedFormat, LabelSet, UnreadTable
from ...core.model.language import N_, tr
from ...core.model.options import ROLES, TABLE_FORMATS
from ...core.workspace.convert.applicable import has_plain_labels, idle_options
from ...core.workspace.convert.choices import Choices
from ...core.workspace.convert.draft import NAMING_COLUMNS, PARTS_OF_LABELS
from ...core.workspace.convert.offers import column_names
from ...core.workspace.convert.preview import Preview
from ..widgets.controls import button, column, holder, label, row, switch, tab_through, tool, tooltip
from ..widgets.value_boxes import Choice
from .encoding_menu import EncodingMenu
from .label_origin import LabelOrigin
from .option_editors import OptionEditor

_FORMAT_FIELDS = ("format", "encoding")
_TABLE_FIELDS = ("separator", "header_line", "sheet")
_READING_FIELDS = (
    "box_format",
    "box_units",
    "label_map",
    "multi_label",
    "stored_frame",
    "levels",
    "drop_duplicates",
    "drop_near_duplicates",
    "start",
    "count",
    "check",
    "strict",
)
_IMAGE_FIELDS = ("resize", "fit", "max_side", "quality")
_WRITING_FIELDS = (
    "base",
    "group_pattern",
    "shuffle",
    "seed",
    "shards",
    "compression",
    "index",
    "charset",
    "pad_text",
    "rename_keys",
    "workers",
)
# Their choices need the panel's whole width.
_WIDE_FIELDS = (
    "task",
    "format",
    "encoding",
    "box_format",
    "box_units",
    *NAMING_COLUMNS,
    "base",
    "group_pattern",
    "rename_keys",
)

_REPEATABLE_ROLES = ("ignore", "class", "onehot", "point", "value")  # Any other role belongs to one column at most.
_MAX_COLUMNS_SHOWN = 60

_PANEL_WIDTH_CHARACTERS = 42
_PANEL_PADDING_PX = 20
_PANEL_MARGIN_PX = 4
_CAPTION_WIDTH_CHARACTERS = 16
_COMBO_BOX_WIDTH_CHARACTERS = 6
_MIN_EDITOR_WIDTH_PX = 80


def _form() -> QFormLayout:
    form = QFormLayout()
    form.setContentsMargins(0, 0, 0, 0)
    form.setFieldGrowthPolicy(form.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return form


class OptionPanel(QScrollArea):
    """A side panel of options, hidden at first. `editors` has the editor of each field of the job that it has.

    Those that do not apply are not shown, nor are others than `only` these.
    """

    close_asked = Signal()

    def __init__(self, choices: Choices, preview: Preview, only: Collection[str] | None = None) -> None:
        super().__init__()
        self._choices = choices
        self._preview = preview
        self._only = only
        self.editors: dict[str, OptionEditor] = {}
        self._form_rows: dict[str, tuple[QFormLayout, range]] = {}
        for event in (self._choices.options_changed, self._preview.labels_parsed, self._preview.failed):
            event.connect(self._hide_idle_options)
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedWidth(self._width_px(_PANEL_WIDTH_CHARACTERS) + _PANEL_PADDING_PX)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.hide()

    def focus_on(self, field: str) -> None:
        """Scroll to a field's control, and give it the keys."""
        control = self.editors[field].widget
        self.ensureWidgetVisible(control)
        control.setFocus()

    def _hide_idle_options(self) -> None:
        idle = idle_options(self._choices.values, self._preview.view)
        for field, (form, rows) in self._form_rows.items():
            for number in rows:
                form.setRowVisible(number, field not in idle and (self._only is None or field in self._only))

    def _width_px(self, characters: int) -> int:
        return characters * self.fontMetrics().horizontalAdvance("0")

    def _set_content(self, title: str, *sections: QWidget) -> None:
        self.setAccessibleName(title)
        heading = row((label(title, "title"), 1), tool("close", tr("Close"), self.close_asked.emit))
        content = column(heading, *sections, None, margin=_PANEL_MARGIN_PX)
        self.setWidget(holder(content))
        self._hide_idle_options()

    def _section(self, fields: Iterable[str]) -> QWidget:
        """A form with an editor for each field. The editors are added to `editors`."""
        form = _form()
        for field in fields:
            editor = OptionEditor(field, self._choices, characters=_COMBO_BOX_WIDTH_CHARACTERS)
            editor.widget.setMinimumWidth(_MIN_EDITOR_WIDTH_PX)
            self.editors[field] = editor
            first_row = form.rowCount()
            if editor.option.kind == "switch":
                form.addRow(editor.widget)
            elif field in _WIDE_FIELDS:
                form.addRow(label(editor.title))
                form.addRow(editor.widget)
            else:
                form.addRow(self._caption(editor.title), editor.widget)
            self._form_rows[field] = (form, range(first_row, form.rowCount()))
        return holder(form)

    def _caption(self, text: str) -> QWidget:
        """A label of fixed width, so that the forms line up. A longer text is elided, and is whole in the tooltip."""
        width_px = self._width_px(_CAPTION_WIDTH_CHARACTERS)
        caption = label(self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, width_px))
        caption.setFixedWidth(width_px)
        caption.setToolTip(tooltip(text))
        return caption


class ReadingPanel(OptionPanel):
    """“Import settings”: how the labels are read.

    `roles` has a combo box for each of a table's first columns. `encodings` is the menu of encodings with previews.
    """

    def __init__(self, choices: Choices, preview: Preview, only: Collection[str] | None = None) -> None:
        super().__init__(choices, preview, only)
        self.origin = LabelOrigin(self._choices)
        self.roles: list[Choice] = []
        self._column_roles: list[str] = []  # Of every column, even those that have no combo box.
        self._roles_form = _form()
        self.encodings = EncodingMenu(self._choices, self)
        task_section = holder(column(self._section(["task"]), self.origin, self._section(PARTS_OF_LABELS)))
        format_editors = self._section(_FORMAT_FIELDS)
        self._encodings_button = button(
            tr("Other encodings…"),
            lambda: self.encodings.open_under(self._encodings_button),
            tr("Shows how the labels' text looks in each encoding."),
        )
        format_section = holder(column(format_editors, self._encodings_button))
        self._encodings_button.hide()
        self._table_section = holder(column(self._section(_TABLE_FIELDS), self._roles_form))
        other_section = self._section(_READING_FIELDS)
        self._set_content(tr("Import settings"), task_section, format_section, self._table_section, other_section)

    def recognise(self, detected: DetectedFormat | None, error: StudioError | None = None) -> None:
        """Show what was guessed about the labels. None means that they could not be read, and `error` says why.

        A table that gave no labels still shows its columns, so that they can be given other roles.
        """
        view = self._preview.view
        self.origin.recognise(detected, view is None or has_plain_labels(view.task))
        if view is not None:
            for field in NAMING_COLUMNS:
                self.editors[field].offer_columns(column_names(view.labels))
        if isinstance(error, UnreadTable):
            detected = error.detected
        if detected is None:
            self.encodings.offer_for_failure(error)
        else:
            self.encodings.offer_for_labels(detected.settings)
        self._encodings_button.setVisible(not self.encodings.isEmpty())
        if detected is None:
            for editor in self.editors.values():  # Their guesses are those of other labels.
                editor.show_guess(None)
            self._table_section.show()
            if not self._choices.values.columns:  # Otherwise they stay, so that a wrong role can be taken back.
                self._show_columns(DetectedFormat(LabelSet("table")))
            return
        guesses = {**detected.settings, "format": detected.labels.format}
        if view is not None:
            guesses["task"] = view.task.name
            guesses["target_columns"] = ", ".join(view.labels.details.target_names)
        for field, editor in self.editors.items():
            editor.show_guess(guesses.get(field))
        self._table_section.setVisible(detected.labels.format in TABLE_FORMATS)
        self._show_columns(detected)

    def _show_columns(self, detected: DetectedFormat) -> None:
        while self._roles_form.rowCount():
            self._roles_form.removeRow(0)
        self.roles = []
        self._column_roles = list(detected.settings.get("columns", ()))
        role_titles = {role: tr(title) for role, title in ROLES.items()}
        tip = tr("What this column holds.")
        column_titles = detected.column_titles[:_MAX_COLUMNS_SHOWN]
        for index, (title, role) in enumerate(zip(column_titles, self._column_roles, strict=False)):
            name = f"{index + 1}: {title}"
            box = Choice(name, partial(self._set_role, index), tip, characters=_COMBO_BOX_WIDTH_CHARACTERS)
            box.offer(role_titles, role)
            self.roles.append(box)
            self._roles_form.addRow(self._caption(name), box)
        last_table_editor = self.editors[_TABLE_FIELDS[-1]]
        tab_through(last_table_editor.widget, *self.roles)

    def _set_role(self, index: int, role: str) -> None:
        """Give a column a role. If another column has that role and cannot share it, the two swap."""
        if role not in _REPEATABLE_ROLES and role in self._column_roles:
            other_index = self._column_roles.index(role)
            old_role = self._column_roles[index]
            self._column_roles[other_index] = old_role
            if other_index < len(self.roles):
                self.roles[other_index].setCurrentIndex(list(ROLES).index(old_role))
        self._column_roles[index] = role
        self._choices.edit(N_("Change a column's role"), columns=tuple(self._column_roles))


class WritingPanel(OptionPanel):
    """“More options”: how the records are written."""

    def __init__(self, choices: Choices, preview: Preview) -> None:
        super().__init__(choices, preview)
        tip = tr("Each image of the earlier records stays in its split, and each class keeps its id.")
        self.keep_earlier = switch(tr("Keep earlier splits and class ids"), preview.growth.set_kept, tip)
        self._set_content(
            tr("More options"), self._section(_IMAGE_FIELDS), self.keep_earlier, self._section(_WRITING_FIELDS)
        )
        for event in (preview.summarised, preview.failed, preview.growth.changed):
            event.connect(self._show_growth)
        self._show_growth()

    def _show_growth(self) -> None:
        growth = self._preview.growth
        self.keep_earlier.setVisible(growth.earlier is not None and growth.earlier.error is None)
        self.keep_earlier.setChecked(growth.keeps)
