"""The files that a job reads, and the rule that no output replaces one of them."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from .disk import on_disk, split_at_archive
from .errors import StudioError
from .job import Job, PathLike
from .labels import Labels
from .language import tr_lazy
from .options import OPTIONS


def _identity(path: PathLike) -> tuple[int, int] | str | None:
    """What is the same for every name of a file, through links and in any spelling. None if there is no such file."""
    try:
        status = os.stat(on_disk(path))
    except (OSError, ValueError):
        return None
    if not status.st_ino:  # Some network drives do not number their files.
        return os.path.normcase(os.path.realpath(on_disk(path)))
    return status.st_dev, status.st_ino


def inputs_among(outputs: Iterable[Path], inputs: Iterable[PathLike]) -> list[Path]:
    """Those of `outputs` that are one of `inputs`. The inputs are not looked at unless some output exists."""
    existing = {path: identity for path in outputs if (identity := _identity(path))}
    if not existing:
        return []
    wanted = set(existing.values())
    found = wanted.intersection(map(_identity, inputs))
    return [path for path, identity in existing.items() if identity in found]


def input_in_the_way(path: Path) -> StudioError:
    message = tr_lazy("This file is an input, and is never replaced. Choose another output, or read from a copy.")
    return StudioError(message, "output-exists", path)


def require_not_input(output: Path, inputs: Iterable[PathLike]) -> None:
    """Raise StudioError if writing `output` would replace one of `inputs`."""
    if inputs_among([output], inputs):
        raise input_in_the_way(output)


def named_inputs(job: Job) -> Iterator[PathLike]:
    """The files that the job names: its archives and labels, and those of options such as the label map."""
    if split_at_archive(job.images):
        yield job.images
    yield from job.label_paths
    for option in OPTIONS.values():
        path = getattr(job, option.field)
        if option.kind == "file" and path:
            yield path
    for source in job.added_sources:
        yield from named_inputs(Job(**source))


def parsed_inputs(labels: Labels) -> Iterator[PathLike]:
    """The label and class files that were read, named or not, and every image."""
    for source in labels.sources:
        yield from source.detected.labels.paths
    for path, _, _ in labels.stamps:
        yield path
    for index, has_image in enumerate(labels.has_image):
        if has_image:
            yield labels.image_path(labels.first_row(index).name)
    for name in labels.unlabelled:
        yield labels.image_path(name)


def dataset_inputs(labels: Labels) -> Iterator[PathLike]:
    """The `parsed_inputs`, and the label maps nearby, whose ids were only compared with ours."""
    yield from labels.classes.nearby_maps
    yield from parsed_inputs(labels)
