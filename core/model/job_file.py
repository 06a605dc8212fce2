"""A job as plain values, as a TOML file and as a command line."""

import os
import re
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from .errors import DECODE_ERRORS, StudioError, UsageError, from_encode_error
from .files import write_whole
from .inputs import named_inputs, require_not_input
from .job import Job, PathLike, absolute
from .language import tr_lazy
from .option import PATH_KINDS, Kind, Option, spell_option
from .options import FINDING, OPTIONS, READING, WRITING

JOB_VERSION = 2
# A job is saved as the lowest version that has its keys, so that older releases open it.
_KEY_VERSIONS = {
    **dict.fromkeys(["levels", "edits", "masks", "keypoints", "target_columns", "keep_columns", "group_column"], 2),
    **dict.fromkeys(["find", "drop_near_duplicates", "model", "add", "base"], 2),
}
_MAX_BYTES_TRIED = 10_000_000  # A larger file is not parsed only to learn whether it is a job file.
# What a job file must hold for each kind of option. The other kinds are strings.
_VALUE_TYPES: dict[Kind, Any] = {
    "switch": bool,
    "number": int,
    "size": tuple[int, int],
    "range": tuple[float, float],
    "list": list[str],
    "names": list[str],
    "shares": dict[str, float],
    "pairs": dict[str, str],
    "ids": dict[str, int],
    "sources": list[dict[str, Any]],
}
_PATH_TYPES: dict[str, Any] = {"images": str, "labels": str | list[str], "output": str}


def chosen_options(job: Job) -> Iterator[tuple[Option, Any]]:
    """The options that differ from their defaults, but for those that say how the job is run."""
    default = Job(job.images)
    for option in READING + WRITING + FINDING:
        value = getattr(job, option.field)
        if value != getattr(default, option.field):
            yield option, value


def _relative(path: PathLike, folder: Path) -> str:
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:  # Another drive on Windows.
        return Path(path).as_posix()


def job_to_values(job: Job, folder: Path, spell_path: Callable[[str], str] = str) -> dict[str, Any]:
    """The job as the values of a job file. Paths are relative to `folder`, so that a project can move as a whole."""

    def stored(path: PathLike) -> str:
        return spell_path(_relative(path, folder))

    values: dict[str, Any] = {
        "images": stored(job.images),
        "labels": [stored(path) for path in job.label_paths],
    }
    if job.output:
        values["output"] = stored(job.output)
    for option, value in chosen_options(job):
        if option.kind == "shares":  # 80 and 80.0 are one job, so they must give one manifest.
            value = {name: float(share) for name, share in value.items()}
        elif option.kind in PATH_KINDS:
            value = stored(value)
        elif option.kind == "sources":
            value = [job_to_values(Job(**source), folder, spell_path) for source in value]
        values[option.field] = value
    if job.edits:
        values["edits"] = job.edits
    return values


def _typed_value(key: str, value: object) -> Any:
    """The value under a known key, in the type that it must have. Raises msgspec.ValidationError, naming the key."""
    value_type = _PATH_TYPES[key] if key in _PATH_TYPES else _VALUE_TYPES.get(OPTIONS[key].kind, str)
    try:
        return msgspec.convert(value, value_type)
    except msgspec.ValidationError as error:
        raise msgspec.ValidationError(f"{key}: {error}") from error


def require_value_types(values: Mapping[str, Any]) -> None:
    """Raise msgspec.ValidationError for a stored value of the wrong type. Unknown keys may be a newer release's."""
    for key, value in values.items():
        if value is not None and (key in _PATH_TYPES or key in OPTIONS):
            _typed_value(key, value)


def _field_value(key: str, value: object, folder: Path) -> object:
    """One value of a job file, as `Job` takes it. Raises UsageError and msgspec.ValidationError."""
    if key == "edits":  # The job checks them, and names the one that is wrong.
        return value
    if key not in _PATH_TYPES and key not in OPTIONS:
        raise UsageError(tr_lazy("There is no option called “{name}”.", name=key))
    typed = _typed_value(key, value)
    if key == "labels":
        paths = [typed] if isinstance(typed, str) else typed
        return [folder / path for path in paths]
    if key == "add":
        return [{name: _field_value(name, value, folder) for name, value in source.items()} for source in typed]
    is_path = key in _PATH_TYPES or OPTIONS[key].kind in PATH_KINDS
    return folder / typed if is_path else typed


