"""The job with which labels are read to be compared with records."""

from dataclasses import replace
from typing import Any

from ..model import disk
from ..model.job import Job, PathLike
from ..model.job_file import chosen_options, job_from_values
from ..recordset.record_set import RecordSet

_IGNORED_OPTIONS = ("strict", "check")


def _is_missing(path: PathLike | None) -> bool:
    if not path:
        return False
    return not disk.exists(path)


def job_for_comparing(record_set: RecordSet, given: Job) -> Job:
    """The job in the records' manifest, overridden by what the user gives now. Without a manifest, it is `given`."""
    file = record_set.files[0]
    if not file.manifest:
        return given
    options = {name: value for name, value in file.manifest.options.items() if name not in _IGNORED_OPTIONS}
    # Rewritten records name no sources.
    job = job_from_values({"images": ".", **options}, file.path.parent)

    changes: dict[str, Any] = {}
    if _is_missing(job.label_map):  # That is no loss, since the manifest has the ids that it gave.
        changes["label_map"] = None
        changes["class_ids"] = file.manifest.classes
    if _is_missing(job.charset):
        changes["charset"] = None
    for option, value in chosen_options(given):
        changes[option.field] = value
    changes["find"] = ()  # Only dropping near-duplicates changes which records there are.
    own_labels = tuple(path for path in job.label_paths if disk.exists(path))
    labels = given.label_paths or own_labels
    # An edit counts the boxes of the labels that it was made for. Others, such as corrected ones, may have it already.
    are_other_labels = own_labels and {path.resolve() for path in labels} != {path.resolve() for path in own_labels}
    if given.edits or are_other_labels:
        changes["edits"] = given.edits
    return replace(job, images=given.images, labels=labels, **changes)
