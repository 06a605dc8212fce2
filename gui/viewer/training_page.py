"""A batch as the real pipeline yields it, beside the code that reads the records that way."""

from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QTimer
from PySide6.QtGui import QFontDatabase, QShowEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QPlainTextEdit, QWidget

from ...core.model.errors import StudioError
from ...core.model.files import write_whole
from ...core.model.language import tr
from ...core.model.option import parse_option
from ...core.model.options import OPTIONS
from .. import jobs
from ..tasks import Runner
from ..widgets.controls import Choice, button, column, label, named, page, row, switch
from ..widgets.dialogs import ask_save_path
from ..widgets.grid import Grid
from ..widgets.notices import OrHint
from .session import Session

if TYPE_CHECKING:
    from ...core.model.load_options import LoadOptions

_BATCH = 16


class TrainingPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._coder = session, Runner(self)
        self._outdated, self._asked = True, False
        self.image_size = self._size_field(tr("Size"), tr("Resize every image to this width x height."))
        self.crop = self._size_field(
            tr("Random crop"), tr("Cut out a piece of this width x height, at a random place.")
        )
        self.flip = switch(
            tr("Flip"), self._changed, tr("Mirror half of the images. Boxes follow; text is never flipped.")
        )
        self.brightness = switch(tr("Brightness"), self._changed, tr("Up to 63 levels brighter or darker."))
        self.contrast = switch(tr("Contrast"), self._changed, tr("From 0.2 to 1.8 times the contrast."))
        self.normalize = Choice(tr("Values"), self._changed, tr("The range of the numbers that the model gets."))
        self.another = button(tr("Another batch"), self._changed, primary=True)
        self.grid, self.shapes = Grid(tr("Batch"), 135), label(wrap=True)
        self._pane = OrHint(self.grid, "")
        self.code = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), tr("Reader code"))
        self.code.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.code.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.code.setPlaceholderText(tr("The code that reads these records appears here."))
        copy = button(tr("Copy"), lambda: QApplication.clipboard().setText(self.code.toPlainText()), icon_name="copy")
        code = column(
            (self.code, 1),
            row(
                label(tr("Reader code: needs only TensorFlow"), "quiet"),
                None,
                copy,
                button(tr("Save…"), self._save, icon_name="save"),
            ),
        )
        controls = row(
            label(tr("Size")), self.image_size, label(tr("Random crop")), self.crop, self.flip, self.brightness, self.contrast,
            label(tr("Values")), self.normalize, None, self.another,
        )  # fmt: skip
        self.setLayout(page(controls, (row((column((self._pane, 1), self.shapes), 1), (code, 1)), 1)))
        session.opened.connect(self._clear)
        session.indexed.connect(self._prepare)

    def _size_field(self, name: str, tip: str) -> QLineEdit:
        field = named(QLineEdit(), name, tip)
        field.setPlaceholderText(tr("Off"))
        field.setFixedWidth(90)
        field.editingFinished.connect(partial(self._take_size, field))
        return field

    def _take_size(self, field: QLineEdit) -> None:
        if field.isModified():
            field.setModified(False)
            self._changed()

    def _clear(self) -> None:
        self._coder.cancel()
        self._asked = False
        self.code.clear()
        self.shapes.clear()
        self._pane.show_hint(tr("A batch appears when the records are indexed."))

    def _prepare(self) -> None:
        from ...core.model.load_options import NORMALIZATIONS

        self.normalize.offer(
            {None: tr("0 to 255")} | {key: tr(title) for key, title in NORMALIZATIONS.items()}, self.normalize.value
        )
        records = self._session.records
        schema = records.schema if records is not None and records.files else None
        has_text = bool(schema and schema.task.has_text)
        is_raw = bool(schema and schema.image.raw and not schema.task.has_boxes)
        self.image_size.setText("" if is_raw or has_text else "224x224")
        self.crop.clear()
        self.flip.setEnabled(not has_text)
        self._changed()

    def showEvent(self, event: QShowEvent) -> None:
        QTimer.singleShot(0, self, self._ask)

    def _changed(self, _: object = None) -> None:
        self._outdated = True
        self._ask()

    def _load_options(self) -> "LoadOptions":
        from ...core.model.load_options import Augment, LoadOptions

        def size(field: QLineEdit) -> Any:
            option = OPTIONS["resize"]._replace(flag=field.accessibleName())
            return parse_option(option, field.text())[::-1] if field.text().strip() else None

        augment = Augment(
            size(self.crop),
            self.flip.isChecked(),
            63 * self.brightness.isChecked(),
            (0.2, 1.8) if self.contrast.isChecked() else None,
        )
        return LoadOptions(size(self.image_size), _BATCH, 256, normalize=self.normalize.value, augment=augment)

    def _ask(self) -> None:
        """One batch at a time; choices made meanwhile are served when it has come."""
        records = self._session.records
        self._asked &= self._session.tensorflow.busy
        if not (self._outdated and self.isVisible() and self._session.is_indexed) or records is None or self._asked:
            return
        self._outdated = False
        try:
            load_options = self._load_options()
        except StudioError as error:
            self._fail(error)
            return
        self._asked = True
        if not self.shapes.text():
            self._pane.show_hint(tr("Starting TensorFlow…"))
        files = [file for file in records.files if file.records] or records.files
        self._coder.start(
            jobs.training_code, files, load_options, done=self.code.setPlainText, failed=lambda _: self.code.clear()
        )
        self._session.tensorflow.start(
            jobs.training_batch,
            files,
            load_options,
            done=partial(self._show, load_options.normalize),
            failed=self._fail,
        )

    def _show(self, normalize: str | None, batch: tuple[Any, Any]) -> None:
        from .batch import batch_thumbnails, describe_batch

        names = {} if self._session.records is None else dict(self._session.records.files[0].schema.class_names)
        if (report := self._session.report) and report._sample_index:
            names |= {number: name for name, number in report._sample_index.class_ids.items() if number is not None}
        self._pane.show_content()
        self.grid.show_thumbnails(batch_thumbnails(*batch, normalize, names))
        self.shapes.setText(describe_batch(*batch))
        self._asked = False
        self._ask()

    def _fail(self, error: StudioError) -> None:
        self.shapes.clear()
        self._pane.show_hint(str(error))
        self._asked = False
        self._ask()

    def _save(self) -> None:
        if self.code.toPlainText() and (
            path := ask_save_path(self, tr("Save…"), self._session.paths[0].parent / "read_records.py")
        ):
            write_whole(path, self.code.toPlainText().encode())
