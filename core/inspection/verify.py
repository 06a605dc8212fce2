"""`verify`: the audit's gravest findings, a comparison with labels, and TensorFlow's own word."""

from contextlib import closing

from ..model.job import Job
from ..model.progress import Progress
from ..processes.child import Child
from ..recordset.record_set import RecordSet
from ..training.tensorflow_check import read_with_tensorflow
from .audit import audit
from .compare import compare
from .report import RecordReport

_FAILURES = {
    "picture-undecodable",
    "raw-length",
    "tensorflow-refused",
    "record-differs",
    "record-missing",
    "record-extra",
}


def verify_records(opened: RecordSet, job: Job | None, tensorflow: bool, progress: Progress) -> RecordReport:
    report = audit(opened, progress)
    if job:
        comparison = compare(opened, job, progress)
        report.problems.extend(difference.problem for difference in comparison.differences)
        report.problems.extend(comparison.left_out)
    if tensorflow:
        with closing(Child()) as child:
            verdict = child.call(read_with_tensorflow, opened.files, listen=lambda event: progress.report(*event))
        report.problems.extend(verdict.problems)
        report.tensorflow = verdict.version
    report.verified &= not _FAILURES & set(report.problems.groups())
    return report
