"""Reading a job's labels into a dataset. No image is opened here."""

import os
from dataclasses import replace
from itertools import islice
from pathlib import Path

from ..model.dataset import Dataset, DetectedFormat, Entry, SourceLine
from ..model.errors import StudioError, UsageError
from ..model.job import Job
from ..model.language import tr_lazy
from ..model.packed import PackedList
from ..model.problem import Problem
from ..model.problem_list import ProblemList
from ..model.progress import Progress
from ..model.stage_options import ReadOptions
from .classes import ClassTable, disagreeing_label_maps
from .collector import LabelCollector
from .context import ParseContext, stamp
from .discovery import describe, find_choices
from .listing import Listing
from .matching import Matcher
from .merging import Merger

_GLANCE_FILES = 20_000
_GLANCE_ROWS = 300
_READ_WHOLE = ("coco", "cvat", "label-studio", "createml")


def list_images(job: Job, progress: Progress, limit: int | None = None) -> Listing:
    if not job.image_folder.is_dir():
        raise StudioError(tr_lazy("There is no folder {folder}.", folder=job.image_folder), "file-error")
    return Listing(job.image_folder, progress, limit)


def read_for_preview(job: Job, progress: Progress) -> Dataset:
    """Like `read_labels`, but keeps the source lines, and offers the first rows of a large set at once."""
    listing = list_images(job, progress, _GLANCE_FILES)
    if not listing.complete:
        try:
            progress.offer(_read(job, listing, progress, keep_lines=True))
        except StudioError:  # A part of the folder proves nothing; the whole will tell.
            progress.stop_if_cancelled()
        listing = list_images(job, progress)
    return _read(job, listing, progress, keep_lines=True)


def read_labels(job: Job, progress: Progress) -> Dataset:
    return _read(job, list_images(job, progress), progress, keep_lines=False)


def _read(job: Job, listing: Listing, progress: Progress, keep_lines: bool) -> Dataset:
    if job.layout == "ocr" and not job.task:
        job = replace(job, task="ocr")
    context = ParseContext(ReadOptions.of(job), listing, Matcher(listing))
    sources, *others = find_choices(context)
    if not listing.complete and sources[0].format in _READ_WHOLE:
        raise StudioError("This format has no first rows to glance at.")
    collector = LabelCollector(context, sources, keep_lines)
    collector.read(progress, None if listing.complete else _GLANCE_ROWS)
    task = job.task or context.task
    if "detection" in (task, context.task) and task not in (context.task, "classification"):
        raise UsageError(
            tr_lazy("These labels have no boxes.")
            if task == "detection"
            else tr_lazy("These labels have boxes, not texts.")
        )
    del collector.counts[""]
    table = ClassTable(job, collector.counts, context.own_ids if task != "ocr" else {}, task == "detection")
    multi_label = task == "classification" and (job.multi_label or context.multi_label)

    problems = ProblemList(context.notes)
    merger = Merger(job, task, table, multi_label, problems, collector.folder)
    entries, lines, box_count = PackedList(Entry, compressed=True), PackedList(SourceLine, compressed=True), 0
    for index, rows in enumerate(collector.samples(job.start, job.count)):
        entries.append(merger.merge(rows))
        for row in rows:
            box_count += len(row.boxes) if task == "detection" else 0
            if keep_lines:
                lines.append(SourceLine(index, row.file, row.line, row.source_text))
        if not index % 2000:
            progress.report("read", len(collector.rows))

    unlabelled = PackedList(str, collector.unlabelled() if listing.complete else ())
    message = tr_lazy("No label names this image.")
    problems.extend(Problem("image-unlabelled", message, image=name) for name in unlabelled)
    problems.extend(Problem("file-error", error.strerror or "", error.filename) for error in listing.closed)
    problems.extend([*table.unused_options(), *merger.unused_options()] if listing.complete else ())
    if task != "ocr" and not job.label_map:
        folders = {Path(collector.folder), *(source.path.parent for source in sources)}
        problems.extend(disagreeing_label_maps(table.ids, folders, Path(job.output) if job.output else None))

    watched = [source.path for source in sources if source.files] + ([Path(job.label_map)] if job.label_map else [])
    detected = DetectedFormat(
        describe(sources),
        [describe(choice) for choice in others],
        context.settings,
        context.column_titles,
        context.stamps | {str(path): stamp(path) for path in watched if path != listing.root},
        _better_folder(context, collector, entries),
        listing.complete,
    )
    classes, counts = ({}, {}) if task == "ocr" else (table.ids, dict(collector.counts))
    return Dataset(
        task,
        detected,
        entries,
        classes,
        counts,
        collector.folder,
        problems,
        len(problems),
        lines,
        unlabelled,
        box_count,
        multi_label,
    )


def _better_folder(context: ParseContext, collector: LabelCollector, entries: PackedList[Entry]) -> str | None:
    """An image folder with which more of the labels would work."""
    root, folders = context.listing.root, set(context.matcher.outside_folders)
    if not folders and not collector.found and len(entries) and context.listing.complete and collector.folder:
        for near in dict.fromkeys([Path(collector.folder), Path(collector.folder).parent]):
            matcher = Matcher(Listing(near, limit=_GLANCE_FILES))
            matches = [
                matcher.find(entry.sample.name, collector.folder) for entry in islice(entries, 20) if entry.sample.name
            ]
            if folders := {str((near / matcher.names[match.image]).parent) for match in matches if match.image >= 0}:
                break
    if folders and collector.found:
        folders.add(str(root))
    return os.path.commonpath(folders) if len({Path(folder).drive for folder in folders}) == 1 else None
