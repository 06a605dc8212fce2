"""Recognising which key of anyone's records holds what."""

import re
from collections.abc import Mapping, Sequence

from msgspec import Struct

from ..model.language import later
from ..records.example import Feature, Features
from .stored import stored_picture

_PICTURE_NAME = re.compile(r"im(a?g|$)|pixel|pic|photo|frame|rgb|^(data|x|raw|features?)$|raw", re.IGNORECASE)
_MASK_NAME = re.compile(r"mask|segment|^seg|annotation|^label|^gt", re.IGNORECASE)
_MIN_RAW_VALUES = 16
_MIN_UNNAMED_RAW_BYTES = 700
_CORNERS = "xmin", "ymin", "xmax", "ymax"

# For each role: the kinds of feature that can have it, and its keys, the best first. Ours lead.
_KNOWN: dict[str, tuple[str, str]] = {
    "name": ("bytes", r"image/filename (.*[/_])?file_?name (image|img)[/_](name|path|uri) (file_?)?path name"),
    "label": ("int64 float", r"image/class/label labels? (image|train|test|val)[/_]labels? class(_?id)? label_?id target y category"),
    "label_text": ("bytes", r"image/class/text (label|class)[/_]?(text|name) labels? class image/label category"),
    "text": ("bytes", r"image/transcript image/text transcript(ion)? text"),
    "height": ("int64", r"image/height (.*[/_])?height rows h"),
    "width": ("int64", r"image/width (.*[/_])?width cols w"),
    "channels": ("int64", r"image/channels (.*[/_])?(channels?|depth) c"),
    "shape": ("int64", r"(.*[/_])?shape"),
    **{corner: ("float int64", rf"image/object/bbox/{corner} (.*[/_])?{corner[0]}_?{corner[1:]}s?") for corner in _CORNERS},
    "bbox": ("float", r"(objects|faces)/bbox (.*/)?bbox(es)?"),
    "box_label": ("int64", r"image/object/class/label image/object/bbox/label objects/(label|category|type) (.*/)?(labels?|class(es)?)"),
    "box_text": ("bytes", r"image/object/class/text image/object/bbox/label_text (.*/)?class(es)?_?(text|name)s?"),
    "instance_masks": ("bytes float", r"image/object/mask"),
    "class_mask": ("bytes", r"image/segmentation/class/encoded segmentation(_mask)? (image/)?mask(_raw)?"),
}  # fmt: skip
KEY_ROLES = {
    "image": later("Picture"),
    "name": later("File name"),
    "label": later("Class id"),
    "label_text": later("Class name"),
    "text": later("Text"),
    "height": later("Image height"),
    "width": later("Image width"),
    "xmin": later("Box left"),
    "ymin": later("Box top"),
    "xmax": later("Box right"),
    "ymax": later("Box bottom"),
    "bbox": later("Boxes in one list (top, left, bottom, right)"),
    "box_label": later("Box class ids"),
    "box_text": later("Box class names"),
    "class_mask": later("Class mask"),
    "instance_masks": later("Instance masks"),
}


class Keys(Struct, frozen=True):
    """The key for each role, or "". `more_images` are further features that hold pictures."""

    image: str = ""
    more_images: tuple[str, ...] = ()
    raw: bool = False
    name: str = ""
    label: str = ""
    label_text: str = ""
    text: str = ""
    height: str = ""
    width: str = ""
    channels: str = ""
    shape: str = ""
    xmin: str = ""
    ymin: str = ""
    xmax: str = ""
    ymax: str = ""
    bbox: str = ""
    box_label: str = ""
    box_text: str = ""
    instance_masks: str = ""
    class_mask: str = ""

    @property
    def layout(self) -> str | None:
        """The nearest of our layouts. ImageNet's records have boxes, but their class is what counts."""
        if (self.xmin or self.bbox) and (self.label in ("", self.box_label) or "object/class" in self.box_label):
            return "detection"
        if not self.image:
            return None
        if self.text and not self.label:
            return "ocr"
        return "raw" if self.raw else "classification"


def _picture_merit(key: str, feature: Feature) -> int:
    """0 for a feature that holds no picture."""
    if key == "image/encoded":
        return 6
    if feature.kind != "bytes" and not (
        len(feature.values) >= 4 * _MIN_RAW_VALUES and re.search("im(a?g)|pixel", key.rpartition("/")[2])
    ):
        return 0
    stored, named = stored_picture(feature), bool(_PICTURE_NAME.search(key.rpartition("/")[2]))
    is_mask = bool(_MASK_NAME.search(key.rpartition("/")[2]) or "segmentation" in key)
    if stored.form == "encoded":
        return 2 if is_mask else 5
    if key in ("img_raw", "image_raw") and stored.data:
        return 5
    is_text = feature.kind == "bytes" and not stored.wrapper and _is_text(stored.data)
    if stored.dimensions and len([side for side in stored.dimensions if side > 1]) < 2:
        return 0
    if is_text or len(stored.data) < (_MIN_RAW_VALUES if named or stored.dimensions else _MIN_UNNAMED_RAW_BYTES):
        return 0
    return 1 if is_mask else 4 if named else 3


def _is_text(data: bytes) -> bool:
    head = data[:2000].decode(errors="replace")[:600]
    return "\ufffd" not in head and re.sub(r"\s", "", head).isprintable() and (len(set(head)) > 4 or len(data) < 48)


def recognise_keys(records: Sequence[Features], renamed: Mapping[str, str] | None = None) -> Keys:
    """From a file's first records. `renamed` maps our keys to those that a conversion was told to use."""
    usual = {new: old for old, new in (renamed or {}).items()}
    fullest: Features = {}
    for features in records:
        for key, feature in features.items():
            if key not in fullest or (not any(fullest[key].values[:1]) and feature.values):
                fullest[key] = feature
    merits = {key: _picture_merit(usual.get(key, key), feature) for key, feature in sorted(fullest.items())}
    pictures = sorted(filter(merits.__getitem__, merits), key=merits.__getitem__, reverse=True)
    found: dict[str, str] = {}
    for role, (kinds, patterns) in _KNOWN.items():
        fitting = [key for key in merits if (fullest[key].kind or "") in kinds and key not in pictures[:1]]
        if "mask" not in role:
            fitting = [key for key in fitting if key not in pictures]
        matches = (
            key
            for pattern in patterns.split()
            for key in fitting
            if re.fullmatch(pattern, usual.get(key, key), re.IGNORECASE)
        )
        found[role] = next(matches, "")
    if not all(found[corner] for corner in _CORNERS):
        # Writers may leave the box keys out of an image without boxes.
        od_api = "image/source_id" in fullest and not (found["label"] or found["text"] or found["class_mask"])
        found |= {corner: f"image/object/bbox/{corner}" * od_api for corner in _CORNERS}
        found |= {"box_label": "image/object/class/label", "box_text": "image/object/class/text"} if od_api else {}
    if not (found["xmin"] or found["bbox"]):
        found["box_label"] = found["box_text"] = ""
    elif found["label"] == found["box_label"]:
        found["label"] = ""
    image = pictures[0] if pictures else ""
    raw = bool(image) and stored_picture(fullest[image]).form == "raw"
    if image == "image/encoded":  # There, anything else is a broken picture unless the record says "raw".
        formats = fullest.get("image/format", Feature(None, [b"raw"])).values
        raw = (
            raw
            and formats[:1] in ([b"raw"], [b"RAW"])
            and not any(stored_picture(one.get(image)).form == "encoded" for one in records)
        )
    more = tuple(key for key in pictures[1:] if key not in found.values())
    return Keys(image, more, raw, **found)
