"""An object's keypoints, and the skeleton that names and joins them."""

import re
from collections.abc import Sequence

from msgspec import Struct

# COCO's visibilities.
UNLABELLED = 0
HIDDEN = 1
VISIBLE = 2

_OTHER_SIDE = {"left": "right", "right": "left", "l": "r", "r": "l", "左": "右", "右": "左"}
# A side's word anywhere, or its letter as a word of its own, as in l_eye, eyeL and LEye.
_SIDE = re.compile(r"(?i:left|right)|[左右]|(?<![A-Za-z])[lr](?![a-z])|(?<![A-Z])[LR](?![a-z])")


class Keypoint(Struct, frozen=True, array_like=True, gc=False):
    """A point in the units of its box. One that is unlabelled lies at 0, 0."""

    x: float = 0.0
    y: float = 0.0
    visibility: int = UNLABELLED


NO_KEYPOINT = Keypoint()


def labelled_count(keypoints: Sequence[Keypoint]) -> int:
    return sum(point.visibility != UNLABELLED for point in keypoints)


class Skeleton(Struct, frozen=True, kw_only=True):
    """The keypoints that every object of a dataset has.

    `edges` join points by their places, from 0. `flip` has for each point the place of the one that takes its role in a
    mirrored image. It is None if that is not known, and such images must not be mirrored.
    """

    names: tuple[str, ...]
    edges: tuple[tuple[int, int], ...] = ()
    flip: tuple[int, ...] | None = None


def _mirrored_name(name: str) -> str:
    return _SIDE.sub(lambda side: _OTHER_SIDE[side[0].lower()], name).lower()


def flip_of(names: Sequence[str]) -> tuple[int, ...] | None:
    """Each point's counterpart by its name, as left_eye is right_eye's. None if no name has one."""
    places = {name.lower(): place for place, name in enumerate(names)}
    flip = tuple(places.get(_mirrored_name(name), place) for place, name in enumerate(names))
    is_swap = len(places) == len(names) and all(flip[other] == place for place, other in enumerate(flip))
    return flip if is_swap and flip != tuple(range(len(names))) else None
