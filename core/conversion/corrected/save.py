"""Saving corrected labels, from start to end: write them in a stage, read them back, and publish them."""

import os
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from ...checking.checked import CheckedDataset
from ...growing.matching import match_samples
from ...growing.opening import open_base
from ...images.joined_source import images_of
from ...inspection.export_coco import coco_files
from ...inspection.export_labels import ExportedLabels, LabelFile, OwnImages
from ...inspection.export_rows import csv_files, list_files
from ...inspection.export_voc import voc_files
from ...inspection.export_yolo import yolo_files
from ...inspection.staging import clear_stage
from ...labels.label_map import format_pbtxt
from ...labels.name_index import lookup_key
from ...labels.splits import SPLIT_WORDS
from ...model.errors import StudioError
from ...model.job import Job
from ...model.label_details import LabelDetails
from ...model.language import join_texts, tr_lazy
from ...model.problem import Problem
from ...model.progress import Progress
from ...model.sample import DEFAULT_SPLIT
from ...model.stage_options import WriteOptions
from ...model.stale_edits import add_stale_problems
from ...model.unused import UnusedField
from ...output.stage import Stage
from ..splitting import split_samples
from .formats import SaveFormat, lost_shapes
from .read_back import read_back
from .reading_options import LABEL_MAP_NAME, find_options, options_for_details
from .result import SavedLabels
from .samples import SavedSamples, shared_stems
from .target import MARKER_NAME, Target, fingerprint

_WRITERS = {"coco": coco_files, "voc": voc_files, "yolo": yolo_files, "ocr": list_files, "csv": csv_files}
_PIECES_PER_REPORT = 2000


def save_corrected_labels(job: Job, checked: CheckedDataset, target: Target, progress: Progress) -> SavedLabels:
    """Save the labels with their edits. They appear whole or not at all. Raises StudioError."""
    source = checked.dataset.labels
    source.detected.require_one_reading()
    target.require_fit(checked.dataset.task)
    target.require_usable(job, source)
    target.require_apart_from(source)
    target.require_room(job.overwrite)
    target.require_only_saved_labels()

    splits = _splits(job, checked, progress)
    # A reader takes the files in a folder for one set only if they are named for the usual splits.
    one_file = target.is_file or not set(splits) <= {None, *SPLIT_WORDS.values()}
    tells_splits_apart = target.format.splits == "in-sample" or (target.format.splits == "by-file" and not one_file)
    details = _with_group_column(source.details, job.group_column)
    saved = SavedSamples(checked, target.format, splits, tells_splits_apart, columns=list(details.meta))
    saved.collect(progress)
    if not len(saved.samples):
        reason = saved.problems[0].describe() if len(saved.problems) else None
        raise StudioError(join_texts(tr_lazy("There are no labels to save."), reason), "nothing-to-write")
    labels = ExportedLabels(
        task=checked.dataset.task,
        samples=saved.samples,
        class_ids=_class_ids(checked.dataset.classes, target.format),
        first_id=checked.dataset.task.first_class_id,
        own_images=OwnImages(source.image_folder, shared_stems(source) if target.format.has_file_per_image else ()),
        one_file=one_file,
        details=target.format.holds(details),
    )
    add_stale_problems(saved.problems, source, checked.dataset.stale_edits, set(checked.dataset.unmatched_ids))
    saved.problems.extend(_unfit_for_ultralytics(labels, target.format))

    with Stage(target.destination) as stage:
        clear_stage(stage)
        staged = stage.new / target.path.name if target.is_file else stage.new
        _write(labels, target, stage.new, progress)
        read = partial(read_back, saved.samples, details, source.image_folder, progress=progress)
        asked = options_for_details(labels, target.format_name, job, source.details)
        options, lost = find_options(read, asked, labels, target._replace(path=staged), progress)
        progress.report("publish")
        target.require_room(job.overwrite)  # Another program may have taken the name meanwhile.
        target.require_only_saved_labels()
        stage.publish(new=sorted(os.listdir(stage.new)), old=target.existing_names())
    return SavedLabels(
        path=target.path,
        format=target.format_name,
        samples=len(saved.samples),
        left_out=saved.left_out,
        not_saved=len(checked) - len(saved.samples) - saved.left_out,
        unused=[
            *(UnusedField(name, count) for name, count in sorted((lost + saved.lost_cells).items())),
            *source.unused,
        ],
        problems=saved.problems,
        lost_shapes=lost_shapes(source, target.format),
        options={
            name: target.path / value.relative_to(staged) if isinstance(value, Path) else value
            for name, value in options.items()
        },
    )


