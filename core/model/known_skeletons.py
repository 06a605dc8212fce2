"""Skeletons that can be told from the names of their points."""

from collections.abc import Sequence

from .keypoints import Skeleton, flip_of

_COCO_PAIRS = ("eye", "ear", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")
_COCO_NAMES = ("nose", *(f"{side}_{part}" for part in _COCO_PAIRS for side in ("left", "right")))
_COCO_EDGES = (
    (15, 13), (13, 11), (16, 14), (14, 12), (11, 12), (5, 11), (6, 12), (5, 6), (5, 7), (6, 8),
    (7, 9), (8, 10), (1, 2), (0, 1), (0, 2), (1, 3), (2, 4), (3, 5), (4, 6),
)  # fmt: skip
COCO_SKELETON = Skeleton(names=_COCO_NAMES, edges=_COCO_EDGES, flip=flip_of(_COCO_NAMES))


def skeleton_named(names: Sequence[str]) -> Skeleton:
    """The skeleton of points of which only the names are known. It has edges if they are COCO's."""
    is_coco = tuple(name.lower().replace(" ", "_") for name in names) == _COCO_NAMES
    return Skeleton(names=tuple(names), edges=_COCO_EDGES if is_coco else (), flip=flip_of(names))
