"""Turning a sample into a record's payload, and checking that a payload gives the sample back."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from ..model.comparison import differences
from ..model.language import Text, join_texts, tr_lazy
from ..model.sample import Sample
from ..records.columns import decode_examples
from ..records.encoding import encode_before_image
from ..records.example import Features
from .field import NO_CLASS_NAMES, Content, Field, FieldOptions, values_of
from .image_fields import ImageField
from .layout import Layout


class ReadBack(Struct, frozen=True, gc=False):
    """The image in a record, and the first way in which the rest of it differs from its sample, if any."""

    image: bytes
    difference: Text | None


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

    @property
    def is_measurable(self) -> bool:
        return all(field.is_measurable for field in self.fields)

    def head(self, sample: Sample, image: bytes, image_format: str, source_id: int, image_bytes: int) -> bytes:
        """A record's payload up to its image. Its length is the same if `image` is left empty."""
        content = Content(sample, image, image_format, source_id)
        features: Features = {}
        for field in self.fields:
            field.encode(content, features)
        return encode_before_image(features, self.image_key, image_bytes)

    def read_back(self, payloads: Sequence[bytes], samples: Iterable[Sample]) -> Iterator[ReadBack]:
        """Decode each payload, and compare it with the sample that it was made from."""
        fields = [field for field in self.fields if _has_something_to_compare(type(field))]
        for features, sample in zip(decode_examples(payloads), samples, strict=True):
            difference = None
            for field in fields:
                key = field.differing_key(features, sample)
                if key is not None:
                    difference = _describe_difference(field, key, features, sample)
                    break
            images = values_of(features, self.image_key, "bytes")
            yield ReadBack(images[0] if images else b"", difference)


def _has_something_to_compare(field_type: type[Field]) -> bool:
    return field_type.decode is not Field.decode or field_type.differing_key is not Field.differing_key


def _describe_difference(field: Field, key: str, features: Features, sample: Sample) -> Text:
    found = replace(sample, **field.decode(features, sample.size, NO_CLASS_NAMES))
    about_the_key = join_texts(key, tr_lazy("The record is damaged, or is another image's."), separator=": ")
    return next(differences(sample, found), about_the_key)
