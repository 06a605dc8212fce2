"""Collecting the rows of label files, and finding which of them speak of the same image."""

import os
import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from ..model import disk
from ..model.errors import UsageError
from ..model.label_row import LabelRow
from ..model.language import tr_lazy
from ..model.packed import MANY_ITEMS, PackedList
from ..model.progress import Progress
from ..model.rivals import Tie
from ..model.sample import DEFAULT_CLASS
from ..model.sample_ids import SampleIds, id_of, key_with_split
from ..model.unused import UnusedField
from ..tasks import TASKS
from .competition import choose_reading
from .context import FORMATS_WITHOUT_FILES, ParseContext, Source
from .formats import FORMATS
from .matching import Match
from .object_parts import ObjectParts
from .splits import name_after_files, split_of_folders
from .unused import UnusedTally, drop_labels_of_other_tasks

_ROWS_PER_REPORT = 2000
_ESCAPED_BYTE = "\\udc"  # How a listing starts to spell a byte that is no text.
_NO_SAMPLE = -1
_MAX_FRACTION = 1.05  # A box may reach a little past the image's edge.
_TASK_OF_MOST_FORMATS = "detection"


def _lies_within_one_pixel(row: LabelRow) -> bool:
    return all(max(box.corners) <= _MAX_FRACTION for box in row.boxes)


def _in_fractions(row: LabelRow) -> LabelRow:
    boxes = tuple(replace(box, area=None) for box in row.boxes)  # Its unit is unknown.
    return replace(row, boxes=boxes, fractions=True)


class CollectedSamples(NamedTuple):
    """A slice of the collected samples, in the form that `Labels` keeps them."""

    rows: PackedList[LabelRow]
    row_starts: "array[int]"
    ids: SampleIds
    has_image: bytes
    class_samples: dict[str, NDArray[np.int32]]
    box_count: int
    unused: list[UnusedField]
    slice_of_added: slice


