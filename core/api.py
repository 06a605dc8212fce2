"""The public functions. Each does what the command of its name does, and raises StudioError if it cannot.

`progress` is called with a ProgressEvent about ten times a second. Setting `cancel` makes the call raise Cancelled.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from threading import Event
from typing import TYPE_CHECKING

from .model.errors import UsageError, as_studio_errors, wrong_option_value
from .model.job import Job, PathLike, absolute
from .model.progress import Progress, ProgressEvent
from .model.rewriting import Choice, Rewriting
from .processes.pool import Workers

if TYPE_CHECKING:  # Each function imports what it needs, which keeps every command's start short.
    from .conversion.corrected.target import Target
    from .conversion.report import Report
    from .inspection.diff import Diff
    from .inspection.report import RecordReport
    from .querying.choosing import Chosen
    from .recordset.finding import Records
    from .recordset.record_set import RecordSet
    from .schema.schema import SchemaOverrides

OnProgress = Callable[[ProgressEvent], object] | None


@contextmanager
def _reporting(progress: OnProgress, cancel: Event | None) -> Iterator[Progress]:
    with as_studio_errors():
        yield Progress(progress, cancel)


def check(
    job: Job,
    *,
    save_labels: PathLike | None = None,
    save_format: str | None = None,
    progress: OnProgress = None,
    cancel: Event | None = None,
) -> "Report":
    """What converting would write and skip. Raises Refused, with the report, if it would write nothing.

    `save_labels` is a new file or folder for the labels with their edits, as coco, voc, yolo, csv or ocr.
    """
    from .conversion.early_start import start_workers_early

    with _reporting(progress, cancel) as reporter:
        target = _label_target(job, save_labels, save_format)
        with Workers(reporter) as workers:
            ahead = start_workers_early(job, workers, probes_ahead=True)
            from .conversion.run import run_check

            report = run_check(job, workers, reporter, ahead)
        if target and report._checked is not None:
            from .conversion.corrected.save import save_corrected_labels

            report.saved_labels = save_corrected_labels(job, report._checked, target, reporter)
        return report


def _label_target(job: Job, path: PathLike | None, format_name: str | None) -> "Target | None":
    """Where labels are to be saved. What can be refused before the images are checked is refused here."""
    if path is None and format_name is None:
        return None
    if not path:
        raise UsageError("Say where the labels should be saved (--save-labels).")
    from .conversion.corrected.target import Target

    target = Target.of(absolute(path), format_name)
    target.require_usable(job)
    target.require_room(job.overwrite)
    return target


def convert(job: Job, *, progress: OnProgress = None, cancel: Event | None = None) -> "Report":
    """Check, write, read back and publish. The output appears whole or not at all."""
    from .conversion.early_start import may_check_by_resizing, start_workers_early

    with _reporting(progress, cancel) as reporter, Workers(reporter) as workers:
        ahead = start_workers_early(job, workers, probes_ahead=not may_check_by_resizing(job))
        from .conversion.run import run_conversion

        return run_conversion(job, workers, reporter, ahead)


def save_job(job: Job, path: PathLike) -> None:
    """Write the job as TOML, replacing `path` unless the job reads that file. How it is run is not saved."""
    from .conversion.saving import save_job_file

    save_job_file(job, absolute(path))


def open_records(
    records: "Records",
    *,
    raw_shape: tuple[int, int, int] | str | None = None,
    label_map: PathLike | None = None,
    keys: Mapping[str, str] | None = None,
    progress: OnProgress = None,
    cancel: Event | None = None,
) -> "RecordSet":
    """Index a file, a pattern, a folder or a list of those. The keywords overrule what is recognised."""
    from .recordset.opening import open_set

    with _reporting(progress, cancel) as reporter:
        return open_set(records, overrides_from(raw_shape, label_map, keys), reporter)


def overrides_from(
    raw_shape: tuple[int, int, int] | str | None, label_map: PathLike | None, keys: Mapping[str, str] | None
) -> "SchemaOverrides":
    """The keywords of `open_records`, parsed. Raises StudioError."""
    from .images.raw import RawShape
    from .labels.label_map import read_label_map
    from .schema.roles import KEY_ROLES
    from .schema.schema import SchemaOverrides

    for role in keys or ():
        if role not in KEY_ROLES:
            raise wrong_option_value("--key", ", ".join(KEY_ROLES), role)
    if raw_shape and not isinstance(raw_shape, str):
        raw_shape = "x".join(map(str, raw_shape))
    names = {class_id: name for name, class_id in read_label_map(absolute(label_map)).items()} if label_map else {}
    return SchemaOverrides(
        label_map=absolute(label_map) if label_map else None,
        keys=dict(keys or {}),
        class_names=names,
        raw_shape=RawShape.parse(raw_shape) if raw_shape else None,
    )


def _opened(
    records: "Records | RecordSet", progress: OnProgress, cancel: Event | None, for_queries: bool = False
) -> "RecordSet":
    from .recordset.opening import open_set
    from .recordset.record_set import RecordSet
    from .schema.schema import SchemaOverrides

    if isinstance(records, RecordSet):
        return records
    return open_set(records, SchemaOverrides(), Progress(progress, cancel), for_queries)


def inspect(
    records: "Records | RecordSet",
    *,
    find: Sequence[str] = (),
    model: PathLike | None = None,
    progress: OnProgress = None,
    cancel: Event | None = None,
) -> "RecordReport":
    """What is in the records, and what is wrong with them. Damage makes `verified` false; it does not raise.

    `find` and `model` search for bad data, as they do in a job.
    """
    from .inspection.audit import audit
    from .inspection.feature_summaries import add_statistics
    from .model.stage_options import FindOptions

    options = FindOptions.of(Job(".", find=find, model=model))
    with _reporting(progress, cancel) as reporter:
        opened = _opened(records, progress, cancel)
        report = audit(opened, reporter)
        if report.features:
            add_statistics(report, opened, reporter)
        if not options.kinds:
            return report
        from .inspection.bad_data import search_records, with_findings

        return with_findings(report, opened, search_records(opened, report, options, reporter))


def verify(
    records: "Records | RecordSet",
    job: Job | None = None,
    *,
    tensorflow: bool = False,
    progress: OnProgress = None,
    cancel: Event | None = None,
) -> "RecordReport":
    """Also compares with the job's images and labels, and asks TensorFlow. A difference makes `verified` false."""
    from .inspection.verify import verify_records

    with _reporting(progress, cancel) as reporter:
        return verify_records(_opened(records, progress, cancel), job, tensorflow, reporter)


