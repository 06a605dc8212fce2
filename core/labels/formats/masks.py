"""Labels that are images: a folder of class masks, or of the target images of pairs."""

from collections.abc import Callable, Iterator
from pathlib import Path

from ...model.errors import UsageError
from ...model.label_row import LabelRow, Note
from ...model.language import tr_lazy
from ...model.source_file import SourceFile
from ...tasks import TASKS
from ..context import LabelFormat, ParseContext, Source
from ..matching import could_be_any_of
from ..pairing import Link, links_by_source
from ..split_lists import find_split_lists, listed_stems, with_listed_splits
from ..target_files import note_targets_passed_over
from ..target_names import folder_of, split_of_target_folder
from .folders import sniff_nothing

_Filler = Callable[[LabelRow, SourceFile], None]  # It gives a row the label that this file holds.


def _read_masks(context: ParseContext, source: Source) -> Iterator[LabelRow]:
    context.task = "segmentation"
    if not _is_written(context, "mask"):
        return _rows(context, source, _leave_unused("mask"), missing=None)
    from ..mask_set import MaskSet  # It imports the decoders, which other jobs need only in their workers.

    masks = context.remember("masks", lambda: MaskSet(context))
    return _rows(context, source, masks.fill, missing=("mask-missing", tr_lazy("No mask is named like this image.")))


def _read_pairs(context: ParseContext, source: Source) -> Iterator[LabelRow]:
    context.task = "pairs"
    if not _is_written(context, "target_image"):
        return _rows(context, source, _leave_unused("target image"), missing=None)

    def fill(row: LabelRow, file: SourceFile) -> None:
        row.target_image = file

    missing = ("target-missing", tr_lazy("No target image is named like this image."))
    return _rows(context, source, fill, missing)


def _is_written(context: ParseContext, row_label: str) -> bool:
    """False for a task without labels. Raises UsageError for one that needs other labels."""
    row_labels = TASKS[context.options.task or context.task].row_labels
    if row_labels and row_label not in row_labels:
        raise UsageError(tr_lazy("Masks are for segmentation, and target images for image pairs. Choose that task."))
    if context.options.label_pattern:
        raise UsageError(tr_lazy("With masks or target images, no label is taken from the file names."))
    return bool(row_labels)


def _leave_unused(name: str) -> _Filler:
    def fill(row: LabelRow, file: SourceFile) -> None:
        row.unused += (name,)

    return fill


def _rows(context: ParseContext, source: Source, fill: _Filler, missing: Note | None) -> Iterator[LabelRow]:
    """A row for each link. An image without a target gets the note `missing`, or no row."""
    if source.path == context.sources[0].path:
        note_targets_passed_over(context)
    lists = find_split_lists(folder / "ImageSets" / "Segmentation" for folder in (source.path, source.path.parent))
    stems = listed_stems(context, lists)
    folder = str(source.path)

    def rows() -> Iterator[LabelRow]:
        for link in links_by_source(context)[source.path]:
            split = split_of_target_folder(folder_of(link.image)) or split_of_target_folder(folder_of(link.target))
            row = LabelRow(name=link.image, split=None if lists else split)
            if link.target:
                file = SourceFile(folder, link.target)
                row.file = file.path
                context.record_stamp(Path(file.path))
                if link.image:
                    row.source_text = link.target
                    fill(row, file)
                else:
                    row.note(*_why_no_image(link))
                yield row
            elif missing and (not lists or Path(link.image).stem in stems):  # Most of VOC's images have no mask.
                row.note(*missing)
                yield row

    return with_listed_splits(context, rows(), lists)


def _why_no_image(link: Link) -> Note:
    if not link.candidates:
        return "image-missing", tr_lazy("No image is named like “{name}”.", name=link.target)
    return "image-ambiguous", could_be_any_of(link.target, link.candidates)


MASKS = LabelFormat(name="masks", sniff=sniff_nothing, read=_read_masks)
PAIRS = LabelFormat(name="pairs", sniff=sniff_nothing, read=_read_pairs)
