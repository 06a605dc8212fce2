"""Finding the features that an export leaves behind.

No format says what it holds. A feature is in the export if changing it changes what the format writes. Images,
masks and keypoints are not tried: whoever writes them names their keys.
"""

import math
import re
from collections import Counter
from collections.abc import Collection
from pathlib import PurePosixPath
from typing import Any

from msgspec.structs import replace

from ..labels.fields import has_information
from ..layouts.field import values_of
from ..layouts.image_fields import ConstantField, Sha256Field, SourceIdField
from ..layouts.text_fields import CharacterIdsField
from ..model.sample import Sample
from ..model.unused import UnusedField
from ..records.example import Feature
from ..recordset.record import Record
from ..schema.schema import Schema
from ..tasks.spec import TaskSpec
from .class_ids import labels_of
from .export_formats import ExportFormat
from .export_labels import ExportedLabels

# These say nothing new, under whichever keys.
_BOOKKEEPING_FIELDS = (ConstantField, SourceIdField, Sha256Field, CharacterIdsField)
_BOOKKEEPING_KEY = re.compile(
    r"(.*[/_])?(colou?r_?space|sha\d+|md5)|(image|img)[/_](height|width|channels|format)|(image[/_])?orig_(height|width)",
    re.IGNORECASE,
)
_FORMAT_NAME = re.compile(rb"(image/|\.)?(jpe?g|png|gif|bmp|webp|tiff?|raw|rgba?|bgr)", re.IGNORECASE)
_PIXEL_DEPTHS = (1, 3, 4, 8, 16, 24, 32)  # In channels or in bits.
_MAX_DEFAULT_BYTES = 20
_AREA_TOLERANCE = 1e-3


def _is_bookkeeping(key: str, schema: Schema) -> bool:
    fields = [field for field in schema.fields if isinstance(field, _BOOKKEEPING_FIELDS)]
    keys = [spec.key for field in fields for spec in field.describe()]
    if schema.image.raw:  # Its pixels are read by these.
        keys += schema.shape.keys_by_role().values()
    if target := schema.target_image:
        keys += [target.target_format_key, target.target_height_key, target.target_width_key]
    return key in keys or key == schema.image.format_key or bool(_BOOKKEEPING_KEY.fullmatch(key))


def _describes_image(key: str, record: Record) -> bool:
    """Whether a feature states its image's size or format. The name is not enough: a height may be a patient's."""
    values = record.packed_features[key].values
    sample = record.sample
    roles = {role_key: role for role, role_key in record.schema.shape.keys_by_role().items()}
    match roles.get(key) or re.split("[/_]", key.lower())[-1]:
        case "height":
            return values == [sample.height]
        case "width":
            return values == [sample.width]
        case "shape":
            return sample.height in values and sample.width in values
        case "channels" | "depth":
            return len(values) == 1 and values[0] in _PIXEL_DEPTHS
        case "format":
            return isinstance(values[0], bytes) and bool(_FORMAT_NAME.fullmatch(values[0]))
    return False


def _says_something(value: bytes) -> bool:
    return len(value) > _MAX_DEFAULT_BYTES or has_information(value.decode(errors="replace"))


def _are_areas_of_boxes(areas: list[float], sample: Sample) -> bool:
    """Whether the areas only repeat the boxes' own, in pixels or as shares of the image."""
    box_areas = [(box.xmax - box.xmin) * (box.ymax - box.ymin) for box in sample.boxes]
    return len(areas) == len(box_areas) and any(
        all(
            math.isclose(area * scale, own, rel_tol=_AREA_TOLERANCE) for area, own in zip(areas, box_areas, strict=True)
        )
        for scale in (1, sample.width * sample.height)
    )


def _is_redundant(key: str, record: Record) -> bool:
    """Whether a feature only numbers its record, repeats what is exported, or has the value that readers assume."""
    sample = record.sample
    values = record.packed_features[key].values
    if key.endswith("source_id") and len(values) == 1:
        source_id = values[0].decode(errors="replace") if isinstance(values[0], bytes) else str(values[0])
        name = PurePosixPath(sample.name)
        return source_id.isdigit() or source_id in (sample.name, name.name, name.stem)
    if key == "image/object/weight":
        return set(values) == {1}
    if record.schema.boxes and key == record.schema.boxes.area_key:
        return _are_areas_of_boxes(values_of(record.packed_features, key, "float", "int64"), sample)
    return values in ([sample.name.encode()], [(sample.text or "").encode()])


