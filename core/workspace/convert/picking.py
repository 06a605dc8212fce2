"""What the user means by a picked, typed or dropped path."""

import os
from pathlib import Path

from ...model.disk import is_zip, may_be_folder, on_disk
from ...model.errors import NO_IMAGES, StudioError
from ...model.job import Job
from ..paths import holds_targets, image_folder_for, is_archive, is_image_file, is_labels
from .choices import Choices
from .keeping.dataset_key import real_path, real_paths
from .keeping.sessions import Sessions
from .keeping.store import EditStore


def _are_nested(one: Path, other: Path) -> bool:
    """Unlike `disk.are_nested`, it opens no archive, which could hold up the window or fail."""
    first = Path(real_path(one))
    second = Path(real_path(other))
    return first.is_relative_to(second) or second.is_relative_to(first)


def _as_folder(path: Path | None) -> Path | None:
    """An image stands for its folder. Any other file stays as it is, and is refused with the reason."""
    return path.parent if path and os.path.isfile(path) and is_image_file(path) else path


def lacks_images(job: Job | None, error: StudioError | None) -> bool:
    """Whether the user must choose another image folder before any labels can help."""
    if job is None or not may_be_folder(job.images):
        return True
    if error is None:
        return False
    problem = error.problem
    return problem.says(NO_IMAGES) or (problem.code == "archive-refused" and problem.file == str(job.images))


class Picking:
    """Turns picks into an image folder with its labels, and opens them."""

    def __init__(self, choices: Choices, sessions: Sessions, store: EditStore) -> None:
        self._choices = choices
        self._sessions = sessions
        self._store = store
        self._guessed_folder: Path | None = None

    @property
    def folder_is_guessed(self) -> bool:
        job = self._choices.job
        return job is not None and job.image_folder == self._guessed_folder

    def forget_guess(self) -> None:
        self._guessed_folder = None

    def choose(self, images: Path | None, labels: list[Path]) -> None:
        self.forget_guess()
        self._sessions.open(_as_folder(images), labels)

    def choose_folder(self, images: Path | None) -> None:
        images = _as_folder(images)
        labels = list(self._choices.values.label_paths)
        if images and self.folder_is_guessed and _are_nested(images, self._choices.values.image_folder):
            self._sessions.keep_options_for_next()
        elif images and may_be_folder(images) and self._are_of_another_folder(labels, images):
            labels = []
        if images and not labels:
            labels = self._sessions.labels_picked_for(images) or self._labels_edited_with(images)
        self.choose(images, labels)

    def choose_labels(self, labels: list[Path], images: Path | None) -> None:
        can_guess = labels and os.path.exists(on_disk(labels[0])) and (is_zip(labels[0]) or not is_archive(labels[0]))
        if can_guess and (images is None or self.folder_is_guessed):
            images = self._guessed_folder = self._guess_folder(labels)
        self._sessions.open(images, labels)

    def take_dropped(self, paths: list[Path]) -> None:
        paths = list(dict.fromkeys(path.parent if is_image_file(path) else path for path in paths))
        labels = [path for path in paths if is_labels(path) and not is_archive(path)]
        labels += self._targets_among(paths)
        folders = [path for path in paths if path not in labels]
        archives = list(filter(is_archive, folders))
        if len(folders) == 2 and archives:  # One has the images, and an archive has their labels.
            images = max(folders, key=lambda path: (path not in archives, path.stat().st_size))
            self.choose(images, labels + [path for path in archives if path != images])
        elif archives:
            self.choose(archives[0], labels)
        elif folders:
            self.choose(Path(os.path.commonpath(folders)), labels)
        else:
            job = self._choices.job
            self.choose_labels(labels, job.image_folder if job else None)

    def _targets_among(self, paths: list[Path]) -> list[Path]:
        """The folders of masks or targets. They count only beside the images that are dropped with them, or are open."""
        targets = list(filter(holds_targets, paths))
        others = [path for path in paths if path not in targets]
        job = self._choices.job
        if not others and job and job.image_folder not in targets:
            others = [job.image_folder]
        return (
            targets
            if len(others) == 1 and others[0].is_dir() and all(path.parent == others[0].parent for path in targets)
            else []
        )

    def _labels_edited_with(self, images: Path) -> list[Path]:
        """The labels under the latest kept edits of this folder, unless it is open already."""
        job = self._choices.job
        if job and real_path(job.image_folder) == real_path(images):
            return []
        kept = next((kept for kept in self._store.datasets() if kept.key.images == real_path(images)), None)
        return list(kept.labels) if kept and all(os.path.exists(on_disk(path)) for path in kept.labels) else []

    def _guess_folder(self, labels: list[Path]) -> Path:
        """The folder with which these labels were edited, since edits name images by their paths in it."""
        wanted = real_paths(labels)
        for kept in self._store.datasets():
            if wanted in (kept.key.labels, kept.key.picked) and may_be_folder(kept.images):
                return kept.images
        folders = [image_folder_for(path) for path in labels if path.drive == labels[0].drive]
        return Path(os.path.commonpath(folders))

    def _are_of_another_folder(self, labels: list[Path], images: Path) -> bool:
        """Whether the labels have named another folder's images, and did not merely wait there for this folder."""
        earlier = self._sessions.folder_that_fitted(labels)
        if not labels or earlier is None or str(earlier) == real_path(images):
            return False
        if not os.path.exists(on_disk(labels[0])):
            return True
        beside_labels = image_folder_for(labels[0])
        return _are_nested(earlier, beside_labels) or not _are_nested(images, beside_labels)
