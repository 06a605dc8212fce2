"""Image pairs: each image has a second one that a model learns to make, as in denoising and super-resolution."""

from collections.abc import Sequence

from msgspec.structs import replace

from ..images.changes import image_changes
from ..images.probe import describe_bad_image
from ..layouts.field import Field, find_field
from ..layouts.image_fields import FILE_NAME, IMAGE_FILE, IMAGE_SIZE
from ..layouts.layout import Layout
from ..layouts.pair_field import TargetImageField
from ..model.geometry import have_same_proportions, show_size
from ..model.image_info import BadImage, ImageInfo
from ..model.job import MAX_PIXELS
from ..model.label_row import LabelRow
from ..model.language import Text, join_texts, tr_lazy
from ..model.sample import Sample
from ..model.source_file import TargetImage
from .contexts import CheckContext, MergeContext
from .spec import TaskSpec

_LAYOUT = Layout(
    name="pairs",
    fields=(
        FILE_NAME,
        IMAGE_FILE,
        IMAGE_SIZE,
        TargetImageField(
            target_image_key="image/target/encoded",
            target_format_key="image/target/format",
            target_height_key="image/target/height",
            target_width_key="image/target/width",
        ),
    ),
)


def _fit_target(target: TargetImage, info: ImageInfo, context: CheckContext) -> TargetImage:
    def report(code: str, message: Text) -> None:
        context.report(code, join_texts(tr_lazy("Target image {name}:", name=target.file.name), message))

    image_size = context.transform.source_size
    if not have_same_proportions(image_size, info.size):
        message = tr_lazy(
            "It is {target}; the image is {image}.", target=show_size(info.size), image=show_size(image_size)
        )
        report("target-proportions", message)
    transform = context.transform.for_counterpart(info)
    if max(transform.size[0] * transform.size[1], info.width * info.height) > MAX_PIXELS:
        report("image-too-large", describe_bad_image(BadImage("image-too-large")))
    for note in image_changes(info, context.resizing.levels):
        report(*note)
    return replace(target, info=info, transform=transform, resizing=context.resizing)


class Pairs(TaskSpec):
    name = "pairs"
    layouts = (_LAYOUT,)
    label_field = TargetImageField
    row_labels = frozenset({"target_image"})

    def why_unfit(self, parsed_as: TaskSpec) -> Text | None:
        if "target_image" in parsed_as.row_labels:
            return None
        return tr_lazy("For image pairs, choose the folder of the target images as the labels.")

    def merge(self, sample: Sample, rows: list[LabelRow], context: MergeContext) -> Sample:
        files = [(row, row.target_image) for row in rows if row.target_image]
        if not files:
            context.report("target-missing", tr_lazy("It has no target image."), rows[0])
            return sample
        context.require_agreement([row for row, _ in files], [file.name for _, file in files])
        return replace(sample, target_image=TargetImage(file=files[0][1]))

    def check(self, sample: Sample, context: CheckContext) -> Sample:
        target = sample.target_image
        probed = context.target_info
        if target and isinstance(probed, ImageInfo):
            return replace(sample, target_image=_fit_target(target, probed, context))
        if target and isinstance(probed, BadImage):
            about = tr_lazy("Target image {name}:", name=target.file.name)
            context.report("target-unusable", join_texts(about, describe_bad_image(probed)))
        return sample

    def nearest_layout(self, fields: Sequence[Field]) -> Layout | None:
        return _LAYOUT if find_field(fields, TargetImageField) else None
