"""What a record layout is, and the features that all of ours share."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from ..model.sample import Sample
from ..records.example import Feature, Features


class Content(NamedTuple):
    """What goes into a record. `format` is jpeg, png or raw. `charset` and `pad_text` ask for character ids."""

    sample: Sample
    image: bytes
    format: str
    source_id: int
    charset: Mapping[str, int] = {}
    pad_text: int | None = None


class Layout(NamedTuple):
    name: str
    task: str
    features: Callable[[Content], Features]
    image_key: str = "image/encoded"


def text(value: str) -> Feature:
    return Feature("bytes", [value.encode()])


def common_features(sample: Sample) -> Features:
    return {
        "image/filename": text(sample.name),
        "image/height": Feature("int64", [sample.height]),
        "image/width": Feature("int64", [sample.width]),
    }


def encoded_features(content: Content) -> Features:
    features = common_features(content.sample)
    features["image/encoded"], features["image/format"] = Feature("bytes", [content.image]), text(content.format)
    return features


def class_features(sample: Sample, label_key: str) -> Features:
    return {
        label_key: Feature("int64", [label.id for label in sample.classes]),
        "image/class/text": Feature("bytes", [label.title.encode() for label in sample.classes]),
    }
