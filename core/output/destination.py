"""Where an output's files go, and which files there it may replace."""

import os
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import Self

from ..model.errors import StudioError, UsageError
from ..model.files import require_no_link_loop
from ..model.journal import stage_beside, stage_inside, stage_of_file
from ..model.language import tr_lazy
from ..model.manifest import MANIFEST_NAME, read_manifest
from ..model.stage_options import WriteOptions


class Destination:
    """An output: a folder, or one file, whose sidecar files then start with `prefix`. `stage` is where it is made."""

    def __init__(self, output: Path, single_file: bool) -> None:
        self.output = output
        self.single_file = single_file
        self.folder = output.parent if single_file else output
        self.name = output.stem if single_file else output.name
        self.prefix = f"{output.stem}." if single_file else ""
        self.manifest_name = self.prefix + MANIFEST_NAME
        self.stage = self._stage_folder()

    @classmethod
    def of(cls, options: WriteOptions) -> Self:
        if options.output is None:
            raise UsageError(tr_lazy("Say where the records should go[[ (-o)]]."))
        return cls(options.output, options.single_file)

    def _stage_folder(self) -> Path:
        """Files move into place by renaming, which works only within one file system."""
        if self.single_file:
            return stage_of_file(self.output)
        folder = Path(os.path.realpath(self.folder))
        if os.path.ismount(folder) or (folder.is_dir() and not os.access(folder.parent, os.W_OK)):
            return stage_inside(folder)
        return stage_beside(folder)

    def require_usable_path(self) -> None:
        """Raise OSError for a loop of links, and UnicodeEncodeError for a file whose name no manifest can hold."""
        require_no_link_loop(self.output)
        if self.single_file:
            self.output.name.encode()

    def has_finished_shards(self) -> bool:
        return any((self.stage / "finished").glob("*.json"))

    def unused_output(self) -> Path:
        """The first of name-2, name-3 and so on at which nothing stands, not even one file's splits."""
        suffix = self.output.suffix if self.single_file else ""
        candidates = (self.output.with_name(f"{self.name}-{number}{suffix}") for number in count(2))
        return next(
            path
            for path in candidates
            if not path.exists() and not path.with_name(f"{path.stem}.{MANIFEST_NAME}").exists()
        )

    def earlier_files(self) -> list[str]:
        """The names of what stands there from an earlier conversion, and would be replaced."""
        manifest = read_manifest(self.folder / self.manifest_name)
        names = [self.manifest_name, *manifest.file_names] if manifest else []
        if manifest and self.single_file:  # x.record and x.tfrecord share their sidecar files, but not their shards.
            others = {shard.path for shard in manifest.shards if not shard.path.endswith(self.output.suffix)}
            names = [name for name in names if name not in others]
        if self.single_file:
            names.append(self.output.name)
        return [name for name in dict.fromkeys(names) if os.path.lexists(self.folder / name)]

    def require_room(self, new_names: Iterable[str], may_replace: bool) -> list[str]:
        """The names of the files to set aside. Raises StudioError if `new_names` may not be written here.

        Only what an earlier conversion wrote is ever replaced.
        """
        if self.single_file and self.output.is_dir():
            raise StudioError(tr_lazy("A folder has this name."), "output-exists", self.output)
        if not self.single_file and self.output.exists() and not self.output.is_dir():
            message = tr_lazy("A file has this name. To write one file, end the name with .tfrecord.")
            raise StudioError(message, "output-exists", self.output)
        earlier = self.earlier_files()
        if earlier and not may_replace:
            message = tr_lazy("The output exists. Replace it[[ (--overwrite)]], or choose another name.")
            raise StudioError(message, "output-exists", self.output)
        for name in [*new_names, *earlier]:
            path = self.folder / name
            if os.path.lexists(path) and (name not in earlier or path.is_dir()):
                message = tr_lazy(
                    "This file is in the way, and is not from an earlier conversion. Move it, or choose another output."
                )
                raise StudioError(message, "output-exists", path)
        return earlier