def job_from_values(values: Mapping[str, Any], folder: Path) -> Job:
    """The reverse of `job_to_values`. Raises UsageError."""
    if "images" not in values:
        raise UsageError(tr_lazy("The job names no image folder (images)."))
    fields: dict[str, Any] = {}
    for key, value in values.items():
        try:
            fields[key] = _field_value(key, value, folder)
        except msgspec.ValidationError as error:
            raise UsageError(str(error)) from error
    return Job(**fields)


def save_job(job: Job, path: PathLike) -> None:
    """Write the job as TOML, replacing `path`. How it is run (workers, resuming, overwriting) is not saved.

    Raises StudioError if `path` is a file that the job names.
    """
    path = absolute(path)
    require_not_input(path, named_inputs(job))
    values = job_to_values(job, path.parent)
    values = {"version": max(_KEY_VERSIONS.get(key, 1) for key in values)} | values
    try:
        content = msgspec.toml.encode(values)
    except UnicodeEncodeError as error:
        raise from_encode_error(error) from error
    write_whole(path, content)


def is_job_file(path: Path) -> bool:
    """Whether the file is a job file that can be opened, and so is no job's input."""
    if not path.is_file() or path.stat().st_size > _MAX_BYTES_TRIED:
        return False
    try:
        load_job(path)
    except StudioError:
        return False
    return True


def load_job(path: PathLike) -> Job:
    """Read a job file of this or an earlier version. Raises StudioError."""
    path = absolute(path)
    try:
        values = msgspec.toml.decode(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, *DECODE_ERRORS) as error:
        raise StudioError(tr_lazy("This job file cannot be read: {error}", error=error), "file-error", path) from error
    version = values.pop("version", None)
    if version not in range(1, JOB_VERSION + 1):
        raise StudioError(tr_lazy("This is no job file, or it needs a newer TFRecord Studio."), "file-error", path)
    try:
        return job_from_values(values, path.parent)
    except UsageError as error:
        raise UsageError(error.problem.unworded, file=path) from error


def quote_for_windows(word: str) -> str:
    """Quote an argument for a Windows shell. Unlike `list2cmdline`, this also shields brackets, bars and carets."""
    if re.fullmatch(r"[\w.:=/\\-]+", word):
        return word
    # Backslashes are doubled only before a quote, which includes the closing one.
    escaped = re.sub(r"(\\+)(?=\"|$)", r"\1\1", word)
    escaped = escaped.replace('"', '\\"')
    return f'"{escaped}"'


class NeedsJobFile(UsageError):
    """A job has edits or sources that no option of the command line can spell."""


def command_line(job: Job, job_file: PathLike | None = None) -> str:
    """The command that converts as `job` does, quoted for this system's shell.

    With the `job_file` that the job was saved to, the command only names that. Without one, `edits` and a further
    source's settings raise NeedsJobFile.
    """
    if job_file is not None:
        output = [] if job.output else ["-o", "records"]
        return quoted_for_shell(["tfrecord-studio", "convert", "--job", str(absolute(job_file)), *output])
    if job.edits:
        raise NeedsJobFile(tr_lazy("Edited labels and splits do not fit on a command line. Save a job file instead."))
    if any(source.keys() - {"images", "labels"} or len(source["labels"]) > 1 for source in job.added_sources):
        raise NeedsJobFile(
            tr_lazy("A further source's settings do not fit on a command line. Save a job file instead.")
        )
    words = ["tfrecord-studio", "convert", str(job.images)]
    for path in job.label_paths:
        words += ["--labels", str(path)]
    words += ["-o", str(job.output or "records")]
    for option, value in chosen_options(job):
        if option.kind == "switch":
            words.append(option.flag if value else f"--no-{option.flag.removeprefix('--')}")
        elif option.kind == "sources":
            for source in value:
                words += [option.flag, str(source["images"]), *map(str, source["labels"])]
        else:
            words += [f"{option.flag}={text}" for text in spell_option(option, value)]
    return quoted_for_shell(words)


def quoted_for_shell(words: Sequence[str]) -> str:
    if os.name == "nt":
        return " ".join(quote_for_windows(word) for word in words)
    return shlex.join(words)
