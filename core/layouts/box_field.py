"""The field with an image's boxes, their classes and their flags."""

import math
from collections.abc import Mapping, Sequence
from itertools import chain, repeat

from ..model.geometry import Corners, Size
from ..model.sample import Box, Sample
from ..records.columns import Column, joined_values
from ..records.example import Feature, Features
from .box_target import box_target
from .class_field import ClassField, decode_label, holds_classes
from .field import NO_CLASS_NAMES, Attributes, ClassNames, Content, FeatureSpec, Field, values_of, with_keys
from .target_code import TargetCode
from .value_field import FLOAT32_ERROR, MAX_FLOAT32

_PIXELS_ABOVE = 2.0  # A sloppy fraction is a little over 1; a box in pixels is far over.


def look_like_pixels(boxes: list[Corners]) -> bool:
    """Whether most boxes are far from being fractions, in both x and y."""
    count = 0
    for left, top, right, bottom in boxes:
        if (right > _PIXELS_ABOVE or left > _PIXELS_ABOVE) and (bottom > _PIXELS_ABOVE or top > _PIXELS_ABOVE):
            count += 1
    return 2 * count > len(boxes)


def _look_like_fractions(boxes: list[Corners]) -> bool:
    values = list(chain.from_iterable(boxes))
    return not any(value > _PIXELS_ABOVE for value in values) and any(value % 1 for value in values)


def _area(box: Box) -> float:
    return (box.xmax - box.xmin) * (box.ymax - box.ymin) if box.area is None else box.area


def _same_flag(written: bool | None, found: bool | None) -> bool:
    """A box without the flag gets a 0 if another box of its image has it."""
    return not found if written is None else found == written


def _same_area(written: Box, found: float | None) -> bool:
    if found is None:
        return written.area is None
    area = _area(written)
    is_storable = abs(area) < MAX_FLOAT32
    return not is_storable or math.isclose(found, area, rel_tol=FLOAT32_ERROR, abs_tol=FLOAT32_ERROR)


