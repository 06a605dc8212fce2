"""The type and the shape of each key, over all records. A table's columns and a reader's features follow from them."""

from collections.abc import Mapping

from msgspec import Struct, field

from ..records.columns import Column
from ..records.example import Feature, Kind

Bounds = tuple[int, int]  # The least and the most.


def _joined(one: Bounds | None, other: Bounds | None) -> Bounds | None:
    return (min(one[0], other[0]), max(one[1], other[1])) if one and other else one or other


class KeyShape(Struct):
    """`kinds` counts the records that hold each kind of list under a key.

    `values` bounds how many values one of those has. For a feature list, `step_values` bounds how many one step has.
    """

    kinds: dict[Kind, int] = field(default_factory=dict)
    values: Bounds | None = None
    step_values: Bounds | None = None
    is_sequence: bool = False

    @classmethod
    def of(cls, column: Column) -> "KeyShape":
        if isinstance(column, Feature):
            return cls({column.kind or "bytes": len(column.values)}, (1, 1))
        shape = cls()
        counts = []
        for feature in filter(None, column):
            if feature.kind:
                shape.kinds[feature.kind] = shape.kinds.get(feature.kind, 0) + 1
                counts.append(len(feature.values))
            if feature.steps is not None:
                shape.is_sequence = True
            if feature.steps:
                shape.step_values = _joined(shape.step_values, (min(feature.steps), max(feature.steps)))
        shape.values = (min(counts), max(counts)) if counts else None
        return shape

    @property
    def records(self) -> int:
        return sum(self.kinds.values())

    @property
    def usual_kind(self) -> Kind:
        return max(self.kinds, key=self.kinds.__getitem__, default="bytes")

    @property
    def is_list(self) -> bool:
        return self.values is not None and self.values[1] > 1

    def merge(self, other: "KeyShape") -> None:
        for kind, count in other.kinds.items():
            self.kinds[kind] = self.kinds.get(kind, 0) + count
        self.values = _joined(self.values, other.values)
        self.step_values = _joined(self.step_values, other.step_values)
        self.is_sequence |= other.is_sequence


def merge_shapes(shapes: dict[str, KeyShape], others: Mapping[str, KeyShape]) -> None:
    for key, shape in others.items():
        shapes.setdefault(key, KeyShape()).merge(shape)
