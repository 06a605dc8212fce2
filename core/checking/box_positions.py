"""Which of an image's boxes each box of its sample is. A *position* counts into all that it has under the edits."""

from msgspec.structs import replace

from ..dataset import Dataset, ResolvedSample
from ..model.sample import Label
from ..model.sample_edit import BoxEdit
from ..tasks.box_edits import RowBox, edited_boxes


class ImageBoxes:
    """Every box of one image under the edits, also those that are not written."""

    def __init__(self, dataset: Dataset, image: int) -> None:
        self._table = dataset.class_table
        self._renamed = dataset.edits.classes.renamed
        self._new_class = dataset.new_classes.get(image)
        self._rows = dataset.labels[image]
        self._unedited = tuple(BoxEdit(source=source) for source in range(sum(len(row.boxes) for row in self._rows)))
        edit = dataset.placed.by_image.get(image)
        self._edits = self._unedited if edit is None or edit.boxes is None else edit.boxes

    def merged_positions(self) -> list[int]:
        """The positions of the boxes that `Dataset.merge` keeps."""
        boxes = edited_boxes(self._rows, self._edits)
        return [
            position for position, box in enumerate(boxes) if self._label(box).id is not None or self._is_refused(box)
        ]

    def _label(self, row_box: RowBox) -> Label:
        """The box's class, without an id if that is left out or refused."""
        if self._new_class and not row_box.edited_name:
            return Label(self._new_class, self._table.ids.get(self._new_class))
        spelling = row_box.edited_name or row_box.box.name or ""
        labels = self._table.edited_labels if row_box.edited_name else self._table.labels
        return labels.get(spelling) or Label(self._renamed.get(spelling, spelling))

    def _is_refused(self, row_box: RowBox) -> bool:
        return not (self._new_class or row_box.edited_name) and row_box.box.name in self._table.refusals


def numbered_sample(dataset: Dataset, index: int) -> ResolvedSample:
    """The merged sample, with each box's position in place of its line, which a box keeps through the check."""
    merged = dataset.merge(index, dataset.rows(index))
    positions = ImageBoxes(dataset, dataset.image_of(index)).merged_positions()
    boxes = tuple(replace(box, line=at) for box, at in zip(merged.sample.boxes, positions, strict=True))
    return replace(merged, sample=replace(merged.sample, boxes=boxes))
