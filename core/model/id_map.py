"""A mapping by sample id whose versions share their memory."""

from collections.abc import ItemsView, Iterable, Iterator, Mapping, ValuesView
from itertools import chain
from typing import Any, TypeVar

Value = TypeVar("Value")
_BUCKETS = 256


class IdMap(Mapping[int, Value]):
    """A mapping that never changes. A changed copy shares all the buckets that the change does not touch.

    Undo keeps every version of the edits. With a dict for each, ten thousand edits would take gigabytes.
    """

    def __init__(self, buckets: tuple[dict[int, Value], ...] = ({},) * _BUCKETS) -> None:
        self._buckets = buckets

    @staticmethod
    def of(mapping: Mapping[int, Value]) -> "IdMap[Value]":
        return mapping if isinstance(mapping, IdMap) else IdMap[Value]().updated(mapping)

    def __len__(self) -> int:
        return sum(map(len, self._buckets))

    def __iter__(self) -> Iterator[int]:
        return chain.from_iterable(self._buckets)

    def __getitem__(self, key: int) -> Value:
        return self._buckets[key % _BUCKETS][key]

    def __contains__(self, key: Any) -> bool:
        return key in self._buckets[key % _BUCKETS]

    def __eq__(self, other: object) -> bool:
        return self._buckets == other._buckets if isinstance(other, IdMap) else self.as_dict() == other

    def __repr__(self) -> str:
        return f"IdMap({self.as_dict()})"

    @property
    def buckets(self) -> tuple[Mapping[int, Value], ...]:
        return self._buckets

    def get(self, key: int, default: Value | None = None) -> Value | None:  # type: ignore[override]
        """A Mapping's own is slow for a key that it lacks."""
        return self._buckets[key % _BUCKETS].get(key, default)

    def values(self) -> ValuesView[Value]:
        return self.as_dict().values()

    def items(self) -> ItemsView[int, Value]:
        return self.as_dict().items()

    def as_dict(self) -> dict[int, Value]:
        """This is several times quicker than `dict(self)`."""
        whole: dict[int, Value] = {}
        for bucket in self._buckets:
            whole.update(bucket)
        return whole

    def common_keys(self, keys: Iterable[int]) -> list[int]:
        buckets = self._buckets
        return [key for key in keys if key in buckets[key % _BUCKETS]]

    def updated(self, values: Mapping[int, Value], without: Iterable[int] = ()) -> "IdMap[Value]":
        """A copy that has these values, and lacks the keys `without`."""
        gone = list(without)
        buckets = list(self._buckets)
        for number in {key % _BUCKETS for key in chain(values, gone)}:
            buckets[number] = buckets[number].copy()
        for key, value in values.items():
            buckets[key % _BUCKETS][key] = value
        for key in gone:
            buckets[key % _BUCKETS].pop(key, None)
        return IdMap(tuple(buckets))

    def changes_since(self, earlier: "IdMap[Value]") -> dict[int, Value | None]:
        """The values that are new or have changed, and None under each key that has gone."""
        changes: dict[int, Value | None] = {}
        for ours, theirs in zip(self._buckets, earlier._buckets, strict=True):
            if ours is not theirs:
                changes.update(dict.fromkeys(theirs.keys() - ours.keys()))
                changes.update({key: value for key, value in ours.items() if theirs.get(key) != value})
        return changes
