"""Where corrected labels go, and the rules that keep them apart from the user's own files."""

import os
from collections.abc import Iterable, Iterator
from hashlib import file_digest
from pathlib import Path
from typing import NamedTuple, Self

from xxhash import xxh3_64

from ...labels.splits import SPLIT_WORDS
from ...model.disk import resolved
from ...model.errors import StudioError, UsageError
from ...model.files import require_no_link_loop
from ...model.inputs import dataset_inputs, named_inputs, require_not_input
from ...model.job import Job
from ...model.labels import Labels
from ...model.language import Message, tr_lazy
from ...output.destination import Destination
from ...tasks.spec import TaskSpec
from .formats import SAVE_FORMATS, SaveFormat, formats_for, why_not_savable

MARKER_NAME = ".saved-labels"  # It has the fingerprint of a folder that we have made. No other is ever replaced.
_NOT_THE_USERS = (MARKER_NAME, ".DS_Store", "Thumbs.db", "desktop.ini")
_SAVED_SUFFIXES = (".json", ".xml", ".txt", ".csv", ".yaml", ".pbtxt")
_OTHER_LABEL_SUFFIXES = (".tsv", ".xlsx", ".jsonl", ".yml")


def fingerprint(root: Path, stage: Path | None = None) -> str:
    """A hash of the names and contents of a folder's files, but for those in our `stage`."""
    digest = xxh3_64()
    for folder, folder_names, file_names in os.walk(root):
        folder_names[:] = sorted(name for name in folder_names if Path(folder, name) != stage)
        for name in [*folder_names, *sorted(name for name in file_names if name not in _NOT_THE_USERS)]:
            path = Path(folder, name)
            digest.update(os.fsencode(path.relative_to(root).as_posix()) + b"\0")
            if path.is_file() and not path.is_symlink():
                with path.open("rb") as file:
                    digest.update(file_digest(file, xxh3_64).digest())
    return digest.hexdigest()


def _holds_other_files() -> Message:
    return tr_lazy("This folder holds other files than saved labels. Choose a new or empty folder.")


def only_one_source() -> Message:
    """Saved labels name their images by their paths in one folder."""
    return tr_lazy("Labels can be saved for one source only. Convert, and export the records to get all in one set.")


def _folders_with_listed_splits(labels: Labels) -> Iterator[Path]:
    """The folder of a data.yaml whose splits are lists, since its label files are then looked for all over it."""
    for path in labels.detected.labels.paths:
        if path.is_file() and any(path.with_name(f"{word}.txt").is_file() for word in SPLIT_WORDS):
            yield path.parent


