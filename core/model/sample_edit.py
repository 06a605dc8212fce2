"""The edit of one sample, exactly as a job file has it under `[edits."key"]`."""

from msgspec import Struct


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
