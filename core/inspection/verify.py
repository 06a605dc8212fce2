"""Verifying records: by an audit, by comparing them with their labels, and by having TensorFlow read them."""

from contextlib import closing

from ..model.job import Job
from ..model.progress import Progress
from ..processes.child import Child
from ..recordset.record_set import RecordSet
from ..training.tensorflow_check import TensorFlowReport, read_with_tensorflow
from .audit import audit
from .compare import compare
from .report import RecordReport

# Besides damage to a file, only these problems make a verification fail.
_FAILURE_CODES = frozenset(
    (
        "picture-undecodable",
        "raw-length",
        "schema-differs",
        "mask-size",
        "tensorflow-refused",
        "record-differs",
        "record-missing",
        "record-extra",
    )
)


def verify_records(record_set: RecordSet, job: Job | None, tensorflow: bool, progress: Progress) -> RecordReport:
    """Audit the records. With a `job`, also compare them with its labels; with `tensorflow`, also have it read them."""
    report = audit(record_set, progress)
    if job:
        comparison = compare(record_set, job, progress)
        report.problems.extend(difference.problem for difference in comparison.differences)
        report.problems.extend(comparison.left_out)
        report._compared_with_edits = comparison.with_edits
    if tensorflow:
        with closing(Child()) as child:  # So that TensorFlow is not loaded into this process.
            tensorflow_report: TensorFlowReport = child.call(
                read_with_tensorflow, record_set.files, listen=lambda event: progress.report(*event)
            )
        report.problems.extend(tensorflow_report.problems)
        report.tensorflow = tensorflow_report.version
    if not _FAILURE_CODES.isdisjoint(report.problems.groups()):
        report.verified = False
    return report
