"""What the table of the records adds to an audit's summary of each feature."""

from ..model.errors import Cancelled, StudioError
from ..model.problem import Problem
from ..model.progress import Progress
from ..querying.feature_statistics import statistics_of
from ..querying.table import RecordTable
from ..recordset.record_set import RecordSet
from .report import RecordReport


def add_statistics(report: RecordReport, records: RecordSet, progress: Progress) -> None:
    """An audit is still worth having if there is no room for the table."""
    try:
        with RecordTable(records, progress) as table:
            for key, column in table.features.items():
                progress.stop_if_cancelled()
                summary = report.features.get(key)
                if summary and not column.is_size:
                    summary.min, summary.max, summary.mean, summary.distinct = statistics_of(table, column)
    except Cancelled:
        raise
    except StudioError as error:
        report.problems.append(Problem("table-unavailable", error.problem.unworded))
