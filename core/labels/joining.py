"""Joining the labels of several sources into those of one dataset. Classes are merged by name."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from ..model.added_sources import ImageOrigins
from ..model.class_table import ClassTable
from ..model.edits import ClassEdits
from ..model.label_row import LabelRow
from ..model.labels import LabelClasses, Labels, LabelSource
from ..model.packed import PackedList
from ..model.problem_list import ProblemList
from ..model.sample_ids import SampleIds, id_of, key_with_split
from ..model.stage_options import AddedOptions
from ..model.unused import UnusedField
from .agreement import doubts_about, joined_details, value_order
from .joined_names import JoinedNames
from .splits import as_spelled_in


class _Added:
    """A further source, whose own label map and renaming are applied before its classes meet the others'.

    `names` has the name of each class that is not refused, by its spelling, also of those that are only declared.
    """

    def __init__(self, labels: Labels, options: AddedOptions, first: Labels) -> None:
        self.labels = labels
        self._options = options
        self._value_order = value_order(first, labels)
        classes = labels.classes
        renamed = options.rename_classes
        self.names = {name: renamed.get(name, name) for name in (*classes.counts, *classes.own_ids)}
        self._refusals = {}
        if classes.label_map is not None:
            table = ClassTable(classes, ClassEdits(renamed=renamed), (), (), classes.first_id)
            self.names = {name: name for name in table.ids} | {old: new.title for old, new in table.labels.items()}
            self._refusals = table.refusals

    def adapt(self, row: LabelRow) -> None:
        """Make a row hold in the joined labels, but for its name and its split."""
        row.file = self.labels.path_of(row.file)
        row.stored_frame = self._options.stored_frame
        if row.target and self._value_order:
            row.target = tuple(row.target[place] for place in self._value_order)
        spellings = dict.fromkeys([*row.classes, *(box.name or "" for box in row.boxes)])
        row.notes += tuple(self._refusals[name] for name in spellings if name in self._refusals)
        if any(self.names.get(name, name) != name for name in spellings):
            row.classes = tuple(self.names.get(name, name) for name in row.classes)
            row.boxes = tuple(replace(box, name=self.names.get(box.name or "", box.name)) for box in row.boxes)


def _classes(first: LabelClasses, added: Sequence[_Added]) -> LabelClasses:
    counts = Counter(first.counts)
    label_map = None if first.label_map is None else dict(first.label_map)
    own_ids = dict(first.own_ids)
    uses_by_source = [dict(first.counts)]
    for source in added:
        own = source.labels.classes
        uses: dict[str, int] = defaultdict(int)
        for spelling, name in source.names.items():
            if own.counts.get(spelling) or label_map is None:
                uses[name] += own.counts.get(spelling, 0)
            if label_map is not None and own.label_map is not None:  # The user has named these classes too.
                label_map.setdefault(name, max(label_map.values(), default=-1) + 1)
            is_own_number = name.isdecimal() and own.own_ids.get(spelling) == int(name)
            if own_ids and is_own_number and int(name) not in own_ids.values():  # As a mask's values are.
                own_ids.setdefault(name, int(name))
        counts.update(uses)
        uses_by_source.append(dict(uses))
    return replace(first, counts=dict(counts), own_ids=own_ids, label_map=label_map, by_source=uses_by_source)


def _class_samples(first: Labels, added: Sequence[_Added], classes: LabelClasses) -> dict[str, NDArray[np.int32]]:
    pieces = defaultdict(list, {name: [np.zeros(0, np.int32)] for name in classes.counts})
    for name, samples in first.class_samples.items():
        pieces[name].append(samples)
    offset = len(first)
    for source in added:
        for spelling, samples in source.labels.class_samples.items():
            pieces[source.names.get(spelling, spelling)].append(samples + offset)
        offset += len(source.labels)
    return {name: np.concatenate(samples) for name, samples in pieces.items()}


def _samples(first: Labels, added: Sequence[_Added], names: JoinedNames) -> Iterator[list[LabelRow]]:
    """The rows of each sample. A split is spelled as the earliest source spells it."""
    splits = set()
    for rows in first:
        splits.add(rows[0].split)
        yield rows
    for number, source in enumerate(added, 1):
        earlier_splits = frozenset(filter(None, splits))
        for rows in source.labels:
            for row in rows:
                source.adapt(row)
                row.name = names.of(number, row.name)
                row.split = row.split and as_spelled_in(earlier_splits, row.split)
            splits.add(rows[0].split)
            yield rows


def _ids(images: Sequence[tuple[str, str | None]], origins: ImageOrigins) -> SampleIds:
    """From each image's name and split. An image answers to its name as well as to its key."""
    key_ids = array("Q")
    split_ids = array("Q")
    aliases = []
    for number, (name, split) in enumerate(images):
        key = origins.key_of(name)
        key_ids.append(id_of(key))
        split_ids.append(id_of(key_with_split(key, split)))
        if key != name:
            aliases += [(id_of(alias), number) for alias in {name, key_with_split(name, split)}]
    return SampleIds(key_ids, split_ids, aliases)


def _unused(parts: Sequence[Labels]) -> list[UnusedField]:
    counts: Counter[str] = Counter()
    for part in parts:
        counts.update(dict(part.unused))
    return [UnusedField(name, count) for name, count in counts.items()]


def join_labels(first: Labels, others: Sequence[Labels], options: Sequence[AddedOptions]) -> Labels:
    """The first source's samples, and then each other's. `options` are those of the others."""
    parts = [first, *others]
    added = [_Added(*pair, first) for pair in zip(others, options, strict=True)]
    names = JoinedNames(parts)

    rows = PackedList(LabelRow, compressed=True)
    row_starts = array("I", [0])
    origins = names.origins
    images = []
    for sample_rows in _samples(first, added, names):
        for row in sample_rows:
            rows.append(row)
        row_starts.append(len(rows))
        images.append((sample_rows[0].name, sample_rows[0].split))
    images += [(name, None) for name in names.unlabelled]

    problems = ProblemList(problem for part in parts for problem in part.problems)
    for source in added:
        problems.extend(doubts_about(first, source.labels, list(source.names.values())))
    stamps = first.stamps.head(len(first.stamps))
    for part in others:
        stamps.extend(part.stamps)
    classes = _classes(first.classes, added)
    return replace(
        first,
        rows=rows,
        row_starts=row_starts,
        ids=_ids(images, origins),
        has_image=b"".join(part.has_image for part in parts),
        classes=classes,
        details=joined_details(parts),
        class_samples=_class_samples(first, added, classes),
        box_count=sum(part.box_count for part in parts),
        multi_label=any(part.multi_label for part in parts),
        rows_add_up=any(part.rows_add_up for part in parts),
        problems=problems,
        unused=_unused(parts),
        unlabelled=PackedList(str, names.unlabelled),
        stamps=stamps,
        is_slice=any(part.is_slice for part in parts),
        added=[LabelSource(part.image_folder, part.detected, len(part)) for part in others],
        origins=origins,
    )
