"""One record, understood."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from PIL import Image

from ..images.limits import ImageError
from ..layouts.stored import Stored
from ..model.language import Text
from ..model.problem import Problem
from ..model.sample import Box, Sample
from ..records.example import Feature, Features, decode_example
from .view import View

MAX_VALUES_SHOWN = 1000
_MAX_TEXT_BYTES = 4096


def plain_value(value: Any) -> Any:
    """Fit for JSON: bytes become text if they are text, else their count."""
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if not isinstance(value, bytes):
        return value
    if len(value) <= _MAX_TEXT_BYTES:
        text = value.decode(errors="replace")
        if "\ufffd" not in text and not any(character < " " for character in text if character not in "\t\r\n"):
            return text
    return {"bytes": len(value)}


def _box_json(box: Box) -> dict[str, Any]:
    xmin, ymin, xmax, ymax = (round(value, 4) for value in box.corners)
    return {"xmin": xmin, "ymin": ymin, "xmax": xmax, "ymax": ymax, "id": box.id, "name": box.name}


def whole_payload(payload: bytes) -> Features:
    """What stands for a payload that is no Example."""
    return {"(payload)": Feature("bytes", [payload])}


@dataclass(frozen=True)
class Record:
    """`index` counts the sound records of all files; `number` those of its own file, damaged ones included."""

    index: int
    file: Path
    number: int
    offset: int
    payload: bytes
    view: View

    @cached_property
    def _decoded(self) -> Features | None:
        return decode_example(self.payload)

    @property
    def is_example(self) -> bool:
        return self._decoded is not None

    @cached_property
    def features(self) -> Features:
        """A payload that is no Example appears as the one feature "(payload)"."""
        return whole_payload(self.payload) if self._decoded is None else self._decoded

    @cached_property
    def stored(self) -> Stored:
        return self.view.stored(self.features)

    @cached_property
    def measure(self) -> tuple[str | None, int, int]:
        return self.view.measure(self.features, self.stored)

    @cached_property
    def sample(self) -> Sample:
        """Its name, classes, text, and boxes in pixels."""
        return self.view.sample(self.features, self.measure[1:])

    def picture(self, max_side: int | None = None) -> Image.Image | None:
        """The image as TensorFlow decodes it; None if the record has none that can be decoded."""
        try:
            return self.view.draw(self.features, self.stored, max_side)
        except ImageError:
            return None

    def image_places(self) -> list[tuple[str, int]]:
        """The key and position of each image, the main one first."""
        places = []
        for key in (self.view.keys.image, *self.view.keys.more_images):
            if feature := self.features.get(key):
                places += [(key, number) for number in range(len(feature.values) if feature.kind == "bytes" else 1)]
        return places

    def _feature_json(self, key: str, feature: Feature) -> dict[str, Any]:
        values = feature.values[:MAX_VALUES_SHOWN]
        is_image = key == self.view.keys.image and feature.kind == "bytes"
        shown = [{"bytes": len(value)} for value in values] if is_image else list(map(plain_value, values))
        steps = {} if feature.steps is None else {"steps": len(feature.steps)}
        return {"type": feature.kind, "count": len(feature.values), "values": shown, **steps}

    def to_json(self) -> dict[str, Any]:
        sample, (kind, width, height) = self.sample, self.measure
        return {
            "index": self.index,
            "file": str(self.file),
            "record": self.number,
            "name": sample.name or None,
            "image": {"format": kind, "width": width, "height": height} if kind else None,
            "classes": [{"id": label.id, "name": label.name} for label in sample.classes],
            "boxes": list(map(_box_json, sample.boxes)),
            "text": sample.text,
            "features": {key: self._feature_json(key, feature) for key, feature in sorted(self.features.items())},
        }

    def problem(self, code: str, message: Text, name: str = "") -> Problem:
        return Problem(code, message, str(self.file), None, name or None, self.number, self.offset, self.index)
