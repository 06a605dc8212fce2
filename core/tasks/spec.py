"""What a task is: everything that differs between classification, detection and the others."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import ClassVar

from ..layouts.field import Field
from ..layouts.layout import Layout
from ..model.label_row import LabelRow
from ..model.language import Text
from ..model.sample import Sample
from ..model.sample_index import Measurement
from .contexts import CheckContext, MergeContext


class TaskSpec(ABC):
    """One kind of label, from the rows of a label file to a record."""

    name: ClassVar[str]
    layouts: ClassVar[tuple[Layout, ...]]  # The first is the default.
    label_field: ClassVar[type[Field] | None] = None  # It holds the labels, and makes the training target.
    row_labels: ClassVar[frozenset[str]] = frozenset()  # The attributes of a LabelRow that its labels come from.
    edited_field: ClassVar[str] = ""  # The field of a SampleEdit that replaces its labels.
    measurements: ClassVar[tuple[Measurement, ...]] = ()
    has_classes: ClassVar[bool] = False
    has_boxes: ClassVar[bool] = False
    has_text: ClassVar[bool] = False
    first_class_id: ClassVar[int] = 0

    def why_unfit(self, parsed_as: "TaskSpec") -> Text | None:
        """Why labels that were parsed for another task cannot serve this one; None if they can."""
        return None

    def drawn_as(self, parsed_as: "TaskSpec") -> "TaskSpec":
        """The task whose class ids and edits hold for labels that were parsed for that one."""
        return self

    def adopt(self, row: LabelRow) -> None:  # noqa: B027 (most rows need nothing)
        """Move the label of a row that was parsed for another task to where this task wants it."""

    @abstractmethod
    def merge(self, sample: Sample, rows: list[LabelRow], context: MergeContext) -> Sample:
        """The sample with the labels of all its rows, as the user's edits leave them. This must be a pure function."""

    def check(self, sample: Sample, context: CheckContext) -> Sample:
        """The sample with its labels fitted to its image as that will be stored. This must be a pure function."""
        return sample

    def nearest_layout(self, fields: Sequence[Field]) -> Layout | None:
        """The layout that other people's records with these fields are like; None if they are not for this task.

        Our own records need no recognising, since their manifest names the layout.
        """
        return None

    def csv_columns(self, samples: Iterable[Sample]) -> list[str]:
        """The titles of the columns that hold these samples' labels in an exported table."""
        return []

    def csv_rows(self, sample: Sample) -> list[list[object]]:
        """A sample's cells under those columns, in one row or more. A short row is filled with blanks."""
        return [[]]
