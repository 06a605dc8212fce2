"""What a task is: everything that differs between classification, detection and the others."""

from abc import ABC, abstractmethod
from typing import ClassVar

from ..layouts.layout import Layout
from ..model.label_row import LabelRow
from ..model.language import Text
from ..model.sample import Sample
from ..model.sample_index import Measurement
from .contexts import CheckContext, MergeContext


class TaskSpec(ABC):
    """One kind of label, from the rows of a label file to a record. No code elsewhere asks for a task by its name."""

    name: ClassVar[str]
    layouts: ClassVar[tuple[Layout, ...]]  # The first is the default.
    measurements: ClassVar[tuple[Measurement, ...]] = ()
    has_classes: ClassVar[bool] = False
    has_boxes: ClassVar[bool] = False
    has_text: ClassVar[bool] = False
    first_class_id: ClassVar[int] = 0

    def why_unfit(self, parsed_as: "TaskSpec") -> Text | None:
        """Why labels that were parsed for another task cannot serve this one; None if they can."""
        return None

    def adopt(self, row: LabelRow) -> None:  # noqa: B027 (most rows need nothing)
        """Move the label of a row that was parsed for another task to where this task wants it."""

    @abstractmethod
    def merge(self, sample: Sample, rows: list[LabelRow], context: MergeContext) -> Sample:
        """The sample with the labels of all its rows, as the user's edits leave them. This must be a pure function."""

    def check(self, sample: Sample, context: CheckContext) -> Sample:
        """The sample with its labels fitted to its image as that will be stored. This must be a pure function."""
        return sample
