"""Opening the earlier records that a job names as its base."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from ..images.cache import remembered
from ..labels.label_map import read_charset
from ..layouts.encoder import RecordEncoder
from ..layouts.field import FieldOptions
from ..model.errors import StudioError, as_studio_errors
from ..model.job import RECORD_SUFFIXES, Job
from ..model.job_file import job_from_values
from ..model.label_details import NO_DETAILS
from ..model.labels import EarlierIds
from ..model.language import tr_lazy
from ..model.manifest import MANIFEST_NAME, Manifest, read_manifest
from ..model.problem import Problem
from ..model.progress import Progress
from ..model.stage_options import resize_options
from ..model.transform import ResizeOptions
from ..recordset.finding import find_record_files, manifests_in
from ..tasks import LAYOUTS
from .base import Base, BaseFile
from .from_records import NO_NAME, survey_records
from .sample_list import SAMPLE_LIST_NAME, SampleList, cached_name, decode_sample_list

_GROUPING = ("group_pattern", "group_column")
_STORING = ("layout", "resize", "fit", "max_side", "quality", "levels", "rename_keys", "pad_text")
_OPTIONS_USED = (*_STORING, *_GROUPING, "split", "rename_classes", "add")


def _manifest_of(path: Path) -> tuple[Path, Manifest] | None:
    """The manifest of the output that a path is, or is a file of. One shard alone would say nothing of the other splits."""
    if path.suffix.lower() in RECORD_SUFFIXES:
        own = path.with_name(f"{path.stem}.{MANIFEST_NAME}")  # With several splits, no file has the output's name.
    else:
        own = path if path.name.endswith(MANIFEST_NAME) else path / MANIFEST_NAME
    if manifest := read_manifest(own):
        return own, manifest
    files = find_record_files(path)
    for manifest_path, manifest in manifests_in(files[0].parent, []):
        if set(files) <= {manifest_path.with_name(name) for name in manifest.file_names}:
            return manifest_path, manifest
    return None


def _sidecar(manifest_path: Path, manifest: Manifest, name: str) -> Path | None:
    name = manifest_path.name.removesuffix(MANIFEST_NAME) + name
    return manifest_path.with_name(name) if name in manifest.companions else None


def _listed_samples(path: Path | None, manifest: Manifest) -> SampleList | None:
    """The output's own list, or else the one that its conversion has left in the cache."""
    digests = [shard.xxh3_128 for shard in manifest.shards]
    stored = path.read_bytes() if path and path.is_file() else remembered(cached_name(digests))
    samples = decode_sample_list(stored or b"")
    return samples if samples and samples.shards == digests else None


def _encoder(manifest: Manifest, job: Job, charset: Mapping[str, int]) -> RecordEncoder:
    options = FieldOptions(
        rename_keys=job.rename_keys,
        multi_label=manifest.multi_label,
        charset=charset,
        pad_text=job.pad_text,
        details=manifest.details or NO_DETAILS,
    )
    return RecordEncoder.of(LAYOUTS[manifest.layout], options)


def _of_our_output(manifest_path: Path, manifest: Manifest, progress: Progress) -> Base:
    folder = manifest_path.parent
    shards = sorted(manifest.shards, key=lambda shard: shard.path)
    files = [BaseFile(folder / shard.path, shard.split, shard.records) for shard in shards]
    options = {name: value for name, value in manifest.options.items() if name in _OPTIONS_USED}
    job = job_from_values({"images": ".", **options}, folder)
    charset_path = _sidecar(manifest_path, manifest, "charset.txt")
    charset = read_charset(charset_path) if charset_path else {}
    list_path = _sidecar(manifest_path, manifest, SAMPLE_LIST_NAME)
    listed = _listed_samples(list_path, manifest)
    samples = listed or survey_records([file.path for file in files], progress).samples
    is_converted = "images" in manifest.options and manifest.layout in LAYOUTS  # And not rewritten.
    lost_list = tr_lazy("This list is gone or does not fit the earlier records, so those were read instead.")
    return Base(
        files=files,
        samples=samples,
        task=manifest.task,
        ids=EarlierIds(manifest.classes, samples.retired_ids, job.rename_classes, charset),
        shares=samples.shares if list_path and listed else job.split,
        stored_as=None if listed else resize_options(job),
        encoding=(_encoder(manifest, job, charset), resize_options(job)) if is_converted else None,
        problems=[Problem("manifest-mismatch", lost_list, file=str(list_path))] if list_path and not listed else [],
        added_sources=job.added_sources,
        grouping={name: getattr(job, name) for name in _GROUPING if getattr(job, name)},
    )


def _of_other_records(paths: list[Path], progress: Progress) -> Base:
    survey = survey_records(paths, progress)
    files = [BaseFile(path, *about) for path, about in zip(paths, survey.files, strict=True)]
    named_ids = {name: class_id for name, class_id in survey.class_ids.items() if name != NO_NAME}
    base = Base(files, survey.samples, "", EarlierIds(classes=named_ids), {}, ResizeOptions())
    if NO_NAME not in survey.class_ids:
        return base
    message = tr_lazy("The earlier records only number their classes. To keep the ids of names, give a label map.")
    return replace(base, problems=[Problem("guess-uncertain", message, file=str(paths[0]))])


def open_base(path: Path, progress: Progress) -> Base:
    """Raises StudioError if there are no such records, or if it cannot be told what they held."""
    try:
        with as_studio_errors():
            if found := _manifest_of(path):
                return _of_our_output(*found, progress)
            return _of_other_records(find_record_files(path), progress)
    except StudioError as error:
        problem = error.problem
        if problem.code in ("cancelled", "base-unusable"):
            raise
        message = tr_lazy("The earlier records[[ (--base)]] cannot be used. {problem}", problem=problem.unworded)
        raise StudioError(message, "base-unusable", problem.file) from error
