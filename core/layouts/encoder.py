"""Turning a sample into a record's payload, and checking that a payload gives the sample back."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from ..model.comparison import differences
from ..model.errors import UsageError
from ..model.language import Text, tr_lazy
from ..model.sample import Sample
from ..records.example import Features, decode_example, encode_before_image
from . import LAYOUTS
from .keys import recognise_keys
from .layout import Content
from .parsing import to_sample, values_of


class ReadBack(NamedTuple):
    """The image in a record, and the first way in which the rest of it differs from its sample, if any."""

    image: bytes
    difference: Text | None


class RecordEncoder(NamedTuple):
    """Everything besides a sample and its image that decides a record's payload."""

    layout: str
    rename_keys: Mapping[str, str]
    charset: Mapping[str, int]
    pad_text: int | None

    def features(self, sample: Sample, image: bytes, image_format: str, source_id: int) -> Features:
        features = LAYOUTS[self.layout].features(
            Content(sample, image, image_format, source_id, self.charset, self.pad_text)
        )
        if not self.rename_keys:
            return features
        return {self.rename_keys.get(key, key): value for key, value in features.items()}

    def head(self, sample: Sample, image: bytes, image_format: str, source_id: int, image_bytes: int) -> bytes:
        """A record's payload up to its image. Its length is the same if `image` is left empty."""
        key = LAYOUTS[self.layout].image_key
        features = self.features(sample, image, image_format, source_id)
        return encode_before_image(features, self.rename_keys.get(key, key), image_bytes)

    def read_back(self, payloads: Iterable[bytes], samples: Iterable[Sample]) -> Iterator[ReadBack]:
        """Decode each payload, and compare it with the sample that it was made from."""
        keys = None
        for payload, sample in zip(payloads, samples, strict=True):
            features = decode_example(payload) or {}
            keys = keys or recognise_keys([features], self.rename_keys)
            found = to_sample(features, keys, {})
            difference = next(differences(sample, found), None)
            if (found.name, found.size) != (sample.name, sample.size):
                difference = tr_lazy("The record is damaged, or is another image's.")
            yield ReadBack(next(iter(values_of(features, keys.image, "bytes")), b""), difference)

    def require_usable_keys(self, example: Sample) -> None:
        """Raise UsageError if a renamed key is not in the records, or if two features would get one key."""
        keys = set(self._replace(rename_keys={}).features(example, b"", "jpeg", 1))
        if self.layout == "detection":
            keys |= {f"image/object/{name}" for name in ("difficult", "is_crowd", "area")}
        for key in self.rename_keys:
            if key not in keys:
                message = tr_lazy(
                    "The records have no key “{key}”, only {keys}.", key=key, keys=", ".join(sorted(keys))
                )
                raise UsageError(message)
        if len({self.rename_keys.get(key, key) for key in keys}) < len(keys):
            raise UsageError(tr_lazy("Two features would get the same key."))
