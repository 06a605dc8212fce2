"""Where a job's files go, and which files there it may replace."""

import os
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from ..model.errors import StudioError, UsageError
from ..model.job import Job
from ..model.language import tr_lazy
from ..model.manifest import MANIFEST_NAME, read_manifest


class Destination:
    """A folder; or one file, whose companions then start with its name."""

    def __init__(self, job: Job) -> None:
        if job.output is None:
            raise UsageError(tr_lazy("Say where the records should go (-o)."))
        self._job, self.output = job, Path(job.output)
        self.folder = self.output.parent if job.single_file else self.output
        self.prefix = f"{self.output.stem}." if job.single_file else ""
        self.manifest_name = self.prefix + MANIFEST_NAME
        self.label = self.output.stem if job.single_file else self.output.name
        # Files move into place by renaming, which works only within one file system.
        real = self.folder.resolve()
        inside = job.single_file or os.path.ismount(real) or (real.is_dir() and not os.access(real.parent, os.W_OK))
        name = self.prefix if job.single_file else "" if inside else f"{real.name}."
        self.stage = (real if inside else real.parent) / f".{name}{'file-' * job.single_file}stage"

    def has_finished_shards(self) -> bool:
        return any((self.stage / "finished").glob("*.json"))

    def unused_output(self) -> Path:
        """The first of name-2, name-3 and so on at which nothing stands, not even one file's splits."""
        stem, suffix = (self.output.stem, self.output.suffix) if self._job.single_file else (self.output.name, "")
        names = (self.output.with_name(f"{stem}-{number}{suffix}") for number in count(2))
        return next(
            path for path in names if not (path.exists() or path.with_name(f"{path.stem}.{MANIFEST_NAME}").exists())
        )

    def earlier_files(self) -> list[str]:
        """What stands there from an earlier run, and would be replaced."""
        manifest = read_manifest(self.folder / self.manifest_name)
        names = [self.manifest_name, *manifest.file_names] if manifest else []
        if manifest and self._job.single_file:  # x.record and x.tfrecord share their companions, not their shards.
            others = {shard.path for shard in manifest.shards if not shard.path.endswith(self.output.suffix)}
            names = [name for name in names if name not in others]
        if self._job.single_file:
            names.append(self.output.name)
        return [name for name in dict.fromkeys(names) if os.path.lexists(self.folder / name)]

    def require_room(self, new_names: Iterable[str] = ()) -> list[str]:
        """The files to set aside. Raises StudioError if the job may not write `new_names` here."""
        job = self._job
        if self.output.exists() and self.output.is_dir() == job.single_file:
            message = (
                tr_lazy("A folder has this name.")
                if job.single_file
                else tr_lazy("A file has this name. To write one file, end the name with .tfrecord.")
            )
            raise StudioError(message, "output-exists", self.output)
        earlier = self.earlier_files()
        if earlier and not (job.overwrite or job.backup):
            raise StudioError(
                tr_lazy("The output exists. Replace it (--overwrite), or choose another name."),
                "output-exists",
                self.output,
            )
        sources = {path.resolve() for path in job.label_paths}
        for name in [*new_names, *earlier]:
            path = self.folder / name
            if os.path.lexists(path) and (name not in earlier or path.is_dir() or path.resolve() in sources):
                message = tr_lazy(
                    "This file is in the way, and is not from an earlier conversion. Move it, or choose another output."
                )
                raise StudioError(message, "output-exists", path)
        return earlier
