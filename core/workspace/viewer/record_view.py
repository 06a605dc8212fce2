"""One record, in the forms in which the window shows it."""

from __future__ import annotations

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace
from PIL import Image

from ...images.limits import ImageError
from ...images.masks import object_mask
from ...layouts.stored_masks import stored_object_masks
from ...model.files import safe_name, show_bytes, write_whole
from ...model.inputs import require_not_input
from ...model.keypoints import Skeleton
from ...model.language import tr
from ...model.sample import Box, Sample
from ...records.example import Feature
from ...recordset.record import ImageSlot, Record, plain_value
from ...recordset.record_set import RecordSet
from ...schema.roles import KEY_ROLES
from .shape_guesses import ShapeGuesses, guess_raw_shapes

_MAX_VALUES_SHOWN = 40
_MAX_BOXES_SHOWN = 500
_MAX_IMAGES_LISTED = 2000
_MAX_HINT_LINE_CHARACTERS = 18
_MAX_KEYS_IN_HINT = 4
_PIXEL_DIGITS = 1
_FRACTION_DIGITS = 3
_SUFFIXES = {"raw": "png", "jpeg": "jpg"}  # Any other format's suffix is its name.
_BOX_ROLES = (
    "xmin",
    "ymin",
    "xmax",
    "ymax",
    "bbox",
    "box_label",
    "box_text",
    "instance_masks",
    "keypoint_x",
    "keypoint_y",
    "keypoint_visibility",
    "keypoint_text",
)


class DrawnRecord(NamedTuple):
    """A record's sample and image. Without an image, `hint` says why; `record` is None if it could not be read.

    `target` is the second image of a pair, if that can be decoded. `skeleton` joins the keypoints of each box.
    """

    sample: Sample
    record: RecordView | None = None
    image: Image.Image | None = None
    target: Image.Image | None = None
    skeleton: Skeleton | None = None
    hint: str = ""


class FeatureRow(NamedTuple):
    """A feature as text: its key, its type with the number of values, and its first values."""

    key: str
    type: str
    values: str


class KeyRole(NamedTuple):
    """A role that the user can give to a feature. `key` is the feature that has it now, if any."""

    name: str
    title: str
    key: str | None
    is_about_boxes: bool


def _corners_text(corners: Iterable[float], digits: int) -> str:
    numbers = ", ".join(f"{round(value, digits):g}" for value in corners)
    return f"({numbers})"


def _value_text(value: object) -> str:
    plain = plain_value(value)
    if isinstance(plain, dict):
        return f"<{show_bytes(plain['bytes'])}>"
    if isinstance(plain, float):
        return f"{plain:.6g}"
    return str(plain) or '""'


def _feature_row(key: str, feature: Feature) -> FeatureRow:
    count = len(feature.values)
    type_text: str = feature.kind or "–"
    if count != 1:
        type_text += f" ×{count:,}"
    values = ", ".join(map(_value_text, feature.values[:_MAX_VALUES_SHOWN]))
    if count > _MAX_VALUES_SHOWN:
        values += " …"
    if feature.steps is not None:
        values = tr("{count:step|steps}: ", count=len(feature.steps)) + values
    return FeatureRow(key, type_text, values)


def _boxes_of_surplus_masks(record: Record) -> list[Box]:
    """A box around each object's mask that has none, since masks are drawn with their boxes."""
    field = record.schema.object_masks
    sample = record.sample
    if field is None or sample.size is None:
        return []
    masks = stored_object_masks(record.packed_features.get(field.instance_masks_key), sample.size)
    boxes = []
    for mask in filter(None, masks[len(sample.boxes) : _MAX_BOXES_SHOWN]):
        with suppress(ImageError):  # The audit reports it.
            if corners := Image.fromarray(object_mask(mask, sample, sample.size)).getbbox():
                left, top, right, bottom = corners
                boxes.append(Box(xmin=left, ymin=top, xmax=right, ymax=bottom, mask=mask))
    return boxes


