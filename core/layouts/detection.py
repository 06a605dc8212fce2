"""Boxes, for the Object Detection API and the Model Garden alike."""

from hashlib import sha256

from ..records.example import Feature, Features
from .layout import Content, Layout, encoded_features, text


def _features(content: Content) -> Features:
    sample, boxes = content.sample, content.sample.boxes
    features = encoded_features(content) | {
        "image/source_id": text(str(content.source_id)),  # The Model Garden parses it as a number.
        "image/key/sha256": text(sha256(content.image).hexdigest()),
        "image/object/bbox/xmin": Feature("float", [box.xmin / sample.width for box in boxes]),
        "image/object/bbox/ymin": Feature("float", [box.ymin / sample.height for box in boxes]),
        "image/object/bbox/xmax": Feature("float", [box.xmax / sample.width for box in boxes]),
        "image/object/bbox/ymax": Feature("float", [box.ymax / sample.height for box in boxes]),
        "image/object/class/label": Feature("int64", [box.id for box in boxes]),
        "image/object/class/text": Feature("bytes", [box.title.encode() for box in boxes]),
    }
    if any(box.difficult is not None for box in boxes):
        features["image/object/difficult"] = Feature("int64", [int(bool(box.difficult)) for box in boxes])
    if any(box.is_crowd is not None for box in boxes):
        features["image/object/is_crowd"] = Feature("int64", [int(bool(box.is_crowd)) for box in boxes])
    if any(box.area is not None for box in boxes):
        areas = [(box.xmax - box.xmin) * (box.ymax - box.ymin) if box.area is None else box.area for box in boxes]
        features["image/object/area"] = Feature("float", areas)
    return features


LAYOUT = Layout("detection", "detection", _features)
