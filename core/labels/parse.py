"""Parsing a job's labels. No image is opened here, and no edit is applied."""

import os
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from msgspec.structs import replace

from ..model import disk
from ..model.added_sources import SourceError
from ..model.errors import StudioError, UsageError, as_studio_errors
from ..model.files import printable
from ..model.labels import DetectedFormat, FileStamp, LabelClasses, Labels
from ..model.language import tr_lazy
from ..model.packed import PackedList
from ..model.problem import Problem
from ..model.problem_list import ProblemList
from ..model.progress import Progress
from ..model.stage_options import ReadOptions
from ..tasks import TASKS
from .agreement import require_fit
from .candidates import GENERIC_FORMATS, Choice
from .collector import CollectedSamples, LabelCollector
from .context import ParseContext, Source, stamp
from .discovery import describe, find_choices
from .doubts import doubt_about_classes, require_image_names
from .joining import join_labels
from .label_map import read_label_map
from .listing import Listing, files_in
from .matching import Matcher
from .target_files import TARGET_FORMATS, targets_among_images
from .unlisted import archive_problems, unlisted_images

_FIRST_FILES = 20_000
_FIRST_ROWS = 300
_MANY_MASKS = 1000
_NAMES_TRIED_ELSEWHERE = 20
_PARSED_WHOLE = ("coco", "cvat", "label-studio", "createml", "via")


def parse_labels(
    options: ReadOptions, progress: Progress, *, output: Path | None = None, keep_source_text: bool = False
) -> Labels:
    """Find and parse the labels, and match them with the images. Raises StudioError if that cannot be done.

    Label maps in and beside `output` are kept with the others nearby. `keep_source_text` keeps each row as it is written.
    """
    context, choices = _find_labels(options, _list_images(options, progress), progress)
    labels = _parse(context, choices, output, keep_source_text)
    labels.detected.require_one_reading()
    return _with_added(labels, options, progress, keep_source_text)


def _with_added(first: Labels, options: ReadOptions, progress: Progress, keep_source_text: bool) -> Labels:
    """Raises SourceError for a further source that cannot be read, or that does not go with the first."""
    others: list[Labels] = []
    for number, added in enumerate(options.added):
        read = (path for source in (first, *others) for path in source.detected.labels.paths)
        reading = replace(added.reading, taken_labels=options.taken_labels.union(read, options.label_paths))
        try:
            with as_studio_errors():
                others.append(parse_labels(reading, progress, keep_source_text=keep_source_text))
                require_fit(first, others[-1])
        except StudioError as error:
            progress.stop_if_cancelled()
            raise SourceError.of(error, number, added.reading.image_folder) from error
    return join_labels(first, others, options.added) if others else first


def parse_labels_for_preview(
    options: ReadOptions, progress: Progress, output: Path | None, offer: Callable[[Labels], object]
) -> Labels:
    """Like `parse_labels` with the source text, but the first rows of a large set go to `offer` at once.

    Ambiguous labels are no error here: they come in their likeliest reading, so that the rivals can be shown.
    """

    def offer_first_rows(part: Listing) -> None:
        try:
            offer(_parse(*_find_labels(options, part, progress), output, keep_source_text=True))
        except StudioError:  # A part of the folder proves nothing; the whole will tell.
            progress.stop_if_cancelled()

    listing = _list_images(options, progress, _FIRST_FILES)
    if not listing.complete:
        offer_first_rows(listing)
        listing = _list_images(options, progress)
    context, choices = _find_labels(options, listing, progress)
    if sum(len(source.files) for source in choices[0] if source.format == "masks") > _MANY_MASKS:
        offer_first_rows(listing.as_incomplete())  # Decoding them all takes a while.
    labels = _parse(context, choices, output, keep_source_text=True)
    return labels if labels.detected.is_ambiguous else _with_added(labels, options, progress, keep_source_text=True)


