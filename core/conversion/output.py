"""From a checked dataset and its plan to published files."""

from dataclasses import replace
from itertools import chain
from pathlib import Path

from msgspec import UNSET, structs

from ..checking.check import CheckOutcome
from ..growing.sample_list import SAMPLE_LIST_NAME, cached_name, encode_sample_list
from ..images.cache import remember
from ..labels.label_map import read_charset, read_label_map
from ..layouts.encoder import RecordEncoder
from ..layouts.field import FieldOptions
from ..layouts.text_fields import NULL_CHARACTER
from ..model.earlier_ids import grown_charset
from ..model.errors import StudioError
from ..model.files import printable
from ..model.inputs import input_in_the_way, inputs_among, named_inputs, parsed_inputs
from ..model.job import Job
from ..model.job_file import job_to_values
from ..model.language import tr_lazy
from ..model.manifest import Manifest, Shard
from ..model.progress import Progress
from ..model.stage_options import TransformOptions, WriteOptions
from ..output.destination import Destination
from ..output.stage import Stage
from ..processes.pool import Workers
from ..tasks import LAYOUTS
from .plan import Plan
from .report import Report, WrittenFile
from .sidecars import sample_list, sidecar_files, write_problems
from .space import require_space
from .units import RecordSettings
from .writer import WritePass


def _field_options(outcome: CheckOutcome, transform: TransformOptions, options: WriteOptions) -> FieldOptions:
    if transform.charset:
        charset = read_charset(transform.charset)
    else:
        charset = grown_charset(outcome.checked.dataset.labels.classes.earlier, outcome.checked.sample_index.characters)
    if transform.pad_text:
        charset.setdefault(NULL_CHARACTER, max(charset.values()) + 1)
    return FieldOptions(
        rename_keys=options.rename_keys,
        multi_label=outcome.checked.dataset.labels.multi_label,
        charset=charset,
        pad_text=transform.pad_text,
        details=outcome.checked.dataset.details,
    )


def record_settings(
    outcome: CheckOutcome, plan: Plan, transform: TransformOptions, options: WriteOptions
) -> RecordSettings:
    """Raises UsageError for a renamed key that cannot be."""
    encoder = RecordEncoder.of(LAYOUTS[plan.layout], _field_options(outcome, transform, options))
    return RecordSettings(encoder, transform.resizing, options.compression)


def require_room(job: Job, destination: Destination, new_names: list[str]) -> list[str]:
    earlier = destination.require_room(new_names, may_replace=True)
    if earlier and not (job.overwrite or job.backup):
        message = tr_lazy(
            "The output exists. Replace it[[ (--overwrite, and --base to keep its splits and ids)]], or choose another name."
        )
        raise StudioError(message, "output-exists", destination.output)
    return earlier


def _blank_shards(plan: Plan) -> list[Shard]:
    return [Shard(path=shard.name, split=shard.split, records=0, bytes=0, xxh3_128="") for shard in plan.shards]


