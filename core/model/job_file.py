"""A job as plain values, as a TOML file and as a command line."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec

from .errors import StudioError, UsageError
from .files import write_whole
from .job import Job, PathLike, absolute
from .language import tr_lazy
from .options import OPTIONS, READING, WRITING, Option, spell_option

JOB_VERSION = 1
_TYPES: dict[str, Any] = {
    "switch": bool,
    "number": int,
    "size": tuple[int, int],
    "list": list[str],
    "names": list[str],
    "shares": dict[str, float],
    "pairs": dict[str, str],
    "ids": dict[str, int],
}


def chosen_options(job: Job) -> Iterator[tuple[Option, Any]]:
    """The reading and writing options that differ from their defaults."""
    default = Job(job.images)
    for option in READING + WRITING:
        if (value := getattr(job, option.field)) != getattr(default, option.field):
            yield option, value


def _relative(path: PathLike, folder: Path) -> str:
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:  # Another drive on Windows.
        return Path(path).as_posix()


def job_to_values(job: Job, folder: Path) -> dict[str, Any]:
    """Paths are relative to `folder`, so that a project can move as a whole."""
    values: dict[str, Any] = {"images": _relative(job.images, folder)}
    values["labels"] = [_relative(path, folder) for path in job.label_paths]
    if job.output:
        values["output"] = _relative(job.output, folder)
    for option, value in chosen_options(job):
        if option.kind == "shares":  # 80 and 80.0 are one job, so they must give one manifest.
            value = {name: float(share) for name, share in value.items()}
        values[option.field] = _relative(value, folder) if option.kind == "file" else value
    return values


def job_from_values(values: Mapping[str, Any], folder: Path) -> Job:
    settled: dict[str, Any] = {}
    if "images" not in values:
        raise UsageError(tr_lazy("The job names no image folder (images)."))
    for key, value in values.items():
        try:
            if key == "labels":
                paths = [value] if isinstance(value, str) else msgspec.convert(value, list[str])
                settled[key] = [folder / path for path in paths]
            elif key in ("images", "output") or OPTIONS[key].kind == "file":
                settled[key] = folder / msgspec.convert(value, str)
            else:
                settled[key] = msgspec.convert(value, _TYPES.get(OPTIONS[key].kind, str))
        except KeyError as error:
            raise UsageError(tr_lazy("There is no option called “{name}”.", name=key)) from error
        except msgspec.ValidationError as error:
            raise UsageError(f"{key}: {error}") from error
    return Job(**settled)


def save_job(job: Job, path: PathLike) -> None:
    """Write the job as TOML, replacing `path`. How it is run (workers, resuming, overwriting) is not saved."""
    path = absolute(path)
    write_whole(path, msgspec.toml.encode({"version": JOB_VERSION} | job_to_values(job, path.parent)))


def load_job(path: PathLike) -> Job:
    """Read a job file of this or an earlier version. Raises StudioError."""
    path = absolute(path)
    try:
        values = msgspec.toml.decode(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, msgspec.DecodeError) as error:
        raise StudioError(tr_lazy("This job file cannot be read: {error}", error=error), "file-error", path) from error
    if values.pop("version", None) not in range(1, JOB_VERSION + 1):
        raise StudioError(tr_lazy("This is no job file, or it needs a newer TFRecord Studio."), "file-error", path)
    try:
        return job_from_values(values, path.parent)
    except UsageError as error:
        raise UsageError(error.problem.unworded, file=path) from error


def quote_for_windows(word: str) -> str:
    """Unlike `list2cmdline`, this also shields a pattern's brackets, bars and carets from the shell."""
    if re.fullmatch(r"[\w.:=/\\-]+", word):
        return word
    return '"' + re.sub(r"(\\+)(?=\"|$)", r"\1\1", word).replace('"', '\\"') + '"'


def command_line(job: Job) -> str:
    words = ["tfrecord-studio", "convert", str(job.images)]
    for path in job.label_paths:
        words += ["--labels", str(path)]
    words += ["-o", str(job.output or "records")]
    for option, value in chosen_options(job):
        if option.kind == "switch":
            words.append(option.flag if value else f"--no-{option.flag[2:]}")
        else:
            words += [f"{option.flag}={text}" for text in spell_option(option, value)]
    return " ".join(map(quote_for_windows, words)) if os.name == "nt" else shlex.join(words)
