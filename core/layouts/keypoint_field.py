"""The field with each object's keypoints."""

import math
from collections.abc import Sequence
from itertools import chain, repeat
from typing import Self

from msgspec.structs import replace

from ..model.geometry import Size
from ..model.keypoints import NO_KEYPOINT, VISIBLE, Keypoint, Skeleton, labelled_count
from ..model.sample import Box, Sample
from ..records.example import Feature, Features
from .field import Content, FeatureSpec, FieldOptions, values_of, with_keys
from .keypoint_target import with_keypoints
from .object_field import ObjectField
from .target_code import TargetCode
from .value_field import FLOAT32_ERROR


class KeypointField(ObjectField, frozen=True, kw_only=True):
    """The skeleton's points for one box after the other, as the Object Detection API reads them. They run from 0 to 1."""

    keypoint_x_key: str
    keypoint_y_key: str
    keypoint_visibility_key: str = ""
    keypoint_text_key: str = ""
    keypoint_count_key: str = ""
    skeleton: Skeleton = Skeleton(names=())

    def describe(self) -> list[FeatureSpec]:
        is_target = bool(self.skeleton.names)  # Some writers add the keys to every record, and leave them empty.
        return with_keys(
            FeatureSpec(key=self.keypoint_x_key, dtype="float32", is_list=True, is_target=is_target),
            FeatureSpec(key=self.keypoint_y_key, dtype="float32", is_list=True, is_target=is_target),
            FeatureSpec(key=self.keypoint_visibility_key, dtype="int64", is_list=True, is_target=is_target),
            FeatureSpec(key=self.keypoint_text_key, dtype="string", is_list=True),
            FeatureSpec(key=self.keypoint_count_key, dtype="int64", is_list=True),
        )

    def configured(self, options: FieldOptions) -> Self | None:
        skeleton = options.details.skeleton
        return replace(self, skeleton=skeleton) if skeleton else None

    def encode(self, content: Content, features: Features) -> None:
        boxes = content.sample.boxes
        width, height = content.sample.size or (0, 0)
        points = [point for box in boxes for point in box.keypoints]
        features[self.keypoint_x_key] = Feature("float", [point.x / width for point in points])
        features[self.keypoint_y_key] = Feature("float", [point.y / height for point in points])
        features[self.keypoint_visibility_key] = Feature("int64", [point.visibility for point in points])
        features[self.keypoint_text_key] = Feature("bytes", self._texts(boxes))
        features[self.keypoint_count_key] = Feature("int64", [labelled_count(box.keypoints) for box in boxes])

    def attach(self, boxes: tuple[Box, ...], features: Features, size: Size | None) -> tuple[Box, ...]:
        points = self.stored_points(features, size)
        count = len(self.skeleton.names)
        if not count or len(points) != count * len(boxes):
            return boxes
        return tuple(
            replace(box, keypoints=tuple(points[number * count : (number + 1) * count]))
            for number, box in enumerate(boxes)
        )

    def differing_key(self, features: Features, sample: Sample) -> str | None:
        written = [point for box in sample.boxes for point in box.keypoints]
        found = self.stored_points(features, sample.size)
        if not len(found) == len(written) == len(sample.boxes) * len(self.skeleton.names):
            return self.keypoint_x_key
        tolerance_px = FLOAT32_ERROR * max(sample.size or (1, 1))
        for ours, theirs in zip(written, found, strict=True):
            if ours.visibility != theirs.visibility:
                return self.keypoint_visibility_key
            if math.dist((ours.x, ours.y), (theirs.x, theirs.y)) > tolerance_px:
                return self.keypoint_x_key
        if list(values_of(features, self.keypoint_text_key, "bytes")) != self._texts(sample.boxes):
            return self.keypoint_text_key
        counts = list(values_of(features, self.keypoint_count_key, "int64"))
        return None if counts == [labelled_count(box.keypoints) for box in sample.boxes] else self.keypoint_count_key

    def extend_target(self, target: TargetCode, records: Sequence[Features]) -> TargetCode:
        keys = (self.keypoint_y_key, self.keypoint_x_key, self.keypoint_visibility_key)
        return with_keypoints(target, *keys, self.skeleton) if self.skeleton.names else target

    def _texts(self, boxes: Sequence[Box]) -> list[bytes]:
        return [name.encode() for name in self.skeleton.names] * len(boxes)

    def stored_points(self, features: Features, size: Size | None) -> list[Keypoint]:
        """All the record's points, in pixels if the size is known. Some writers mark an absent one with NaN."""
        width, height = size or (1, 1)
        rows = zip(
            values_of(features, self.keypoint_x_key, "float"),
            values_of(features, self.keypoint_y_key, "float"),
            chain(values_of(features, self.keypoint_visibility_key, "int64"), repeat(VISIBLE)),
            strict=False,
        )
        return [
            Keypoint(x * width, y * height, visibility) if visibility and math.isfinite(x + y) else NO_KEYPOINT
            for x, y, visibility in rows
        ]
