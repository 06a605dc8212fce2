"""The field with the second image of a pair."""

from collections.abc import Sequence

from ..images.probe import probe_image
from ..model.image_info import ImageInfo
from ..model.sample import Sample
from ..records.example import Feature, Features
from .field import ClassNames, Content, FeatureSpec, Field, values_of, with_keys
from .pair_target import pair_target
from .target_code import TargetCode


class TargetImageField(Field, frozen=True, kw_only=True):
    """The image that a model learns to make from the record's image. Its size may be another."""

    target_image_key: str
    target_format_key: str = ""
    target_height_key: str = ""
    target_width_key: str = ""

    def describe(self) -> list[FeatureSpec]:
        return with_keys(
            FeatureSpec(key=self.target_image_key, dtype="string", holds="image", is_target=True),
            FeatureSpec(key=self.target_format_key, dtype="string"),
            FeatureSpec(key=self.target_height_key, dtype="int64"),
            FeatureSpec(key=self.target_width_key, dtype="int64"),
        )

    def encode(self, content: Content, features: Features) -> None:
        features |= self._features(content.sample)

    def differing_key(self, features: Features, sample: Sample) -> str | None:
        for key, feature in self._features(sample).items():
            if values_of(features, key, feature.kind or "") != feature.values:
                return key
        found = probe_image(features[self.target_image_key].values[0], decode=False)
        stated_size = (features[self.target_width_key].values[0], features[self.target_height_key].values[0])
        return None if isinstance(found, ImageInfo) and found.size == stated_size else self.target_image_key

    def target_code(self, class_names: ClassNames, records: Sequence[Features]) -> TargetCode:
        return pair_target(self.target_image_key, records)

    def _features(self, sample: Sample) -> Features:
        from ..images.targets import stored_target  # A conversion without pairs needs no Pillow.

        if sample.target_image is None:
            raise ValueError(f"{sample.name} has no target image.")
        data, image_format, (width, height) = stored_target(sample.target_image)
        return {
            self.target_image_key: Feature("bytes", [data]),
            self.target_format_key: Feature("bytes", [image_format.encode()]),
            self.target_height_key: Feature("int64", [height]),
            self.target_width_key: Feature("int64", [width]),
        }
