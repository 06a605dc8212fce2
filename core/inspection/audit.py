"""The audit: looking into every record, for its keys, its statistics, and what will break training."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from ..checking.across_samples import Copies, class_problems
from ..model.language import tr_lazy
from ..model.problem import Problem
from ..model.progress import Progress
from ..model.sample_index import IndexEntry, SampleIndex
from ..processes.pool import Workers
from ..recordset.record_set import Batch, RecordSet
from ..tasks import MEASUREMENTS
from .key_types import add_type_problems, records_by_type
from .record_checks import check_record
from .report import KeySummary, RecordReport

_FEW_RECORDS = 5000  # Fewer are done before workers would have started.
_FEW_BYTES = 8_000_000


class _BatchResult(NamedTuple):
    """What a worker found in a batch. `classes` has the first record with each pair of an id and a name."""

    sample_index: SampleIndex
    problems: list[Problem]
    keys: dict[str, KeySummary]
    classes: dict[tuple[int, str], int]


def audit_batch(batch: Batch) -> _BatchResult:
    entries = []
    problems = []
    keys: dict[str, KeySummary] = {}
    classes: dict[tuple[int, str], int] = {}
    for record in batch.records():
        if record.is_example:
            for key, feature in record.packed_features.items():
                if key not in keys:
                    keys[key] = KeySummary(feature.kind)
                keys[key].add(feature)
        sample, digest, findings = check_record(record)
        problems += [record.problem(code, message, sample.name) for code, message in findings]
        for label in sample.labelled:
            if label.id is not None and label.name:
                classes.setdefault((label.id, label.name), record.index)
        sample = replace(sample, split=batch.file.split)
        entries.append(IndexEntry(sample=sample, digest=digest, file_bytes=len(record.payload)))
    return _BatchResult(SampleIndex.of(entries, MEASUREMENTS), problems, keys, classes)


def audit(records: RecordSet, progress: Progress) -> RecordReport:
    """Look into every record. The report has the index of their samples too."""
    report = RecordReport.of(records)
    first_records: dict[int, dict[str, int]] = defaultdict(dict)  # For each class id, the first with each name.

    def index_parts(workers: Workers) -> Iterator[SampleIndex]:
        done = 0
        for result in workers.map(audit_batch, records.batches()):
            report.problems.extend(result.problems)
            for key, summary in result.keys.items():
                report.features.setdefault(key, KeySummary(summary.type)).merge(summary)
            for (class_id, name), index in result.classes.items():
                first_records[class_id].setdefault(name, index)
            done += len(result.sample_index)
            progress.report("audit", done, len(records))
            yield result.sample_index

    with Workers(progress) as workers:
        if len(records) > _FEW_RECORDS or sum(file.path.stat().st_size for file in records.files) > _FEW_BYTES:
            workers.start(None, __name__)
        sample_index = SampleIndex.joined(index_parts(workers))
        mixed_keys = [key for key, summary in report.features.items() if "|" in (summary.type or "")]
        if mixed_keys:
            add_type_problems(report.problems, records, records_by_type(records, mixed_keys, workers, progress))
    report.features = dict(sorted(report.features.items()))
    report._sample_index = dataclasses.replace(sample_index, value_names=records.schema.details.target_names)
    report.problems.extend(_id_conflicts(records, first_records))
    Copies(sample_index, records.problem).add_problems(report.problems, dropped=False, leaks_matter=True)
    for problem in class_problems(sample_index):
        report.problems.append(records.problem(problem.index or 0, problem.code, problem.unworded))
    return report


def _id_conflicts(records: RecordSet, first_records: dict[int, dict[str, int]]) -> Iterator[Problem]:
    for class_id, by_name in first_records.items():
        first_name, *other_names = by_name
        for name in other_names:
            message = tr_lazy(
                "Id {id} is “{name}” here, and “{usual}” elsewhere.", id=class_id, name=name, usual=first_name
            )
            yield records.problem(by_name[name], "class-id-conflict", message)
