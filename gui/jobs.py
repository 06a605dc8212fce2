"""What the window has child processes do. No Qt here, and imports are late so that the window opens fast."""

import time
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..core.conversion.head_start import workers_with_head_start
from ..core.model.dataset import Dataset
from ..core.model.job import Job
from ..core.model.packed import Packed
from ..core.model.watch import Watch

if TYPE_CHECKING:
    from ..core.checking.check import Checked
    from ..core.conversion.plan import Plan
    from ..core.inspection.health import Chart
    from ..core.inspection.report import RecordReport
    from ..core.model.facts import Facts
    from ..core.model.sample import Task
    from ..core.recordset.record_set import RecordFile, RecordSet
    from ..core.training.recipe import Treatment

Stamps = Packed[tuple[str, int, int]]


def preview(job: Job, watch: Watch) -> tuple["Checked", list["Chart"]]:
    """Offers (dataset, its label files' stamps) once the labels are read."""
    from ..core.conversion.run import run_preview
    from ..core.inspection.health import charts_of

    def offer(dataset: Any) -> None:
        stamps, dataset.recognition.stamps = dataset.recognition.stamps, {}
        watch.offer((dataset, Packed(tuple[str, int, int], ((path, *stamp) for path, stamp in stamps.items()))))

    checked = run_preview(job, Watch(lambda progress: watch.report(*progress), partial=offer))
    return checked, charts_of(checked.facts)


def plan(job: Job, task: "Task", facts: "Facts", watch: Watch) -> "Plan":
    from ..core.conversion.plan import make_plan

    return replace(make_plan(job, task, facts), shards=[])


def convert(job: Job, dataset: Dataset, watch: Watch) -> Any:
    with workers_with_head_start(job, watch) as workers:
        from ..core.conversion.run import run_conversion

        return replace(run_conversion(job, dataset, workers, watch), _checked=None, _plan=None)


def save_dataset_report(
    path: Path, job: Job, checked: "Checked", plan: "Plan | None", converted: bool, watch: Watch
) -> Path:
    from ..core.inspection.web_page import write_dataset_report

    splits = {split.name: split.samples for split in plan.splits} if plan else {}
    write_dataset_report(path, job, checked, splits, converted)
    return path


def index(
    records: list[Path], raw_shape: str | None, keys: dict[str, str], label_map: str | None, watch: Watch
) -> list[Path]:
    """Offers lists of findings for a RecordSet, and returns the sibling shards that were not asked for."""
    from ..core.api import hints_from
    from ..core.recordset.finding import find_record_files, sibling_shards
    from ..core.recordset.opening import index_files

    hints = hints_from(raw_shape, label_map, keys)

    paths, findings, offered_at = find_record_files(records), [], 0.0
    for count, finding in enumerate(index_files(paths, hints, watch)):
        findings.append(finding)
        if count < 3 or len(findings) > 500 or time.monotonic() - offered_at > 0.1:
            watch.offer(findings)
            findings, offered_at = [], time.monotonic()
    watch.offer(findings)
    return sibling_shards(paths)[0]


def audit(opened: "RecordSet", watch: Watch) -> tuple["RecordReport", list["Chart"]]:
    from ..core.inspection.audit import audit as audit_records
    from ..core.inspection.health import charts_of

    report = audit_records(opened, watch)
    return report, charts_of(report._facts) if report._facts else []


def save_records_report(path: Path, opened: "RecordSet", report: "RecordReport", watch: Watch) -> Path:
    from ..core.inspection.web_page import write_records_report

    write_records_report(path, opened, report)
    return path


def compare(opened: "RecordSet", job: Job, watch: Watch) -> Any:
    from ..core.inspection.compare import compare as compare_records

    return compare_records(opened, job, watch)


def export(opened: "RecordSet", folder: Path, kind: str, indices: Any, watch: Watch) -> "RecordReport":
    from ..core.inspection.export import export_records

    return export_records(opened, folder, kind, indices, watch)


def repair(opened: "RecordSet", path: Path, watch: Watch) -> "RecordReport":
    from ..core.inspection.repair import repair_records

    return repair_records(opened, path, True, watch)  # The file dialog has asked.


def verify(files: list["RecordFile"], watch: Watch) -> Any:
    from ..core.training.trials import read_with_tensorflow

    return read_with_tensorflow(files, watch)


def training_code(files: list["RecordFile"], treatment: "Treatment", watch: Watch) -> str:
    from ..core.training.reader_code import reader_code
    from ..core.training.survey import recipe_for

    return reader_code(recipe_for(files), treatment, files[0].path.parent)


def training_batch(files: list["RecordFile"], treatment: "Treatment", watch: Watch) -> tuple[Any, Any]:
    from ..core.training.survey import recipe_for
    from ..core.training.trials import first_batch

    return first_batch(recipe_for(files), treatment)
