"""Between a sample's boxes as the editor has them, and the edit that makes them."""

from collections.abc import Callable, Collection, Sequence

from msgspec.structs import replace

from ...checking.box_positions import ImageBoxes
from ...model.geometry import Corners
from ...model.sample_edit import BoxEdit
from ...model.transform import Transform
from ...tasks.box_edits import edited_boxes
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


class SampleBoxes(ImageBoxes):
    """An image's boxes, as the editor shows and changes them."""

    def editable(self, upright: UprightImage, stored_frame: bool) -> tuple[EditableBox, ...]:
        """If the image's size is unknown, the corners stay in the labels' units."""
        return self._editable(self._edits, upright, stored_frame)

    def renamed(self, positions: Collection[int], spelling: str) -> tuple[BoxEdit, ...]:
        return tuple(replace(edit, name=spelling) if at in positions else edit for at, edit in enumerate(self._edits))

    def without(self, positions: Collection[int]) -> tuple[BoxEdit, ...]:
        return tuple(edit for position, edit in enumerate(self._edits) if position not in positions)

    def position_of(self, earlier: "SampleBoxes", position: int) -> int | None:
        """Where the box is that had `position` under earlier edits, unless it has been deleted.

        A box is known by its source in the labels. One that was drawn or duplicated is known by its corners too.
        """
        box = replace(earlier._edits[position], name=None)
        same_source = [at for at, edit in enumerate(self._edits) if edit.source == box.source]
        had_twins = sum(edit.source == box.source for edit in earlier._edits) > 1
        if len(same_source) == 1 and not had_twins:
            return same_source[0]
        return next((at for at in same_source if replace(self._edits[at], name=None) == box), None)

    def with_box(self, earlier: "SampleBoxes", position: int) -> tuple[BoxEdit, ...]:
        """With the box that had `position` under earlier edits, before those that followed it then."""
        following = (self.position_of(earlier, later) for later in range(position + 1, len(earlier._edits)))
        at = next((at for at in following if at is not None), len(self._edits))
        return (*self._edits[:at], earlier._edits[position], *self._edits[at:])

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
            row = row_box.row
            is_as_stored = stored_frame if row.stored_frame is None else row.stored_frame
            corners = upright_corners(row_box.box, row.fractions, transform, is_as_stored)
            label = self._label(row_box)
            box = row_box.box
            is_reversed = box.edited_corners is None and (box.xmin > box.xmax or box.ymin > box.ymax)
            boxes.append(
                EditableBox(
                    corners=corners, name=label.name or "", id=label.id, source=edit.source, is_reversed=is_reversed
                )
            )
        return tuple(boxes)
