"""What the window has child processes do. No Qt here, and imports are late so that the window opens fast."""

import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.model.job import Job
from ..core.model.progress import Progress

if TYPE_CHECKING:
    from ..core.inspection.report import RecordReport
    from ..core.inspection.statistics import Chart
    from ..core.model.load_options import LoadOptions
    from ..core.recordset.record_set import RecordFile, RecordSet


def index(
    records: list[Path], raw_shape: str | None, keys: dict[str, str], label_map: str | None, progress: Progress
) -> list[Path]:
    """Offers lists of findings for a RecordSet, and returns the sibling shards that were not asked for."""
    from ..core.api import overrides_from
    from ..core.recordset.finding import find_record_files, sibling_shards
    from ..core.recordset.opening import index_files

    overrides = overrides_from(raw_shape, label_map, keys)

    paths, findings, offered_at = find_record_files(records), [], 0.0
    for count, finding in enumerate(index_files(paths, overrides, progress)):
        findings.append(finding)
        if count < 3 or len(findings) > 500 or time.monotonic() - offered_at > 0.1:
            progress.offer(findings)
            findings, offered_at = [], time.monotonic()
    progress.offer(findings)
    return sibling_shards(paths)[0]


def audit(opened: "RecordSet", progress: Progress) -> tuple["RecordReport", list["Chart"]]:
    from ..core.inspection.audit import audit as audit_records
    from ..core.inspection.statistics import charts_of

    report = audit_records(opened, progress)
    return report, charts_of(report._sample_index) if report._sample_index else []


def save_records_report(path: Path, opened: "RecordSet", report: "RecordReport", progress: Progress) -> Path:
    from ..core.inspection.web_page import write_records_report

    write_records_report(path, opened, report)
    return path


def compare(opened: "RecordSet", job: Job, progress: Progress) -> Any:
    from ..core.inspection.compare import compare as compare_records

    return compare_records(opened, job, progress)


def export(opened: "RecordSet", folder: Path, kind: str, indices: Any, progress: Progress) -> "RecordReport":
    from ..core.inspection.export import export_records

    return export_records(opened, folder, kind, indices, progress)


def repair(opened: "RecordSet", path: Path, progress: Progress) -> "RecordReport":
    from ..core.inspection.repair import repair_records

    return repair_records(opened, path, True, progress)  # The file dialog has asked.


def verify(files: list["RecordFile"], progress: Progress) -> Any:
    from ..core.training.tensorflow_check import read_with_tensorflow

    return read_with_tensorflow(files, progress)


def training_code(files: list["RecordFile"], load_options: "LoadOptions", progress: Progress) -> str:
    from ..core.training.reader_code import reader_code
    from ..core.training.survey import recipe_for

    return reader_code(recipe_for(files), load_options, files[0].path.parent)


def training_batch(files: list["RecordFile"], load_options: "LoadOptions", progress: Progress) -> tuple[Any, Any]:
    from ..core.training.survey import recipe_for
    from ..core.training.tensorflow_check import first_batch

    return first_batch(recipe_for(files), load_options)
