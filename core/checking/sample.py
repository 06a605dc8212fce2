"""The check of one sample against its probed image. It reads no file."""

from typing import NamedTuple, Self

from msgspec.structs import replace

from ..dataset import Dataset, ResolvedSample
from ..images.changes import image_changes
from ..images.probe import describe_bad_image
from ..labels.label_map import read_charset
from ..model.geometry import show_size
from ..model.image_info import BadImage, ImageInfo, ProbedImage
from ..model.label_details import NO_DETAILS, LabelDetails
from ..model.language import tr_lazy
from ..model.problem import Problem
from ..model.problem_list import CODE_NUMBERS
from ..model.sample import Sample
from ..model.sample_index import IndexEntry
from ..model.stage_options import TransformOptions
from ..model.status import Status, status_of
from ..model.transform import ResizeOptions
from ..tasks import TASKS
from ..tasks.contexts import CheckContext

_BYTES_PER_MASK = 100
_PIXELS_PER_MASK_BYTE = 300  # As measured on COCO's objects.


class CheckRules(NamedTuple):
    """All that the check of a sample depends on, besides the sample and its image."""

    task: str
    resizing: ResizeOptions
    stored_frame: bool = False
    charset: frozenset[str] | None = None
    max_text_length: int | None = None
    details: LabelDetails = NO_DETAILS

    @classmethod
    def of(cls, dataset: Dataset, options: TransformOptions) -> Self:
        """Reads the character set, if there is one. Raises StudioError."""
        return cls(
            task=dataset.task.name,
            resizing=options.resizing,
            stored_frame=options.stored_frame,
            charset=frozenset(read_charset(options.charset)) if options.charset else None,
            max_text_length=options.pad_text,
            details=dataset.labels.details,
        )


def fit_to_image(index: int, sample: Sample, image: ImageInfo, rules: CheckRules) -> tuple[Sample, CheckContext]:
    """The sample as it will be stored, and the context that has its transform and its labels' problems."""
    context = CheckContext(
        index=index,
        sample=sample,
        transform=rules.resizing.transform(image),
        resizing=rules.resizing,
        stored_frame=rules.stored_frame if sample.stored_frame is None else sample.stored_frame,
        details=rules.details,
        target_info=image.target,
        charset=rules.charset,
        max_text_length=rules.max_text_length,
        problems=[],
    )
    fitted = TASKS[rules.task].check(sample, context)
    return replace(fitted, size=context.transform.size), context


def check_sample(index: int, resolved: ResolvedSample, image: ProbedImage | None, rules: CheckRules) -> ResolvedSample:
    """The sample as it will be written, with all its problems. One that its labels rule out stays as it is."""
    if image is None or (resolved.problems and resolved.status is not Status.WRITTEN):
        return resolved
    sample = resolved.sample
    if isinstance(image, BadImage):
        message = describe_bad_image(image)
        problem = Problem(image.code, message, file=sample.file, line=sample.line, image=sample.name, index=index)
        return replace(resolved, problems=(*resolved.problems, problem))

    fitted, context = fit_to_image(index, sample, image, rules)
    labelled_size = image.stored_size if context.stored_frame else image.size
    if resolved.declared_size and resolved.declared_size != labelled_size:
        message = tr_lazy(
            "The labels say {declared}; the image's own {real} is used.",
            declared=show_size(resolved.declared_size),
            real=show_size(labelled_size),
        )
        context.report("size-differs", message)
    is_changed = image.flaw or image.orientation != 1 or image.is_animated
    if is_changed and status_of(context.problems) is Status.WRITTEN:
        for note in image_changes(image, rules.resizing.levels):
            context.report(*note)
    return replace(resolved, sample=fitted, problems=(*resolved.problems, *context.problems))


def _label_bytes(sample: Sample, image: ImageInfo) -> int:
    """About how much the labels that are images add to the record."""
    if isinstance(image.target, ImageInfo):
        return image.target.file_bytes
    if sample.transform is None:  # Only a sample with masks has one.
        return 0
    mask_count = 1 if sample.mask else len(sample.boxes)
    return mask_count * (_BYTES_PER_MASK + sample.width * sample.height // _PIXELS_PER_MASK_BYTE)


def index_entry(checked: ResolvedSample, image: ProbedImage | None) -> IndexEntry:
    if isinstance(image, ImageInfo):
        value_range = image.value_range.whole if image.value_range else ()
        file_bytes = image.file_bytes + _label_bytes(checked.sample, image)
        entry = IndexEntry(sample=checked.sample, digest=image.digest, file_bytes=file_bytes, value_range=value_range)
    else:
        entry = IndexEntry(sample=checked.sample)
    if checked.problems:
        codes = [CODE_NUMBERS[problem.code] for problem in checked.problems]
        entry = replace(entry, status=checked.status, problems=codes)
    return entry
