"""What a task is given to merge and to check one sample, and where it reports problems."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from ..model.causes import CAUSES
from ..model.class_table import ClassTable
from ..model.image_info import ProbedImage
from ..model.label_details import LabelDetails
from ..model.label_row import LabelRow
from ..model.language import Text, join_texts, tr_lazy
from ..model.problem import Problem, describe_place
from ..model.sample import Label, Sample
from ..model.sample_edit import SampleEdit
from ..model.transform import ResizeOptions, Transform

# Once a sample is ruled out, its other problems are not worth a word; but an unreadable row may be another image's.
ALWAYS_REPORTED = "row-unreadable"
_MAX_CONFLICTS_SHOWN = 10


class MergeContext(Struct, kw_only=True, gc=False):
    """The classes and edits that hold for one sample.

    `new_class` is the one that it was relabelled with, if any. It yields to the classes that its `edit` names.
    """

    index: int
    class_table: ClassTable
    new_class: Label | None
    dropped_class: str | None  # In place of `new_class`, if that is left out.
    edit: SampleEdit | None
    multi_label: bool
    rows_add_up: bool
    problems: list[Problem]
    ruled_out: bool = False

    def report(self, code: str, message: Text, row: LabelRow) -> None:
        if self.ruled_out and code != ALWAYS_REPORTED:
            return
        problem = Problem(code, message, file=row.file, line=row.line, image=row.name or None, index=self.index)
        self.problems.append(problem)
        self.ruled_out |= CAUSES[code].action == "skipped"

    def why_dropped(self) -> Text:
        return tr_lazy("You changed the class to “{name}”, which is left out.", name=self.dropped_class)

    def require_agreement(self, rows: Sequence[LabelRow], labels: Sequence[str]) -> None:
        """Report rows about one image that give different labels, or that repeat each other."""
        if len(set(labels)) > 1:
            shown = list(zip(rows, labels, strict=True))[:_MAX_CONFLICTS_SHOWN]
            parts = [
                join_texts(f"“{label}” (", describe_place(row.file, row.line), ")", separator="")
                for row, label in shown
            ]
            message = tr_lazy("It is labelled {labels}.", labels=join_texts(*parts, separator="; "))
            self.report("label-conflict", message, rows[0])
        elif len(rows) > 1:
            self.report("row-repeated", tr_lazy("The same label is given again; the image is written once."), rows[1])


class CheckContext(Struct, kw_only=True, gc=False):
    """How one sample's image will be stored, and the limits that its labels must keep.

    `stored_frame` says that the labels were drawn on the image as it lies in its file, not turned upright.
    """

    index: int
    sample: Sample
    transform: Transform
    resizing: ResizeOptions
    stored_frame: bool
    details: LabelDetails
    target_info: ProbedImage | None  # Of the second image of a pair.
    charset: frozenset[str] | None
    max_text_length: int | None
    problems: list[Problem]

    @property
    def label_transform(self) -> Transform:
        """The transform from the image as its labels were drawn on it."""
        return self.transform if self.stored_frame else replace(self.transform, orientation=1)

    def report(self, code: str, message: Text, line: int | None = None) -> None:
        sample = self.sample
        problem = Problem(
            code, message, file=sample.file, line=line or sample.line, image=sample.name, index=self.index
        )
        self.problems.append(problem)
