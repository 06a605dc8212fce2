"""The fields with the text that an image shows."""

from collections.abc import Mapping, Sequence
from typing import Self

from msgspec.structs import replace

from ..model.geometry import Size
from ..model.sample import Sample
from ..records.columns import Column, single_values
from ..records.example import Feature, Features
from .field import Attributes, ClassNames, Content, FeatureSpec, Field, FieldOptions, text_of, values_of
from .target_code import PADDED_BATCH, TargetCode, feature_code

NULL_CHARACTER = "<nul>"


class TextField(Field, frozen=True, kw_only=True):
    """The text, in UTF-8."""

    text_key: str

    def describe(self) -> list[FeatureSpec]:
        return [FeatureSpec(key=self.text_key, dtype="string", is_target=True)]

    def encode_all(self, contents: Sequence[Content]) -> Mapping[str, Column]:
        return {self.text_key: Feature("bytes", [(content.sample.text or "").encode() for content in contents])}

    def decode(self, features: Features, size: Size | None, class_names: ClassNames) -> Attributes:
        return {"text": text_of(features, self.text_key)}

    def surely_holds(self, columns: Mapping[str, Column], samples: Sequence[Sample]) -> bool:
        stored = single_values(columns, self.text_key, "bytes") or []
        return [text.decode(errors="replace") for text in stored] == [sample.text for sample in samples]

    def target_code(self, class_names: ClassNames, records: Sequence[Features]) -> TargetCode:
        """The text as a string. Its image is never mirrored, and may be padded."""
        return TargetCode(decode=f"target = {feature_code(self.text_key)}", flip=None, batch_any_size=PADDED_BATCH)


class CharacterIdsField(Field, frozen=True, kw_only=True):
    """What attention_ocr reads: the text's character ids, plain and padded to `length`, the text and the width."""

    ids_key: str
    padded_ids_key: str
    text_copy_key: str
    width_copy_key: str
    charset: Mapping[str, int] = {}
    length: int = 0

    def describe(self) -> list[FeatureSpec]:
        return [
            FeatureSpec(key=self.ids_key, dtype="int64", is_list=True),
            FeatureSpec(key=self.padded_ids_key, dtype="int64", is_list=True),
            FeatureSpec(key=self.text_copy_key, dtype="string"),
            FeatureSpec(key=self.width_copy_key, dtype="int64"),
        ]

    def configured(self, options: FieldOptions) -> Self | None:
        return replace(self, charset=options.charset, length=options.pad_text) if options.pad_text else None

    def encode(self, content: Content, features: Features) -> None:
        text = content.sample.text or ""
        ids = [self.charset[character] for character in text]
        features[self.ids_key] = Feature("int64", ids)
        features[self.padded_ids_key] = Feature("int64", self._padded(ids))
        features[self.text_copy_key] = Feature("bytes", [text.encode()])
        features[self.width_copy_key] = Feature("int64", [content.sample.width])

    def differing_key(self, features: Features, sample: Sample) -> str | None:
        ids = [self.charset[character] for character in sample.text or ""]
        if values_of(features, self.ids_key, "int64") != ids:
            return self.ids_key
        if values_of(features, self.padded_ids_key, "int64") != self._padded(ids):
            return self.padded_ids_key
        return None if text_of(features, self.text_copy_key) == sample.text else self.text_copy_key

    def _padded(self, ids: list[int]) -> list[int]:
        return ids + [self.charset[NULL_CHARACTER]] * (self.length - len(ids))
