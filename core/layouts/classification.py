"""An encoded image and its classes, under the keys of ImageNet's records."""

from ..records.example import Features
from .layout import Content, Layout, class_features, encoded_features


def _features(content: Content) -> Features:
    return encoded_features(content) | class_features(content.sample, "image/class/label")


LAYOUT = Layout("classification", "classification", _features)
