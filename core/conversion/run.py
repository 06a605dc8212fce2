"""A check and a conversion, from start to end."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
from msgspec.structs import replace as replace_struct

from ..checking.cache import VerdictCache
from ..checking.check import FEW_IMAGES, Checked, check_images
from ..images.shaping import Shaping
from ..labels.label_map import NULL_CHARACTER, read_charset
from ..labels.read import list_images, read_for_preview, read_labels
from ..model.dataset import Dataset
from ..model.errors import StudioError, UsageError, from_os_error
from ..model.files import show_bytes
from ..model.job import Job
from ..model.job_file import job_to_values
from ..model.language import tr
from ..model.manifest import Manifest, Shard
from ..model.watch import Watch
from ..processes.cluster import join_cluster
from ..processes.pool import Workers
from ..records.example import Features
from .companions import companion_files, write_problems
from .destination import Destination
from .plan import Plan, make_plan
from .report import Refused, Report, WrittenFile, report_of
from .stage import Stage
from .units import Encoding
from .writer import ShardWriter

_SPARE_BYTES = 20_000_000
_WORKER_CODE = f"{__package__}.units"


@contextmanager
def _workers_for(job: Job, watch: Watch, *shared: Path) -> Iterator[Workers]:
    try:
        with Workers(watch) as workers, ExitStack() as stack:
            if job.scheduler:
                stack.enter_context(join_cluster(workers, job.scheduler, [job.image_folder, *shared]))
            yield workers
    except OSError as error:
        raise from_os_error(error) from error


def _read(job: Job, workers: Workers, watch: Watch) -> Dataset:
    listing = list_images(job, watch)
    if len(listing.images) > FEW_IMAGES and not (job.count and job.count <= FEW_IMAGES):
        workers.start(job.workers, _WORKER_CODE)  # They get ready while the labels are read.
    return read_labels(job, watch, listing)


def _judged(job: Job, checked: Checked) -> tuple[Report, Plan]:
    """Raises Refused if the job must write nothing."""
    plan, problems = make_plan(job, checked.dataset.task, checked.facts), checked.dataset.problems
    problems.extend(plan.problems)
    report = report_of(checked, plan)
    decided = sum(len(places) for code, places in problems.groups().items() if code in ("left-out", "box-left-out"))
    faults = problems.count("skipped", "dropped", "repaired") - decided
    if not report.written:
        cause = checked.likely_cause() or (
            tr("Everything was left out.")
            if report.total
            else tr("The labels, or the slice taken of them, name no image.")
        )
        refusal = Refused(
            tr("Nothing can be written from {folder}. {cause}", folder=job.images, cause=cause), "nothing-to-write"
        )
    elif job.strict and faults:
        refusal = Refused(
            tr("Strict mode: {count:thing|things} would be skipped, dropped or repaired.", count=faults),
            "strict-tripped",
        )
    else:
        return report, plan
    refusal.report = report
    raise refusal


def run_check(job: Job, watch: Watch) -> Report:
    with _workers_for(job, watch) as workers:
        return _judged(job, check_images(job, _read(job, workers, watch), workers, watch))[0]


def run_preview(job: Job, watch: Watch) -> Checked:
    """Offers the dataset as soon as its labels are read, for thumbnails, and then checks its images."""
    with _workers_for(job, watch) as workers:
        watch.offer(dataset := read_for_preview(job, watch))
        dataset.lines = dataset.lines.take([])  # The caller has them now.
        return check_images(job, dataset, workers, watch)


def run_conversion(job: Job, dataset: Dataset | None, watch: Watch) -> Report:
    """With a previewed `dataset`, those very labels are written, whatever their files hold by now."""
    destination = Destination(job)
    try:
        with Stage(destination) as stage, _workers_for(job, watch, stage.scratch) as workers:
            destination.require_room()
            checked = check_images(job, dataset or _read(job, workers, watch), workers, watch, stage.scratch)
            try:
                return _write(job, checked, destination, stage, workers, watch)
            except StudioError as error:
                if error.problem.code != "source-changed":
                    raise
            # The file's times did not show the change, so no remembered verdict can be trusted.
            with closing(VerdictCache(job.image_folder)) as cache:
                cache.forget()
            checked = check_images(job, checked.dataset, workers, watch, stage.scratch)
            return _write(replace(job, resume=True), checked, destination, stage, workers, watch)
    except OSError as error:
        raise from_os_error(error) from error


def _encoding(job: Job, checked: Checked, layout: str) -> Encoding:
    charset = (
        read_charset(Path(job.charset))
        if job.charset
        else {character: code for code, character in enumerate(sorted(checked.facts.characters))}
    )
    if job.pad_text:
        charset.setdefault(NULL_CHARACTER, max(charset.values()) + 1)
    return Encoding(
        layout, Shaping.of(job), job.compression, job.rename_keys, charset if layout == "ocr" else {}, job.pad_text
    )


def _example(checked: Checked, encoding: Encoding) -> Features:
    """A record like those to be written, with a few bytes for its picture. Raises UsageError for a bad new key."""
    entry = checked.dataset.entries[int(np.argmax(checked.facts["kept"]))]
    usual = encoding._replace(rename_keys={}).features(entry, b"", 1)
    keys = {
        *usual,
        *(f"image/object/{name}" for name in ("difficult", "is_crowd", "area") if encoding.layout == "detection"),
    }
    for key in encoding.rename_keys:
        if key not in keys:
            raise UsageError(tr("The records have no key “{key}”, only {keys}.", key=key, keys=", ".join(sorted(keys))))
    if len({encoding.rename_keys.get(key, key) for key in keys}) < len(keys):
        raise UsageError(tr("Two features would get the same key."))
    return encoding.features(entry, bytes(16) if encoding.shaping.raw else b"\xff\xd8\xff", 1)


def _require_space(job: Job, stage: Stage, plan: Plan, kept: dict[str, Shard]) -> None:
    needed = sum(shard.estimated_bytes for shard in plan.shards if shard.name not in kept)
    if job.compression != "none" and plan.layout == "raw":
        needed //= 4  # How well pixels compress is not known yet, and a guess must not forbid what would fit.
    if needed + _SPARE_BYTES > (free := shutil.disk_usage(stage.folder).free):
        message = tr(
            "The records need about {needed}, but only {free} is free.",
            needed=show_bytes(needed + _SPARE_BYTES),
            free=show_bytes(free),
        )
        raise StudioError(message, "disk-full", job.output)


def _write(
    job: Job, checked: Checked, destination: Destination, stage: Stage, workers: Workers, watch: Watch
) -> Report:
    dataset, (report, plan) = checked.dataset, _judged(job, checked)
    encoding = _encoding(job, checked, plan.layout)
    example = _example(checked, encoding)
    options = job_to_values(replace(job, output=None), destination.folder)
    problems_name = f"{destination.prefix}problems.csv"

    def describe(shards: list[Shard]) -> tuple[Manifest, dict[str, bytes]]:
        manifest = Manifest(
            task=dataset.task,
            layout=plan.layout,
            multi_label=dataset.multi_label,
            options=options,
            classes=dataset.classes,
            shards=shards,
            companions=[],
        )
        files = {
            destination.prefix + name: content
            for name, content in companion_files(job, checked, encoding, manifest, example).items()
        }
        others = [f"{shard.path}.idx" for shard in shards if job.index] + [problems_name] * bool(len(dataset.problems))
        return replace_struct(manifest, companions=[*files, *others]), files

    # Whatever is in the way should be said before the long part.
    names = [
        *describe([Shard(shard.name, shard.split, 0, 0, "") for shard in plan.shards])[0].file_names,
        destination.manifest_name,
    ]
    destination.require_room(names)
    writer = ShardWriter(job, dataset.entries.for_random_access(), encoding, stage, workers, watch)
    resuming = job.resume and destination.has_finished_shards()
    kept = stage.keep_only({shard.name: writer.fingerprint(shard) for shard in plan.shards if resuming}, watch)
    _require_space(job, stage, plan, kept)
    manifest, files = describe(writer.write(plan.shards, kept))
    if len(dataset.problems):
        write_problems(stage.new / problems_name, dataset.problems, watch)
    for name, content in (files | {destination.manifest_name: manifest.to_bytes()}).items():
        stage.add(name, content)
    watch.report("publish")
    report.backup = stage.publish(names, destination.require_room(names), job.backup)
    report.files = [
        WrittenFile(destination.folder / shard.path, shard.split, shard.records) for shard in manifest.shards
    ]
    report.verified, report.resumed_shards = True, len(kept)
    return report
