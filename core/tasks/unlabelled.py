"""Images without labels, as for self-supervised training, generative models and inference."""

from ..layouts.image_fields import FILE_NAME, IMAGE_FILE, IMAGE_SIZE
from ..layouts.layout import Layout
from ..model.label_row import LabelRow
from ..model.sample import Sample
from .contexts import MergeContext
from .spec import TaskSpec


class Unlabelled(TaskSpec):
    name = "unlabelled"
    layouts = (Layout(name="unlabelled", fields=(FILE_NAME, IMAGE_FILE, IMAGE_SIZE)),)

    def adopt(self, row: LabelRow) -> None:
        row.notes = tuple(note for note in row.notes if note[0] not in ("label-blank", "class-unknown"))

    def merge(self, sample: Sample, rows: list[LabelRow], context: MergeContext) -> Sample:
        return sample
