"""What a search for bad data adds to the audit of records."""

from dataclasses import replace

from msgspec import structs

from ..checking.flaws import add_flaws
from ..checking.near_copies import NearCopies
from ..findings.record_source import RecordSource
from ..findings.search import find_bad_data
from ..model.findings import Findings
from ..model.language import Text
from ..model.problem import Problem
from ..model.progress import Progress
from ..model.stage_options import FindOptions
from ..recordset.record_set import RecordSet
from .report import RecordReport


def search_records(records: RecordSet, audited: RecordReport, options: FindOptions, progress: Progress) -> Findings:
    assert audited._sample_index is not None
    return find_bad_data(RecordSource(records, audited._sample_index), options, progress)


def with_findings(audited: RecordReport, records: RecordSet, findings: Findings) -> RecordReport:
    """A new report. The audit's own stays as it is, so that later findings can replace these."""
    assert audited._sample_index is not None
    sample_index = audited._sample_index
    report = replace(audited, problems=audited.problems.copy(), _findings=findings)

    def named_problem(index: int, code: str, message: Text) -> Problem:
        return structs.replace(records.problem(index, code, message), image=sample_index.name(index) or None)

    if found := findings.near_duplicates:
        report._sample_index = replace(sample_index, near_group=found.groups)
        report._near_copies = NearCopies(report._sample_index, found.merits, named_problem)
        report._near_copies.add_problems(report.problems, dropped=False, leaks_matter=True)
    if findings.flaws:
        add_flaws(report.problems, findings.flaws, findings.flaws.images, named_problem)
    report.problems.extend(findings.problems)
    return report
