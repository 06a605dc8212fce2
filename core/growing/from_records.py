"""Learning from the records themselves what a list of samples would say. Older and other people's records have none."""

from pathlib import Path
from typing import NamedTuple

from msgspec import msgpack
from xxhash import xxh3_128_hexdigest

from ..images.cache import remember, remembered
from ..images.probe import digest_of
from ..model.causes import DAMAGE_CODES
from ..model.errors import StudioError
from ..model.files import file_state
from ..model.label_marks import UNKNOWN_LABELS, label_mark
from ..model.language import tr_lazy
from ..model.progress import Progress
from ..model.sample import DEFAULT_SPLIT
from ..model.sample_index import image_hash_of
from ..processes.pool import Workers
from ..recordset.opening import open_set
from ..recordset.record_set import BatchPlace, RecordSet
from ..schema.schema import SchemaOverrides
from .sample_list import SampleList, as_bytes

NO_NAME = ""  # It stands among the class ids if the records have some that nothing names.
_FEW_RECORDS = 10_000  # Fewer are done before workers would have started.
_IN_FRACTIONS = (1, 1)


class Survey(NamedTuple):
    """`samples` has the hashes of the stored images. `files` has each file's split and its number of records."""

    samples: SampleList
    files: list[tuple[str, int]]
    class_ids: dict[str, int]


class _Part(NamedTuple):
    names: list[str]
    image_hashes: list[int]
    label_marks: list[int]
    class_ids: dict[str, int]


def _survey_part(place: BatchPlace) -> _Part:
    schema = place.file.schema
    part = _Part([], [], [], {})
    for record in place.read().records():
        sample = schema.decode(record.packed_features, _IN_FRACTIONS)
        image = record.image.stored.data
        # These come out of a record in another form than they went in.
        is_incomparable = sample.mask or schema.details or schema.target_image
        part.names.append(sample.name)
        part.image_hashes.append(image_hash_of(digest_of(image) if image else b""))
        part.label_marks.append(UNKNOWN_LABELS if is_incomparable else label_mark(sample))
        for label in sample.labelled:
            if label.id is not None:
                part.class_ids.setdefault(label.name or NO_NAME, label.id)
    return part


def _require_whole(records: RecordSet) -> None:
    """An image whose record is lost would count as new, and might land in another split."""
    for problem in records.problems:
        if problem.code in DAMAGE_CODES or problem.code == "shard-missing":
            message = tr_lazy(
                "The earlier records are not whole, so their splits are not known. {problem}", problem=problem.unworded
            )
            raise StudioError(message, "base-unusable", problem.file)


def _survey(paths: list[Path], progress: Progress) -> Survey:
    records = open_set(paths, SchemaOverrides(), progress)
    _require_whole(records)
    whole = _Part([], [], [], {})
    with Workers(progress) as workers:
        if len(records) > _FEW_RECORDS:
            workers.start(None, __name__)
        for part in workers.map(_survey_part, records.places()):
            whole.names.extend(part.names)
            whole.image_hashes.extend(part.image_hashes)
            whole.label_marks.extend(part.label_marks)
            whole.class_ids.update(part.class_ids | whole.class_ids)
            progress.report("base", len(whole.names), len(records))
    used_ids = set(whole.class_ids.values())
    declared = (pair for file in records.files for pair in file.schema.class_names.items())
    unused = {name: class_id for class_id, name in declared if name and class_id not in used_ids}
    return Survey(
        SampleList(
            names=whole.names, image_hashes=as_bytes(whole.image_hashes), label_marks=as_bytes(whole.label_marks)
        ),
        [(file.split or DEFAULT_SPLIT, file.records) for file in records.files],
        unused | whole.class_ids,
    )


def survey_records(paths: list[Path], progress: Progress) -> Survey:
    """The records are read once, since the window asks again after each edit. Raises StudioError and OSError."""
    neighbours = sorted(path for path in paths[0].parent.iterdir() if path.suffix in (".json", ".pbtxt", ".txt"))
    states = [file_state(path) for path in (*paths, *filter(Path.is_file, neighbours))]
    name = f"base-1-{xxh3_128_hexdigest(ascii(states).encode())}"
    if content := remembered(name):
        return msgpack.decode(content, type=Survey)
    survey = _survey(paths, progress)
    remember(name, msgpack.encode(survey))
    return survey
