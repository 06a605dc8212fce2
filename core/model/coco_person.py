"""The 17 keypoints of a person in COCO, which many other datasets have too."""

from .keypoints import Skeleton, flip_of

_PAIRED = ("eye", "ear", "shoulder", "elbow", "wrist", "hip", "knee", "ankle")
_NAMES = ("nose", *(f"{side}_{part}" for part in _PAIRED for side in ("left", "right")))
_LEGS = ((15, 13), (13, 11), (16, 14), (14, 12))
_TRUNK = ((11, 12), (5, 11), (6, 12), (5, 6))
_ARMS = ((5, 7), (6, 8), (7, 9), (8, 10))
_HEAD = ((1, 2), (0, 1), (0, 2), (1, 3), (2, 4), (3, 5), (4, 6))

COCO_PERSON = Skeleton(names=_NAMES, edges=_LEGS + _TRUNK + _ARMS + _HEAD, flip=flip_of(_NAMES))
