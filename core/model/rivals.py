"""Readings of one label file that the data cannot tell apart, as the user is shown them."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct

from .errors import StudioError
from .geometry import show_corners
from .language import Text, join_texts, tr_lazy
from .option import spell_option
from .options import OPTIONS
from .sample import Sample

_MAX_BOXES_SHOWN = 2


class Rival(Struct, frozen=True):
    """One reading. `options` are the job's options that choose it.

    `samples` are what it makes of a few images, which are the same for all rivals.
    """

    title: Text
    options: Mapping[str, Any]
    samples: Sequence[Sample]

    @property
    def flags(self) -> str:
        """The options as they are typed on the command line."""
        words = []
        for name, value in self.options.items():
            option = OPTIONS[name]
            words.append(option.flag)
            if option.kind != "switch":
                words += spell_option(option, value)
        return " ".join(words)

    def describe(self) -> Text:
        """The reading, what it makes of one image, and the flags that choose it."""
        sample = self.samples[0]
        return tr_lazy(
            "{reading}: {image} has {label}[[ ({flags})]].",
            reading=self.title,
            image=sample.name,
            label=describe_label(sample),
            flags=self.flags,
        )


def describe_label(sample: Sample) -> Text:
    if sample.boxes:
        boxes = [f"{box.name or ''} {show_corners(box.corners)}".strip() for box in sample.boxes[:_MAX_BOXES_SHOWN]]
        if len(sample.boxes) > _MAX_BOXES_SHOWN:
            boxes.append("…")
        return tr_lazy("the box {box}", box=", ".join(boxes))
    if sample.text is not None:
        return tr_lazy("the text “{text}”", text=sample.text)
    if sample.target:
        return tr_lazy("the value {value}", value=sample.caption)
    names = ", ".join(f"“{label.title}”" for label in sample.classes)
    if len(sample.classes) > 1:
        return tr_lazy("the classes {names}", names=names)
    return tr_lazy("the class {name}", name=names) if names else tr_lazy("no label")


class Tie(Struct, frozen=True):
    """The rivals for one label file, the likeliest first. That one may be written only if it `has_leader`."""

    file: str
    rivals: Sequence[Rival]
    has_leader: bool

    def error(self) -> StudioError:
        """The error with which a job ends while nobody has chosen."""
        readings = [join_texts(f"({number})", rival.describe()) for number, rival in enumerate(self.rivals, 1)]
        question = tr_lazy("These labels can be read in {count} ways. Choose one.", count=len(self.rivals))
        return StudioError(join_texts(question, *readings), "labels-ambiguous", self.file)
