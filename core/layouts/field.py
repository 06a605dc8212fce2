"""What a field is: a part of a record that encodes, decodes and describes itself, as a feature of TFDS does."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, Self, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from ..model.geometry import Size
from ..model.label_details import NO_DETAILS, LabelDetails
from ..model.sample import Sample
from ..records.columns import Column, as_columns
from ..records.example import Features
from .target_code import TargetCode, feature_code

Attributes = dict[str, Any]  # Keyword arguments for Sample.
ClassNames = Mapping[int, str]
NO_CLASS_NAMES: ClassNames = {}


class FeatureSpec(Struct, frozen=True, kw_only=True):
    """One key of a record, as a reader must parse it.

    `dtype` is TensorFlow's name for it. An `optional` key is in only some records. `holds` says whether the values are
    an image file or raw pixels, both with `channels`, or class ids. `is_target` marks what a model learns to predict.
    """

    key: str
    dtype: str
    is_list: bool = False
    optional: bool = False
    holds: Literal["image", "pixels", "class-ids"] | None = None
    channels: int = 3
    is_target: bool = False


class FieldOptions(Struct, frozen=True, kw_only=True):
    """What a conversion decides about its layout's fields. `pad_text` asks for character ids of that length."""

    rename_keys: Mapping[str, str] = {}
    multi_label: bool = False
    charset: Mapping[str, int] = {}
    pad_text: int | None = None
    details: LabelDetails = NO_DETAILS


class Content(Struct, frozen=True, gc=False):
    """What goes into one record. `image_format` is jpeg, png or raw."""

    sample: Sample
    image: bytes
    image_format: str
    source_id: int


class Field(Struct, frozen=True):
    """One part of a record, such as its image or its boxes.

    Its keys are the attributes whose names end in "key", and an empty one is not in the records. An attribute called
    ROLE_key holds the key for that role of --key.
    """

    def describe(self) -> list[FeatureSpec]:
        raise NotImplementedError

    def encode(self, content: Content, features: Features) -> None:
        """Add this field's features to those of the record."""
        raise NotImplementedError

    def encode_all(self, contents: Sequence[Content]) -> Mapping[str, Column]:
        """The same for many records. A field with one value under each key defines only this, which is quicker."""
        records: list[Features] = [{} for _ in contents]
        for content, features in zip(contents, records, strict=True):
            self.encode(content, features)
        return as_columns(records)

    def decode(self, features: Features, size: Size | None, class_names: ClassNames) -> Attributes:
        """What this field gives the sample. `size` is the image's. No content of a record may make this raise."""
        return {}

    def differing_key(self, features: Features, sample: Sample) -> str | None:
        """A key under which a record does not hold what was written for the sample; None if there is none."""
        for name, value in self.decode(features, sample.size, NO_CLASS_NAMES).items():
            if value != getattr(sample, name):
                return self.describe()[0].key
        return None

    def surely_holds(self, columns: Mapping[str, Column], samples: Sequence[Sample]) -> bool:
        """Whether a look at whole columns shows that no record has a `differing_key`, so that none need be asked."""
        return False

    def target_code(self, class_names: ClassNames, records: Sequence[Features]) -> TargetCode:
        """The training target of a task whose labels are in this field. By default it is one feature, as stored.

        The code gets the features that are described with `is_target`. `records` are the first of the file, or none
        if it is still to be written.
        """
        key = next(spec.key for spec in self.describe() if spec.is_target)
        return TargetCode(decode=f"target = {feature_code(key)}")

    def configured(self, options: FieldOptions) -> Self | None:
        """The field as a conversion with these options writes it, keys aside; None if it is left out."""
        return self

    def renamed(self, new_keys: Mapping[str, str]) -> Self:
        keys = {name: getattr(self, name) for name in self.__struct_fields__ if name.endswith("key")}
        return replace(self, **{name: new_keys.get(key, key) for name, key in keys.items() if key})

    def keys_by_role(self) -> dict[str, str]:
        names = [name for name in self.__struct_fields__ if name.endswith("_key")]
        return {name.removesuffix("_key"): getattr(self, name) for name in names}

    @classmethod
    def from_roles(cls, keys: Mapping[str, str]) -> Self:
        """The field with the keys that its roles have."""
        names = [name for name in cls.__struct_fields__ if name.endswith("_key")]
        return cls(**{name: keys.get(name.removesuffix("_key"), "") for name in names})


AnyField = TypeVar("AnyField", bound=Field)


def find_field(fields: Iterable[Field], field_type: type[AnyField]) -> AnyField | None:
    return next((field for field in fields if isinstance(field, field_type)), None)


def values_of(features: Features, key: str, *kinds: str) -> list[Any]:
    """The values under a key; none if it is absent or of another kind. A role without a key has the empty one."""
    feature = features.get(key) if key else None
    return feature.values if feature and feature.kind in kinds else []


def value_count(features: Features, key: str) -> int:
    return len(features[key].values) if key in features else 0


def text_of(features: Features, key: str) -> str | None:
    """The first value under a key, as text."""
    feature = features.get(key) if key else None
    if feature and feature.kind == "bytes" and feature.values:
        value: bytes = feature.values[0]
        return value.decode(errors="replace")
    return None


def with_keys(*specs: FeatureSpec) -> list[FeatureSpec]:
    """Those of the specs that have a key."""
    return [spec for spec in specs if spec.key]
