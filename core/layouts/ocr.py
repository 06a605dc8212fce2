"""An image and its text, as ASTER reads them; with character ids, also as attention_ocr does."""

from ..records.example import Feature, Features
from .layout import Content, Layout, encoded_features, text

NULL_CHARACTER = "<nul>"
_CONSTANT = {"image/channels": Feature("int64", [3]), "image/colorspace": text("rgb")}


def _features(content: Content) -> Features:
    transcript = content.sample.text or ""
    features = encoded_features(content) | _CONSTANT
    features["image/transcript"] = text(transcript)
    if content.pad_text:
        ids = [content.charset[character] for character in transcript]
        features["image/text"] = text(transcript)
        features["image/orig_width"] = features["image/width"]
        features["image/unpadded_class"] = Feature("int64", ids)
        features["image/class"] = Feature(
            "int64", ids + [content.charset[NULL_CHARACTER]] * (content.pad_text - len(ids))
        )
    return features


LAYOUT = Layout("ocr", "ocr", _features)
