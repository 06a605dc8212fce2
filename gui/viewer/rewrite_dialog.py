"""The dialog of “Save these records as…”."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QTableWidget, QTableWidgetItem, QWidget

from ...core.model.errors import UsageError
from ...core.model.language import join_sentences, tr
from ...core.model.option import MAX_NUMBER
from ...core.model.options import OPTIONS
from ...core.model.rewriting import Rewriting
from ...core.workspace.convert.shares import parse_shares
from ..widgets.controls import column, label, named, row, switch
from ..widgets.notices import Banner
from ..widgets.path_field import PathField
from ..widgets.value_boxes import Choice, spinner
from .dialogs import fill_dialog

_MIN_SIZE_PX = (760, 520)
_NAME_WIDTH_PX = 200
_MAX_NAMES = 5000


class Scope(NamedTuple):
    """How many records would be saved, and how many of those are edited."""

    records: int
    edited: int


class NameList(QTableWidget):
    """Names that can each be unticked, or be given another."""

    def __init__(self, title: str, names: Iterable[str]) -> None:
        self._names = list(names)[:_MAX_NAMES]
        super().__init__(len(self._names), 2)
        named(self, title, tr("Untick what should be left out. Type a new name beside what should be renamed."))
        self.setHorizontalHeaderLabels([title, tr("New name")])
        self.horizontalHeader().setStretchLastSection(True)
        self.setColumnWidth(0, _NAME_WIDTH_PX)
        self.verticalHeader().hide()
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(self.EditTrigger.AllEditTriggers)
        self.cells: dict[str, tuple[QTableWidgetItem, QTableWidgetItem]] = {}
        for number, name in enumerate(self._names):
            tick, new_name = self.cells[name] = QTableWidgetItem(name), QTableWidgetItem()
            tick.setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsUserCheckable)
            tick.setCheckState(Qt.CheckState.Checked)
            self.setItem(number, 0, tick)
            self.setItem(number, 1, new_name)

    @property
    def dropped(self) -> list[str]:
        return [name for name, (tick, _) in self.cells.items() if tick.checkState() != Qt.CheckState.Checked]

    @property
    def renamed(self) -> dict[str, str]:
        return {name: new_name.text().strip() for name, (_, new_name) in self.cells.items() if new_name.text().strip()}


class RewriteDialog(QDialog):
    """It keeps what was entered, so it can be shown again after a failure. `options` has that once it is accepted."""

    def __init__(self, parent: QWidget, output: Path, classes: Iterable[str], keys: Iterable[str]) -> None:
        super().__init__(parent)
        self.options: Rewriting | None = None
        self._scopes: dict[bool, Scope] = {}
        self.only_shown = Choice(tr("Records"), lambda _: self._tell_edits())
        self.output = PathField(tr("Output"), tr("A folder, or one .tfrecord file"), folder=True)
        self.output.show_paths([output])
        self.sample = spinner(
            tr("Random sample"), 0, MAX_NUMBER, lambda _: None, tr("So many of the records, drawn at random.")
        )
        self.sample.setSpecialValueText(tr("All"))
        self.split = named(QLineEdit(), tr("Split"), tr(OPTIONS["split"].help))
        self.split.setPlaceholderText(tr("As they are, or type: train 80%, val 20%"))
        self.shards = spinner(tr("Shards"), 0, OPTIONS["shards"].limits[1], lambda _: None, tr(OPTIONS["shards"].help))
        self.shards.setSpecialValueText(tr("Automatic"))
        compressions = {name: tr(title) for name, title in OPTIONS["compression"].choices.items()}
        self.compression = Choice(tr("Compression"), lambda _: None).offer(compressions)
        self.shuffle = switch(tr("Shuffle"), lambda _: None, tr(OPTIONS["shuffle"].help))
        self.classes = NameList(tr("Classes"), classes)
        self.keys = NameList(tr("Keys"), keys)
        self.edits = label(look="strong", wrap=True)
        self.error = Banner(closable=False)

        form = QFormLayout()
        form.addRow(tr("Records"), row((self.only_shown, 1), label(tr("Random sample")), self.sample))
        form.addRow(tr("Output"), self.output)
        form.addRow(tr("Split"), self.split)
        form.addRow(tr("Shards"), row(self.shards, label(tr("Compression")), self.compression, self.shuffle, None))
        lists = row(*((names, 1) for names in (self.classes, self.keys) if names.cells))
        hint = tr("Writes new files, and reads them back. The open records stay as they are.")
        fill_dialog(self, tr("Save these records as"), hint, column(form, self.edits, (lists, 1), self.error))
        self.setMinimumSize(*_MIN_SIZE_PX)

    def offer(self, every: Scope, on_show: Scope | None) -> None:
        """`on_show` is None unless the records are filtered or sorted."""
        self._scopes = {False: every, True: on_show or every}
        titles = {True: tr("The {count:,} on show, in their order", count=on_show.records)} if on_show else {}
        self.only_shown.offer(titles | {False: tr("All {count:,}", count=every.records)})
        self._tell_edits()
        self.error.hide()

    def _tell_edits(self) -> None:
        applied = self._scopes[bool(self.only_shown.value)].edited
        others = self._scopes[False].edited - applied
        texts = [tr("Your edits of {count:record|records} are applied.", count=applied)] if applied else []
        if others:
            texts.append(tr("Your edits of {count:record|records} not on show are not saved.", count=others))
        self.edits.setText(join_sentences(texts))
        self.edits.setVisible(bool(texts))

    def accept(self) -> None:
        self.output.setFocus()  # A name that is still being typed counts too.
        if not self.output.paths:
            self.error.say(tr("Say where the records should go[[ (-o)]]."), "error")
            return
        try:
            self.options = Rewriting(
                output=self.output.paths[0],
                sample=self.sample.value() or None,
                split=parse_shares(self.split.text()) if self.split.text().strip() else {},
                shards=self.shards.value() or None,
                shuffle=self.shuffle.isChecked(),
                compression=self.compression.value,
                drop_classes=self.classes.dropped,
                rename_classes=self.classes.renamed,
                drop_keys=self.keys.dropped,
                rename_keys=self.keys.renamed,
            )
        except UsageError as error:
            self.error.fail(error)
        else:
            super().accept()
