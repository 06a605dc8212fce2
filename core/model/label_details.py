"""What a whole dataset's labels say besides their classes."""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from .keypoints import Skeleton

Colour = tuple[int, int, int]  # Red, green, blue.
MetaType = Literal["int64", "float32", "string"]


class LabelDetails(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What the records' optional features hold. The manifest keeps it, so its names never change.

    `masks` says that each box has a mask, and `skeleton` that it has these keypoints. `mask_colours` has the colour that
    each class had in the mask files. `target_names` name the values of a regression, and `meta` the kept columns.
    """

    masks: bool = False
    skeleton: Skeleton | None = None
    mask_colours: Mapping[str, tuple[Colour, ...]] = {}  # Merged classes have several.
    target_names: tuple[str, ...] = ()
    meta: Mapping[str, MetaType] = {}

    def __bool__(self) -> bool:
        return self != NO_DETAILS


NO_DETAILS = LabelDetails()
