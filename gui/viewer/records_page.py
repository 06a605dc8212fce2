"""The records' grid, and the chosen record with all its features."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QBoxLayout, QSplitter

from ...core.model.language import tr
from ...core.workspace.viewer.records import OpenRecords
from ..background import Background
from ..settings import Settings
from ..widgets.browser import Browser
from ..widgets.controls import Choice, column, label, row, set_quietly, spinner, tool
from ..widgets.dialogs import ask_save_path
from ..widgets.image_view import LARGE_SIDE
from ..widgets.table import Table
from ..widgets.thumbnails import Thumbnail, ThumbnailSource, mask_image, to_qimage

if TYPE_CHECKING:
    from ...core.workspace.viewer.record_set_view import RecordSetView
    from ...core.workspace.viewer.record_view import DrawnRecord, RecordView

_DETAIL_PERCENT = 47
_IMAGE_AND_FEATURE_HEIGHTS = (6000, 4500)  # Only the ratio counts.
_MIN_GO_TO_WIDTH_PX = 90
_IMAGE_CHOICE_CHARACTERS = 10
_MAX_PROBLEMS_SHOWN = 2


def _thumbnail(drawn: DrawnRecord) -> Thumbnail:
    image = to_qimage(drawn.image) if drawn.image else None
    mask = None if drawn.mask is None else mask_image(drawn.mask, drawn.mask_objects)
    return Thumbnail(sample=drawn.sample, image=image, mask=mask, hint=drawn.hint)


def _record_thumbnail(view: RecordSetView, index: int, side: int) -> Thumbnail:
    drawn = view.draw(index, side)
    thumbnail = _thumbnail(drawn)
    if side == LARGE_SIDE:  # The grid keeps many thumbnails, which must not each hold a whole record.
        thumbnail.payload = drawn.record
    return thumbnail


class RecordsPage(Browser):
    """The grid of the open records. `record` is the one that is shown beside it."""

    def __init__(self, settings: Settings, records: OpenRecords) -> None:
        super().__init__(settings, "recordsGrid")
        self._records = records
        self.record: RecordView | None = None
        self.features = Table(tr("Features"))
        self._notes = label(look="quiet", wrap=True)
        self._image_loader = Background(self)
        self._image_loader.ready.connect(lambda _key, thumbnail: self.image.show_thumbnail(thumbnail))
        splitter = QSplitter(Qt.Orientation.Vertical)
        splitter.addWidget(self.image)
        splitter.addWidget(self.features)
        splitter.setSizes(_IMAGE_AND_FEATURE_HEIGHTS)
        self.add_parts(column(self._build_heading(), (splitter, 1), self._notes), _DETAIL_PERCENT)
        self.thumbnail_shown.connect(self._describe)
        records.restarted.connect(lambda: self.show_thumbnails(ThumbnailSource()))
        records.grown.connect(self._show_records)
        self._show_records()

    def focus_go_to(self) -> None:
        self.bring_forward()
        self.go_to.setFocus()
        self.go_to.selectAll()

    def copy_json(self) -> None:
        if self.record:
            QApplication.clipboard().setText(self.record.json_text())

    def save_image(self) -> None:
        record = self.record
        if record is None:
            return
        slot = self.image_choice.value
        path = ask_save_path(self, tr("Save the image…"), record.suggested_image_path(slot))
        if path:
            record.save_image(slot, path)

    def _build_heading(self) -> QBoxLayout:
        self.go_to = spinner(tr("Go to a record"), 0, 0, self.reveal, tr("Type a record's number, counted from 0."))
        self.go_to.setMinimumWidth(_MIN_GO_TO_WIDTH_PX)
        previous_button = tool("previous", tr("Previous record"), partial(self.grid.step, -1))
        next_button = tool("next", tr("Next record"), partial(self.grid.step, 1))
        self.image_choice = Choice(
            tr("Image"), self._load_image, tr("This record holds several images."), _IMAGE_CHOICE_CHARACTERS
        )
        copy_button = tool("copy", tr("Copy the record as JSON"), self.copy_json)
        self._save_button = tool("save", tr("Save the image…"), self.save_image)
        tools = (*self.image.zoom_buttons(), copy_button, self._save_button)
        return row(previous_button, self.go_to, next_button, (self.image_choice, 3), None, *tools)

    def _show_records(self) -> None:
        view = self._records.view
        if view is not None:
            count = self._records.count
            self.grow(ThumbnailSource(count, partial(_record_thumbnail, view)))
            self.go_to.setMaximum(max(0, count - 1))

    def _describe(self, index: int, thumbnail: Thumbnail | None) -> None:
        self._image_loader.forget()
        self.record = thumbnail.payload if thumbnail else None
        self._show_features()
        self._show_notes()
        image_titles = self.record.image_titles() if self.record else {}
        self.image_choice.offer(image_titles)
        self.image_choice.setVisible(len(image_titles) > 1)
        self._save_button.setEnabled(bool(thumbnail and thumbnail.image))
        if not self.go_to.hasFocus():
            set_quietly(self.go_to, max(0, index))

    def _show_features(self) -> None:
        """The boxes come first, each across all columns."""
        box_rows = [(line, "", "") for line in self.record.box_lines()] if self.record else []
        feature_rows = self.record.feature_rows() if self.record else []
        rows = [*box_rows, *feature_rows]
        widths = {tr("Key"): 26, tr("Type"): 10, tr("Value"): 10}
        self.features.clearSpans()
        self.features.show_rows(widths, len(rows), rows.__getitem__)
        for index in range(len(box_rows)):
            self.features.setSpan(index, 0, 1, len(widths))

    def _show_notes(self) -> None:
        """Say where the record is, and what is wrong with it."""
        if self.record is None:
            self._notes.clear()
            return
        problems = self._records.problems.about(self.record.index)[:_MAX_PROBLEMS_SHOWN]
        messages = [problem.message for problem in problems]
        self._notes.setText("\n".join([self.record.place, *messages]))

    def _load_image(self, slot: tuple[str, int]) -> None:
        record = self.record
        if record:
            self._image_loader.replace(lambda: _thumbnail(record.draw(LARGE_SIDE, slot)))
