"""The rule that no two outputs of one command have the same name."""

import re
from itertools import permutations
from pathlib import Path

from ..model.disk import resolved
from ..model.errors import UsageError
from ..model.job import Job, absolute
from ..model.language import tr_lazy

# Which of these a conversion writes is known only after its check, and a job is saved before that.
_SIDECAR_NAMES = (
    r"manifest\.json|problems\.csv|read_dataset\.py|classes\.txt|label_map\.pbtxt|charset\.txt"
    r"|samples\.msgpack|dataset_info\.json|features\.json|.+\.labels\.txt"
)
_SHARD_NAMES = r".+-\d{5,}-of-\d{5,}\.tfrecord"


def _is_taken_by_records(path: Path, output: Path, single_file: bool) -> bool:
    """Whether a conversion to `output` may need `path` for a file or a folder."""
    if resolved(output).is_relative_to(resolved(path)):
        return True
    if single_file:
        folder = output.parent
        stem = re.escape(output.stem)
        shards = f"{stem}(-.+)?{re.escape(output.suffix)}"
        sidecars = rf"{stem}\.({_SIDECAR_NAMES})"
    else:
        folder = output
        shards = _SHARD_NAMES
        sidecars = _SIDECAR_NAMES
    names = re.compile(rf"{shards}(\.idx)?|{sidecars}", re.IGNORECASE)  # Some file systems ignore case.
    return any(
        names.fullmatch(part.name) and resolved(part.parent) == resolved(folder) for part in (path, *path.parents)
    )


def require_distinct_outputs(job: Job, files: dict[str, Path]) -> None:
    """Raise UsageError if one of `files`, which are keyed by their flags, clashes with another or with the records."""
    clashes = [
        (flag, other)
        for flag, other in permutations(files, 2)
        if resolved(files[other]).is_relative_to(resolved(files[flag]))
    ]
    if job.output:
        output = absolute(job.output)
        clashes += [(flag, "-o") for flag, path in files.items() if _is_taken_by_records(path, output, job.single_file)]
    if clashes:
        flag, other = clashes[0]
        message = tr_lazy(
            "{option} and {other} both need this name. Choose another for {option}.", option=flag, other=other
        )
        raise UsageError(message, file=files[flag])