class BoxField(Field, frozen=True, kw_only=True):
    """The boxes, as parallel lists. Corners are fractions of the image, unless they are `in_pixels`.

    They have a key each, or stand under `bbox_key` as top, left, bottom, right. `image_class` is there for records that
    name only the image's class, and give each box its id, as ImageNet's do.
    """

    xmin_key: str = ""
    ymin_key: str = ""
    xmax_key: str = ""
    ymax_key: str = ""
    bbox_key: str = ""
    box_label_key: str = ""
    box_text_key: str = ""
    difficult_key: str = ""
    is_crowd_key: str = ""
    area_key: str = ""
    in_pixels: bool = False
    dtype: str = "float32"
    image_class: ClassField | None = None

    @property
    def corner_keys(self) -> list[str]:
        """In TensorFlow's order, which has y first; or the one key that holds all four."""
        return [self.ymin_key, self.xmin_key, self.ymax_key, self.xmax_key] if self.xmin_key else [self.bbox_key]

    def describe(self) -> list[FeatureSpec]:
        return with_keys(
            *(FeatureSpec(key=key, dtype=self.dtype, is_list=True, is_target=True) for key in self.corner_keys),
            FeatureSpec(key=self.box_label_key, dtype="int64", is_list=True, holds="class-ids", is_target=True),
            FeatureSpec(key=self.box_text_key, dtype="string", is_list=True, is_target=not self.box_label_key),
            FeatureSpec(key=self.difficult_key, dtype="int64", is_list=True, optional=True),
            FeatureSpec(key=self.is_crowd_key, dtype="int64", is_list=True, optional=True),
            FeatureSpec(key=self.area_key, dtype="float32", is_list=True, optional=True),
        )

    def encode(self, content: Content, features: Features) -> None:
        boxes = content.sample.boxes
        width, height = content.sample.size or (0, 0)
        features[self.xmin_key] = Feature("float", [box.xmin / width for box in boxes])
        features[self.ymin_key] = Feature("float", [box.ymin / height for box in boxes])
        features[self.xmax_key] = Feature("float", [box.xmax / width for box in boxes])
        features[self.ymax_key] = Feature("float", [box.ymax / height for box in boxes])
        features[self.box_label_key] = Feature("int64", [box.id for box in boxes])
        features[self.box_text_key] = Feature("bytes", [box.title.encode() for box in boxes])
        if any(box.difficult is not None for box in boxes):
            features[self.difficult_key] = Feature("int64", [1 if box.difficult else 0 for box in boxes])
        if any(box.is_crowd is not None for box in boxes):
            features[self.is_crowd_key] = Feature("int64", [1 if box.is_crowd else 0 for box in boxes])
        if any(box.area is not None for box in boxes):
            features[self.area_key] = Feature("float", [_area(box) for box in boxes])

    def stored_corners(self, features: Features) -> list[Corners]:
        """Each box's left, top, right and bottom, in the record's own units."""
        if not self.xmin_key:
            flat = values_of(features, self.bbox_key, "float")
            return list(zip(flat[1::4], flat[::4], flat[3::4], flat[2::4], strict=False))
        keys = (self.xmin_key, self.ymin_key, self.xmax_key, self.ymax_key)
        return list(zip(*[values_of(features, key, "float", "int64") for key in keys], strict=False))

    def are_pixels(self, stored: list[Corners]) -> bool:
        """Whether one record's corners are in pixels. They are as the file's are, unless they plainly are not."""
        return not _look_like_fractions(stored) if self.in_pixels else look_like_pixels(stored)

    def decode(self, features: Features, size: Size | None, class_names: ClassNames) -> Attributes:
        stored = self.stored_corners(features)
        if not stored:
            return {"boxes": ()}
        in_pixels = self.are_pixels(stored)
        x_scale, y_scale = size if size and not in_pixels else (1, 1)
        if self.image_class:
            class_names = _image_class_name(self.image_class, features, class_names)
        rows = zip(
            stored,
            chain(values_of(features, self.box_label_key, "int64", "float"), repeat(None)),
            chain(values_of(features, self.box_text_key, "bytes"), repeat(None)),
            chain(map(bool, values_of(features, self.difficult_key, "int64")), repeat(None)),
            chain(map(bool, values_of(features, self.is_crowd_key, "int64")), repeat(None)),
            chain(values_of(features, self.area_key, "float", "int64"), repeat(None)),
            strict=False,
        )
        boxes = []
        for corners, number, text, difficult, is_crowd, area in rows:
            left, top, right, bottom = [float(value) if math.isfinite(value) else 0 for value in corners]
            label = decode_label(number, text, class_names)
            box = Box(
                xmin=left * x_scale,
                ymin=top * y_scale,
                xmax=right * x_scale,
                ymax=bottom * y_scale,
                name=label.name,
                id=label.id,
                difficult=difficult,
                is_crowd=is_crowd,
                area=area,
            )
            boxes.append(box)
        return {"boxes": tuple(boxes), "fractions": not (in_pixels or size)}

    def target_code(self, class_names: ClassNames, records: Sequence[Features]) -> TargetCode:
        class_key = self.box_label_key or self.box_text_key
        return box_target(self.corner_keys, class_key, dtype=self.dtype, in_pixels=self.in_pixels)

    def differing_key(self, features: Features, sample: Sample) -> str | None:
        decoded: tuple[Box, ...] = self.decode(features, sample.size, NO_CLASS_NAMES)["boxes"]
        if len(decoded) != len(sample.boxes):
            return self.xmin_key
        tolerance_px = FLOAT32_ERROR * max(sample.size or (1, 1))
        for written, found in zip(sample.boxes, decoded, strict=True):
            if math.dist(written.corners, found.corners) > tolerance_px:
                return self.xmin_key
            if found.id != written.id or found.name != written.name:
                return self.box_label_key
            if not _same_flag(written.difficult, found.difficult):
                return self.difficult_key
            if not _same_flag(written.is_crowd, found.is_crowd):
                return self.is_crowd_key
            if not _same_area(written, found.area):
                return self.area_key
        return None

    def surely_holds(self, columns: Mapping[str, Column], samples: Sequence[Sample]) -> bool:
        """Flags and areas are left to `differing_key`."""
        boxes = [box for sample in samples for box in sample.boxes]
        has_more = any((box.difficult, box.is_crowd, box.area) != (None, None, None) for box in boxes)
        if has_more or columns.keys() & {self.difficult_key, self.is_crowd_key, self.area_key}:
            return False
        counts = [len(sample.boxes) for sample in samples]
        stored = [joined_values(columns, key, "float", counts) for key in self.corner_keys]
        if None in stored:
            return False
        sizes = [sample.size or (1, 1) for sample in samples for _ in sample.boxes]
        for box, (width, height), top, left, bottom, right in zip(boxes, sizes, *filter(None, stored), strict=True):
            found = (left * width, top * height, right * width, bottom * height)
            if not math.dist(box.corners, found) <= FLOAT32_ERROR * max(width, height):
                return False
        return holds_classes(columns, self.box_label_key, self.box_text_key, [sample.boxes for sample in samples])


def _image_class_name(field: ClassField, features: Features, class_names: ClassNames) -> ClassNames:
    """The name of the image's one class by its id, or else the names as they are."""
    classes = field.decode(features, None, class_names).get("classes", ())
    if len(classes) == 1 and classes[0].id is not None and classes[0].name:
        return {classes[0].id: classes[0].name}
    return class_names
