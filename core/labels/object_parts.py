"""What objects have besides their boxes: masks and keypoints. They are kept only if the job writes them.

A reader gives a box the `mask` of the shape that it stands for, with a `shape-boxed` note, and none to a rectangle that
was drawn as one. If a mask takes time to make, the reader first asks `keeps_masks`, and otherwise only adds to the `offers`.
"""

from msgspec.structs import replace

from ..model.errors import UsageError
from ..model.geometry import show_corners
from ..model.label_row import LabelRow
from ..model.language import tr_lazy
from ..model.masks import Polygons
from ..model.sample import Box
from ..model.stage_options import ReadOptions
from ..tasks import TASKS
from .context import ParseContext

NO_OUTLINE = Polygons(())  # The mask of an object that should have a shape, and has none.

_MIN_OUTLINE_VALUES = 6


def paints_shapes(options: ReadOptions) -> bool:
    """Whether the job's task makes one class mask of an image's shapes."""
    return options.task is not None and "mask" in TASKS[options.task].row_labels


def keeps_masks(options: ReadOptions) -> bool:
    return options.masks or paints_shapes(options)


def without_parts(box: Box) -> Box:
    return replace(box, mask=None, keypoints=())


def with_final_mask(box: Box, row: LabelRow) -> Box:
    """The box with a mask that can be drawn, or with None. What that took is noted on the row."""
    if box.mask is None:
        row.note("mask-from-box", tr_lazy("The box {box} is its own mask.", box=show_corners(box.corners)))
        return replace(box, mask=Polygons.of_rectangle(box.corners))
    if not isinstance(box.mask, Polygons):
        return box
    outlines = tuple(outline for outline in box.mask.outlines if len(outline) >= _MIN_OUTLINE_VALUES)
    if len(outlines) < len(box.mask.outlines):
        row.note("shape-ignored", tr_lazy("A polygon of fewer than three points has no area."))
    return replace(box, mask=Polygons(outlines) if outlines else None)


class ObjectParts:
    """Settles the masks of each row's boxes, and in the end what the dataset's objects have."""

    def __init__(self, context: ParseContext) -> None:
        self._context = context
        self._keeps_masks = keeps_masks(context.options)
        self._paints_shapes = paints_shapes(context.options)

    def settle(self, row: LabelRow) -> None:
        if not (self._keeps_masks or row.notes):  # Plain boxes, as most are.
            return
        has_shapes = any(box.mask and box.mask != NO_OUTLINE for box in row.boxes)
        if has_shapes:
            self._context.offers.add("masks")
        if self._keeps_masks:
            row.notes = tuple(note for note in row.notes if note[0] != "shape-boxed")
            row.boxes = tuple(with_final_mask(box, row) for box in row.boxes)
        elif has_shapes:
            row.boxes = tuple(replace(box, mask=None) for box in row.boxes)
        if self._paints_shapes and any(box.difficult for box in row.boxes):
            row.unused += ("difficult",)

    def finish(self) -> None:
        """Raises UsageError if the job asks for what the labels or its task cannot give."""
        context = self._context
        options = context.options
        task = TASKS[options.task or context.task]
        if options.masks and not task.has_boxes:
            raise UsageError(tr_lazy("Only detection can have a mask for each object[[ (--masks)]]."))
        if options.keypoints and not task.has_boxes:
            raise UsageError(tr_lazy("Only detection can have keypoints[[ (--keypoints)]]."))
        if "boxes" not in task.row_labels or not TASKS[context.task].has_boxes:
            context.offers -= {"masks", "keypoints"}
            return
        if self._keeps_masks and "masks" not in context.offers:
            raise UsageError(tr_lazy("These labels have no polygons or masks that can be read."))
        if options.keypoints and "keypoints" not in context.offers:
            raise UsageError(
                tr_lazy("These labels have no keypoints that can be read. They are read from COCO and YOLO files.")
            )
        context.details = replace(context.details, masks=options.masks)
        skeleton = context.details.skeleton
        if skeleton and skeleton.flip is None:
            message = tr_lazy("The labels do not say which keypoints change places in a mirrored image.")
            context.note("keypoint-sides-unknown", message)