class LabelCollector:
    """Reads rows, finds each row's image, and numbers the samples in the labels' order.

    A sample is an image in a split. A row's file is relative to `folder`. `found` counts the samples that have an image.
    After `read`, `sources` have the formats that they were read in, and `tie` is the first among their readings.
    """

    def __init__(self, context: ParseContext, sources: list[Source], keep_source_text: bool) -> None:
        self._context = context
        self.sources = list(sources)
        self._keep_source_text = keep_source_text
        self.tie: Tie | None = None
        self.rows_add_up = False  # Whether the job or a reading allows an image several classes.
        pattern = context.options.label_pattern
        self._pattern = re.compile(pattern) if pattern else None

        folders = [str(source.path if disk.is_folder(source.path) else source.path.parent) for source in sources]
        on_one_drive = len({Path(folder).drive for folder in folders}) == 1
        self.folder = os.path.commonpath(folders) if on_one_drive else ""
        self._folder_prefix = os.path.join(self.folder, "") if self.folder else ""

        self._rows = PackedList(LabelRow)
        self._row_samples = array("i")
        self._row_box_counts = array("i")
        self._class_samples: dict[str, array[int]] = defaultdict(lambda: array("i"))
        self._unused = UnusedTally()
        self._parts = ObjectParts(context)
        self._name_ids = array("Q")
        self._split_ids = array("Q")
        self._has_image = bytearray()
        self._samples_by_image: dict[str | None, array[int]] = defaultdict(lambda: array("i"))  # For each split.
        self._samples_without_image: dict[int, int] = {}

    @property
    def found(self) -> int:
        return self._has_image.count(1)

    @property
    def class_counts(self) -> dict[str, int]:
        """The uses of each class, as the labels spell it."""
        return {name: len(samples) for name, samples in self._class_samples.items() if name}

    def read(self, progress: Progress, limit: int | None = None) -> None:
        """Take in the rows: all, or the first `limit` of each source. Several sources are each a split."""
        context = self._context
        splits = name_after_files([source.path for source in self.sources]) if len(self.sources) > 1 else [""]
        job_options = context.options
        reading_options: Mapping[str, Any] = {}
        tasks = set()
        for number, split in enumerate(splits):
            source = self.sources[number]
            reading_options, tie = choose_reading(context, source, preferred=reading_options)
            self._take_tie(tie)
            source = source._replace(format=reading_options.get("format", source.format))
            self.sources[number] = source
            context.options = replace(job_options, **reading_options)
            self.rows_add_up |= context.options.multi_label
            context.task = _TASK_OF_MOST_FORMATS
            rows = FORMATS[source.format].rows(context, source)
            self._take_rows(islice(rows, limit), source, split, progress)
            tasks.add(context.task)
            context.options = job_options
        if len(tasks) > 1 and not context.options.task:
            raise UsageError(tr_lazy("The label files seem to be for different tasks. Choose one[[ (--task)]]."))
        self._parts.finish()
        self._name_classless_boxes()
        self._take_boxes_as_fractions()

    def unlabelled(self) -> Iterator[str]:
        """The images that no row names."""
        names = self._context.matcher.names
        is_labelled = np.zeros(len(names), bool)
        for samples in self._samples_by_image.values():
            is_labelled[np.flatnonzero(np.asarray(samples) != _NO_SAMPLE)] = True
        return (names[int(image)] for image in np.flatnonzero(~is_labelled))

    def samples(self, start: int, count: int | None, unlabelled: Iterable[str]) -> CollectedSamples:
        """The samples from `start` on, at most `count`, each with its rows side by side. The `unlabelled` get ids too."""
        chosen = range(len(self._has_image))[start:][:count]
        row_samples = np.asarray(self._row_samples)
        order = np.argsort(row_samples, kind="stable")
        sorted_samples = row_samples[order]
        starts = sorted_samples.searchsorted(np.arange(chosen.start, chosen.stop + 1, dtype=np.int32))
        order = order[starts[0] : starts[-1]]
        is_large = len(order) > MANY_ITEMS
        if np.array_equal(order, np.arange(len(self._rows))):
            rows = self._rows.as_compressed() if is_large else self._rows
        else:
            rows = self._rows.take(map(int, order), compressed=is_large)

        class_samples = {}
        for name, uses in self._class_samples.items():
            samples = np.asarray(uses)
            if len(chosen) < len(self._has_image):
                samples = samples[(chosen.start <= samples) & (samples < chosen.stop)] - chosen.start
            class_samples[name] = samples
        part = slice(chosen.start, chosen.stop)
        unlabelled_ids = array("Q", map(id_of, unlabelled))
        total = len(self._has_image)
        return CollectedSamples(
            rows=rows,
            row_starts=array("I", (starts - starts[0]).astype(np.uint32).tobytes()),
            ids=SampleIds(self._name_ids[part] + unlabelled_ids, self._split_ids[part] + unlabelled_ids),
            has_image=bytes(self._has_image[part]),
            class_samples=class_samples,
            box_count=int(np.asarray(self._row_box_counts)[order].sum()),
            unused=self._unused.fields(chosen),
            slice_of_added=slice(max(0, start - total), None if count is None else max(0, start + count - total)),
        )

    def _take_tie(self, tie: Tie | None) -> None:
        """Note a reading that has a rival, and keep the tie that most needs an answer."""
        if tie is None:
            return
        if tie.has_leader:
            message = tr_lazy(
                "Read as: {reading}. It could also be: {rival}",
                reading=tie.rivals[0].title,
                rival=tie.rivals[1].describe(),
            )
            self._context.note("guess-uncertain", message, Path(tie.file))
        if self.tie is None or (self.tie.has_leader and not tie.has_leader):
            self.tie = tie

    def _name_classless_boxes(self) -> None:
        """Give all boxes one class, if none has any."""
        if set(self._class_samples) != {""} or self._context.own_ids or not any(self._row_box_counts):
            return
        rows = PackedList(LabelRow)
        for row in self._rows:
            row.boxes = tuple(replace(box, name=DEFAULT_CLASS) for box in row.boxes)
            rows.append(row)
        self._rows = rows
        self._class_samples[DEFAULT_CLASS] = self._class_samples.pop("")
        message = tr_lazy("No shape has a class, so every box is called “{name}”.", name=DEFAULT_CLASS)
        self._context.note("guess-uncertain", message, self.sources[0].path)

    def _take_boxes_as_fractions(self) -> None:
        """Take boxes that their format has in pixels as fractions, if the job says so or if all lie within one pixel."""
        context = self._context
        units = context.options.box_units
        if "box_units" in context.settings or units == "pixels":  # Their reader has decided, or the user has.
            return
        with_boxes = (self._rows[int(number)] for number in np.flatnonzero(np.asarray(self._row_box_counts)))
        first_row = next(with_boxes, None)
        if first_row is None or first_row.fractions:
            return
        if not units:
            if not all(map(_lies_within_one_pixel, chain([first_row], with_boxes))):
                return
            message = tr_lazy(
                "No box number is above 1, so they are taken as fractions of the image, and not as pixels."
            )
            context.note("guess-uncertain", message, self.sources[0].path)
        context.settings["box_units"] = "fractions"
        self._rows = PackedList(LabelRow, map(_in_fractions, self._rows))

    def _take_rows(self, rows: Iterator[LabelRow], source: Source, split: str, progress: Progress) -> None:
        has_file = source.format not in FORMATS_WITHOUT_FILES
        source_file = str(source.path).removeprefix(self._folder_prefix) if has_file else None
        source_folder = str(source.path.parent if has_file else source.path)
        last_matched = None
        match = Match(-1)
        for count, row in enumerate(rows, len(self._rows)):
            if not count % _ROWS_PER_REPORT:
                progress.report("read", count)
            key = (row.name, row.file, row.split)
            if key != last_matched:  # An image's rows mostly follow each other.
                last_matched = key
                match = self._match(row, source_folder, split or row.split)
            if row.file:
                row.file = row.file.removeprefix(self._folder_prefix)
                row.name = row.name or Path(row.file).stem
                row.split = row.split or split_of_folders(row.file.split(os.sep)[:-1])
            row.split = split or row.split
            self._add(row, match, row.file or source_file)

    def _match(self, row: LabelRow, folder: str, split: str | None) -> Match:
        matcher = self._context.matcher
        if row.file:
            match = matcher.find_for_label_file(row.file, row.name)
            is_file_refused = row.notes and not (row.name or row.source_text)
            return Match(-1) if match.image < 0 and is_file_refused else match  # It might have named its image.
        if not row.name.strip("./\\") or "\0" in row.name:
            return Match(-1, "" if row.notes else "row-unreadable", tr_lazy("The row names no image."))
        match = matcher.find(row.name, folder)
        if split and match.code == "image-ambiguous":  # In train.csv, 1.jpg means train/1.jpg.
            in_split = matcher.find(f"{split}/{row.name}", folder)
            if in_split.image >= 0:
                return in_split
        return match

    def _add(self, row: LabelRow, match: Match, file: str | None) -> None:
        listing = self._context.listing
        if match.image >= 0:
            row.name = listing.images[match.image]
        if match.code:
            row.notes = ((match.code, match.message), *row.notes)
        if self._pattern:
            self._take_label_from_name(row, self._pattern)
        if row.name in listing.undecodable:
            row.note("image-unreadable", tr_lazy("The file's name is not valid text on this system. Rename it."))
            row.classes = tuple(name for name in row.classes if _ESCAPED_BYTE not in name)  # It would take an id.
        chosen_task = self._context.options.task
        task = TASKS[chosen_task or self._context.task]
        if self._pattern or chosen_task:
            task.adopt(row)
        drop_labels_of_other_tasks(row, task)
        if row.boxes:
            self._parts.settle(row)

        sample = self._sample_of(row, match.image)
        if row.unused:
            self._unused.samples_by_names[row.unused].append(sample)
            row.unused = ()
        for name in row.classes:
            self._class_samples[name].append(sample)
        for box in row.boxes:
            self._class_samples[box.name or ""].append(sample)
        row.file = file
        if not self._keep_source_text:
            row.source_text = ""
        self._rows.append(row)
        self._row_samples.append(sample)
        self._row_box_counts.append(len(row.boxes))

    @staticmethod
    def _take_label_from_name(row: LabelRow, pattern: re.Pattern[str]) -> None:
        found = pattern.search(row.name.rpartition("/")[2])
        label = found[1] if found and found[1] else ""
        if not label:
            row.note("label-blank", tr_lazy("The pattern finds no label in this name."))
        if row.boxes:
            row.boxes = tuple(replace(box, name=label) for box in row.boxes)
        else:
            row.classes = (label,)
            row.text = None

    def _sample_of(self, row: LabelRow, image: int) -> int:
        """The index of the row's sample, which is a new one unless an earlier row named the same image."""
        new_sample = len(self._has_image)
        sample = new_sample
        if image >= 0:
            samples = self._samples_by_image[row.split]
            if image >= len(samples):
                samples.extend(array("i", [_NO_SAMPLE]) * max(image + 1 - len(samples), len(samples)))
            if samples[image] == _NO_SAMPLE:
                samples[image] = new_sample
            sample = samples[image]
        elif row.name:
            sample = self._samples_without_image.setdefault(hash((row.name, row.split, row.file)), new_sample)
        if sample == new_sample:
            name_id = id_of(row.name)
            self._name_ids.append(name_id)
            self._split_ids.append(id_of(key_with_split(row.name, row.split)) if row.split else name_id)
            self._has_image.append(image >= 0)
        return sample