def _other_value(value: Any) -> Any:
    if isinstance(value, bytes):
        return value + b"x"
    if value == 1:
        return 0
    return 2 * abs(value) + 1 if math.isfinite(value) else 1


def _changed(feature: Feature, sample: Sample) -> Feature:
    """The feature with its last value changed, which is the first to be lost. In a multi-hot vector, that is a 1."""
    values = list(feature.values)
    position = len(values) - 1
    if len(values) > len(sample.classes) and 1 in values and set(values) <= {0, 1}:
        position -= values[::-1].index(1)
    values[position] = _other_value(values[position])
    return replace(feature, values=values)


class UnusedFeatures:
    """Counts, for each key, the exported records whose feature is not wholly in the export."""

    def __init__(self, export_format: ExportFormat, task: TaskSpec) -> None:
        self._format = export_format
        self._task = task
        self._verdicts: dict[tuple[object, ...], bool] = {}
        self._counts: Counter[str] = Counter()
        self._zero_counts: Counter[str] = Counter()
        self._keys_with_numbers: set[str] = set()  # Their 0 is a number like any other, and not an unset flag.

    def add(self, record: Record, written_keys: Collection[str], lost_keys: Collection[str]) -> None:
        """Count an exported record. It is known that `written_keys` are in the export, and that `lost_keys` are not."""
        for key, feature in record.packed_features.items():
            if key in lost_keys:
                self._counts[key] += 1
            elif feature.values and key not in written_keys and not self._is_accounted_for(key, record):
                self._count(key, record)

    def fields(self) -> list[UnusedField]:
        """The unused features, sorted by key."""
        counts = self._counts + Counter({key: self._zero_counts[key] for key in self._keys_with_numbers})
        return [UnusedField(key, count) for key, count in sorted(counts.items())]

    def _count(self, key: str, record: Record) -> None:
        feature = record.packed_features[key]
        if _is_redundant(key, record) or _describes_image(key, record):
            return
        if feature.kind == "bytes":
            self._counts[key] += any(map(_says_something, feature.values))
        elif any(feature.values):
            self._counts[key] += 1
            if key not in self._keys_with_numbers and not set(feature.values) <= {0, 1}:
                self._keys_with_numbers.add(key)
        else:
            self._zero_counts[key] += 1

    def _is_accounted_for(self, key: str, record: Record) -> bool:
        """Whether a feature is bookkeeping or is written. One trial serves all records of the same build."""
        feature = record.packed_features[key]
        sample = record.sample
        build = (id(record.schema), key, feature.kind, len(feature.values), len(sample.classes), len(sample.boxes))
        if build not in self._verdicts:
            self._verdicts[build] = _is_bookkeeping(key, record.schema) or self._is_written(key, record)
        return self._verdicts[build]

    def _is_written(self, key: str, record: Record) -> bool:
        schema = record.schema
        sample = record.sample
        if not any(spec.key == key for field in schema.fields for spec in field.describe()):
            return False
        changed_features = record.packed_features | {key: _changed(record.packed_features[key], sample)}
        changed_sample = schema.decode(changed_features, sample.size)
        return self._trial_export(changed_sample, schema) != self._trial_export(sample, schema)

    def _trial_export(self, sample: Sample, schema: Schema) -> tuple[object, ...]:
        """All that the format writes for a sample. An id is tied to its name, because the label map keeps it by name."""
        classes = tuple(replace(label, name=f"{label.id} {label.name}") for label in sample.classes)
        boxes = tuple(replace(box, name=f"{box.id} {box.name}", mask=None, keypoints=()) for box in sample.boxes)
        details = self._format.holds(schema.details)
        trial = replace(
            sample, name="trial.jpg", classes=classes, boxes=boxes, meta=sample.meta if details.meta else ()
        )
        class_ids = {label.title: class_id for class_id, label in enumerate(labels_of(trial, self._task), 1)}
        label_files = self._format.label_files(ExportedLabels(self._task, [trial], class_ids, details=details))
        files = [(file.path, "".join(file.pieces)) for file in label_files]
        folder = self._format.class_folder(trial) if self._format.class_folder else None
        return sample.name, folder, files
