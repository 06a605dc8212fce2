"""Collecting rows, and finding which of them speak of the same image."""

import os
import re
from array import array
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from msgspec.structs import replace

from ..model.errors import UsageError
from ..model.label_row import LabelRow
from ..model.language import tr_lazy
from ..model.packed import PackedList
from ..model.progress import Progress
from .context import ParseContext, Source
from .formats import FORMATS
from .matching import Match
from .splits import name_after_files, split_of_folders


class LabelCollector:
    """`owners` gives each row its sample, numbered in the labels' order. A row's file is relative to `folder`."""

    def __init__(self, context: ParseContext, sources: list[Source], keep_source_text: bool) -> None:
        self._context, self._sources, self._keep_source_text = context, sources, keep_source_text
        folders = [str(source.path if source.path.is_dir() else source.path.parent) for source in sources]
        self.folder = os.path.commonpath(folders) if len({Path(folder).drive for folder in folders}) == 1 else ""
        self.rows, self.owners, self.sample_count = PackedList(LabelRow), array("i"), 0
        self.counts: Counter[str] = Counter()
        self.found = 0
        self._samples: dict[str | None, array[int]] = {}  # For each split, the sample of each image, or -1.
        self._unfound: dict[int, int] = {}
        self._pattern = re.compile(context.options.label_pattern) if context.options.label_pattern else None
        self._prefix = os.path.join(self.folder, "") if self.folder else ""

    def read(self, progress: Progress, limit: int | None = None) -> None:
        """Take in the rows: all, or the first `limit` of each source."""
        context, sources = self._context, self._sources
        splits = name_after_files([source.path for source in sources]) if len(sources) > 1 else [""]
        tasks = set()
        for source, split in zip(sources, splits, strict=True):
            context.task = "detection"
            self._take(islice(FORMATS[source.format].read(context, source), limit), source, split, progress)
            tasks.add(context.task)
        if len(tasks) > 1 and not context.options.task:
            raise UsageError(tr_lazy("The label files seem to be for different tasks. Choose one (--task)."))

    def _take(self, rows: Iterator[LabelRow], source: Source, split: str, progress: Progress) -> None:
        has_file = source.format not in ("folders", "filename")
        file = str(source.path).removeprefix(self._prefix) if has_file else None
        folder = str(source.path.parent if has_file else source.path)
        asked, match = None, Match(-1)
        for count, row in enumerate(rows, len(self.rows)):
            if not count % 2000:
                progress.report("read", count)
            if asked != (row.name, row.file):  # An image's rows mostly follow each other.
                asked, match = (row.name, row.file), self._match(row, folder)
                if split and match.code == "image-ambiguous" and not row.file:  # train.csv means train/1.jpg.
                    own = self._context.matcher.find(f"{split}/{row.name}", folder)
                    match = own if own.image >= 0 else match
            if row.file:
                row.file = row.file.removeprefix(self._prefix)
                row.name = row.name or Path(row.file).stem
                row.split = row.split or split_of_folders(row.file.split(os.sep)[:-1])
            row.split = split or row.split
            self._add(row, match, row.file or file)

    def _match(self, row: LabelRow, folder: str) -> Match:
        if row.file:
            return self._context.matcher.find_for_label_file(row.file, row.name)
        if row.name.strip("./\\") and "\0" not in row.name:
            return self._context.matcher.find(row.name, folder)
        return Match(-1, "" if row.notes else "row-unreadable", tr_lazy("The row names no image."))

    def _add(self, row: LabelRow, match: Match, file: str | None) -> None:
        listing = self._context.listing
        if match.image >= 0:
            row.name = listing.images[match.image]
        if match.code:
            row.notes = ((match.code, match.message), *row.notes)
        if row.name in listing.undecodable:
            row.note("image-unreadable", tr_lazy("The file's name is not valid text on this system. Rename it."))
        if self._pattern or self._context.options.task:
            self._settle_label(row)
        for name in row.classes:
            self.counts[name] += 1
        for box in row.boxes:
            self.counts[box.name or ""] += 1
        self.owners.append(self._sample_of(row, match.image))
        row.file = file
        if not self._keep_source_text:
            row.source_text = ""
        self.rows.append(row)

    def _settle_label(self, row: LabelRow) -> None:
        """Put the label where the job's task wants it."""
        task = self._context.options.task
        if self._pattern:
            found = self._pattern.search(row.name.rpartition("/")[2])
            label = (found[1] or "") if found else ""
            if not label:
                row.note("label-blank", tr_lazy("The pattern finds no label in this name."))
            if row.boxes:
                row.boxes = tuple(replace(box, name=label) for box in row.boxes)
            elif (task or self._context.task) == "ocr":
                row.classes, row.text = (), label
            else:
                row.classes, row.text = (label,), None
        if task == "classification" and not row.classes:
            names = [row.text] if row.text else [box.name or "" for box in row.boxes]
            row.classes, row.boxes, row.text = tuple(dict.fromkeys(names)), (), None
        elif task == "ocr" and row.text is None and row.classes:
            row.text, row.classes = row.classes[0], ()

    def _sample_of(self, row: LabelRow, image: int) -> int:
        sample = self.sample_count
        if image >= 0:
            if row.split not in self._samples:
                self._samples[row.split] = array("i")
            samples = self._samples[row.split]
            if image >= len(samples):
                samples.extend(array("i", [-1]) * max(image + 1 - len(samples), len(samples)))
            if samples[image] < 0:
                samples[image] = sample
                self.found += 1
            sample = samples[image]
        elif row.name:
            sample = self._unfound.setdefault(hash((row.name, row.split, row.file)), sample)
        self.sample_count += sample == self.sample_count
        return sample

    def unlabelled(self) -> Iterator[str]:
        import numpy as np

        names = self._context.matcher.names
        labelled = np.zeros(len(names), bool)
        for samples in self._samples.values():
            labelled[np.flatnonzero(np.array(samples) >= 0)] = True
        return (names[int(image)] for image in np.flatnonzero(~labelled))

    def samples(self, start: int, count: int | None) -> Iterator[list[LabelRow]]:
        """The rows of each sample in the slice."""
        import numpy as np

        owners, rows = np.array(self.owners), iter(self.rows)
        if (np.diff(owners) < 0).any():  # Some image's rows lie apart.
            order = np.argsort(owners, kind="stable")
            owners, rows = owners[order], map(self.rows.__getitem__, map(int, order))
        sizes = np.bincount(owners).tolist()
        groups = (list(islice(rows, size)) for size in sizes)
        return islice(groups, start, None if count is None else start + count)
