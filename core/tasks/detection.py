"""Detection: each image has any number of boxes, and each box a class. A box may also have a mask and keypoints."""

from collections.abc import Iterable, Sequence
from functools import partial

from msgspec.structs import replace

from ..layouts.box_field import BoxField
from ..layouts.class_field import ClassField
from ..layouts.field import Field, find_field
from ..layouts.image_fields import FILE_NAME, IMAGE_FILE, IMAGE_SIZE, Sha256Field, SourceIdField
from ..layouts.keypoint_field import KeypointField
from ..layouts.layout import Layout
from ..layouts.mask_fields import ObjectMaskField
from ..model.keypoints import labelled_count
from ..model.label_row import LabelRow
from ..model.language import N_, Text, tr_lazy
from ..model.sample import Sample
from ..model.sample_index import Measurement
from .box_classes import merge_boxes
from .boxes import fit_boxes, round_pixels
from .contexts import CheckContext, MergeContext
from .object_parts import fit_object_parts
from .spec import TaskSpec

_ALMOST_100 = 99.9  # The last bar ends before 100.

# For the Object Detection API and the Model Garden alike.
_LAYOUT = Layout(
    name="detection",
    fields=(
        FILE_NAME,
        IMAGE_FILE,
        IMAGE_SIZE,
        SourceIdField(key="image/source_id"),
        Sha256Field(key="image/key/sha256"),
        BoxField(
            xmin_key="image/object/bbox/xmin",
            ymin_key="image/object/bbox/ymin",
            xmax_key="image/object/bbox/xmax",
            ymax_key="image/object/bbox/ymax",
            box_label_key="image/object/class/label",
            box_text_key="image/object/class/text",
            difficult_key="image/object/difficult",
            is_crowd_key="image/object/is_crowd",
            area_key="image/object/area",
        ),
        ObjectMaskField(instance_masks_key="image/object/mask"),
        KeypointField(
            keypoint_x_key="image/object/keypoint/x",
            keypoint_y_key="image/object/keypoint/y",
            keypoint_visibility_key="image/object/keypoint/visibility",
            keypoint_text_key="image/object/keypoint/text",
            keypoint_count_key="image/object/keypoint/num",
        ),
    ),
)


def _box_count(sample: Sample) -> list[float]:
    return [len(sample.boxes)]


def _box_sizes(sample: Sample) -> list[float]:
    """The side of a square of each box's area, in percent of the image."""
    sizes = []
    for box in sample.boxes:
        left, top, right, bottom = sample.normalised(box)
        area = abs((right - left) * (bottom - top))
        if area:
            sizes.append(min(_ALMOST_100, 100 * area**0.5))
    return sizes


def _keypoint_counts(sample: Sample) -> list[float]:
    return [labelled_count(box.keypoints) for box in sample.boxes if box.keypoints]


class Detection(TaskSpec):
    name = "detection"
    layouts = (_LAYOUT,)
    label_field = BoxField
    row_labels = frozenset({"boxes"})
    edited_field = "boxes"
    measurements = (
        Measurement("boxes", N_("Boxes per image"), _box_count),
        Measurement(
            "box_sizes",
            N_("Box size (side, share of the image)"),
            _box_sizes,
            edges=(0, 2, 5, 10, 20, 30, 40, 60, 80, 100),
            unit="%",
        ),
        Measurement("keypoints", N_("Labelled keypoints per object"), _keypoint_counts),
    )
    has_classes = True
    has_boxes = True
    first_class_id = 1  # Id 0 is the background to the Object Detection API.

    def why_unfit(self, parsed_as: TaskSpec) -> Text | None:
        return None if parsed_as.has_boxes else tr_lazy("These labels have no boxes.")

    def merge(self, sample: Sample, rows: list[LabelRow], context: MergeContext) -> Sample:
        return merge_boxes(sample, rows, context)

    def check(self, sample: Sample, context: CheckContext) -> Sample:
        if not sample.boxes:
            return sample
        has_parts = context.details.masks or context.details.skeleton
        fit_parts = partial(fit_object_parts, sample=sample, context=context) if has_parts else None
        boxes = fit_boxes(sample, context.transform, context.stored_frame, context.report, fit_parts)
        if not boxes:
            context.report("boxes-lost", tr_lazy("None of its boxes is left."))
        transform = context.label_transform if context.details.masks else None
        return replace(sample, boxes=boxes, fractions=False, transform=transform)

    def nearest_layout(self, fields: Sequence[Field]) -> Layout | None:
        boxes = find_field(fields, BoxField)
        if boxes is None:
            return None
        classes = find_field(fields, ClassField)
        image_has_id = classes and classes.label_key
        # ImageNet's records have boxes, but the image's class is what counts.
        boxes_have_own_classes = (boxes.box_label_key or boxes.box_text_key) and not boxes.image_class
        return _LAYOUT if boxes_have_own_classes or not image_has_id else None

    def csv_columns(self, samples: Iterable[Sample]) -> list[str]:
        return ["width", "height", "class", "xmin", "ymin", "xmax", "ymax"]

    def csv_rows(self, sample: Sample) -> list[list[object]]:
        size: list[object] = [sample.width, sample.height]
        return [[*size, box.title, *map(round_pixels, box.corners)] for box in sample.boxes] or [size]
