"""What else must change with an option, so that an earlier choice never contradicts the latest."""

from collections.abc import Mapping
from typing import Any

from ...model.job import Job
from ...model.options import TARGET_FORMATS
from .draft import DEFAULTS, NAMING_COLUMNS

# The tasks that each option can serve. This cannot ask the tasks, whose code the window opens without.
_TASKS_OF_OPTIONS = {
    "masks": {"detection"},
    "keypoints": {"detection"},
    "target_columns": {"regression"},
    "multi_label": {"classification"},
    "charset": {"ocr"},
    "pad_text": {"ocr"},
}
_TASKS_OF_FORMATS = {"masks": "segmentation", "pairs": "pairs", "none": "unlabelled"}
_RIVALS = {"group_column": "group_pattern", "group_pattern": "group_column"}
_CHANGING_COLUMNS = ("format", "sheet", "header_line", "separator", "encoding")


def with_consequences(job: Job, options: Mapping[str, Any]) -> dict[str, Any]:
    """These new values, and the defaults for those of the job's other options that would contradict them."""
    changed = {field: value for field, value in options.items() if value != getattr(job, field, value)}
    stale = {rival for field, rival in _RIVALS.items() if changed.get(field)}
    if not changed.keys().isdisjoint(_CHANGING_COLUMNS):
        stale.update(NAMING_COLUMNS)
    if "columns" in changed:  # The roles say which columns have values.
        stale.add("target_columns")
    task = _task_meant(changed)
    if "format" in changed and job.task in ("pairs", "unlabelled"):  # These ignore any other kind of label.
        stale.update(() if task == job.task else ("task",))
    if task or "task" in changed:
        stale |= _stale_for(task, job)
    resets = {field: getattr(DEFAULTS, field) for field in sorted(stale)}
    return {field: value for field, value in resets.items() if value != getattr(job, field)} | dict(options)


def _task_meant(changed: Mapping[str, Any]) -> str | None:
    """The task that is chosen, or that a new value leaves no doubt about."""
    implied = [
        min(_TASKS_OF_OPTIONS[field]) for field in ("masks", "keypoints", "target_columns") if changed.get(field)
    ]
    if "value" in changed.get("columns", ()):
        implied.append("regression")
    return changed.get("task") or _TASKS_OF_FORMATS.get(changed.get("format", "")) or next(iter(implied), None)


def _stale_for(task: str | None, job: Job) -> set[str]:
    """The options that do not go with a task. With None it will be recognised, so no format or layout may settle it."""
    stale = {field for field, tasks in _TASKS_OF_OPTIONS.items() if task and task not in tasks}
    if job.task != task:
        stale.add("task")
    if _TASKS_OF_FORMATS.get(job.format or "", task) != task:
        stale.add("format")
    if job.layout and TARGET_FORMATS[job.layout].task != task:
        stale |= {"layout", "resize"} if job.layout == "raw" else {"layout"}
    if task and "value" in job.columns and task != "regression":
        stale.add("columns")
    return stale
