"""One record, with its features, its sample and its images."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from PIL import Image

from ..images.limits import ImageError
from ..layouts.field import find_field, text_of
from ..layouts.image_fields import NameField
from ..model.language import Text
from ..model.masks import StoredMask
from ..model.problem import Problem
from ..model.sample import PLAIN_LABELS, Sample
from ..records.example import PAYLOAD_KEY, Feature, Features, features_or_payload
from ..schema.record_image import ImageHeader, RecordImage
from ..schema.schema import Schema
from .sample_json import box_json, header_json, mask_json

ImageSlot = tuple[str, int]  # A key, and a position in its list.
MAX_VALUES_SHOWN = 1000
_MAX_TEXT_BYTES = 4096


def plain_value(value: Any) -> Any:
    """A feature's value, fit for JSON: bytes become text if they are text, else their count."""
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if not isinstance(value, bytes):
        return value
    if len(value) <= _MAX_TEXT_BYTES:
        text = value.decode(errors="replace")
        if "\ufffd" not in text and not any(character < " " for character in text if character not in "\t\r\n"):
            return text
    return {"bytes": len(value)}


def _plain_labels_json(sample: Sample) -> dict[str, Any]:
    """The text, which is null if there is none, and any other plain label that the sample has."""
    labels: dict[str, Any] = {"text": None}
    for name in PLAIN_LABELS:
        label = getattr(sample, name)
        if label is not None:
            labels[name] = list(map(plain_value, label)) if isinstance(label, tuple) else label
    return labels


@dataclass(frozen=True)
class Record:
    """One sound record, read by its file's schema.

    `index` counts the sound records of all files; `number` those of its own file, damaged ones included.
    """

    index: int
    file: Path
    number: int
    offset: int
    payload: bytes
    schema: Schema

    @property
    def is_example(self) -> bool:
        return PAYLOAD_KEY not in self.packed_features

    @cached_property
    def features(self) -> Features:
        """For the public API, whose values are plain lists however long. Our own code asks `packed_features`."""
        return {key: replace(feature, values=list(feature.values)) for key, feature in self.packed_features.items()}

    @cached_property
    def packed_features(self) -> Features:
        """The features, with long lists of numbers left packed. A payload that is no Example is the one feature "(payload)"."""
        return features_or_payload(self.payload)

    @cached_property
    def image(self) -> RecordImage:
        """The main image, whose stored form may be "absent"."""
        return RecordImage(self.schema, self.packed_features)

    @cached_property
    def target_image(self) -> RecordImage | None:
        """The second image of a pair, whose stored form may be "absent". None if the records are no pairs."""
        field = self.schema.target_image
        return RecordImage(self.schema, self.packed_features, field.target_image_key) if field else None

    @property
    def name(self) -> str:
        """Its sample's name, without the cost of its labels."""
        field = find_field(self.schema.fields, NameField)
        return (text_of(self.packed_features, field.name_key) or "") if field else ""

    @cached_property
    def image_header(self) -> ImageHeader | None:
        return self.image.header()

    @cached_property
    def sample(self) -> Sample:
        """Its name and labels, with boxes in pixels."""
        header = self.image_header
        return self.schema.decode(self.packed_features, header.size if header else None)

    def picture(self, max_side: int | None = None) -> Image.Image | None:
        """The image as TensorFlow decodes it; None if the record has none that can be decoded."""
        try:
            return self.image.draw(max_side)
        except ImageError:
            return None

    def image_slots(self) -> list[ImageSlot]:
        """Where each of the record's images is, the main one first."""
        field = self.schema.image
        slots = []
        for key in (field.image_key, *field.other_images):
            if feature := self.packed_features.get(key):
                count = len(feature.values) if feature.kind == "bytes" else 1
                slots += [(key, number) for number in range(count)]
        return slots

    def image_in(self, slot: ImageSlot) -> RecordImage:
        return RecordImage(self.schema, self.packed_features, *slot)

    def _feature_json(self, key: str, feature: Feature) -> dict[str, Any]:
        values = feature.values[:MAX_VALUES_SHOWN]
        is_image = key == self.schema.image.image_key and feature.kind == "bytes"
        shown = [{"bytes": len(value)} for value in values] if is_image else list(map(plain_value, values))
        steps = {} if feature.steps is None else {"steps": len(feature.steps)}
        return {"type": feature.kind, "count": len(feature.values), "values": shown, **steps}

    def to_json(self) -> dict[str, Any]:
        sample = self.sample
        skeleton = self.schema.details.skeleton
        optional: dict[str, Any] = {}
        if isinstance(sample.mask, StoredMask):
            optional["mask"] = mask_json(sample.mask)
        if self.target_image:
            optional["target_image"] = header_json(self.target_image.header())
        return {
            "index": self.index,
            "file": str(self.file),
            "record": self.number,
            "name": sample.name or None,
            "image": header_json(self.image_header),
            "classes": [{"id": label.id, "name": label.name} for label in sample.classes],
            "boxes": [box_json(box, skeleton) for box in sample.boxes],
            **_plain_labels_json(sample),
            **optional,
            "features": {
                key: self._feature_json(key, feature) for key, feature in sorted(self.packed_features.items())
            },
        }

    def problem(self, code: str, message: Text, name: str = "") -> Problem:
        """A problem about this record. `name` is its image's."""
        file = str(self.file)
        return Problem(
            code, message, file=file, image=name or None, record=self.number, offset=self.offset, index=self.index
        )
