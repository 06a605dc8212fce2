"""The classes with their ids and counts, where they are renamed, renumbered, merged or left out."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from ...core.model.colours import ClassColours
from ...core.model.language import tr
from ...core.workspace.convert.editing import ClassRow, Editing
from ...core.workspace.convert.workspace import ConvertWorkspace
from ..widgets.context_menu import Commands, open_menu
from ..widgets.controls import column, holder, label, page, swatch
from ..widgets.notices import Banner, OrHint
from ..widgets.table import Index, RowModel, Table
from .summary import merge_offer, source_title

_KEEP, _NAME, _ID = range(3)
_EDITING_FLAGS = {
    _KEEP: Qt.ItemFlag.ItemIsUserCheckable,
    _NAME: Qt.ItemFlag.ItemIsEditable,
    _ID: Qt.ItemFlag.ItemIsEditable,
}


class _ClassModel(RowModel):
    """A row for each class as the labels spell it. Changing a cell makes an edit."""

    def __init__(self, editing: Editing) -> None:
        super().__init__()
        self._editing = editing
        self.class_rows: list[ClassRow] = []
        self.colours = ClassColours()

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | _EDITING_FLAGS.get(index.column(), Qt.ItemFlag.NoItemFlags)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.CheckStateRole and index.column() == _KEEP:
            return Qt.CheckState.Checked if self.class_rows[index.row()].is_kept else Qt.CheckState.Unchecked
        if role == Qt.ItemDataRole.DecorationRole and index.column() == _NAME:
            row = self.class_rows[index.row()]
            return swatch(self.colours.of(row.name, row.id))
        return super().data(index, role)

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        row = self.class_rows[index.row()]
        text = str(value).strip()
        if index.column() == _KEEP:
            self._editing.keep_class(row, Qt.CheckState(value) == Qt.CheckState.Checked)
        elif index.column() == _NAME:
            self._editing.rename_class(row, text)
        elif text.isascii() and text.isdecimal():
            self._editing.renumber_class(row, int(text))
        return True


class ClassesPage(QWidget):
    """The table of classes. It is not refreshed while it is hidden or a cell is being typed in, but when that ends."""

    def __init__(self, workspace: ConvertWorkspace, commands_for: Callable[[str], list[Commands]]) -> None:
        """`commands_for` gives the context menu of the class that is written under a name."""
        super().__init__()
        self._commands_for = commands_for
        self._workspace = workspace
        self.classes = _ClassModel(workspace.editing)
        self.table = Table(tr("Classes"), self.classes)
        self.table.setSelectionBehavior(Table.SelectionBehavior.SelectItems)
        self.table.itemDelegate().closeEditor.connect(self.refresh, Qt.ConnectionType.QueuedConnection)
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.table.customContextMenuRequested.connect(self._open_menu)
        hint = tr(
            "Double-click a name or an id to change it. Two classes with one name are merged. Untick a class to leave it out."
        )
        self.unit = label(tr("This table counts boxes."), "quiet")
        self.offer = Banner(closable=False)
        self._pane = OrHint(holder(column(label(hint, "quiet", wrap=True), self.offer, (self.table, 1), self.unit)), "")
        self.setLayout(page(self._pane))

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        preview = self._workspace.preview
        if preview.view is None or not self.isVisible() or self.table.state() == Table.State.EditingState:
            return
        class_rows = self._workspace.editing.class_rows()
        splits = preview.plan.splits if preview.plan else []
        by_source = preview.view.labels.classes.by_source

        def cells(number: int) -> tuple[object, ...]:
            row = class_rows[number]
            is_merged_into_earlier = number > 0 and class_rows[number - 1].name == row.name
            if is_merged_into_earlier:
                written = [tr("counted above")] * len(splits)
            else:
                written = [f"{split.class_counts.get(row.name, 0):,}" for split in splits]
            in_sources = [f"{counts[row.spelling]:,}" if counts.get(row.spelling) else "–" for counts in by_source]
            return row.spelling, row.name, row.id, f"{row.uses:,}", *in_sources, *written

        name_width = 20 if by_source else 26
        widths = {tr("In the labels"): name_width, tr("Written as"): name_width, tr("Id"): 8, tr("Labelled"): 12}
        for number, source in enumerate(preview.view.labels.sources if by_source else (), 1):
            title = f"{number}: {source_title(source.image_folder)}"
            widths[title] = max(12, len(title.encode()) + 1)  # A Chinese character is wide, and has more bytes.
        widths |= {tr("In {split}", split=split.name): 14 for split in splits}
        current = self.table.currentIndex()
        scroll_position = self.table.verticalScrollBar().value()
        self.classes.class_rows = class_rows
        self.classes.colours = preview.view.colours
        self.table.show_rows(widths, len(class_rows), cells)
        self.table.setCurrentIndex(self.classes.index(current.row(), current.column()))
        self.table.verticalScrollBar().setValue(scroll_position)
        self.unit.setVisible(preview.view.task.has_boxes)
        self._pane.show_content(bool(class_rows), tr("The labels name no class."))
        if merged := self._workspace.editing.spelled_alike():
            self.offer.say(merge_offer(merged), "info", {tr("Merge them"): self._workspace.editing.merge_spelled_alike})
        else:
            self.offer.hide()

    def _open_menu(self, place: QPoint) -> None:
        cell = self.table.currentIndex()
        if not cell.isValid():
            return
        row = self.classes.class_rows[cell.row()]
        keep: Commands = {tr("Bring this class back"): partial(self._workspace.editing.keep_class, row, True)}
        sections = self._commands_for(row.name) if row.is_kept else [keep]
        open_menu(self, self.table.viewport().mapToGlobal(place), *sections)
