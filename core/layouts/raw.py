"""RGB bytes and a class, under the keys that tutorials read."""

from ..records.example import Feature, Features
from .layout import Content, Layout, class_features, common_features


def _features(content: Content) -> Features:
    pixels = {"img_raw": Feature("bytes", [content.image]), "image/channels": Feature("int64", [3])}
    return common_features(content.sample) | pixels | class_features(content.sample, "label")


LAYOUT = Layout("raw", "classification", _features, "img_raw")
