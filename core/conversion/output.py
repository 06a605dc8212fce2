"""From a checked dataset and its plan to published files."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
from msgspec.structs import replace as replace_struct

from ..checking.check import Checked
from ..labels.label_map import NULL_CHARACTER, read_charset
from ..model.errors import StudioError, UsageError
from ..model.files import show_bytes
from ..model.job import Job
from ..model.job_file import job_to_values
from ..model.language import tr_lazy
from ..model.manifest import Manifest, Shard
from ..model.progress import Progress
from ..model.stage_options import resize_options
from ..processes.pool import Workers
from ..records.example import Features
from .plan import Plan
from .report import Report, WrittenFile, report_of
from .sidecars import sidecar_files, write_problems
from .stage import Stage
from .units import RecordEncoder
from .writer import ShardWriter

_SPARE_BYTES = 20_000_000


def encoder_for(job: Job, checked: Checked, layout: str) -> RecordEncoder:
    charset = (
        read_charset(Path(job.charset))
        if job.charset
        else {character: code for code, character in enumerate(sorted(checked.sample_index.characters))}
    )
    if job.pad_text:
        charset.setdefault(NULL_CHARACTER, max(charset.values()) + 1)
    return RecordEncoder(
        layout,
        resize_options(job),
        job.compression,
        job.rename_keys,
        charset if layout == "ocr" else {},
        job.pad_text,
    )


def example_record(checked: Checked, encoder: RecordEncoder) -> Features:
    """A record like those to be written, with a few bytes for its image. Raises UsageError for a bad new key."""
    entry = checked.dataset.entries[int(np.argmax(checked.sample_index["kept"]))]
    usual = encoder._replace(rename_keys={}).features(entry, b"", 1)
    keys = {
        *usual,
        *(f"image/object/{name}" for name in ("difficult", "is_crowd", "area") if encoder.layout == "detection"),
    }
    for key in encoder.rename_keys:
        if key not in keys:
            raise UsageError(
                tr_lazy("The records have no key “{key}”, only {keys}.", key=key, keys=", ".join(sorted(keys)))
            )
    if len({encoder.rename_keys.get(key, key) for key in keys}) < len(keys):
        raise UsageError(tr_lazy("Two features would get the same key."))
    return encoder.features(entry, bytes(16) if encoder.resize_options.raw else b"\xff\xd8\xff", 1)


def _require_space(job: Job, stage: Stage, plan: Plan, kept: dict[str, Shard]) -> None:
    needed = sum(shard.estimated_bytes for shard in plan.shards if shard.name not in kept)
    if job.compression != "none" and plan.layout == "raw":
        needed //= 4  # How well pixels compress is not known yet, and a guess must not forbid what would fit.
    if needed + _SPARE_BYTES > (free := shutil.disk_usage(stage.folder).free):
        message = tr_lazy(
            "The records need about {needed}, but only {free} is free.",
            needed=show_bytes(needed + _SPARE_BYTES),
            free=show_bytes(free),
        )
        raise StudioError(message, "disk-full", job.output)


def write_output(job: Job, checked: Checked, plan: Plan, stage: Stage, workers: Workers, progress: Progress) -> Report:
    dataset, destination, report = checked.dataset, stage.destination, report_of(checked, plan)
    encoder = encoder_for(job, checked, plan.layout)
    example = example_record(checked, encoder)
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
            for name, content in sidecar_files(job, checked, encoder, manifest, example).items()
        }
        others = [f"{shard.path}.idx" for shard in shards if job.index] + [problems_name] * bool(len(dataset.problems))
        return replace_struct(manifest, companions=[*files, *others]), files

    # Whatever is in the way should be said before the long part.
    names = [
        *describe([Shard(shard.name, shard.split, 0, 0, "") for shard in plan.shards])[0].file_names,
        destination.manifest_name,
    ]
    destination.require_room(names)
    writer = ShardWriter(job, dataset.entries.for_random_access(), encoder, stage, workers, progress)
    resuming = job.resume and destination.has_finished_shards()
    kept = stage.keep_only({shard.name: writer.fingerprint(shard) for shard in plan.shards if resuming}, progress)
    _require_space(job, stage, plan, kept)
    manifest, files = describe(writer.write(plan.shards, kept))
    if len(dataset.problems):
        write_problems(stage.new / problems_name, dataset.problems, progress)
    for name, content in (files | {destination.manifest_name: manifest.to_bytes()}).items():
        stage.add(name, content)
    progress.report("publish")
    report.backup = stage.publish(names, destination.require_room(names), job.backup)
    report.files = [
        WrittenFile(destination.folder / shard.path, shard.split, shard.records) for shard in manifest.shards
    ]
    report.verified, report.resumed_shards = True, len(kept)
    return report