class _Output:
    """The files that describe a conversion's shards: the sidecar files, the list of problems and the manifest."""

    def __init__(self, job: Job, outcome: CheckOutcome, plan: Plan, report: Report, stage: Stage) -> None:
        self._job = job
        self._outcome = outcome
        self._plan = plan
        self._field_options = _field_options(outcome, TransformOptions.of(job), WriteOptions.of(job))
        self._problems = report.problems
        self._stage = stage
        self._prefix = stage.destination.prefix
        self._list_name = self._prefix + SAMPLE_LIST_NAME
        self._problems_name = f"{self._prefix}problems.csv"

    def names(self) -> list[str]:
        """Every file that the output will have, the manifest last."""
        manifest, _ = self._describe(_blank_shards(self._plan))
        return [*manifest.file_names, self._stage.destination.manifest_name]

    def inputs_that_stay(self, earlier: list[str]) -> set[str]:
        """The names of those `earlier` files that the job reads, such as the label map that an earlier run wrote.

        Raises StudioError if the output needs such a name for other content. One that the output needs as it is stays
        in the manifest's list, or the next run would find it in the way.
        """
        folder = self._stage.destination.folder
        inputs = chain(named_inputs(self._job), parsed_inputs(self._outcome.checked.dataset.labels))
        paths = inputs_among([folder / name for name in earlier], inputs)
        for path in paths:
            _, sidecars = self._describe(_blank_shards(self._plan))
            is_needed = path.name in self.names()
            if is_needed and path.read_bytes() != sidecars.get(path.name) and not self._has_our_ids(path):
                raise input_in_the_way(path)
        return {path.name for path in paths}

    def _has_our_ids(self, path: Path) -> bool:
        """Whether a file is a class list or character set that says what ours would, however it is laid out."""
        if path.name.endswith("charset.txt"):
            return read_charset(path) == self._field_options.charset
        classes = self._outcome.checked.dataset.classes
        return path.suffix in (".txt", ".pbtxt") and read_label_map(path, classes) == classes

    def add_to_stage(self, shards: list[Shard], progress: Progress) -> None:
        manifest, sidecars = self._describe(shards)
        if len(self._problems):
            write_problems(self._stage.new / self._problems_name, self._problems, progress)
        for name, content in sidecars.items():
            self._stage.add(name, content)
        samples = encode_sample_list(sample_list(self._outcome.checked, self._plan, shards))
        if self._job.base:
            self._stage.add(self._list_name, samples)
        else:
            remember(cached_name(shard.xxh3_128 for shard in shards), samples)
        self._stage.add(self._stage.destination.manifest_name, manifest.to_bytes())

    def _describe(self, shards: list[Shard]) -> tuple[Manifest, dict[str, bytes]]:
        checked = self._outcome.checked
        manifest = Manifest(
            task=checked.dataset.task.name,
            layout=self._plan.layout,
            multi_label=checked.dataset.labels.multi_label,
            options=job_to_values(replace(self._job, output=None), self._stage.destination.folder, printable),
            classes=checked.dataset.classes,
            shards=shards,
            companions=[],
            details=checked.dataset.details or UNSET,
        )
        shared_size = checked.sample_index.shared_size()
        sidecars = sidecar_files(manifest, self._field_options, WriteOptions.of(self._job), shared_size)
        sidecars = {self._prefix + name: content for name, content in sidecars.items()}
        names = [*sidecars, self._list_name] if self._job.base else list(sidecars)
        if self._job.index:
            names += [f"{shard.path}.idx" for shard in shards]
        if len(self._problems):
            names.append(self._problems_name)
        return structs.replace(manifest, companions=names), sidecars


def write_output(
    job: Job, outcome: CheckOutcome, plan: Plan, report: Report, stage: Stage, workers: Workers, progress: Progress
) -> Report:
    """Write, read back and publish. The whole job is needed here, because the manifest records it."""
    destination = stage.destination
    settings = record_settings(outcome, plan, TransformOptions.of(job), WriteOptions.of(job))
    output = _Output(job, outcome, plan, report, stage)
    names = output.names()
    earlier = require_room(job, destination, names)  # Whatever is in the way should be said before the long part.
    staying = output.inputs_that_stay(earlier)

    write_pass = WritePass(
        outcome,
        settings,
        stage=stage,
        workers=workers,
        progress=progress,
        index_files=job.index,
        on_one_machine=not job.scheduler,
    )
    resumable = plan.shards if job.resume and destination.has_finished_shards() else []
    kept = stage.keep_only({shard.name: write_pass.fingerprint(shard) for shard in resumable}, progress)
    needed_bytes = sum(shard.estimated_bytes for shard in plan.shards if shard.name not in kept)
    require_space(stage, needed_bytes, may_shrink=settings.compression != "none" and settings.resizing.raw)
    shards = write_pass.write(plan.shards, kept)
    workers.stop()  # Listing a million samples takes as much memory as they have.
    output.add_to_stage(shards, progress)

    progress.report("publish")
    new = [name for name in names if name not in staying]
    old = [name for name in require_room(job, destination, names) if name not in staying]
    backup = stage.publish(new, old, job.backup)
    files = [WrittenFile(destination.folder / shard.path, shard.split, shard.records) for shard in shards]
    return replace(report, verified=True, files=files, resumed_shards=len(kept), backup=backup)