def _list_images(options: ReadOptions, progress: Progress, limit: int | None = None) -> Listing:
    folder = options.image_folder
    if disk.is_folder(folder):
        return Listing(folder, progress, limit)
    if disk.is_file(folder):
        message = tr_lazy(
            "{path} is a file, not a folder of images or a ZIP archive. If it is another archive, unpack it and choose that folder.",
            path=folder,
        )
        raise StudioError(message, "file-error")
    raise StudioError(tr_lazy("There is no folder {folder}.", folder=folder), "file-error")


def _find_labels(options: ReadOptions, listing: Listing, progress: Progress) -> tuple[ParseContext, list[Choice]]:
    context = ParseContext(options, listing, Matcher(listing), progress=progress)
    return context, find_choices(context)


def _parse(context: ParseContext, choices: list[Choice], output: Path | None, keep_source_text: bool) -> Labels:
    options = context.options
    listing = context.listing
    progress = context.progress
    sources, *alternatives = choices
    context.sources = sources
    if not listing.complete and sources[0].format in _PARSED_WHOLE:
        raise StudioError("This format has no first rows to show.")
    collector = LabelCollector(context, sources, keep_source_text)
    collector.read(progress, None if listing.complete else _FIRST_ROWS)
    task = TASKS[options.task or context.task]
    if reason := task.why_unfit(TASKS[context.task]):
        raise UsageError(reason)

    unlabelled = PackedList(str, _unlabelled(context, collector, choices) if listing.complete else ())
    samples = collector.samples(options.start, options.count, unlabelled)
    progress.stop_if_cancelled()
    better_folder = _better_folder(context, collector, samples)
    source = collector.sources[0]
    if source.format in GENERIC_FORMATS and not options.columns:
        if not collector.found and not better_folder:
            require_image_names(context, source.path, _first_names(samples))
        classes_are_meant = options.task or options.label_pattern or options.label_map or context.own_ids
        has_other_columns = bool(samples.unused) and not task.has_boxes
        may_list_classes = collector.tie is None and not task.has_boxes
        doubt = doubt_about_classes(context, collector.class_counts, has_other_columns, may_list_classes)
        if doubt and not classes_are_meant:
            context.note("guess-uncertain", doubt, source.path)
    problems = ProblemList(context.notes)
    problems.extend(Problem("file-error", error.strerror or "", file=error.filename) for error in listing.closed)
    if listing.complete:
        problems.extend(unlisted_images(context))
        problems.extend(archive_problems([options.image_folder, *options.label_paths]))
    detected = DetectedFormat(
        labels=describe(collector.sources),
        alternatives=[describe(choice) for choice in alternatives],
        settings=context.settings,
        column_titles=context.column_titles,
        better_folder=better_folder,
        tie=collector.tie,
        offers=frozenset(context.offers),
    )
    classes = _classes(context, collector, sources, output) if task.has_classes else LabelClasses()
    drawn_as = task.drawn_as(TASKS[context.task])
    return Labels(
        task=task.name,
        detected=detected,
        image_folder=options.image_folder,
        label_folder=collector.folder,
        rows=samples.rows,
        row_starts=samples.row_starts,
        ids=samples.ids,
        has_image=samples.has_image,
        classes=replace(classes, first_id=drawn_as.first_class_id),
        details=context.details,
        class_samples=samples.class_samples,
        box_count=samples.box_count if task.has_boxes else 0,
        multi_label=task.row_labels == {"classes"} and (collector.rows_add_up or context.multi_label),
        rows_add_up=collector.rows_add_up,
        problems=problems,
        unused=samples.unused,
        unlabelled=unlabelled,
        stamps=_stamps(context, sources),
        start=options.start,
        is_slice=bool(options.start or options.count),
        slice_of_added=samples.slice_of_added,
        edited_field=drawn_as.edited_field,
        is_complete=listing.complete,
    )


