"""What the fields share that add something to each box."""

from collections.abc import Sequence

from ..model.geometry import Size
from ..model.sample import Box
from ..records.example import Features
from .field import Field
from .target_code import TargetCode


class ObjectField(Field, frozen=True):
    """Lists that run parallel to those of the boxes, such as each object's mask."""

    def attach(self, boxes: tuple[Box, ...], features: Features, size: Size | None) -> tuple[Box, ...]:
        """The record's boxes, with what this field holds for them. No content of a record may make this raise."""
        raise NotImplementedError

    def extend_target(self, target: TargetCode, records: Sequence[Features]) -> TargetCode:
        """The boxes' training target, with what this field holds for them."""
        raise NotImplementedError
