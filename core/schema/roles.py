"""Finding which key of other people's records has which role, from the names that their writers use."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache

from ..model.language import N_
from ..records.example import Feature, Features, Kind

Columns = Mapping[str, list[Feature]]  # For each key, its feature in each of the first records that has it.

# The roles that the user can assign, with their titles.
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
    "keypoint_x": N_("Keypoint x"),
    "keypoint_y": N_("Keypoint y"),
    "keypoint_visibility": N_("Keypoint visibility"),
    "keypoint_text": N_("Keypoint names"),
    "target_image": N_("Target image"),
}
_CORNERS = ("xmin", "ymin", "xmax", "ymax")
_MASK_ROLES = ("class_mask", "instance_masks")
_LABEL_ROLES = ("label", "label_text", "text", "xmin", "bbox", "class_mask")
_TARGET_IMAGE_KEY = re.compile(r"image/target/encoded|target([/_](image|img))?|(image|img)[/_]target", re.IGNORECASE)
VALUES_KEY = "image/target"  # Its floats are values, even if they are whole.
SHAPE_KEY = r"(.*[/_])?shape"

# For each role: the kinds of feature that can have it, and patterns for its key, the best first.
_CONVENTIONS: dict[str, tuple[str, str]] = {
    "name": ("bytes", r"image/filename (.*[/_])?file_?name (image|img)[/_](name|path|uri) (file_?)?path name"),
    "label": ("int64 float", r"image/class/label labels? (image|train|test|val)[/_]labels? class(_?id)? label_?id target y category "
        + VALUES_KEY),
    "label_text": ("bytes", r"image/class/text (label|class)[/_]?(text|name) labels? class image/label category"),
    "text": ("bytes", r"image/transcript image/text transcript(ion)? text"),
    "height": ("int64", r"image/height (.*[/_])?height rows h"),
    "width": ("int64", r"image/width (.*[/_])?width cols w"),
    "channels": ("int64", r"image/channels (.*[/_])?(channels?|depth) c"),
    "shape": ("int64", SHAPE_KEY),
    "depth": ("int64", r"(.*[/_])?(depth|slices)"),
    "dtype": ("bytes", r"(image[/_])?dtype (img|data|volume)[/_]dtype"),
    **{corner: ("float int64", rf"image/object/bbox/{corner} (.*[/_])?{corner[0]}_?{corner[1:]}s?") for corner in _CORNERS},
    "bbox": ("float", r"(objects|faces)/bbox (.*/)?bbox(es)?"),
    "box_label": ("int64", r"image/object/class/label image/object/bbox/label objects/(label|category|type) (.*/)?(labels?|class(es)?)"),
    "box_text": ("bytes", r"image/object/class/text image/object/bbox/label_text (.*/)?(class(es)?|labels?)(_?(text|name)s?)?"),
    "instance_masks": ("bytes float", r"image/object/mask"),
    "class_mask": ("bytes", r"image/segmentation/class/encoded segmentation(_mask)? (image/)?mask(_raw)?"),
    "keypoint_x": ("float", r"(.*/)?keypoints?[/_]x"),
    "keypoint_y": ("float", r"(.*/)?keypoints?[/_]y"),
    "keypoint_visibility": ("int64", r"(.*/)?keypoints?[/_](visibility|v)"),
    "keypoint_text": ("bytes", r"(.*/)?keypoints?[/_](text|names?)"),
    "keypoint_count": ("int64", r"image/object/keypoint/num"),
}  # fmt: skip
# The Object Detection API's optional keys are assumed, because the first records need not have them.
_OPTIONAL_KEYS = {role: f"image/object/{role}" for role in ("difficult", "is_crowd", "area")}


def kind_under(records: Iterable[Features], key: str) -> Kind | None:
    return usual_kind(features[key] for features in records if key in features)


def usual_kind(features: Iterable[Feature]) -> Kind | None:
    """The kind that most of a key's features have, or the first of those that are equally common."""
    counts = Counter(feature.kind for feature in features if feature.kind)
    return max(counts, key=counts.__getitem__, default=None)


def _best_key(role: str, kinds: Mapping[str, str | None]) -> str:
    """The key for a role, or "". A feature that never holds a list may be of any kind."""
    allowed_kinds, patterns = _CONVENTIONS[role]
    fitting = [key for key, kind in kinds.items() if kind is None or kind in allowed_kinds.split()]
    for pattern in patterns.split():
        for key in fitting:
            if re.fullmatch(pattern, key, re.IGNORECASE):
                return key
    return ""


@lru_cache(64)
def mask_roles(keys: frozenset[str]) -> Mapping[str, str]:
    """A key or "" for each role of a mask, by name alone. It serves for keys that the first records lack."""
    kinds = dict.fromkeys(sorted(keys))
    return {role: _best_key(role, kinds) for role in _MASK_ROLES}


def guess_roles(columns: Columns, image_keys: list[str], chosen: Mapping[str, str]) -> dict[str, str]:
    """A key for each role, among those that the user has not `chosen`. The first of `image_keys` is the likeliest."""
    image_key = chosen.get("image", image_keys[0] if image_keys else "")
    kinds = {}
    for key in sorted(columns):
        if key != image_key and key not in chosen.values():
            kinds[key] = usual_kind(columns[key])
    kinds_without_images = {key: kind for key, kind in kinds.items() if key not in image_keys}
    keys = {role: _best_key(role, kinds if role in _MASK_ROLES else kinds_without_images) for role in _CONVENTIONS}
    return {"image": image_key, **keys}


def target_roles(found: Mapping[str, str], free_image_keys: list[str], columns: Columns) -> dict[str, str]:
    """The keys of a target image and of what is stated about it. Beside any other label, it is just a further image."""
    key = found.get("target_image")
    if key is None and not any(found.get(role) for role in _LABEL_ROLES):
        key = next(filter(_TARGET_IMAGE_KEY.fullmatch, free_image_keys), None)
    if not key:
        return {}
    stem = key.removesuffix("/encoded")
    stated = {f"target_{name}": f"{stem}/{name}" for name in ("format", "height", "width")}
    keys = {role: stated_key for role, stated_key in stated.items() if stated_key in columns}
    not_the_images = {role: "" for role in ("height", "width") if found.get(role) in keys.values()}
    return {"target_image": key} | keys | not_the_images


def settle_roles(found: Mapping[str, str], chosen: Mapping[str, str], columns: Columns) -> dict[str, str]:
    """Every role's key, or "": the user's choices over those `found`, with boxes either whole or absent."""
    keys = dict.fromkeys([*KEY_ROLES, *_CONVENTIONS], "") | _OPTIONAL_KEYS | dict(found)
    if chosen.get("bbox"):
        keys["xmin"] = ""
    keys |= chosen
    if not all(keys[corner] for corner in _CORNERS):
        keys |= dict.fromkeys(_CORNERS, "")
        chose_boxes = any(role in chosen for role in (*_CORNERS, "bbox"))
        has_labels = any(keys[role] for role in ("label", "text", "class_mask", "bbox", "target_image"))
        # The Object Detection API's writers may leave the box keys out of an image without boxes.
        if "image/source_id" in columns and not chose_boxes and not has_labels:
            keys |= {role: _CONVENTIONS[role][1].split()[0] for role in (*_CORNERS, "box_label", "box_text")}
    for image_role, box_role in (("label", "box_label"), ("label_text", "box_text")):
        if not (keys["xmin"] or keys["bbox"]):
            keys[box_role] = ""
        elif keys[image_role] == keys[box_role]:
            keys[image_role] = ""
    return keys | {role: key for role, key in chosen.items() if role not in _CORNERS}