def _unlabelled(context: ParseContext, collector: LabelCollector, choices: list[Choice]) -> Iterable[str]:
    """The images that no row names. Masks and target images are not among them, be they read or not."""
    sources = [source for choice in choices for source in choice if source.format in TARGET_FORMATS]
    if not sources:
        return collector.unlabelled()
    targets = targets_among_images(context, sources)
    return (name for name in collector.unlabelled() if name not in targets)


def _classes(
    context: ParseContext, collector: LabelCollector, sources: list[Source], output: Path | None
) -> LabelClasses:
    counts = collector.class_counts
    if context.options.label_map and sources[0].format != "masks":  # The reader of masks has applied it.
        label_map = read_label_map(context.options.label_map, counts, context=context)
        return LabelClasses(counts=counts, label_map=label_map)
    folders = {Path(collector.folder), *(source.path.parent for source in sources)}
    names = {*counts, *context.own_ids}
    paths = [path for folder in sorted(folders) for path in files_in(folder) if path.suffix == ".pbtxt"]
    nearby_maps = _label_maps(paths, names)
    if output:
        nearby_maps |= label_maps_near_output(output, names)
    return LabelClasses(counts=counts, own_ids=context.own_ids, nearby_maps=nearby_maps)


def label_maps_near_output(output: Path, names: Collection[str]) -> dict[str, dict[str, int]]:
    """The label maps in and beside an output, by their paths. `names` decides between an item's two names."""
    return _label_maps(
        [output / "label_map.pbtxt", output / "classes.txt", *sorted(output.parent.glob("*.pbtxt"))], names
    )


def _label_maps(paths: Iterable[Path], names: Collection[str]) -> dict[str, dict[str, int]]:
    maps = {}
    for path in filter(disk.is_file, paths):
        with suppress(StudioError):  # Graphs and pipelines are .pbtxt files too.
            maps[str(path)] = read_label_map(path, names)
    return maps


def _stamps(context: ParseContext, sources: list[Source]) -> PackedList[FileStamp]:
    """What to watch for changes: every file that was read, and the folders that have a file per image."""
    watched = [source.path for source in sources if source.files]
    if context.options.label_map:
        watched.append(context.options.label_map)
    watched = [disk.on_disk(path) for path in watched if path != context.listing.root]
    if disk.split_at_archive(context.listing.root):
        watched.append(disk.on_disk(context.listing.root))
    stamps = context.stamps | {str(path): stamp(path) for path in watched}
    # A path whose bytes are no text cannot be packed, and goes unwatched.
    packable = ((path, size, time) for path, (size, time) in stamps.items() if printable(path) == path)
    return PackedList(tuple[str, int, int], packable, compressed=True)


def _better_folder(context: ParseContext, collector: LabelCollector, samples: CollectedSamples) -> str | None:
    """An image folder with which more of the labels would work."""
    folders = set(context.matcher.outside_folders)
    if collector.found and folders:
        folders.add(str(context.listing.root))
    elif context.sources[0].format in TARGET_FORMATS:  # The masks themselves would pass for their images.
        return None
    elif not collector.found and not folders and context.listing.complete and collector.folder:
        folders = _folders_near_labels(_first_names(samples), Path(collector.folder))
    on_one_drive = len({Path(folder).drive for folder in folders}) == 1
    return os.path.commonpath(folders) if on_one_drive else None


def _first_names(samples: CollectedSamples) -> list[str]:
    first_rows = (samples.rows[start] for start in samples.row_starts[:-1])
    return [row.name for row in islice(first_rows, _NAMES_TRIED_ELSEWHERE) if row.name]


def _folders_near_labels(names: list[str], label_folder: Path) -> set[str]:
    """The folders that hold these images, under the labels' folder or else under the one above it."""
    for root in dict.fromkeys([label_folder, label_folder.parent]) if names else ():
        matcher = Matcher(Listing(root, limit=_FIRST_FILES))
        matches = [matcher.find(name, str(label_folder)) for name in names]
        folders = {str((root / matcher.names[match.image]).parent) for match in matches if match.image >= 0}
        if folders:
            return folders
    return set()
