"""The records' grid, and the chosen record with all its features."""

import json
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QSplitter

from ...core.model.errors import StudioError
from ...core.model.files import safe_name, show_bytes, write_whole
from ...core.model.language import tr
from ...core.model.sample import Sample
from ..background import Background
from ..settings import Settings
from ..widgets.browser import Browser
from ..widgets.controls import Choice, column, label, row, set_quietly, spinner, tool
from ..widgets.dialogs import ask_save_path
from ..widgets.image_view import LARGE_SIDE
from ..widgets.table import Table
from ..widgets.thumbnails import Thumbnail, ThumbnailSource, mask_image, to_qimage
from .session import Session

if TYPE_CHECKING:
    from ...core.recordset.record import Record
    from ...core.recordset.record_set import RecordSet

_VALUES_SHOWN = 40
_BOXES_SHOWN = 500


def _drawn(record: "Record", side: int, place: tuple[str, int] | None = None) -> Thumbnail:
    from ...core.images.limits import ImageError
    from ...core.recordset.masks import mask_of

    schema = record.schema
    thumbnail = Thumbnail(record.sample, payload=record if side == LARGE_SIDE else None)
    image = record.image_in(place) if place else record.image
    if image.stored.form == "absent":
        thumbnail.hint = (
            tr("The image is absent")
            if schema.image.image_key
            else "\n".join(sorted(record.features)[:4]) or tr("No features")
        )
        return thumbnail
    try:
        thumbnail.image = to_qimage(image.draw(side))
    except ImageError:
        thumbnail.hint = tr("Image cannot be decoded")
        return thumbnail
    if schema.masks and (mask := mask_of(record)) is not None:
        step = max(1, max(mask.shape) // side)
        thumbnail.mask = mask_image(mask[::step, ::step], () if schema.masks.class_mask_key else record.sample.boxes)
    return thumbnail


def _thumbnail(records: "RecordSet", index: int, side: int) -> Thumbnail:
    try:
        return _drawn(records[index], side)
    except (StudioError, OSError):
        return Thumbnail(Sample(name=""), hint=tr("The file has changed since it was opened."))


def _box_lines(record: "Record") -> list[str]:
    """Each box in pixels, beside its stored fractions."""
    lines, sample = [], record.sample
    corners = record.schema.boxes.stored_corners(record.features) if record.schema.boxes else []
    for box, stored in zip(sample.boxes[:_BOXES_SHOWN], corners, strict=False):
        pixels = "" if sample.fractions else f"{_rounded(box.corners, 1)} px = "
        lines.append(f"{box.title}: {pixels}{_rounded(stored, 3)}")
    return lines


def _rounded(corners: Iterable[float], digits: int) -> str:
    return "(" + ", ".join(f"{round(value, digits):g}" for value in corners) + ")"


def _value_text(value: Any) -> str:
    from ...core.recordset.record import plain_value

    plain = plain_value(value)
    if isinstance(plain, dict):
        return f"<{show_bytes(plain['bytes'])}>"
    return f"{plain:.6g}" if isinstance(plain, float) else str(plain) or '""'


def _feature_rows(record: "Record") -> list[tuple[str, str, str]]:
    rows = []
    for key, feature in sorted(record.features.items()):
        count = len(feature.values)
        steps = "" if feature.steps is None else tr("{count:step|steps}: ", count=len(feature.steps))
        values = ", ".join(map(_value_text, feature.values[:_VALUES_SHOWN])) + " …" * (count > _VALUES_SHOWN)
        rows.append((key, (feature.kind or "–") + ("" if count == 1 else f" ×{count:,}"), steps + values))
    return rows


class RecordsPage(Browser):
    def __init__(self, settings: Settings, session: Session) -> None:
        super().__init__(settings, "recordsGrid")
        self._session = session
        self.record: Record | None = None
        self.go_to = spinner(tr("Go to a record"), 0, 0, self.reveal, tr("Type a record's number, counted from 0."))
        self.go_to.setMinimumWidth(90)
        self.features, self._where = Table(tr("Features")), label(look="quiet", wrap=True)
        self.which = Choice(tr("Image"), self._show_other_image, tr("This record holds several images."), 10)
        self._other = Background(self)
        self._other.ready.connect(lambda _, thumbnail: self.image.show_thumbnail(thumbnail))
        self._save = tool("save", tr("Save the image…"), self.save_image)
        steps = (
            tool("previous", tr("Previous record"), partial(self.grid.step, -1)),
            self.go_to,
            tool("next", tr("Next record"), partial(self.grid.step, 1)),
        )
        heading = row(
            *steps,
            (self.which, 3),
            None,
            *self.image.zoom_buttons(),
            tool("copy", tr("Copy the record as JSON"), self.copy_json),
            self._save,
        )
        halves = QSplitter(Qt.Orientation.Vertical)
        halves.addWidget(self.image)
        halves.addWidget(self.features)
        halves.setSizes([6000, 4500])
        self.add_parts(column(heading, (halves, 1), self._where), 47)
        self.thumbnail_shown.connect(self._describe)
        session.opened.connect(lambda: self.show_thumbnails(ThumbnailSource()))
        session.grown.connect(self._grow)

    def _grow(self) -> None:
        if (records := self._session.records) is not None:
            self.grow(ThumbnailSource(len(records), partial(_thumbnail, records)))
            self.go_to.setMaximum(max(0, len(records) - 1))

    def _describe(self, index: int, thumbnail: Thumbnail | None) -> None:
        self._other.forget()
        self.record = record = thumbnail.payload if thumbnail else None
        boxes = _box_lines(record) if record else []
        rows = [(line, "", "") for line in boxes] + (_feature_rows(record) if record else [])
        self.features.clearSpans()
        self.features.show_rows({tr("Key"): 26, tr("Type"): 10, tr("Value"): 10}, len(rows), rows.__getitem__)
        for place in range(len(boxes)):
            self.features.setSpan(place, 0, 1, 3)
        places = record.image_slots()[:2000] if record else []
        self.which.offer({place: f"{place[0].rpartition('/')[2]} [{place[1]}]" for place in places})
        self.which.setVisible(len(places) > 1)
        self._save.setEnabled(bool(thumbnail and thumbnail.image))
        notes = [problem.message for problem in self._session.problems.about(index)[:2]] if record else []
        self._where.setText("\n".join([record.problem("failed", "").place, *notes]) if record else "")
        if not self.go_to.hasFocus():
            set_quietly(self.go_to, max(0, index))

    def _show_other_image(self, place: tuple[str, int]) -> None:
        if record := self.record:
            self._other.replace(partial(_drawn, record, LARGE_SIDE, place))

    def copy_json(self) -> None:
        if self.record:
            QApplication.clipboard().setText(json.dumps(self.record.to_json(), ensure_ascii=False, indent=2))

    def save_image(self) -> None:
        """An encoded image is saved byte for byte; raw pixels become a PNG."""
        from ...core.recordset.image_source import RecordImages

        record, records = self.record, self._session.records
        if record is None or records is None:
            return
        slot = self.which.value
        header = record.image_in(slot).header()
        kind = header.format if header else "png"
        stem = safe_name(Path(record.sample.name).stem or f"record-{record.index}")
        name = f"{stem}.{ {'raw': 'png', 'jpeg': 'jpg'}.get(kind, kind) }"
        if path := ask_save_path(self, tr("Save the image…"), record.file.parent / name):
            source = RecordImages(records)
            write_whole(path, source.read(source.name_of(record, slot)).data)
