"""The field with the columns that a job keeps beside its labels, each under meta/ and its name."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, repeat
from typing import Self

from msgspec.structs import replace

from ..model.geometry import Size
from ..model.label_details import MetaType
from ..model.sample import Sample
from ..records.example import Feature, Features
from .field import Attributes, ClassNames, Content, FeatureSpec, Field, values_of
from .value_field import as_float32

META_PREFIX = "meta/"


def _feature(cells: Sequence[str], dtype: MetaType) -> Feature:
    if dtype == "int64":
        return Feature("int64", list(map(int, cells)))
    if dtype == "float32":
        return Feature("float", [float(cell.replace(",", ".")) for cell in cells])
    return Feature("bytes", [cell.encode() for cell in cells])


def _cells(features: Features, key: str) -> tuple[str, ...]:
    texts = [value.decode(errors="replace") for value in values_of(features, key, "bytes")]
    numbers = [*values_of(features, key, "int64"), *map(as_float32, values_of(features, key, "float"))]
    return (*texts, *map(str, numbers))


class MetaField(Field, frozen=True, kw_only=True):
    """A list for each kept column, in the order of `Sample.meta`. It is empty for a blank."""

    keys: tuple[str, ...]
    dtypes: tuple[MetaType, ...]

    @classmethod
    def of(cls, types_by_name: Mapping[str, MetaType]) -> Self:
        return cls(keys=tuple(META_PREFIX + name for name in types_by_name), dtypes=tuple(types_by_name.values()))

    def describe(self) -> list[FeatureSpec]:
        pairs = zip(self.keys, self.dtypes, strict=True)
        return [FeatureSpec(key=key, dtype=dtype, is_list=True) for key, dtype in pairs]

    def encode(self, content: Content, features: Features) -> None:
        features.update(self._features(content.sample))

    def decode(self, features: Features, size: Size | None, class_names: ClassNames) -> Attributes:
        return {"meta": tuple(_cells(features, key) for key in self.keys)}

    def differing_key(self, features: Features, sample: Sample) -> str | None:
        """Numbers are compared as they are stored, so 1.50 is 1.5."""
        expected = dict(self._features(sample))
        return next((key for key in self.keys if _cells(features, key) != _cells(expected, key)), None)

    def renamed(self, new_keys: Mapping[str, str]) -> Self:
        return replace(self, keys=tuple(new_keys.get(key, key) for key in self.keys))

    def _features(self, sample: Sample) -> Iterator[tuple[str, Feature]]:
        columns = chain(sample.meta, repeat(()))  # An image that only an edit labels has no row.
        for key, dtype, cells in zip(self.keys, self.dtypes, columns, strict=False):
            yield key, _feature(cells, dtype)
