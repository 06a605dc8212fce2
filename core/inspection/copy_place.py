"""Where a repaired copy can lie without being read together with the files that it was made from."""

import os
from collections.abc import Sequence
from pathlib import Path

from ..model.files import unused_path
from ..model.language import tr_lazy
from ..model.problem import Problem
from ..recordset.finding import is_record_file, shard_set


def _are_a_set(inputs: Sequence[Path]) -> bool:
    """Whether record files are of the kind that is opened by its folder: several, or a numbered shard."""
    _, set_name = shard_set(inputs[0])
    return len(inputs) > 1 or set_name != inputs[0].name


def doubling_problems(inputs: Sequence[Path], copy: Path) -> list[Problem]:
    """A problem if opening the folder of a set of record files would find this existing copy too."""
    if _are_a_set(inputs) and is_record_file(copy) and any(copy.parent.samefile(path.parent) for path in inputs):
        return [Problem("records-doubled", tr_lazy("Its folder now holds the same records twice."), file=str(copy))]
    return []


def suggest_copy_path(inputs: Sequence[Path], opened: Path) -> Path:
    """A free path: beside a file that stands alone, and otherwise outside the folder. `opened` is what the user named."""
    first_file = inputs[0]
    if not opened.is_dir() and not _are_a_set(inputs):
        stem = first_file.name.partition(".")[0]
        return unused_path(first_file.with_name(f"{stem}-repaired.tfrecord"))
    folder = (opened if opened.is_dir() else first_file.parent).resolve()
    outside = folder.parent if os.access(folder.parent, os.W_OK) else Path.home()
    return unused_path(outside / f"{folder.name}-repaired.tfrecord")