def export(
    records: "Records | RecordSet",
    output: PathLike,
    format: str = "csv",
    *,
    indices: Iterable[int] | None = None,
    progress: OnProgress = None,
    cancel: Event | None = None,
) -> "RecordReport":
    """Image files and labels, in a new or empty folder."""
    from .inspection.export import export_records

    with _reporting(progress, cancel) as reporter:
        return export_records(_opened(records, progress, cancel), absolute(output), format, indices, reporter)


def repair(
    records: "Records | RecordSet",
    output: PathLike,
    *,
    overwrite: bool = False,
    progress: OnProgress = None,
    cancel: Event | None = None,
) -> "RecordReport":
    """Every sound record, in a new uncompressed file."""
    from .inspection.repair import repair_records

    with _reporting(progress, cancel) as reporter:
        return repair_records(_opened(records, progress, cancel), absolute(output), overwrite, reporter)


def query(
    records: "Records | RecordSet",
    where: str | None = None,
    *,
    order_by: str | None = None,
    progress: OnProgress = None,
    cancel: Event | None = None,
) -> "Chosen":
    """The `indices` of the records for which the SQL `where` holds, and the `problems` that say what was not looked at."""
    from .querying.choosing import choose

    with _reporting(progress, cancel) as reporter:
        opened = _opened(records, progress, cancel, for_queries=True)
        chosen = choose(opened, Choice(where=where, order_by=order_by), reporter)
    return chosen._replace(indices=list(chosen.indices), problems=[*opened.problems, *chosen.problems])


def rewrite(
    records: "Records | RecordSet",
    output: PathLike,
    *,
    where: str | None = None,
    order_by: str | None = None,
    start: int = 0,
    count: int | None = None,
    sample: int | None = None,
    split: Mapping[str, float] | None = None,
    group_pattern: str | None = None,
    shards: int | None = None,
    shuffle: bool = False,
    seed: int = 0,
    compression: str = "none",
    drop_classes: Sequence[str] = (),
    rename_classes: Mapping[str, str] | None = None,
    rename_keys: Mapping[str, str] | None = None,
    drop_keys: Sequence[str] = (),
    overwrite: bool = False,
    progress: OnProgress = None,
    cancel: Event | None = None,
) -> "RecordReport":
    """The chosen records in new files, with a manifest. One in which nothing changes is copied byte for byte."""
    from .querying.choosing import choose
    from .rewriting.run import rewrite_records

    choice = Choice(where=where, order_by=order_by, start=start, count=count)
    options = Rewriting(
        output=output,
        sample=sample,
        split=split or {},
        group_pattern=group_pattern,
        shards=shards,
        shuffle=shuffle,
        seed=seed,
        compression=compression,
        drop_classes=drop_classes,
        rename_classes=rename_classes or {},
        rename_keys=rename_keys or {},
        drop_keys=drop_keys,
        overwrite=overwrite,
    )
    with _reporting(progress, cancel) as reporter:
        opened = _opened(records, progress, cancel, for_queries=bool(where or order_by))
        return rewrite_records(opened, choose(opened, choice, reporter), options, reporter)


def diff(
    old: "Records | RecordSet", new: "Records | RecordSet", *, progress: OnProgress = None, cancel: Event | None = None
) -> "Diff":
    """The records that were added, removed, changed or moved to another split, and the class ids that differ."""
    from .inspection.diff import diff_records

    with _reporting(progress, cancel) as reporter:
        return diff_records(_opened(old, progress, cancel), _opened(new, progress, cancel), reporter)
