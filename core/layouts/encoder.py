"""Turning a sample into a record's payload, and checking that a payload gives the sample back."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from msgspec import Struct
from msgspec.structs import replace

from ..model.comparison import differences
from ..model.language import Text, join_texts, tr_lazy
from ..model.sample import Sample
from ..records.columns import Column, as_records, decode_columns, single_values
from ..records.encoding import encode_before_images
from ..records.example import Features
from .field import NO_CLASS_NAMES, Content, Field, FieldOptions, values_of
from .image_fields import ImageField
from .layout import Layout


class ReadBack(NamedTuple):
    """The image in each record, and the first way in which the rest of a record differs from its sample, by its place."""

    images: list[bytes]
    differences: dict[int, Text]


class RecordEncoder(Struct, frozen=True, kw_only=True):
    """Everything besides a sample and its image that decides a record's payload.

    It is sent with every chunk, and its repr is part of the fingerprint by which a shard is resumed.
    """

    fields: tuple[Field, ...]
    image_key: str

    @classmethod
    def of(cls, layout: Layout, options: FieldOptions) -> Self:
        """Raises UsageError for a renamed key that cannot be."""
        fields = layout.fields_for(options)
        image_key = next(field.image_key for field in fields if isinstance(field, ImageField))
        return cls(fields=fields, image_key=image_key)

    def heads(self, contents: Sequence[Content]) -> list[bytes]:
        """Each record's payload up to its image."""
        columns: dict[str, Column] = {}
        for field in self.fields:
            columns |= field.encode_all(contents)
        return encode_before_images(columns, self.image_key, [len(content.image) for content in contents])

    def read_back(self, payloads: Sequence[bytes], samples: Sequence[Sample]) -> ReadBack:
        """Decode each payload, and compare it with the sample that it was made from."""
        columns = decode_columns(payloads)
        images = single_values(columns, self.image_key, "bytes")
        fields = [field for field in self.fields if _has_something_to_compare(type(field))]
        doubtful = [field for field in fields if not field.surely_holds(columns, samples)]
        if images and not doubtful:
            return ReadBack(images, {})
        found = ReadBack([], {})
        for place, (features, sample) in enumerate(zip(as_records(columns, len(payloads)), samples, strict=True)):
            stored = values_of(features, self.image_key, "bytes")
            found.images.append(stored[0] if stored else b"")
            for field in doubtful:
                key = field.differing_key(features, sample)
                if key is not None:
                    found.differences[place] = _describe_difference(field, key, features, sample)
                    break
        return found


def _has_something_to_compare(field_type: type[Field]) -> bool:
    return field_type.decode is not Field.decode or field_type.differing_key is not Field.differing_key


def _describe_difference(field: Field, key: str, features: Features, sample: Sample) -> Text:
    found = replace(sample, **field.decode(features, sample.size, NO_CLASS_NAMES))
    about_the_key = join_texts(key, tr_lazy("The record is damaged, or is another image's."), separator=": ")
    return next((mismatch.message for mismatch in differences(sample, found)), about_the_key)
