"""The Viewer tab's search, of the records that are open."""

from functools import partial

from ...model.findings import NEAR_DUPLICATES, QUALITY, WRONG_LABELS
from ..browsing.browsing import Browsing
from ..events import MainLoop
from ..finding import calls
from ..finding.calls import OpenSource
from ..finding.model_access import ModelAccess
from ..finding.search import Search
from .editing import RecordEditing
from .records import OpenRecords


class RecordSearch(Search):
    def __init__(
        self, loop: MainLoop, model: ModelAccess, browsing: Browsing, records: OpenRecords, editing: RecordEditing
    ) -> None:
        super().__init__(loop, model, browsing)
        self._records = records
        self._editing = editing

    @property
    def kinds(self) -> list[str]:
        view = self._records.view
        sample_index = self._records.sample_index
        if view is None or sample_index is None or not sample_index.image_hash.any():
            return []
        has_classes = len(sample_index.class_names) > 1 and bool(view.record_set.schema.task.edited_field)
        return [NEAR_DUPLICATES, QUALITY, *([WRONG_LABELS] if has_classes else [])]

    def find_similar(self, index: int, place: int | None) -> None:
        """The records still have the boxes that the user has deleted."""
        edited = self._editing.edited
        if edited and place is not None:
            place = [at for at, row in enumerate(edited.box_rows(index)) if edited.name_at(row) is not None][place]
        super().find_similar(index, place)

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
