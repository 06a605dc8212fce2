"""Which options can make a difference to a job, so that the window shows no others."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...model.job import Job

if TYPE_CHECKING:
    from ...tasks.spec import TaskSpec

_DEFAULTS = Job(".")


def idle_options(job: Job, task: TaskSpec | None) -> set[str]:
    """The fields that do not apply to the task or to the other choices. One that is set stays, so that it can be unset.

    `task` is None while there are no labels.
    """
    idle = set()
    if task and not task.has_boxes:
        idle |= {"box_format", "box_units", "stored_frame"}
    if task and not task.has_classes:
        idle |= {"label_map"}
    if task and (task.has_boxes or not task.has_classes):
        idle |= {"multi_label"}
    if task and not task.has_text:
        idle |= {"charset", "pad_text"}
    if job.layout == "raw":
        idle |= {"max_side", "quality"}
    if job.single_file:
        idle |= {"shards"}
    if not job.resize:
        idle |= {"fit"}
    if not job.split:
        idle |= {"group_pattern"}
    return {field for field in idle if getattr(job, field) == getattr(_DEFAULTS, field)}
