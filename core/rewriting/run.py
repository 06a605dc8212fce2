"""A rewrite, from start to end. As in a conversion, the files are read back before they get their names."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from msgspec import structs

from ..conversion.space import require_space
from ..inspection.copy_place import doubling_problems
from ..inspection.report import CountedFile, RecordReport
from ..inspection.staging import clear_stage
from ..model.batches import batches
from ..model.errors import StudioError, unknown_key
from ..model.files import sync_to_disk
from ..model.inputs import input_in_the_way, inputs_among
from ..model.language import Text, join_texts, tr_lazy
from ..model.manifest import Shard
from ..model.progress import Progress
from ..model.rewriting import Rewriting
from ..model.sample_index import Indices
from ..model.stage_options import WriteOptions
from ..output.destination import Destination
from ..output.shard_writer import ShardWriter
from ..output.stage import Stage
from ..querying.choosing import Chosen
from ..records.columns import decode_columns
from ..recordset.inputs import record_inputs
from ..recordset.key_shapes import KeyShape, merge_shapes
from ..recordset.record_set import RecordSet
from .editor import RecordEditor
from .plan import PlannedFile, plan_files
from .sidecars import SCRIPT_NAME, class_files, manifest_for, script_for
from .survey import survey

_CHUNK_BYTES = 2_000_000
_MAX_CHUNK_RECORDS = 1000


def _write_files(
    payloads: Iterator[bytes], files: list[PlannedFile], folder: Path, compression: str, progress: Progress
) -> tuple[list[Shard], dict[str, KeyShape]]:
    """The shards, and the shapes of the keys that were read back from them."""
    shards = []
    shapes: dict[str, KeyShape] = {}
    done = 0
    total = sum(len(file.indices) for file in files)
    for file in files:
        path = folder / file.name
        path.touch()
        with ShardWriter(path, compression) as writer:
            for chunk in batches(islice(payloads, len(file.indices)), len, _CHUNK_BYTES, _MAX_CHUNK_RECORDS):
                writer.append(chunk)
                merge_shapes(shapes, {key: KeyShape.of(column) for key, column in decode_columns(chunk).items()})
                done += len(chunk)
                progress.report("write", done, total)
            size, digest = writer.finish()
        sync_to_disk(path)
        shards.append(Shard(path=file.name, split=file.split, records=len(file.indices), bytes=size, xxh3_128=digest))
    return shards, shapes


def _sampled(indices: Indices, options: Rewriting) -> Indices:
    """They keep their order."""
    if options.sample is None:
        return indices
    return indices[np.sort(np.random.RandomState(options.seed).permutation(len(indices))[: options.sample])]


def _require_records(indices: Indices, records: RecordSet, otherwise: Text) -> None:
    if not len(indices):
        reason = otherwise if len(records) else next((problem.unworded for problem in records.problems), None)
        raise StudioError(join_texts(tr_lazy("There is no record to write."), reason), "nothing-to-write")


def _require_known_keys(records: RecordSet, options: Rewriting, seen_keys: set[str]) -> None:
    """A key may first come late, so only all records can tell that it is misspelt."""
    for key in (*options.drop_keys, *options.rename_keys):
        if key not in seen_keys and not any(key in decode_columns(batch.payloads()) for batch in records.batches()):
            raise unknown_key(key, seen_keys)


def _files_to_replace(records: RecordSet, destination: Destination, names: list[str], overwrite: bool) -> list[str]:
    """Raises StudioError if one is an input, or may not be replaced."""
    paths = [destination.folder / name for name in (*names, *destination.earlier_files())]
    for path in inputs_among(paths, record_inputs(records)):
        raise input_in_the_way(path)
    return destination.require_room(names, may_replace=overwrite)


def rewrite_records(records: RecordSet, chosen: Chosen, options: Rewriting, progress: Progress) -> RecordReport:
    """The report counts the records that were written. Its problems include the damage that was passed over."""
    write_options = WriteOptions.of(options.as_job())
    destination = Destination.of(write_options)
    _files_to_replace(records, destination, [], options.overwrite)  # Before the long part.
    indices = _sampled(np.asarray(chosen.indices, np.int64), options)
    _require_records(indices, records, tr_lazy("None was chosen."))
    _require_known_keys(records, options, {key for file in records.files for key in file.schema.seen_keys})
    surveyed = survey(records, indices, options, progress)
    _require_records(surveyed.indices, records, tr_lazy("Everything was left out."))
    files, split_problems = plan_files(records, surveyed, write_options)
    classes = surveyed.classes.ids
    sidecars = {destination.prefix + name: content for name, content in class_files(records, classes).items()}
    companions = [*sidecars, destination.prefix + SCRIPT_NAME]
    names = [*(file.name for file in files), *companions, destination.manifest_name]

    with Stage(destination) as stage:
        clear_stage(stage)
        _files_to_replace(records, destination, names, options.overwrite)
        require_space(stage, sum(file.estimated_bytes for file in files), may_shrink=options.compression != "none")
        editor = RecordEditor(records, options, surveyed.classes)
        in_order = records.take(np.concatenate([file.indices for file in files]).tolist())
        shards, shapes = _write_files(map(editor.payload_of, in_order), files, stage.new, options.compression, progress)
        manifest = structs.replace(manifest_for(records, options, classes, shards), companions=companions)
        for name, content in {**sidecars, destination.manifest_name: manifest.to_bytes()}.items():
            stage.add(name, content)
        stage.add(companions[-1], script_for(stage.new, records, shards, shapes))
        progress.report("publish")
        stage.publish(names, _files_to_replace(records, destination, names, options.overwrite))

    report = RecordReport.of(records)
    report.problems.extend([*chosen.problems, *surveyed.problems, *split_problems])
    report.files = [CountedFile(destination.folder / shard.path, shard.records) for shard in shards]
    report.problems.extend(doubling_problems([file.path for file in records.files], report.files[0].path))
    report.records = len(surveyed.indices)
    report.compression = options.compression
    report.verified = True
    return report
