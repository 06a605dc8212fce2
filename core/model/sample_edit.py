"""The edit of one sample, exactly as a job file has it under `[edits."key"]`."""

import re
from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from .errors import UsageError
from .geometry import SomeCorners
from .language import Text, tr_lazy

_MAX_PIXEL = 1e9  # Far outside any image, and far from where areas overflow.


class BoxEdit(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """One box of an edited sample. Corners are in pixels of the upright image.

    With a `source`, it starts as that box of the sample's labels, counted from 0, and keeps all that is not named here.
    Without one it is new, and needs a name and four corners.
    """

    source: int | None = None
    name: str | None = None
    xmin: float | None = None
    ymin: float | None = None
    xmax: float | None = None
    ymax: float | None = None

    @property
    def corners(self) -> SomeCorners:
        return self.xmin, self.ymin, self.xmax, self.ymax


class SampleEdit(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """The fields of a sample that are replaced. One that is None stays as the labels have it.

    Classes are named as a label file would name them, so the job's renames and drops apply to them too.
    """

    boxes: tuple[BoxEdit, ...] | None = None
    classes: tuple[str, ...] | None = None
    text: str | None = None
    split: str | None = None

    @property
    def has_labels(self) -> bool:
        """Whether it does more than to move the sample."""
        return self.boxes is not None or self.classes is not None or self.text is not None

    @property
    def names_every_class(self) -> bool:
        """Whether it leaves no class for `relabel` to change."""
        return self.classes is not None or (self.boxes is not None and all(box.name for box in self.boxes))

    @property
    def class_names(self) -> list[str]:
        return [box.name for box in self.boxes if box.name] if self.boxes else list(self.classes or ())


def is_split_name(name: str) -> bool:
    """A split's name becomes part of a file's name, on any system."""
    return bool(re.fullmatch(r"\w{1,60}", name)) and name == name.lower()


def _why_wrong_box(box: BoxEdit) -> Text | None:
    if box.source is None and (box.name is None or None in box.corners):
        return tr_lazy("A box without a source needs a name, xmin, ymin, xmax and ymax.")
    if box.source is not None and not 0 <= box.source < 2**31:
        return tr_lazy("A source is the number of a box in the labels, counted from 0.")
    if not all(corner is None or abs(corner) <= _MAX_PIXEL for corner in box.corners):
        return tr_lazy("A corner must be a finite number of pixels.")
    return None


def why_wrong(edit: SampleEdit) -> Text | None:
    """What is wrong with an edit, whatever labels it is applied to."""
    if not edit.has_labels and edit.split is None:
        return tr_lazy("It has none of boxes, classes, text and split.")
    if edit.split is not None and not is_split_name(edit.split):
        return tr_lazy("A split's name has only lower-case letters, digits and _, unlike “{name}”.", name=edit.split)
    names = [*(edit.classes or ()), *(box.name for box in edit.boxes or () if box.name is not None)]
    if any(not name.strip() or name.splitlines() != [name] for name in names):
        return tr_lazy("A class name cannot be blank, or have several lines.")
    return next(filter(None, map(_why_wrong_box, edit.boxes or ())), None)


def _as_builtin(value: object) -> object:
    """Callers of the Python API have their numbers from NumPy, as often as not."""
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"Unexpected `{type(value).__name__}`")


def _without_outer_spaces(edit: SampleEdit) -> SampleEdit:
    """Class names lose theirs, as in a label file."""
    classes = edit.classes and tuple(name.strip() for name in edit.classes)
    boxes = edit.boxes and tuple(replace(box, name=box.name and box.name.strip()) for box in edit.boxes)
    return replace(edit, classes=classes, boxes=boxes)


def plain_edits(edits: object) -> dict[str, dict[str, Any]]:
    """A job's edits in the one form that jobs hold: dicts, lists and floats. Raises UsageError, naming the key."""
    if not isinstance(edits, Mapping) or not all(isinstance(key, str) and key for key in edits):
        raise UsageError(tr_lazy("The edits must be a table with an image's name as each key."))
    plain = {}
    for key, values in edits.items():
        reason: Text | None
        try:
            edit = msgspec.convert(msgspec.to_builtins(values, enc_hook=_as_builtin), SampleEdit)
            reason = why_wrong(edit)
            plain[key] = msgspec.msgpack.decode(msgspec.msgpack.encode(_without_outer_spaces(edit)))
        except (msgspec.ValidationError, TypeError, ValueError, OverflowError) as error:
            reason = str(error).replace(" | null", "")  # A job file has no null.
        if reason:
            raise UsageError(tr_lazy("The edit of “{key}” is wrong. {reason}", key=key, reason=reason))
    return plain
