"""A first pass through the chosen records, for their classes. It is made only if something depends on them."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from ..images.probe import digest_of
from ..inspection.class_ids import ClassIds, labels_of
from ..model.errors import UsageError
from ..model.language import tr_lazy
from ..model.problem import Problem
from ..model.progress import Progress
from ..model.rewriting import Rewriting
from ..model.sample import Label, Sample
from ..model.sample_index import IndexEntry, Indices, SampleIndex
from ..recordset.finding import shard_set
from ..recordset.record import Record
from ..recordset.record_set import RecordSet
from .classes import ClassChanges
from .editor import keeps_a_label, labels_in

_ENTRIES_AT_ONCE = 1000


class Survey(NamedTuple):
    """`indices` are the chosen records that stay. `sample_index` has their samples, by ascending index, if they are split anew."""

    indices: Indices
    classes: ClassChanges
    sample_index: SampleIndex | None
    problems: list[Problem]


def _declared(records: RecordSet) -> Iterator[Label]:
    for class_names in {id(file.schema): file.schema.class_names for file in records.files}.values():
        yield from (Label(name, class_id) for class_id, name in class_names.items())


def _samples(records: RecordSet, indices: Sequence[int], progress: Progress) -> Iterator[tuple[Record, Sample]]:
    for done, record in enumerate(records.take(indices), 1):
        progress.report("classes", done, len(indices))
        yield record, record.schema.decode(record.packed_features, None)


def _found_classes(records: RecordSet, progress: Progress) -> tuple[list[Label], list[Problem]]:
    """Those of all records, since a class that is named may be in none of the chosen ones. The task's own come first."""
    class_ids = ClassIds(records)
    own: dict[Label, None] = {}
    others: dict[Label, None] = {}
    for record, sample in _samples(records, range(len(records)), progress):
        labels = labels_of(sample, record.schema.task)
        class_ids.add([label for label in labels if label.name], record.index)
        own |= dict.fromkeys(Label(label.name, label.id) for label in labels)
        others |= dict.fromkeys(labels_in(sample))
    return [*own, *_declared(records), *others], list(class_ids.conflicts())


def _entry(record: Record, sample: Sample, labels: list[Label | None]) -> IndexEntry:
    """Enough to divide the classes in proportion, and to keep copies on one side."""
    image = record.image.stored.data
    sample = replace(sample, classes=tuple(filter(None, labels)), boxes=(), mask=None)
    return IndexEntry(
        sample=sample, digest=digest_of(image if image and len(record.image_slots()) == 1 else record.payload)
    )


def survey(records: RecordSet, chosen: Indices, options: Rewriting, progress: Progress) -> Survey:
    """Raises UsageError for a class that the records lack."""
    joins_sets = len({file.manifest_path or shard_set(file.path) for file in records.files}) > 1
    only_records_have_names = any(
        file.schema.id_and_name_keys and not file.schema.class_names for file in records.files
    )
    if options.changes_classes or joins_sets or only_records_have_names:
        found, problems = _found_classes(records, progress)
    else:
        found, problems = list(_declared(records)), []
    classes = ClassChanges(found, options)
    schema = records.schema
    if (
        schema.label
        and schema.label is schema.class_mask
        and (options.drop_classes or classes.merges or options.label_edits)
    ):
        raise UsageError(
            tr_lazy(
                "The classes of a mask can only be renamed here. To drop or merge them, export the records and convert again."
            )
        )
    if not (options.drop_classes or options.label_edits or options.split):
        return Survey(chosen, classes, None, problems)

    gone = []

    def entries() -> Iterator[IndexEntry]:
        for record, sample in _samples(records, np.sort(chosen).tolist(), progress):
            edits = options.label_edits.get(record.index, {})
            labels = classes.new_labels(labels_in(sample), edits)
            if keeps_a_label(sample, record.schema.task.has_boxes, labels, edited=None in edits.values()):
                yield _entry(record, sample, labels)
            else:
                gone.append(record.index)
                problems.append(record.problem("left-out", tr_lazy("None of its classes is left."), sample.name))

    remaining = entries()
    sample_index = SampleIndex.joined(map(SampleIndex.of, iter(lambda: list(islice(remaining, _ENTRIES_AT_ONCE)), [])))
    return Survey(chosen[~np.isin(chosen, gone)], classes, sample_index, problems)
