"""Looking into every record: its schema, its facts, and what will break training."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from msgspec.structs import replace

from ..checking.findings import class_problems, copy_problems
from ..images.probe import digest_of
from ..model.language import tr_lazy
from ..model.problem import Problem
from ..model.progress import Progress
from ..model.sample import Sample
from ..model.sample_index import SampleIndex
from ..processes.pool import Workers
from ..recordset.record_set import Batch, RecordSet
from .record_checks import box_findings, image_findings
from .report import KeySummary, RecordReport

_FEW_RECORDS = 5000  # Fewer are done before workers would have started.
_FEW_BYTES = 8_000_000


class _Audited(NamedTuple):
    sample_index: SampleIndex
    problems: list[Problem]
    schema: dict[str, KeySummary]
    classes: dict[tuple[int, str], int]  # The first record with each id and name.


def audit_batch(batch: Batch) -> _Audited:
    result = _Audited(SampleIndex(), [], {}, {})
    for record in batch.records():
        for key, feature in record.features.items() if record.is_example else ():
            if key not in result.schema:
                result.schema[key] = KeySummary(feature.kind)
            result.schema[key].add(feature)
        size, findings = image_findings(record)
        findings += box_findings(record)
        if not record.is_example:
            message = tr_lazy("Its {count:byte is|bytes are} no tf.train.Example.", count=len(record.payload))
            findings.append(("record-not-example", message))
        sample = replace(record.view.sample(record.features, size), split=batch.file.split)
        for code, text in findings:
            result.problems.append(record.problem(code, text, sample.name))
        for label in sample.labelled:
            if label.id is not None and label.name:
                result.classes.setdefault((label.id, label.name), record.index)
        # Episodes that begin with the same frame are no copies.
        single = record.stored.data and len(record.image_places()) == 1
        result.sample_index.add(sample, True, digest_of(record.stored.data) if single else b"", len(record.payload))
    return result


def workers_for(opened: RecordSet, progress: Progress, module: str) -> Workers:
    workers = Workers(progress)
    if len(opened) > _FEW_RECORDS or sum(file.path.stat().st_size for file in opened.files) > _FEW_BYTES:
        workers.start(None, module)
    return workers


def audit(opened: RecordSet, progress: Progress) -> RecordReport:
    report, sample_index = RecordReport.of(opened), SampleIndex()
    names: dict[int, dict[str, int]] = defaultdict(dict)
    with workers_for(opened, progress, __name__) as workers:
        for result in workers.map(audit_batch, opened.batches()):
            sample_index.extend(result.sample_index)
            report.problems.extend(result.problems)
            for key, summary in result.schema.items():
                report.features.setdefault(key, KeySummary(summary.type)).merge(summary)
            for (class_id, name), index in result.classes.items():
                names[class_id].setdefault(name, index)
            progress.report("audit", len(sample_index), len(opened))
    report.features, report._sample_index = dict(sorted(report.features.items())), sample_index
    report.problems.extend(_id_conflicts(opened, names))
    for problem in _across_records(opened, sample_index):
        report.problems.append(problem)
        progress.stop_if_cancelled()
    return report


def _id_conflicts(opened: RecordSet, names: dict[int, dict[str, int]]) -> Iterator[Problem]:
    for class_id, firsts in names.items():
        usual, *others = firsts
        for name in others:
            message = tr_lazy("Id {id} is “{name}” here, and “{usual}” elsewhere.", id=class_id, name=name, usual=usual)
            yield opened.problem(firsts[name], "class-id-conflict", message)


def _across_records(opened: RecordSet, sample_index: SampleIndex) -> Iterator[Problem]:
    """Copies, leaks and similar names, as a dataset's check finds them, but placed in the record files."""

    def sample_at(index: int) -> Sample:
        sample = sample_index.sample(index)
        return sample if sample.name else replace(sample, name=opened.problem(index, "failed", "").place)

    for problem in chain(copy_problems(sample_index, sample_at, False, True), class_problems(sample_index, [])):
        yield opened.problem(problem.index or 0, problem.code, problem.unworded)
