"""How long work reports progress and learns that it should stop."""

import time
from collections.abc import Callable
from threading import Event
from typing import NamedTuple

from .errors import Cancelled
from .language import N_, tr_lazy

STAGES = {
    "read": N_("Reading labels"),
    "check": N_("Checking images"),
    "edit": N_("Applying the edits"),
    "measure": N_("Measuring images"),
    "group": N_("Grouping near-duplicates"),
    "confirm": N_("Comparing likely copies"),
    "download": N_("Downloading the model"),
    "load": N_("Starting the model"),
    "features": N_("Looking at images with the model"),
    "rank": N_("Ranking the labels"),
    "base": N_("Reading the earlier records"),
    "write": N_("Writing and verifying"),
    "problems": N_("Listing the problems"),
    "save-labels": N_("Saving the labels"),
    "compare-labels": N_("Verifying the labels"),
    "publish": N_("Finishing"),
    "index": N_("Indexing records"),
    "audit": N_("Auditing records"),
    "compare": N_("Comparing"),
    "export": N_("Exporting"),
    "repair": N_("Repairing"),
    "table": N_("Reading the features"),
    "table-load": N_("Building the table"),
    "classes": N_("Reading the classes"),
    "tensorflow": N_("Reading with TensorFlow"),
}
BYTE_STAGES = ("index", "download")
_SECONDS_BETWEEN_REPORTS = 0.1


class ProgressEvent(NamedTuple):
    """How far one of the `STAGES` has come.

    `total` is 0 while it is unknown. The `BYTE_STAGES` count bytes, the others samples, boxes, records or problems.
    """

    stage: str
    done: int
    total: int


class Progress:
    """Passes on progress about ten times a second, and raises Cancelled once `cancel` is set."""

    def __init__(
        self,
        progress: Callable[[ProgressEvent], object] | None = None,
        cancel: Event | None = None,
        partial: Callable[[object], object] | None = None,
    ) -> None:
        self._on_progress = progress
        self._on_partial_result = partial
        self._cancel = cancel
        self._last_stage = ""
        self._last_report_time = 0.0

    def stop_if_cancelled(self) -> None:
        if self._cancel and self._cancel.is_set():
            raise Cancelled(tr_lazy("Cancelled."), "cancelled")

    def report(self, stage: str, done: int = 0, total: int = 0) -> None:
        """Say how far the work has come. A stage's start and end are always passed on. Raises Cancelled."""
        self.stop_if_cancelled()
        if not self._on_progress:
            return
        now = time.monotonic()
        is_start = stage != self._last_stage
        is_end = total > 0 and done == total
        if is_start or is_end or now - self._last_report_time > _SECONDS_BETWEEN_REPORTS:
            self._last_stage = stage
            self._last_report_time = now
            self._on_progress(ProgressEvent(stage, done, total))

    def offer(self, partial_result: object) -> None:
        """Hand over something worth showing before the work has ended."""
        if self._on_partial_result:
            self._on_partial_result(partial_result)