def remove_stage(target: Target) -> None:
    """Remove what a process has left that was stopped while it saved."""
    if target.destination.stage.exists():
        with Stage(target.destination):
            pass


def _splits(job: Job, checked: CheckedDataset, progress: Progress) -> list[str | None]:
    """Each sample's split as a conversion writes it. All are None if neither the labels nor the job have splits."""
    sample_index = checked.sample_index
    base = open_base(Path(job.base), progress) if job.base else None
    if not job.split and not any(sample_index.used_split_names) and not (base and len(base.split_names) > 1):
        return [None] * len(checked)
    # A sample that is not written has no place in new splits, unless an edit gives it one.
    moved = set(checked.dataset.moved.tolist())
    splits: list[str | None] = [
        DEFAULT_SPLIT if job.split and index not in moved else sample_index.split_names[number] or DEFAULT_SPLIT
        for index, number in enumerate(map(int, sample_index.split))
    ]
    earlier = match_samples(base, sample_index, images_of(checked.dataset.labels), progress) if base else None
    for name, indices in split_samples(
        sample_index, checked.dataset.moved, WriteOptions.of(job), earlier
    ).splits.items():
        for index in map(int, indices):
            splits[index] = name
    return splits


def _with_group_column(details: LabelDetails, title: str | None) -> LabelDetails:
    """No record holds the group, but the labels must keep it for the next time that they are split."""
    if title is None or title in details.meta:
        return details
    return replace(details, meta={**details.meta, title: "string"})


def _class_ids(class_ids: Mapping[str, int], save_format: SaveFormat) -> Mapping[str, int]:
    """The ids, or new ones in the same order if the format cannot hold them."""
    if save_format.max_class_id is None or max(class_ids.values(), default=0) <= save_format.max_class_id:
        return class_ids
    return {name: class_id for class_id, name in enumerate(class_ids, 1)}


def _unfit_for_ultralytics(labels: ExportedLabels, save_format: SaveFormat) -> Iterator[Problem]:
    """An export would rename these images, but the user's own keep their names."""
    if save_format.image_extensions is None or labels.own_images is None:
        return
    for sample in labels.samples:
        if lookup_key(sample.name) in labels.own_images.shared_stems:
            message = tr_lazy("Another image differs only in its extension, so the label file's name has that too.")
            yield Problem("label-saved-unfit", message, image=sample.name)
        elif sample.size and sample.name.rpartition(".")[2].lower() not in save_format.image_extensions:
            yield Problem("label-saved-unfit", tr_lazy("It does not read this kind of image."), image=sample.name)


def _write(labels: ExportedLabels, target: Target, folder: Path, progress: Progress) -> None:
    def reporting(file: LabelFile) -> Iterator[str]:
        for number, piece in enumerate(file.pieces):
            if not number % _PIECES_PER_REPORT:
                progress.report("save-labels")
            yield piece

    for file in _WRITERS[target.format_name](labels):
        LabelFile(target.path.name if target.is_file else file.path, reporting(file)).write_into(folder)
    if target.format.needs_label_map and labels.class_ids:
        LabelFile(LABEL_MAP_NAME, [format_pbtxt(labels.class_ids)]).write_into(folder)
    if not target.is_file:
        LabelFile(MARKER_NAME, [fingerprint(folder)]).write_into(folder)
