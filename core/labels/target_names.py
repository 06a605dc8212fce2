"""What the names of files and folders say about masks and the target images of pairs, which are both called targets."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import product

from .name_index import lookup_key
from .splits import split_in, without_split

MASK_WORDS = frozenset((
    "mask", "masks", "seg", "segs", "segmentation", "segmentations", "segmentationclass", "segmentationclassaug",
    "segmentationobject", "annotation", "annotations", "annot", "trainannot", "valannot", "testannot", "ann", "anns",
    "label", "labels", "gtfine", "gtcoarse", "trimap", "trimaps", "matte", "mattes", "manual",
    "掩码", "掩膜", "标注", "标签",
))  # fmt: skip
RESTORED_WORDS = frozenset(("hr", "clean", "cleaned", "sharp", "high", "clear"))  # But for hr, they are classes too.
_NEUTRAL_WORDS = frozenset(("gt", "gts", "groundtruth", "truth", "target", "targets"))
TARGET_WORDS = MASK_WORDS | _NEUTRAL_WORDS | {"hr"}
INPUT_WORDS = frozenset((
    "image", "images", "img", "imgs", "jpegimages", "leftimg", "rgb", "frames", "input", "inputs", "lr", "noisy",
    "图片", "图像", "原图",
))  # fmt: skip
DEGRADED_WORDS = frozenset(("noisy", "blur", "blurred", "blurry", "low", "hazy", "rain", "rainy", "lr"))
# Masks that come with the class masks, and show single objects or are only meant to be looked at.
INSTANCE_WORDS = frozenset(("segmentationobject", "instance", "instances", "instanceids", "inst", "panoptic"))
_PICTURE_WORDS = frozenset(("color", "colour", "rgb", "vis", "viz", "visualization", "segmentationclassvisualization"))
_ROLE_WORDS = TARGET_WORDS | RESTORED_WORDS | INPUT_WORDS | DEGRADED_WORDS

_WORD = re.compile(r"[^\W\d_]+")
_WORD_OR_NUMBER = re.compile(r"[^\W_]+")
_TARGET_MARK = re.compile(
    r"[-_. ](masks?|seg|segmentation|labels?|lab|gt|gt(fine|coarse)_[a-z]+|matte|trimap|anno|annotation|target|l|hr"
    r"|clean|manual)(_?\d)?$|^(mask|seg|label|gt|target|norain)[-_]"
)
_IMAGE_MARKS = ("img", "image", "input", "sat", "rgb", "leftimg8bit", "training", "test", *sorted(DEGRADED_WORDS))
_IMAGE_ENDINGS = (
    *map("".join, product("-_. ", _IMAGE_MARKS)),
    *map("".join, product(("-", "_", ""), ("x2", "x3", "x4", "x8"))),
)
_IMAGE_PREFIXES = tuple(map("".join, product(("img", "image", "input", "rain"), "-_")))


@lru_cache(4096)
def words_in(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(text.lower()))


def is_named_for_targets(folder_name: str) -> bool:
    """Whether a folder's name suggests masks, or the target images of pairs."""
    words = words_in(folder_name)
    return bool(words & TARGET_WORDS or words & RESTORED_WORDS)


def folder_of(name: str) -> str:
    return name.rpartition("/")[0]


def stem_of(name: str) -> str:
    """A file's name without its folders, its case and its extensions, of which a.jpg.png has two."""
    return lookup_key(lookup_key(name.rpartition("/")[2]))


def without_target_mark(stem: str) -> str:
    """The stem without what marks it as a target's, such as _mask."""
    return lookup_key(_TARGET_MARK.sub("", stem, count=1))


def target_mark(stem: str) -> str:
    found = _TARGET_MARK.search(stem)
    return found[0] if found else ""


def without_image_mark(stem: str) -> str:
    """The stem without what only the image's name has, such as _leftImg8bit or x2."""
    if stem.endswith(_IMAGE_ENDINGS):
        return stem.removesuffix(next(filter(stem.endswith, _IMAGE_ENDINGS)))
    if stem.startswith(_IMAGE_PREFIXES):
        return stem.removeprefix(next(filter(stem.startswith, _IMAGE_PREFIXES)))
    return stem


def with_image_marks(stem: str) -> list[str]:
    """The stem itself, and every other from which `without_image_mark` leads to it."""
    return [stem, *(stem + ending for ending in _IMAGE_ENDINGS), *(prefix + stem for prefix in _IMAGE_PREFIXES)]


@lru_cache(4096)
def is_target_folder(folder: str) -> bool:
    """Whether the innermost of these folders that is named for either holds targets, and not images."""
    for part in reversed(folder.split("/")):
        if words_in(part) & TARGET_WORDS:
            return True
        if words_in(part) & INPUT_WORDS:
            return False
    return False


def rank_as_class_mask(name: str) -> int:
    """Of several kinds of mask in one set, that with the lowest rank is read."""
    words = words_in(folder_of(name)) | words_in(target_mark(stem_of(name)))
    if words & INSTANCE_WORDS:
        return 3
    if words & _PICTURE_WORDS:
        return 2
    return 0 if "labeltrainids" in words else 1  # Whoever has Cityscapes' training ids has made them on purpose.


def place_of(folders: Iterable[str]) -> list[str]:
    """What folders say apart from whether they hold images or targets: the same for images_train and masks/train."""
    place = []
    for folder in folders:
        if split := split_in(folder):
            place.append(f"/{split[:3]}")  # As val and validation are one. No folder's name has a slash.
        words = _WORD_OR_NUMBER.findall(without_split(folder))
        if rest := [word for word in words if word not in _ROLE_WORDS]:
            place.append(" ".join(rest))
    return list(dict.fromkeys(place))


@lru_cache(4096)
def split_of_target_folder(folder: str) -> str | None:
    """The split of a folder such as train, or images_train."""
    for part in folder.split("/"):
        other_words = words_in(without_split(part))
        if (split := split_in(part)) and (not other_words or other_words & _ROLE_WORDS):
            return split
    return None