class RecordView:
    """The record with this `index`, which is read when the view is made. That raises StudioError or OSError."""

    def __init__(self, record_set: RecordSet, index: int) -> None:
        self._record_set = record_set
        self._record = record_set[index]
        self.index = index
        self.sample = self._record.sample

    @property
    def place(self) -> str:
        """Its file, and where it is in that file."""
        return self._record.problem("failed", "").place

    @property
    def has_raw_pixels(self) -> bool:
        return self._record.image.stored.form == "raw"

    def draw(self, max_side: int, slot: ImageSlot | None = None) -> DrawnRecord:
        """The image in one of `image_titles`' slots, or else the main one."""
        record = self._record
        record_image = record.image_in(slot) if slot else record.image
        if record_image.stored.form == "absent":
            return DrawnRecord(sample=self.sample, record=self, hint=self._hint_without_image())
        try:
            image = record_image.draw(max_side)
        except ImageError:
            return DrawnRecord(sample=self.sample, record=self, hint=tr("Image cannot be decoded"))
        if slot and slot[0] != record.schema.image.image_key:  # The masks are the main image's.
            boxes = tuple(replace(box, mask=None, keypoints=()) for box in self.sample.boxes)
            return DrawnRecord(sample=replace(self.sample, mask=None, boxes=boxes), record=self, image=image)
        target = None
        with suppress(ImageError):  # The image is still worth showing, and the audit reports its target.
            target = record.target_image.draw(max_side) if record.target_image else None
        skeleton = record.schema.details.skeleton
        sample = replace(self.sample, boxes=(*self.sample.boxes, *_boxes_of_surplus_masks(record)))
        return DrawnRecord(sample=sample, record=self, image=image, target=target, skeleton=skeleton)

    def shape_guesses(self, max_side: int) -> ShapeGuesses:
        """Its raw pixels, drawn in the shapes that they may have."""
        return guess_raw_shapes(self._record, max_side)

    def image_titles(self) -> dict[ImageSlot, str]:
        """A title for each of its images, the main one first. A slot is a key, and a position in that key's list."""
        slots = self._record.image_slots()[:_MAX_IMAGES_LISTED]
        return {(key, number): f"{key.rpartition('/')[2]} [{number}]" for key, number in slots}

    def box_lines(self) -> list[str]:
        """Each box in pixels, beside its stored fractions."""
        box_field = self._record.schema.boxes
        stored_corners = box_field.stored_corners(self._record.packed_features) if box_field else []
        lines = []
        for box, stored in zip(self.sample.boxes[:_MAX_BOXES_SHOWN], stored_corners, strict=False):
            pixels = "" if self.sample.fractions else f"{_corners_text(box.corners, _PIXEL_DIGITS)} px = "
            lines.append(f"{box.title}: {pixels}{_corners_text(stored, _FRACTION_DIGITS)}")
        return lines

    def feature_rows(self) -> list[FeatureRow]:
        return [_feature_row(key, feature) for key, feature in sorted(self._record.packed_features.items())]

    def key_roles(self) -> list[KeyRole]:
        """Every role that the user can assign, as this record's file is read now."""
        keys = self._record.schema.keys_by_role()
        return [
            KeyRole(name=role, title=tr(title), key=keys.get(role), is_about_boxes=role in _BOX_ROLES)
            for role, title in KEY_ROLES.items()
        ]

    def keys_in_file(self) -> list[str]:
        """The feature keys of the first records of its file."""
        return list(self._record.schema.seen_keys)

    def json_text(self) -> str:
        return json.dumps(self._record.to_json(), ensure_ascii=False, indent=2)

    def suggested_image_path(self, slot: ImageSlot) -> Path:
        """A path beside the record file, with the suffix of what `save_image` writes."""
        header = self._record.image_in(slot).header()
        image_format = header.format if header else "png"
        stem = safe_name(Path(self.sample.name).stem or f"record-{self.index}")
        return self._record.file.parent / f"{stem}.{_SUFFIXES.get(image_format, image_format)}"

    def save_image(self, slot: ImageSlot, path: Path) -> None:
        """Save an encoded image byte for byte, and raw pixels as a PNG."""
        from ...recordset.inputs import record_inputs

        require_not_input(path, record_inputs(self._record_set))
        write_whole(path, self._record.image_in(slot).as_file())

    def _hint_without_image(self) -> str:
        if self._record.schema.image.image_key:
            return tr("The image is absent")
        features = sorted(self._record.packed_features.items())[:_MAX_KEYS_IN_HINT]
        lines = [" ".join(f"{key}: {_feature_row(key, feature).values}".split()) for key, feature in features]
        limit = _MAX_HINT_LINE_CHARACTERS
        return "\n".join(line if len(line) <= limit else f"{line[: limit - 1]}…" for line in lines) or tr("No features")
