"""Which record of one set is which of another."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from ..model.pairing import Pairs
from ..model.progress import Progress
from ..model.sample import DEFAULT_SPLIT
from ..processes.pool import Workers
from ..records.changing import feature_digests
from ..recordset.record import Record
from ..recordset.record_set import BatchPlace, RecordSet

IGNORED_KEY = "image/source_id"  # It only numbers the records, so one more at the start would change them all.
_ABSENT = 0
_FEW_RECORDS = 10_000  # Fewer are done before workers would have started.
_FEW_BYTES = 200_000_000
_MARKS = np.dtype([(name, np.uint64) for name in ("name", "image", "content", "split", "position")])


class Outline(NamedTuple):
    """`marks` has hashes for each record, of which its name's and its image's may be absent. `class_ids` are by name."""

    marks: NDArray[np.void]
    class_ids: dict[str, int]


def _hash(data: bytes) -> int:
    return xxh3_64_intdigest(data) if data else _ABSENT


def _marks(record: Record, split: int) -> tuple[int, ...]:
    digests = feature_digests(record.payload)
    content = sum(xxh3_64_intdigest(key.encode(), digest) for key, digest in digests.items() if key != IGNORED_KEY)
    return _hash(record.name.encode()), _hash(record.image.stored.data), content % 2**64, split, record.index


def _outline_part(place: BatchPlace) -> Outline:
    split = _hash((place.file.split or DEFAULT_SPLIT).encode())
    schema = place.file.schema
    named_fields = [field for field in (schema.boxes, schema.classes) if field]
    marks = []
    class_ids: dict[str, int] = {}
    for record in place.read().records():
        marks.append(_marks(record, split))
        for field in named_fields:
            attributes = field.decode(record.packed_features, None, schema.class_names)
            for label in attributes.get("boxes") or attributes.get("classes", ()):
                if label.name and label.id is not None:
                    class_ids.setdefault(label.name, label.id)
    return Outline(np.array(marks, _MARKS), class_ids)


def outline(records: RecordSet, workers: Workers, progress: Progress) -> Outline:
    """The ids that the records hold come before those that a manifest or a label map declares."""
    if len(records) > _FEW_RECORDS or sum(file.path.stat().st_size for file in records.files) > _FEW_BYTES:
        workers.start(None, __name__)
    marks = np.zeros(len(records), _MARKS)
    class_ids: dict[str, int] = {}
    done = 0
    for part in workers.map(_outline_part, records.places()):
        marks[done : done + len(part.marks)] = part.marks
        done += len(part.marks)
        class_ids = part.class_ids | class_ids
        progress.report("compare", done, len(records))
    declared = {name: class_id for file in records.files for class_id, name in file.schema.class_names.items()}
    return Outline(marks, declared | class_ids)


def _rounds(
    old: NDArray[np.void], new: NDArray[np.void]
) -> Iterator[tuple[tuple[str, ...], NDArray[np.bool_], NDArray[np.bool_]]]:
    """The fields to pair by, and who takes part on each side. Where a name or an image repeats, the likest go first."""

    def by(
        field: str, old_part: NDArray[np.bool_], new_part: NDArray[np.bool_]
    ) -> Iterator[tuple[tuple[str, ...], NDArray[np.bool_], NDArray[np.bool_]]]:
        for further in (("content", "split"), ("content",), ("split",), ()):
            yield (field, *further), old_part, new_part

    old_named, new_named = old["name"] != _ABSENT, new["name"] != _ABSENT
    old_shown, new_shown = old["image"] != _ABSENT, new["image"] != _ABSENT
    yield from by("name", old_named, new_named)
    # Two different names are two records. But one side may have lost its names, or its images too.
    yield from by("image", old_shown & ~old_named, new_shown)
    yield from by("image", old_shown, new_shown & ~new_named)
    for fields in (("content", "split"), ("content",), ("position",)):
        yield fields, ~(old_named | old_shown), np.ones(len(new), bool)
        yield fields, np.ones(len(old), bool), ~(new_named | new_shown)


def pair_records(old: NDArray[np.void], new: NDArray[np.void]) -> NDArray[np.int64]:
    """For each new record, the index of the old one that it is, or UNPAIRED."""
    pairs = Pairs(old, new)
    for fields, old_part, new_part in _rounds(old, new):
        pairs.pair_by(fields, old_part, new_part)
    return pairs.partners
