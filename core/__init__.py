"""TFRecord Studio without its window. The names in `__all__` are public; every module below is private."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api import check, convert, diff, export, inspect, open_records, query, repair, rewrite, save_job, verify
    from .conversion.report import Refused, Report
    from .inspection.report import RecordReport
    from .model.errors import Cancelled, StudioError, UsageError
    from .model.job import Job
    from .model.job_file import load_job
    from .model.load_options import Augment
    from .model.problem import Problem
    from .training.loader import load_dataset

# Loaded on first use, because every worker process imports this package and needs almost none of it.
_HOMES = {
    ".api": (
        "check",
        "convert",
        "diff",
        "export",
        "inspect",
        "open_records",
        "query",
        "repair",
        "rewrite",
        "save_job",
        "verify",
    ),
    ".conversion.report": ("Refused", "Report"),
    ".inspection.report": ("RecordReport",),
    ".model.errors": ("Cancelled", "StudioError", "UsageError"),
    ".model.job": ("Job",),
    ".model.job_file": ("load_job",),
    ".model.problem": ("Problem",),
    ".training.loader": ("load_dataset",),
    ".model.load_options": ("Augment",),
}
__all__ = [
    "Augment", "Cancelled", "Job", "Problem", "RecordReport", "Refused", "Report", "StudioError", "UsageError", "check",
    "convert", "diff", "export", "inspect", "load_dataset", "load_job", "open_records", "query", "repair", "rewrite",
    "save_job", "verify",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(module, __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
