"""What the Viewer tab has child processes do. Imports are late, so that the window opens fast."""

from __future__ import annotations

import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ...model.job import Job
from ...model.language import Text
from ...model.load_options import LoadOptions
from ...model.progress import Progress
from ...model.rewriting import Rewriting
from .overrides import Overrides

if TYPE_CHECKING:
    from ...inspection.compare import Comparison
    from ...inspection.diff import Diff
    from ...inspection.report import RecordReport
    from ...inspection.statistics import Chart
    from ...model.sample_index import Indices
    from ...recordset.record_set import RecordFile, RecordSet
    from ...training.tensorflow_check import TensorFlowReport
    from .edited_records import EditedRecords

_FINDINGS_OFFERED_AT_ONCE = 3  # The first file and its first records, which fill the first screen.
_MAX_FINDINGS_HELD = 500
_MAX_SECONDS_HELD = 0.1


class Audit(NamedTuple):
    """What looking at every record has found."""

    report: RecordReport
    charts: list[Chart]


def index(paths: list[Path], overrides: Overrides, progress: Progress) -> list[Path]:
    """Offers lists of findings for a RecordSet, and returns the sibling shards that were not asked for."""
    from ...api import overrides_from
    from ...recordset.finding import find_record_files, sibling_shards
    from ...recordset.opening import index_files

    schema_overrides = overrides_from(overrides.raw_shape, overrides.label_map, overrides.keys)
    files = find_record_files(paths)
    findings = []
    offered_time = 0.0
    for number, finding in enumerate(index_files(files, schema_overrides, progress)):
        findings.append(finding)
        is_due = number < _FINDINGS_OFFERED_AT_ONCE or len(findings) > _MAX_FINDINGS_HELD
        if is_due or time.monotonic() - offered_time > _MAX_SECONDS_HELD:
            progress.offer(findings)
            findings = []
            offered_time = time.monotonic()
    progress.offer(findings)
    siblings, _ = sibling_shards(files)
    return siblings


def audit(record_set: RecordSet, progress: Progress) -> Audit:
    from ...inspection.audit import audit as audit_records
    from ...inspection.statistics import charts_of

    report = audit_records(record_set, progress)
    return Audit(report, charts_of(report._sample_index) if report._sample_index else [])


def compare(record_set: RecordSet, job: Job, progress: Progress) -> Comparison:
    from ...inspection.compare import compare as compare_records

    return compare_records(record_set, job, progress)


def export(
    record_set: RecordSet, folder: Path, format_name: str, indices: Iterable[int] | None, progress: Progress
) -> RecordReport:
    from ...inspection.export import export_records

    return export_records(record_set, folder, format_name, indices, progress)


def repair(record_set: RecordSet, path: Path, progress: Progress) -> RecordReport:
    from ...inspection.repair import repair_records

    return repair_records(record_set, path, overwrite=True, progress=progress)  # The file dialog has asked.


def rewrite(
    record_set: RecordSet, indices: Indices | None, edited: EditedRecords, options: Rewriting, progress: Progress
) -> RecordReport:
    """Without `indices`, all records. Those that are left out are not written."""
    import numpy as np

    from ...querying.choosing import Chosen
    from ...rewriting.run import rewrite_records

    indices = np.arange(len(record_set)) if indices is None else indices
    indices = indices[~edited.left_out[indices]]
    options = replace(options, label_edits=edited.label_edits(indices))
    return rewrite_records(record_set, Chosen(indices.tolist()), options, progress)


def diff(old_paths: list[Path], new: RecordSet, progress: Progress) -> tuple[RecordSet, Diff]:
    from ...inspection.diff import diff_records
    from ...recordset.opening import open_set
    from ...schema.schema import SchemaOverrides

    old = open_set(old_paths, SchemaOverrides(), progress)
    return old, diff_records(old, new, progress)


def save_report(record_set: RecordSet, report: RecordReport, path: Path, progress: Progress) -> Path:
    from ...inspection.web_page import write_records_report

    write_records_report(path, record_set, report)
    return path


def check_with_tensorflow(files: list[RecordFile], progress: Progress) -> TensorFlowReport:
    from ...training.tensorflow_check import read_with_tensorflow

    return read_with_tensorflow(files, progress)


def training_code(record_set: RecordSet, load_options: LoadOptions, progress: Progress) -> str:
    from ...inspection.reader_script import reader_script

    return reader_script(record_set, progress, load_options)


def training_batch(
    files: list[RecordFile], load_options: LoadOptions, progress: Progress
) -> tuple[Any, Any, Text | None]:
    """The images and the target of the first batch, as NumPy arrays, and why the target lacks something, if it does."""
    from ...training.inference import infer_dataset_info
    from ...training.tensorflow_check import first_batch

    info = infer_dataset_info(files)
    return *first_batch(info, load_options), info.describe_left_out()
