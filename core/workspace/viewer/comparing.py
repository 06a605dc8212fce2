"""Comparing the open records with the images and labels that they were made from."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from ...model.errors import StudioError
from ...model.job import Job
from ..events import Event, MainLoop
from ..runner import Runner
from . import calls
from .records import OpenRecords

if TYPE_CHECKING:
    from ...inspection.compare import Comparison


class Comparing:
    """The latest `comparison`. `image_folder` and `label_paths` are the ones last compared, or else the manifest's."""

    def __init__(self, loop: MainLoop, records: OpenRecords) -> None:
        self.finished: Event[()] = Event()
        self.failed: Event[StudioError] = Event()
        self.runner = Runner(loop)
        self.image_folder: Path | None = None
        self.label_paths: list[Path] = []
        self.comparison: Comparison | None = None
        self._records = records

    def start(self, image_folder: Path, label_paths: list[Path]) -> None:
        """Without `label_paths`, the labels are looked for near the images."""
        view = self._records.view
        if view is None:
            return
        self.image_folder = image_folder
        self.label_paths = label_paths
        job = Job(image_folder, label_paths)
        self.runner.start(calls.compare, view.record_set, job, done=self._finish, failed=self.failed.emit)

    def take_sources_from_manifest(self) -> None:
        """Our own records have a manifest, which says where they came from."""
        view = self._records.view
        first_file = None if view is None else view.record_set.files[0]
        if first_file is None or first_file.manifest is None or "images" not in first_file.manifest.options:
            return
        folder = first_file.path.parent
        options = first_file.manifest.options
        self.image_folder = (folder / str(options["images"])).resolve()
        self.label_paths = [(folder / str(path)).resolve() for path in options.get("labels", [])]

    def reset(self) -> None:
        self.runner.cancel()
        self.image_folder = None
        self.label_paths = []
        self.comparison = None

    def _finish(self, comparison: Comparison) -> None:
        self.comparison = comparison
        self.finished.emit()
