"""The keypoints of a YOLO set, which follow the box in each line. A data.yaml may describe them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...model.keypoints import Keypoint, Skeleton
from ...model.label_row import LabelRow
from ...model.language import join_texts, tr_lazy
from ..context import ParseContext
from ..skeletons import (
    add_skeleton,
    are_confidences,
    named_skeleton,
    parse_flip,
    parse_names,
    unnamed_skeleton,
)
from ..text import unreadable
from ..values import MALFORMED_ERRORS, BadValue, explain_malformed
from .yolo_config import YoloConfig
from .yolo_lines import KeypointShape, Values, name_extra_values

_MAX_LAST_VALUES = 2  # A confidence and a track.


class PoseParser:
    """Parses the keypoints of one set. Making it adds them to the dataset's skeleton, or raises StudioError."""

    def __init__(self, context: ParseContext, config: YoloConfig, shape: KeypointShape, path: Path) -> None:
        self._context = context
        self._shape = shape
        self._path = path
        if not config.keypoint_shape and shape.dimensions == 2:  # Nothing in the numbers marks them as pairs.
            message = tr_lazy(
                "No YAML file gives “kpt_shape”, so each object is taken to have {count:keypoint|keypoints} without visibilities.",
                count=shape.points,
            )
            context.note("guess-uncertain", message, path)
        self._flip = parse_flip(context, path, config.flip_idx, shape.points)
        try:
            names_by_class = self._parse_names(config.keypoint_names, config.class_ids)
            self._by_class = {
                class_id: add_skeleton(context, named_skeleton(names, flip=self._flip))
                for class_id, names in names_by_class.items()
            }
            # Classes without names for their points have the same points, as they have the same `flip_idx`.
            self._of_others = next(iter(self._by_class.values()), None) or add_skeleton(context, self._unnamed(config))
        except MALFORMED_ERRORS as error:
            key = "kpt_names" if config.keypoint_names else "kpt_shape"
            raise unreadable(path, join_texts(key, explain_malformed(error), separator=": ")) from error

    def parse(self, row: LabelRow, extras: Values, class_id: int) -> tuple[Keypoint, ...]:
        """The keypoints among the values after a box. Sets the row's unused fields. Raises BadValue."""
        count = self._shape.values
        if not count <= len(extras) <= count + _MAX_LAST_VALUES:
            count = len(extras)  # Parsing will say that they do not fit.
        values = extras[:count]
        if any(values):
            self._context.offers.add("keypoints")
        row.unused = name_extra_values(extras[count:], keypoint_values=0)
        if self._shape.dimensions == 3 and are_confidences(values[2::3]):
            row.unused += ("keypoint confidence",)
        keypoints = self._by_class.get(class_id, self._of_others)
        return keypoints.parse(values, self._shape.dimensions)

    def _unnamed(self, config: YoloConfig) -> Skeleton:
        only_class = " ".join(config.class_ids)
        return unnamed_skeleton(self._context, self._path, self._shape.points, only_class, self._flip)

    def _parse_names(self, given: Any, class_ids: Mapping[str, int]) -> dict[int, tuple[str, ...]]:
        """The names by class id. They are given as a list for each class, or as one list for all."""
        if not given:
            return {}
        lists = given if isinstance(given, dict) else {"0": given}
        by_class = {int(key) if key.isdecimal() else class_ids[key]: parse_names(names) for key, names in lists.items()}
        for names in by_class.values():
            if len(names) != self._shape.points:
                message = tr_lazy(
                    "There are {names} names for {count} keypoints.", names=len(names), count=self._shape.points
                )
                raise BadValue(message)
        return by_class
