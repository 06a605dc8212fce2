"""Saving every sound record into a new file."""

import os
from pathlib import Path

from ..model.errors import StudioError
from ..model.files import sync_to_disk
from ..model.inputs import require_not_input
from ..model.language import join_texts, tr_lazy
from ..model.progress import Progress
from ..output.destination import Destination
from ..output.shard_writer import ShardWriter
from ..output.stage import Stage
from ..records.changing import changed_example
from ..records.example import Feature
from ..recordset.finding import shard_set
from ..recordset.inputs import record_inputs
from ..recordset.record import Record
from ..recordset.record_set import RecordSet
from .class_ids import ClassIds, labels_of
from .copy_place import doubling_problems
from .image_checks import wrong_length
from .report import CountedFile, RecordReport
from .staging import clear_stage


def _repaired_payload(record: Record, report: RecordReport) -> bytes:
    """The record's payload. Raw pixels that lost their trailing zeros get them back. Any wrong length is reported."""
    field = record.schema.image
    if not field.raw:
        return record.payload
    stored = record.image.stored
    fault = wrong_length(record.image) if stored.form == "raw" else None
    if fault is None:
        return record.payload
    pixels = stored.data
    shape = record.image.shape_before_stripping()
    if not shape or stored.wrapper or len(record.packed_features[field.image_key].values) != 1:
        report.problems.append(record.problem("raw-length", fault, record.name))
        return record.payload
    message = tr_lazy("{count:zero byte was|zero bytes were} added.", count=shape.size - len(pixels))
    report.problems.append(record.problem("raw-padded", message))
    return changed_example(record.payload, {field.image_key: Feature("bytes", [pixels.ljust(shape.size, b"\0")])})


def _require_usable(records: RecordSet, output: Path, overwrite: bool) -> None:
    require_not_input(output, record_inputs(records))
    if output.is_dir():
        raise StudioError(tr_lazy("A folder has this name."), "file-error", output)
    if os.path.lexists(output) and not overwrite:
        message = tr_lazy("The output exists. Replace it[[ (--overwrite)]], or choose another name.")
        raise StudioError(message, "output-exists", output)
    if not len(records):
        reason = next((problem.unworded for problem in records.problems), None)
        message = join_texts(tr_lazy("There is no sound record to save."), reason)
        raise StudioError(message, "nothing-to-write", records.files[0].path)


def _add_named_classes(class_ids: ClassIds, record: Record) -> None:
    sample = record.schema.decode(record.packed_features, size=None)  # Not `record.sample`, which opens the image.
    labels = labels_of(sample, record.schema.task)
    class_ids.add([label for label in labels if label.name], record.index)


def repair_records(records: RecordSet, output: Path, overwrite: bool, progress: Progress) -> RecordReport:
    """Write the sound records into one uncompressed file, which is read back before it gets its name.

    The report says so if the inputs disagree about their class ids, or if the output now lies among them. It is not
    verified if raw pixels still have the wrong length.
    """
    _require_usable(records, output, overwrite)
    report = RecordReport.of(records)
    class_ids = ClassIds(records)
    joins_sets = len({shard_set(file.path) for file in records.files}) > 1
    with Stage(Destination(output, single_file=True)) as stage:
        clear_stage(stage)
        path = stage.new / output.name
        path.touch()
        with ShardWriter(path, "none") as writer:
            for batch in records.batches():
                payloads = []
                for record in batch.records():
                    payloads.append(_repaired_payload(record, report))
                    if joins_sets:
                        _add_named_classes(class_ids, record)
                writer.append(payloads)
                progress.report("repair", batch.first_index + len(payloads), len(records))
            writer.finish()
        sync_to_disk(path)
        stage.publish(new=[output.name], old=[output.name] if os.path.lexists(output) else [])
    report.problems.extend(class_ids.conflicts())
    report.problems.extend(doubling_problems([file.path for file in records.files], output))
    report.files = [CountedFile(output, len(records))]
    report.compression = "none"
    report.verified = "raw-length" not in report.problems.groups()
    return report
