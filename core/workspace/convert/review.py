"""The review of a dataset's doubtful labels. Its answers are ordinary edits, and its verdicts are read from the edits."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ..finding.review import LEFT_OUT, Review, Verdict
from .editing import Editing
from .preview import Preview
from .search import DatasetSearch

if TYPE_CHECKING:
    from ...dataset import Dataset
    from .dataset_view import DatasetView


class DatasetReview(Review):
    """So an undo, or an edit that is made elsewhere, shows here too."""

    def __init__(self, search: DatasetSearch, preview: Preview, editing: Editing) -> None:
        super().__init__(search)
        self._dataset_search = search
        self._preview = preview
        self._editing = editing
        self._followed: Dataset | None = None
        self._rows_by_image: dict[int, list[int]] = {}

    @property
    def _view(self) -> DatasetView:
        assert self._preview.view is not None  # There are suspects.
        return self._preview.view

    def place_of(self, row: int) -> tuple[int | None, int | None]:
        index = self._view.dataset.index_of(self.suspects[row].number)
        position = self._position(row)
        if index is None or position is None:
            return index, None
        positions = self._view.editable_positions(index)
        return index, positions.index(position) if position in positions else None

    def class_ids(self) -> dict[str, int]:
        return self._view.classes

    def change_class(self, row: int, name: str) -> None:
        self._bring_back(row)
        index, place = self.place_of(row)
        verdict = self.verdict(row)
        if index is None or verdict == LEFT_OUT:
            return
        present = verdict.class_name or self.suspects[row].class_name
        if place is not None:
            self._editing.relabel_boxes([index], [place], name)
        elif self._view.labels.multi_label:
            names = [name if own == present else own for own in self._classes(index)]
            self._editing.set_classes(self._view.ref_of(index), names if name in names else [*names, name])
        else:
            self._editing.relabel([index], name)
        self.follow_view()

    def keep(self, row: int) -> None:
        """Whatever was done to the label is taken back."""
        self._bring_back(row)
        if self.verdict(row).kind == "changed":
            self.change_class(row, self.suspects[row].class_name)
        if row not in self._edited:
            super().keep(row)

    def leave_out(self, row: int) -> None:
        """Delete the box, or leave out the whole image if the label is its class."""
        index, place = self.place_of(row)
        if index is None or self.verdict(row) == LEFT_OUT:
            return
        if place is None:
            self._editing.leave_out([index])
        else:
            self._editing.delete_boxes([index], [place])
        self.follow_view()

    def follow_view(self) -> None:
        """Look again at the labels of the images that an edit has touched."""
        import numpy as np

        earlier = self._followed
        if not self.suspects or earlier is None or self._view.dataset is earlier:
            return
        dataset = self._followed = self._view.dataset
        images: Iterable[int] = self._rows_by_image
        if dataset.added == earlier.added:
            touched = np.union1d(dataset.changed_since(earlier), np.flatnonzero(dataset.left_out != earlier.left_out))
            images = self._rows_by_image.keys() & dataset.images_of(touched).tolist()
        verdicts = {row: self._edited_verdict(row) for image in images for row in self._rows_by_image[image]}
        self._take_verdicts(verdicts)

    def take_suspects(self) -> None:
        self._followed = self._dataset_search.ranked
        self._rows_by_image = {}
        for row, suspect in enumerate(self._search.suspects or ()):
            self._rows_by_image.setdefault(suspect.number, []).append(row)
        super().take_suspects()
        self.follow_view()  # The user may have made edits while the model was at work.

    def _bring_back(self, row: int) -> None:
        from .sample_boxes import SampleBoxes

        suspect = self.suspects[row]
        index = self._view.dataset.index_of(suspect.number)
        ranked = self._dataset_search.ranked
        if index is None or ranked is None or self.verdict(row) != LEFT_OUT:
            return
        if self._view.dataset.left_out[index]:
            self._editing.bring_back([index])
        if suspect.box is not None and self._position(row) is None:
            self._editing.bring_back_box(self._view.ref_of(index), SampleBoxes(ranked, suspect.number), suspect.box)
        self.follow_view()

    def _position(self, row: int) -> int | None:
        """Where a suspect's box is now among all that its image has."""
        from .sample_boxes import SampleBoxes

        suspect = self.suspects[row]
        ranked = self._dataset_search.ranked
        if suspect.box is None or ranked is None:
            return None
        return SampleBoxes(self._view.dataset, suspect.number).position_of(
            SampleBoxes(ranked, suspect.number), suspect.box
        )

    def _classes(self, index: int) -> list[str]:
        return [label.title for label in self._view.sample(index).classes]

    def _edited_verdict(self, row: int) -> Verdict | None:
        suspect = self.suspects[row]
        index, place = self.place_of(row)
        if index is None or self._view.dataset.left_out[index] or (suspect.box is not None and place is None):
            return LEFT_OUT
        names = self._classes(index) if place is None else [self._view.sample(index).boxes[place].title]
        if suspect.class_name in names:
            return None
        if not names:
            return LEFT_OUT
        return Verdict("changed", suspect.suggestion if suspect.suggestion in names else self._newest(row, names))

    def _newest(self, row: int, names: list[str]) -> str:
        """Of an image's classes, one that it did not have when it was ranked."""
        ranked = self._dataset_search.ranked
        index = ranked.index_of(self.suspects[row].number) if ranked else None
        earlier = [label.title for label in ranked[index].sample.classes] if ranked and index is not None else []
        return next((name for name in names if name not in earlier), names[0])
