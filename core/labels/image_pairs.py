"""Telling images with masks, and pairs of images, from class folders."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from ..images.colours import count_colours, show_same_scene
from ..images.size import read_size
from .listing import Listing
from .name_index import fold_case
from .sampling import most, sample_evenly
from .target_names import (
    DEGRADED_WORDS,
    INPUT_WORDS,
    RESTORED_WORDS,
    TARGET_WORDS,
    is_named_for_targets,
    stem_of,
    target_mark,
    with_image_marks,
    without_target_mark,
    words_in,
)

_MASK_SUFFIXES = (".png", ".bmp", ".gif")  # Their pixels can be looked at quickly.
_LOSSLESS_SUFFIXES = (*_MASK_SUFFIXES, ".tif", ".tiff")
_SAMPLE_IMAGES = 60
_SAMPLE_DECODED = 12
_MAX_TWINS = 50
_MIN_SHARE = 0.15  # Of all images. Half of them are masks if each image has one.
_MAX_MASK_COLOURS = 32
_MIN_PHOTO_COLOURS = 128


class Pair(NamedTuple):
    """An image, and the mask or target image that goes with it."""

    image: Path
    target: Path

    def own_words(self) -> tuple[frozenset[str], frozenset[str]]:
        """The words that only the image's path has, and those that only the target's has."""
        image_words = words_in(" ".join(part for part in self.image.parts if part not in self.target.parts))
        target_words = words_in(" ".join(part for part in self.target.parts if part not in self.image.parts))
        return image_words - target_words, target_words - image_words


def find_pair(images: Listing, targets: Listing, *, are_labels: bool = False) -> Pair | None:
    """An example, if many images in `targets` are the masks or targets of those in `images`, which may be the same listing.

    Equal names prove nothing, as class folders may each hold 1.jpg. So the folders' names or the pixels must say it too,
    unless the user says that the targets `are_labels`.
    """
    sample = sample_evenly(targets.images, _SAMPLE_IMAGES)
    suspects = [name for name in sample if are_labels or _could_be_target(f"{targets.root.name}/{name}")]
    twins_by_stem = _images_by_stem(images, {stem for name in suspects for stem in _stems_of_image(name)})
    pairs_by_target = []
    for name in suspects:
        target = targets.root / name
        twins = (images.root / twin for stem in _stems_of_image(name) for twin in twins_by_stem.get(stem, ()))
        pairs_by_target.append([Pair(twin, target) for twin in twins if twin != target])
    pairs_by_target = list(filter(None, pairs_by_target))
    if not pairs_by_target or len(pairs_by_target) < _MIN_SHARE * len(sample):
        return None
    named = [next(filter(_is_named_as_pair, pairs), None) for pairs in pairs_by_target]
    named_pairs = list(filter(None, named))
    if len(named_pairs) >= _MIN_SHARE * len(sample):
        return named_pairs[0]
    if are_labels:
        return pairs_by_target[0][0]
    decoded = sample_evenly(pairs_by_target, _SAMPLE_DECODED)
    if restored := _restored_pair(decoded):
        return restored
    masked_pairs = list(filter(None, map(_pair_with_mask, decoded)))
    share = len(masked_pairs) / len(decoded) * len(pairs_by_target) / len(sample)
    return masked_pairs[0] if share >= _MIN_SHARE else None


def _could_be_target(name: str) -> bool:
    return name.lower().endswith(_MASK_SUFFIXES) or is_named_for_targets(name)


def _stems_of_image(target_name: str) -> list[str]:
    """The stems that the image of this target could have."""
    stem = stem_of(target_name)
    return list(dict.fromkeys([without_target_mark(stem), stem]))


def _images_by_stem(listing: Listing, stems: set[str]) -> dict[str, list[str]]:
    """The images that have each of these stems, alone or with a mark such as _img."""
    stems_by_spelling = defaultdict(list)  # 1_img may be a stem of its own, and also a spelling of 1.
    for stem in stems:
        for spelling in with_image_marks(stem):
            stems_by_spelling[spelling].append(stem)
    images = defaultdict(list)
    for name in listing.images if stems else ():
        spelling = name[name.rfind("/") + 1 : name.rfind(".")]
        for stem in stems_by_spelling.get(spelling.lower() if name.isascii() else fold_case(spelling), ()):
            images[stem].append(name)
    return {stem: list(sample_evenly(names, _MAX_TWINS)) for stem, names in images.items()}


def _is_named_as_pair(pair: Pair) -> bool:
    """Whether the parts in which the two paths differ call one an image and the other its mask or target."""
    image_words, target_words = pair.own_words()
    stem = stem_of(pair.target.name)
    mark = target_mark(stem)
    # A prefix says less, as the images of a class are often named after it.
    has_ending = mark and stem.endswith(mark) and not target_mark(stem_of(pair.image.name))
    is_mask_file = has_ending and pair.target.suffix.lower() in _LOSSLESS_SUFFIXES
    return bool(target_words & TARGET_WORDS and (image_words & INPUT_WORDS or is_mask_file))


def _restored_pair(pairs_by_target: Iterable[list[Pair]]) -> Pair | None:
    """An example, if folders such as noisy and clean show the same scenes. Otherwise they are classes."""
    named = []
    for pairs in pairs_by_target:
        for pair in pairs:
            image_words, target_words = pair.own_words()
            if image_words & (DEGRADED_WORDS | INPUT_WORDS) and target_words & RESTORED_WORDS:
                named.append(pair)
                break
    if not most(show_same_scene(*pair) for pair in named):
        return None
    have_one_size = most(read_size(pair.image) == read_size(pair.target) for pair in named)
    is_fixed_camera = have_one_size and most(show_same_scene(one.image, other.target) for one, other in pairwise(named))
    return None if is_fixed_camera else named[0]


def _pair_with_mask(pairs: list[Pair]) -> Pair | None:
    """Of pairs with one target, the first in which that has a few flat colours and the image is a photo of its size."""
    target = pairs[0].target
    if (
        target.suffix.lower() not in _MASK_SUFFIXES
        or not 1 < count_colours(target, _MAX_MASK_COLOURS) <= _MAX_MASK_COLOURS
    ):
        return None
    size = read_size(target)
    for pair in pairs[:_SAMPLE_DECODED]:
        if read_size(pair.image) == size and _is_photo(pair.image):
            return pair
    return None


def _is_photo(path: Path) -> bool:
    return path.suffix.lower() not in _MASK_SUFFIXES or count_colours(path, _MIN_PHOTO_COLOURS) > _MIN_PHOTO_COLOURS
