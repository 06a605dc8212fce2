"""Between a sample's boxes as the editor has them, and the edit that makes them."""

from collections.abc import Callable, Collection, Sequence

from msgspec.structs import replace

from ...dataset import Dataset
from ...model.geometry import Corners
from ...model.sample import Label
from ...model.sample_edit import BoxEdit
from ...model.transform import Transform
from ...tasks.box_edits import RowBox, edited_boxes
from ...tasks.boxes import upright_corners
from .editable import EditableBox, UprightImage

_DECIMALS = 3


def _rounded(corners: Corners) -> list[float]:
    return [round(float(corner), _DECIMALS) for corner in corners]


def _changed_corners(source: EditableBox | None, box: EditableBox) -> Sequence[float | None]:
    corners = _rounded(box.corners)
    if source is None or (source.is_reversed and not box.is_reversed):
        return corners
    return [None if new == old else new for new, old in zip(corners, _rounded(source.corners), strict=True)]


class SampleBoxes:
    """Every box of one image under the edits, also those that are not written. A *position* counts into them."""

    def __init__(self, dataset: Dataset, image: int) -> None:
        self._table = dataset.class_table
        self._renamed = dataset.edits.classes.renamed
        self._new_class = dataset.new_classes.get(image)
        self._rows = dataset.labels[image]
        self._unedited = tuple(BoxEdit(source=source) for source in range(sum(len(row.boxes) for row in self._rows)))
        edit = dataset.placed.by_image.get(image)
        self._edits = self._unedited if edit is None or edit.boxes is None else edit.boxes

    def editable(self, upright: UprightImage, stored_frame: bool) -> tuple[EditableBox, ...]:
        """If the image's size is unknown, the corners stay in the labels' units."""
        return self._editable(self._edits, upright, stored_frame)

    def merged_positions(self) -> list[int]:
        """The positions of the boxes that `Dataset.merge` keeps."""
        boxes = edited_boxes(self._rows, self._edits)
        return [
            position for position, box in enumerate(boxes) if self._label(box).id is not None or self._is_refused(box)
        ]

    def renamed(self, positions: Collection[int], spelling: str) -> tuple[BoxEdit, ...]:
        return tuple(replace(edit, name=spelling) if at in positions else edit for at, edit in enumerate(self._edits))

    def without(self, positions: Collection[int]) -> tuple[BoxEdit, ...]:
        return tuple(edit for position, edit in enumerate(self._edits) if position not in positions)

    def edits_for(
        self, boxes: Sequence[EditableBox], upright: UprightImage, stored_frame: bool, spell: Callable[[str], str]
    ) -> tuple[BoxEdit, ...] | None:
        """The edit that makes these boxes, and names no more than it must. None if they are the labels' own.

        `spell` gives the spelling of a class that is shown under a name.
        """
        sources = self._editable(self._unedited, upright, stored_frame)
        earlier = zip(self.editable(upright, stored_frame), self._edits, strict=True)
        spellings = {(box.source, box.name): edit.name for box, edit in earlier}
        edits = []
        for box in boxes:
            source = None if box.source is None else sources[box.source]
            if (box.source, box.name) in spellings:
                name = spellings[box.source, box.name]
            else:
                name = None if source and source.name == box.name else spell(box.name)
            xmin, ymin, xmax, ymax = _changed_corners(source, box)
            edits.append(BoxEdit(source=box.source, name=name, xmin=xmin, ymin=ymin, xmax=xmax, ymax=ymax))
        return None if edits and tuple(edits) == self._unedited else tuple(edits)

    def _editable(self, edits: Sequence[BoxEdit], upright: UprightImage, stored_frame: bool) -> tuple[EditableBox, ...]:
        size = upright.size or (1, 1)
        transform = Transform(source_size=size, scaled_size=size, size=size, orientation=upright.orientation)
        boxes = []
        for edit, row_box in zip(edits, edited_boxes(self._rows, edits), strict=True):
            corners = upright_corners(row_box.box, row_box.row.fractions, transform, stored_frame)
            label = self._label(row_box)
            box = row_box.box
            is_reversed = box.edited_corners is None and (box.xmin > box.xmax or box.ymin > box.ymax)
            boxes.append(
                EditableBox(
                    corners=corners, name=label.name or "", id=label.id, source=edit.source, is_reversed=is_reversed
                )
            )
        return tuple(boxes)

    def _label(self, row_box: RowBox) -> Label:
        """The box's class, without an id if that is left out or refused."""
        if self._new_class and not row_box.edited_name:
            return Label(self._new_class, self._table.ids.get(self._new_class))
        spelling = row_box.edited_name or row_box.box.name or ""
        labels = self._table.edited_labels if row_box.edited_name else self._table.labels
        return labels.get(spelling) or Label(self._renamed.get(spelling, spelling))

    def _is_refused(self, row_box: RowBox) -> bool:
        return not (self._new_class or row_box.edited_name) and row_box.box.name in self._table.refusals
