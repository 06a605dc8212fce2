"""The job that a command line describes."""

import argparse
from dataclasses import replace
from typing import Any

from ..model.errors import UsageError
from ..model.job import Job
from ..model.option import parse_option
from ..model.options import OPTIONS
from .known_names import KnownNames


def _job_without_labels(arguments: argparse.Namespace) -> Job:
    """The job as far as it can be told without parsing its labels. Each pair is divided at its first "="."""
    given = vars(arguments)
    fields: dict[str, Any] = {}
    for name, option in OPTIONS.items():
        if given.get(name) is not None:
            fields[name] = parse_option(option, given[name])
    for name in ("images", "labels", "output"):
        if given.get(name):
            fields[name] = given[name]
    if given.get("job"):
        from ..model.job_file import load_job

        return replace(load_job(arguments.job), **fields)
    if "images" not in fields:
        raise UsageError("Name the image folder, or a job file (--job).")
    return Job(**fields)


def job_from(arguments: argparse.Namespace) -> Job:
    """The job that parsed arguments describe. Those that were given override a job file. Raises StudioError."""
    job = _job_without_labels(arguments)
    known = KnownNames(job)
    pairs = {}
    # An image or a class may have a "=" in its name, so the labels say where these pairs are divided.
    for name, is_known in (("relabel", known.has_image), ("rename_classes", known.has_class)):
        if typed := vars(arguments).get(name):
            pairs[name] = parse_option(OPTIONS[name], typed, is_known)
    return replace(job, **pairs)