class Target(NamedTuple):
    """A path to save to, and the name of the format."""

    path: Path
    format_name: str

    @classmethod
    def of(cls, path: Path, format_name: str | None) -> Self:
        """Without a format, the path's ending says which. Raises UsageError."""
        suffix = path.suffix.lower()
        format_name = format_name or next((one.name for one in SAVE_FORMATS.values() if one.suffix == suffix), None)
        if format_name is None:
            raise UsageError(f"Say in which format to save the labels (--save-format {'|'.join(SAVE_FORMATS)}).")
        if format_name not in SAVE_FORMATS:
            raise UsageError(f"--save-format takes {', '.join(SAVE_FORMATS)}, not “{format_name}”.")
        target = cls(path, format_name)
        if suffix in _OTHER_LABEL_SUFFIXES + _SAVED_SUFFIXES and not target.is_file:
            title = tr_lazy(target.format.title)
            if target.format.suffix:
                message = tr_lazy("The name of a {format} file ends in {end}.", format=title, end=target.format.suffix)
            else:
                message = tr_lazy("{format} has a file for each image. Name a folder.", format=title)
            raise UsageError(message, file=path)
        return target

    @property
    def format(self) -> SaveFormat:
        return SAVE_FORMATS[self.format_name]

    @property
    def is_file(self) -> bool:
        return self.path.suffix.lower() == self.format.suffix

    @property
    def destination(self) -> Destination:
        return Destination(self.path, single_file=self.is_file)

    def require_fit(self, task: TaskSpec) -> None:
        """Raises UsageError if the format cannot hold the task's labels."""
        if reason := why_not_savable(task):
            raise UsageError(reason)
        if not self.format.fits(task):
            names = ", ".join(one.name for one in formats_for(task))
            raise UsageError(f"Labels for {task.name} can be saved as {names}, not as {self.format_name}.")

    def require_usable(self, job: Job, labels: Labels | None = None) -> None:
        """Raises StudioError if the path is, holds or would mix with an input, as far as that can be told at once."""
        if job.add:
            raise UsageError(only_one_source())
        require_no_link_loop(self.path)
        found = labels.detected.labels.paths if labels else ()
        label_paths = [*job.label_paths, *found]
        inputs = [job.image_folder, *named_inputs(job), *found]
        require_not_input(self.path, inputs)
        if any(resolved(path).is_relative_to(resolved(self.path)) for path in inputs):
            raise self._holds_inputs()
        self._require_outside(path for path in label_paths if path.is_dir() and path != job.image_folder)
        # An image folder may be a dataset's top folder. Until labels are found, a file may yet turn out to be beside them.
        label_parents = {resolved(path if path == job.image_folder else path.parent) for path in label_paths}
        may_be_beside_labels = resolved(self.path.parent) in label_parents or not (labels or label_paths)
        if not (self.is_file and may_be_beside_labels):
            self._require_outside([job.image_folder])

    def require_apart_from(self, labels: Labels) -> None:
        """Like `require_usable`, but it looks at each file that the labels were read from, and at each image."""
        from ...labels.formats import FORMATS  # Late, since the window has no need of the readers.

        if FORMATS[labels.detected.labels.format].file_suffix and not self.is_file:
            folders = {os.path.dirname(row.file) for row in labels.rows if row.file}
            self._require_outside(Path(labels.label_folder, folder) for folder in folders)
            self._require_outside(_folders_with_listed_splits(labels))
        if self.is_file:
            require_not_input(self.path, dataset_inputs(labels))
        elif self.existing_names():
            prefix = os.path.join(resolved(self.path), "")
            if any(os.path.realpath(path).startswith(prefix) for path in dataset_inputs(labels)):
                raise self._holds_inputs()

    def existing_names(self) -> list[str]:
        """What saving would replace, by its names in the destination's folder."""
        if self.is_file or not self.path.is_dir():
            return [self.path.name] if os.path.lexists(self.path) else []
        stage = self.destination.stage  # It lies inside the folder if it cannot lie beside it.
        return sorted(path.name for path in resolved(self.path).iterdir() if path != stage)

    def require_room(self, may_replace: bool) -> None:
        """Raises StudioError if something stands at the path. With `may_replace`, a file or saved labels make way."""
        if not self.existing_names():
            return
        if self.is_file == self.path.is_dir():
            message = tr_lazy("A folder has this name.") if self.is_file else tr_lazy("A file has this name.")
        elif not self.is_file and not (self.path / MARKER_NAME).is_file():
            message = _holds_other_files()
        elif not may_replace:
            message = tr_lazy("The output exists. Replace it[[ (--overwrite)]], or choose another name.")
        else:
            return
        raise StudioError(message, "output-exists", self.path)

    def require_only_saved_labels(self) -> None:
        """Raises StudioError if the user has added or changed anything in a folder that would be replaced."""
        if self.is_file or not self.existing_names():
            return
        if (self.path / MARKER_NAME).read_bytes() != fingerprint(self.path, self.destination.stage).encode():
            raise StudioError(_holds_other_files(), "output-exists", self.path)

    def _holds_inputs(self) -> StudioError:
        message = tr_lazy("This folder holds images or labels that are read. Choose a new or empty folder.")
        return StudioError(message, "output-exists", self.path)

    def _require_outside(self, folders: Iterable[Path]) -> None:
        output = resolved(self.path)
        for folder in folders:
            if output.is_relative_to(resolved(folder)):
                message = tr_lazy(
                    "The saved labels would mix with the files in {folder}. Choose a place outside it.", folder=folder
                )
                raise StudioError(message, "output-exists", self.path)
