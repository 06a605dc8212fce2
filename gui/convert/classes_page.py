"""The classes with their ids and counts, where they are renamed, renumbered, merged or left out."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from ...core.model.colours import class_colour
from ...core.model.language import tr
from ..widgets.controls import column, holder, label, page, swatch
from ..widgets.notices import OrHint
from ..widgets.table import Index, RowModel, Table
from .choices import Choices
from .preview import Preview

_KEEP, _NAME, _ID = range(3)


class _Classes(RowModel):
    """A row for each class as the labels spell it."""

    def __init__(self, choices: Choices) -> None:
        super().__init__()
        self._choices = choices
        self.spellings: list[str] = []
        self.ids: dict[str, int] = {}

    def final(self, row: int) -> str:
        return self._choices.values.rename_classes.get(self.spellings[row], self.spellings[row])

    def flags(self, index: Index) -> Qt.ItemFlag:
        extras = {
            _KEEP: Qt.ItemFlag.ItemIsUserCheckable,
            _NAME: Qt.ItemFlag.ItemIsEditable,
            _ID: Qt.ItemFlag.ItemIsEditable,
        }
        return super().flags(index) | extras.get(index.column(), Qt.ItemFlag.NoItemFlags)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.CheckStateRole and index.column() == _KEEP:
            dropped = {self.spellings[index.row()], self.final(index.row())} & set(self._choices.values.drop_classes)
            return Qt.CheckState.Unchecked if dropped else Qt.CheckState.Checked
        if role == Qt.ItemDataRole.DecorationRole and index.column() == _NAME:
            return swatch(class_colour(name := self.final(index.row()), self.ids.get(name)))
        return super().data(index, role)

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        job, spelling, final, text = (
            self._choices.values,
            self.spellings[index.row()],
            self.final(index.row()),
            str(value).strip(),
        )
        if index.column() == _KEEP:
            others = tuple(name for name in job.drop_classes if name not in (spelling, final))
            kept = Qt.CheckState(value) == Qt.CheckState.Checked
            self._choices.decide(tr("Keep or leave out a class"), drop_classes=others if kept else (*others, spelling))
        elif index.column() == _NAME:
            text = text or spelling
            names = {old: new for old, new in {**job.rename_classes, spelling: text}.items() if old != new}
            # What was decided about the class goes with it to its new name.
            ids = {
                text if name == final and text not in self.ids else name: number
                for name, number in job.class_ids.items()
            }
            relabel = {image: text if name == final else name for image, name in job.relabel.items()}
            self._choices.decide(tr("Rename a class"), rename_classes=names, class_ids=ids, relabel=relabel)
        elif text.isascii() and text.isdecimal() and final in self.ids:
            swapped = {name: self.ids[final] for name, number in self.ids.items() if number == int(text)}
            self._choices.decide(tr("Renumber a class"), class_ids={**job.class_ids, **swapped, final: int(text)})
        return True


class ClassesPage(QWidget):
    def __init__(self, choices: Choices, preview: Preview) -> None:
        super().__init__()
        self._preview, self.classes = preview, _Classes(choices)
        self.table = Table(tr("Classes"), self.classes)
        self.table.setSelectionBehavior(Table.SelectionBehavior.SelectItems)
        hint = tr(
            "Double-click a name or an id to change it. Two classes with one name are merged. Untick a class to leave it out."
        )
        self._pane = OrHint(holder(column(label(hint, "quiet", wrap=True), (self.table, 1))), "")
        self.setLayout(page(self._pane))

    def refresh(self) -> None:
        preview, model = self._preview, self.classes
        if not (dataset := preview.dataset) or not preview.job or self.table.state() == Table.State.EditingState:
            return
        model.ids, counts = dataset.classes, dataset.label_counts
        finals = {preview.job.rename_classes.get(name, name) for name in counts}
        before = {new: old for old, new in preview.job.rename_classes.items()}
        model.spellings = list(
            dict.fromkeys(
                [
                    *counts,
                    *(before.get(name, name) for name in model.ids if name not in finals),
                    *preview.job.drop_classes,
                ]
            )
        )
        order = {name: model.ids.get(model.final(row), 2**31) for row, name in enumerate(model.spellings)}
        model.spellings.sort(key=lambda name: (order[name], name))
        splits = preview.plan.splits if preview.plan else []

        def cells(row: int) -> tuple[object, ...]:
            spelling, final = model.spellings[row], model.final(row)
            written = (f"{split.class_counts.get(final, 0):,}" for split in splits)
            return spelling, final, model.ids.get(final), f"{counts.get(spelling, 0):,}", *written

        widths = {tr("In the labels"): 26, tr("Written as"): 26, tr("Id"): 8, tr("Labelled"): 12}
        current, position = self.table.currentIndex(), self.table.verticalScrollBar().value()
        self.table.show_rows(
            widths | {tr("In {split}", split=split.name): 14 for split in splits}, len(model.spellings), cells
        )
        self.table.setCurrentIndex(model.index(current.row(), current.column()))
        self.table.verticalScrollBar().setValue(position)
        hint = (
            tr("OCR has texts, not classes. The Statistics page shows their characters.")
            if dataset.task == "ocr"
            else tr("The labels name no class.")
        )
        self._pane.show_content(bool(model.spellings), hint)
