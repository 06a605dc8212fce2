"""Recognising which key of anyone's records holds what."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec import Struct

from ..model.language import N_
from ..records.example import Feature, Features
from .image_keys import holds_raw_pixels, image_keys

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
    "box_text": ("bytes", r"image/object/class/text image/object/bbox/label_text (.*/)?(class(es)?|labels?)(_?(text|name)s?)?"),
    "instance_masks": ("bytes float", r"image/object/mask"),
    "class_mask": ("bytes", r"image/segmentation/class/encoded segmentation(_mask)? (image/)?mask(_raw)?"),
}  # fmt: skip
KEY_ROLES = {
    "image": N_("Image"),
    "name": N_("File name"),
    "label": N_("Class id"),
    "label_text": N_("Class name"),
    "text": N_("Text"),
    "height": N_("Image height"),
    "width": N_("Image width"),
    "xmin": N_("Box left"),
    "ymin": N_("Box top"),
    "xmax": N_("Box right"),
    "ymax": N_("Box bottom"),
    "bbox": N_("Boxes in one list (top, left, bottom, right)"),
    "box_label": N_("Box class ids"),
    "box_text": N_("Box class names"),
    "class_mask": N_("Class mask"),
    "instance_masks": N_("Instance masks"),
}


class Keys(Struct, frozen=True):
    """The key for each role, or "". `more_images` are further features that hold images."""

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
    def has_boxes(self) -> bool:
        return bool(self.xmin or self.bbox)

    @property
    def layout(self) -> str | None:
        """The nearest of our layouts. ImageNet's records have boxes, but their class is what counts."""
        boxes_have_classes = (self.box_label or self.box_text) and not self.box_label.endswith("bbox/label")
        if self.has_boxes and (boxes_have_classes or not self.label):
            return "detection"
        if not self.image:
            return None
        if self.text and not self.label:
            return "ocr"
        return "raw" if self.raw else "classification"


def _find(role: str, kinds: Mapping[str, str | None], usual: Mapping[str, str]) -> str:
    """The best key for a role. A feature that never holds a list may be of any kind."""
    allowed, patterns = _KNOWN[role]
    fitting = [key for key, kind in kinds.items() if kind is None or kind in allowed.split()]
    for pattern in patterns.split():
        for key in fitting:
            if re.fullmatch(pattern, usual.get(key, key), re.IGNORECASE):
                return key
    return ""


def _settle_boxes(found: dict[str, str], has_source_id: bool) -> None:
    if not all(found[corner] for corner in _CORNERS):
        found |= dict.fromkeys(_CORNERS, "")
        # The Object Detection API's writers may leave the box keys out of an image without boxes.
        if has_source_id and not any(found[role] for role in ("label", "text", "class_mask", "bbox")):
            found |= {role: _KNOWN[role][1].split()[0] for role in (*_CORNERS, "box_label", "box_text")}
    for of_image, of_box in (("label", "box_label"), ("label_text", "box_text")):
        if not (found["xmin"] or found["bbox"]):
            found[of_box] = ""
        elif found[of_image] == found[of_box]:
            found[of_image] = ""


def recognise_keys(
    records: Sequence[Features], renamed: Mapping[str, str] | None = None, chosen: Mapping[str, str] | None = None
) -> Keys:
    """From a file's first records.

    `renamed` maps our keys to those that a conversion was told to use; `chosen` maps roles to the user's own choice.
    """
    usual, chosen = {new: old for old, new in (renamed or {}).items()}, dict(chosen or {})
    columns: dict[str, list[Feature]] = defaultdict(list)
    for features in records:
        for key, feature in features.items():
            columns[key].append(feature)
    images = image_keys(columns, usual)
    image = chosen.pop("image", images[0] if images else "")
    kinds = {
        key: next((feature.kind for feature in columns[key] if feature.kind), None)
        for key in sorted(columns)
        if key != image and key not in chosen.values()
    }
    plain_kinds = {key: kind for key, kind in kinds.items() if key not in images}
    found = {role: _find(role, kinds if role.endswith(("mask", "masks")) else plain_kinds, usual) for role in _KNOWN}
    if chosen.get("bbox"):
        found["xmin"] = ""
    found |= chosen
    _settle_boxes(found, "image/source_id" in columns and not chosen.keys() & {*_CORNERS, "bbox"})
    found |= {role: key for role, key in chosen.items() if role not in _CORNERS}
    more = tuple(key for key in images if image and key != image and key not in found.values())
    raw = holds_raw_pixels(records, image, usual.get(image, image), (found["height"], found["width"]))
    return Keys(image, more, raw, **found)
