"""A batch as the real pipeline yields it, beside the code that reads the records that way."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtGui import QFontDatabase, QHideEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QBoxLayout, QLineEdit, QPlainTextEdit, QWidget

from ...core.model.colours import ClassColours
from ...core.model.language import tr
from ...core.model.load_options import NORMALIZATIONS
from ...core.workspace.viewer.training import TrainingChoices
from ...core.workspace.viewer.workspace import ViewerWorkspace
from ..widgets.controls import button, column, label, named, page, row, switch
from ..widgets.dialogs import ask_save_path
from ..widgets.grid import Grid
from ..widgets.notices import OrHint
from ..widgets.thumbnails import Thumbnail, ThumbnailSource, to_qimage
from ..widgets.value_boxes import Choice

if TYPE_CHECKING:
    from ...core.workspace.viewer.batch_view import BatchView

_THUMBNAIL_SIDE_PX = 135
_SIZE_FIELD_WIDTH_PX = 90


def _thumbnail(batch: BatchView, colours: ClassColours, index: int, side: int) -> Thumbnail:
    target = batch.draw_target(index, side)
    return Thumbnail(
        batch.sample(index),
        to_qimage(batch.draw(index, side)),
        target=to_qimage(target) if target else None,
        skeleton=batch.skeleton,
        colours=colours,
    )


class TrainingPage(QWidget):
    """The choices for a batch, above that batch and its reader code. TensorFlow starts only once the page is seen."""

    def __init__(self, workspace: ViewerWorkspace) -> None:
        super().__init__()
        self._records = workspace.records
        self._training = workspace.training
        controls = self._build_controls()
        self.grid = Grid(tr("Batch"), _THUMBNAIL_SIDE_PX)
        self.shapes = label(wrap=True)
        self._pane = OrHint(self.grid, "")
        batch_column = column((self._pane, 1), self.shapes)
        code_column = self._build_code()
        self.setLayout(page(controls, (row((batch_column, 1), (code_column, 1)), 1)))
        self._training.choices_reset.connect(self._show_choices)
        self._training.batch_changed.connect(self._show_batch)
        self._training.code_changed.connect(self._show_code)
        self._show_choices()
        self._show_batch()
        self._show_code()

    def showEvent(self, event: QShowEvent) -> None:
        QTimer.singleShot(0, self, self._tell_visibility)

    def hideEvent(self, event: QHideEvent) -> None:
        self._tell_visibility()

    def _tell_visibility(self) -> None:
        self._training.set_shown(self.isVisible())

    def _build_controls(self) -> QBoxLayout:
        choose = self._choose
        self.image_size = self._size_field(tr("Size"), tr("Resize every image to this width x height."))
        self.crop = self._size_field(
            tr("Random crop"), tr("Cut out a piece of this width x height, at a random place.")
        )
        self.flip = switch(tr("Flip"), choose)
        self.brightness = switch(tr("Brightness"), choose, tr("Up to 63 levels brighter or darker."))
        self.contrast = switch(tr("Contrast"), choose, tr("From 0.2 to 1.8 times the contrast."))
        self.normalize = Choice(tr("Values"), choose, tr("The range of the numbers that the model gets."))
        self.another = button(tr("Another batch"), choose, primary=True)
        sizes = (label(tr("Size")), self.image_size, label(tr("Random crop")), self.crop)
        switches = (self.flip, self.brightness, self.contrast)
        return row(*sizes, *switches, label(tr("Values")), self.normalize, None, self.another)

    def _size_field(self, name: str, tip: str) -> QLineEdit:
        field = named(QLineEdit(), name, tip)
        field.setPlaceholderText(tr("Off"))
        field.setFixedWidth(_SIZE_FIELD_WIDTH_PX)
        field.returnPressed.connect(partial(field.setModified, True))  # Enter applies any text, however it got there.
        field.editingFinished.connect(partial(self._choose_if_edited, field))
        return field

    def _build_code(self) -> QBoxLayout:
        self.code = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), tr("Reader code"))
        self.code.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.code.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.code.setPlaceholderText(tr("The code that reads these records appears here."))
        caption = label(tr("Reader code: needs only TensorFlow"), "quiet")
        self.copy_button = button(tr("Copy"), self._copy_code, icon_name="copy")
        self.save_button = button(tr("Save…"), self._save_code, icon_name="save")
        return column((self.code, 1), row(caption, None, self.copy_button, self.save_button))

    def _choose_if_edited(self, field: QLineEdit) -> None:
        if field.isModified():
            field.setModified(False)
            self._choose()

    def _choose(self, _changed_value: object = None) -> None:
        choices = TrainingChoices(
            size=self.image_size.text(),
            crop=self.crop.text(),
            flip=self.flip.isChecked(),
            brightness=self.brightness.isChecked(),
            contrast=self.contrast.isChecked(),
            normalize=self.normalize.value,
        )
        self._training.choose(choices)

    def _show_choices(self) -> None:
        choices = self._training.choices
        self.image_size.setText(choices.size)
        self.crop.setText(choices.crop)
        self.flip.setChecked(choices.flip)
        self.flip.setEnabled(self._training.can_flip)
        named(self.flip, tr("Flip"), self._flip_tip())
        self.brightness.setChecked(choices.brightness)
        self.contrast.setChecked(choices.contrast)
        normalizations = {name: tr(title) for name, title in NORMALIZATIONS.items()}
        self.normalize.offer({None: tr("0 to 255")} | normalizations, choices.normalize)

    def _flip_tip(self) -> str:
        if self._training.can_flip:
            return tr("Mirror half of the images, with their boxes, masks and keypoints.")
        return tr("Text is never mirrored, and neither are keypoints whose sides are unknown.")

    def _show_batch(self) -> None:
        batch = self._training.batch
        if batch is None:
            self.shapes.clear()
            self._pane.show_hint(self._hint_without_batch())
            return
        self._pane.show_content()
        sample_index = self._records.sample_index
        colours = ClassColours(sample_index.class_ids) if sample_index else ClassColours()  # As on the Records page.
        self.grid.show_thumbnails(ThumbnailSource(batch.size, partial(_thumbnail, batch, colours)))
        self.shapes.setText(batch.describe())

    def _hint_without_batch(self) -> str:
        if self._training.error:
            return str(self._training.error)
        if self._training.is_loading:
            return tr("Starting TensorFlow…")
        return tr("A batch appears when the records are indexed.")

    def _show_code(self) -> None:
        self.code.setPlainText(self._training.code)
        self.copy_button.setEnabled(bool(self._training.code))
        self.save_button.setEnabled(bool(self._training.code))

    def _copy_code(self) -> None:
        QApplication.clipboard().setText(self._training.code)

    def _save_code(self) -> None:
        path = ask_save_path(self, tr("Save…"), self._records.files[0].parent / "read_records.py")
        if path:
            self._training.save_code(path)
