"""The Viewer tab's search, of the records that are open."""

from functools import partial

from ...model.findings import NEAR_DUPLICATES, QUALITY, WRONG_LABELS
from ..browsing.browsing import Browsing
from ..events import MainLoop
from ..finding import calls
from ..finding.calls import OpenSource
from ..finding.model_access import ModelAccess
from ..finding.search import Search
from .records import OpenRecords


class RecordSearch(Search):
    def __init__(self, loop: MainLoop, model: ModelAccess, browsing: Browsing, records: OpenRecords) -> None:
        super().__init__(loop, model, browsing)
        self._records = records

    @property
    def kinds(self) -> list[str]:
        view = self._records.view
        sample_index = self._records.sample_index
        if view is None or sample_index is None or not sample_index.image_hash.any():
            return []
        has_classes = len(sample_index.class_names) > 1 and bool(view.record_set.schema.task.edited_field)
        return [NEAR_DUPLICATES, QUALITY, *([WRONG_LABELS] if has_classes else [])]

    def forget(self) -> None:
        """Other records are searched only when the user asks again."""
        self.wanted = ()
        super().forget()

    def _source(self) -> OpenSource | None:
        view = self._records.view
        sample_index = self._records.sample_index
        if view is None or sample_index is None:
            return None
        return partial(calls.record_source, view.record_set, sample_index)
