"""Keeping the filters and counts in step with the preview."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ...model.problem_list import ProblemList
from ..browsing.browsing import Browsing
from ..events import MainLoop
from .preview import Preview

if TYPE_CHECKING:
    from ...model.labels import Labels


def has_same_images(labels: Labels, earlier: Labels | None) -> bool:
    """Whether each index still means the same image, as far as can be told at once. The filters then stay."""
    return earlier is not None and len(labels) == len(earlier) and labels.is_same_set(earlier)


class DatasetBrowsing(Browsing):
    """The filters of the Convert tab."""

    def __init__(self, loop: MainLoop, preview: Preview) -> None:
        super().__init__(loop)
        self._preview = preview
        self._labels: Labels | None = None

    def follow_view(self) -> None:
        self._follow(with_splits=False)

    def follow_plan(self) -> None:
        """Take the splits, which only the plan knows if the job makes new ones."""
        self._follow(with_splits=True)

    def _follow(self, with_splits: bool) -> None:
        view = self._preview.view
        earlier = self._labels
        self._labels = None if view is None else view.labels
        if view is None:
            self.set_data(None, ProblemList(), same_images=False)
            return
        query = self.query
        self.set_data(
            view.sample_index,
            view.problems,
            splits=self._preview.splits if with_splits else None,
            edited=view.edited,
            found=view.found,
            same_images=has_same_images(view.labels, earlier),
        )
        if earlier is not None and view.labels.is_same_set(earlier) and self.query != query:
            # The labels were reloaded with more or fewer images, and the filters still hold.
            self._change(**vars(query))
