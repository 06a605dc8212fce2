"""Which remedies each cause has, among the problems of a dataset."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, SupportsInt

from ...model.findings import FLAW_CODES
from ...model.image_info import ImageInfo
from ...model.language import N_, tr, values_in
from ...model.options import TABLE_FORMATS
from ...model.problem import Problem
from ...model.sample import DEFAULT_SPLIT
from ..remedies import Actions, mentions, short_name
from . import class_remedies
from .editable import ImageRef
from .option_remedies import named_options, option_change, settings
from .workspace import ConvertWorkspace

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from .dataset_view import DatasetView

_NEW_SPLITS = {"train": 80.0, "val": 20.0}
_MAX_IMAGES_TO_EDIT = 10_000  # More than anyone mends in one sitting. The remedy then offers the rest.
# Only another file can mend these. Leaving the images out says that they are known, and satisfies strict mode.
_BAD_IMAGES = (
    "image-unreadable",
    "image-empty",
    "image-not-picture",
    "image-multispectral",
    "image-unsupported",
    "image-cut",
    "image-damaged",
    "image-too-large",
    "image-crashed",
    "image-partial",
    "name-matched",
    "mask-missing",
    "mask-unusable",
    "mask-smoothed",
    "target-missing",
    "target-unusable",
    "target-proportions",
    *FLAW_CODES,
)


@dataclass
class CauseRemedies:
    """The remedies for one problem of a dataset or, without `problem`, for all that have the `code`."""

    workspace: ConvertWorkspace
    view: DatasetView
    code: str
    problem: Problem | None
    ask_setting: Callable[[str], object]
    ask_editor: Callable[[Sequence[ImageRef]], object]

    def __post_init__(self) -> None:
        group = self.view.problems.groups()[self.code]
        self.example = self.problem or group[0]
        if len(group) == 1:
            self.problem = self.example
        self.choices = self.workspace.choices
        self.format = self.view.labels.detected.labels.format

    def remedies(self) -> Actions:
        about_classes = (self.choices, self.view, self.code, self.problem)
        match self.code:
            case "image-missing" | "image-outside" | "image-ambiguous":
                return self._other_folder() | self._leave_out() | self._table_setting("columns")
            case "image-turned":
                return self._ignore_rotation() if "boxes" in self.view.task.row_labels else {}
            case "depth-lost":
                return self._own_range() | self._setting("levels")
            case "image-unlabelled":
                return self._label_it()
            case "image-duplicate":
                return self._keep_one() | self._leave_out()
            case "image-near-duplicate":
                return {tr("Keep the best of each"): self.workspace.editing.keep_best_of_groups} | self._leave_out()
            case "duplicate-conflict":
                return self._editor() | self._leave_out() | (self._keep_one() if self._is_exact_copy() else {})
            case "split-leak":
                return self._leave_out_of_a_split() | self._new_splits()
            case "row-unreadable":
                return self._table_setting("columns") | self._table_setting("separator") | self._leave_out()
            case "row-ignored":
                return self._table_setting("header_line")
            case "label-conflict":
                return self._several_classes() | self._editor() | self._leave_out()
            case "label-blank":
                return self._editor() | self._leave_out() | self._table_setting("columns")
            case "text-unfit":
                limit = "charset" if values_in(self.example.unworded, "characters") else "pad_text"
                return self._editor() | self._leave_out() | self._setting(limit)
            case "class-unknown" | "class-odd":
                merging = class_remedies.merging(*about_classes)
                return merging | class_remedies.leaving_out(*about_classes) | self._editor()
            case "class-similar":
                return class_remedies.merging(*about_classes)
            case "class-vanished" | "class-id-large":
                return class_remedies.leaving_out(*about_classes)
            case "label-map-differs":
                return option_change(self.workspace, N_("Use that label map"), label_map=Path(self.example.file or ""))
            case "size-differs" | "box-clipped" | "box-outside" | "box-swapped" | "box-empty" | "boxes-lost":
                return self._editor() | self._box_reading() | self._leave_out()
            case "row-repeated" | "box-unnamed" | "shape-ignored":
                return self._editor() if self.view.task.has_boxes else {}
            case "mask-misfit" | "keypoint-outside":
                return self._rotation_if_turned() | self._leave_out()
            case "mask-colour-unknown":
                return self._setting("label_map") | self._leave_out()
            case "value-odd":
                return self._leave_out() | self._table_setting("columns")
            case "column-differs" | "group-blank":
                return self._setting("group_column" if self.choices.values.group_column else "keep_columns")
            case "group-leak":
                return self._new_splits()
            case "left-out":
                return self._bring_back() | class_remedies.keeping(self.choices, self.view, self.problem)
            case "box-left-out" | "pixels-left-out":
                return class_remedies.keeping(self.choices, self.view, self.problem)
            case "class-changed" | "sample-edited" | "box-deleted":
                title = tr("Take back the edit") if self.problem else tr("Take back these edits")
                return {title: lambda: self.workspace.editing.restore(self._samples())}
            case "edit-stale" | "wrong-usage" if self.view.stale_edits:
                return self._editor() | {tr("Discard stale edits"): self.workspace.editing.drop_stale_edits}
            case "check-quick":
                return option_change(self.workspace, N_("Run the full check"), check="full")
            case "guess-uncertain":
                return self._as_values() | named_options(self.workspace, self.ask_setting, self.example)
            case "split-changed":
                return self._setting("split")
            case code if code in _BAD_IMAGES:
                return self._leave_out()
            case _:
                return {}

    def _samples(self) -> ArrayLike:
        if self.problem and self.problem.index is not None:
            return [self.problem.index]
        return self.view.problems.samples(self.code)

    def _setting(self, field: str) -> Actions:
        return settings(self.ask_setting, field)

    def _table_setting(self, field: str) -> Actions:
        return self._setting(field) if self.format in TABLE_FORMATS else {}

    def _leave_out(self) -> Actions:
        if self.example.index is None or not self.example.image:
            return {}
        title = tr("Leave this image out") if self.problem else tr("Leave these images out")
        return {title: lambda: self.workspace.editing.leave_out(self._samples())}

    def _bring_back(self) -> Actions:
        """Images are left out one by one, or as copies. Their other edits stay."""
        edits = self.choices.sample_edits
        index = self.example.index

        def bring_back() -> None:
            self.workspace.editing.bring_back(self._samples())

        copies = option_change(
            self.workspace, N_("Keep all duplicates"), drop_duplicates=False, drop_near_duplicates=False
        )
        if self.problem is None:
            return ({tr("Bring them back"): bring_back} if edits.left_out else {}) | copies
        if index is not None and self.view.dataset.left_out[index]:
            return {tr("Bring it back"): bring_back}
        return copies if index is not None and not self.view.dataset[index].problems else {}

    def _editor(self) -> Actions:
        index = self.example.index
        if index is None or not self.view.task.edited_field:
            return {}
        if self.problem:
            return {tr("Fix it in the editor"): partial(self.ask_editor, [self.view.ref_of(index)])}
        return {tr("Fix them in the editor"): self._edit_all}

    def _edit_all(self) -> None:
        samples = self.view.problems.samples(self.code)[:_MAX_IMAGES_TO_EDIT]
        self.ask_editor([self.view.ref_of(index) for index in samples.tolist()])

    def _label_it(self) -> Actions:
        """Hidden images have this problem too, but no place among those that can be labelled."""
        places = values_in(self.problem.unworded, "place") if self.problem else self.view.still_unlabelled
        if not len(places) or not self.view.task.edited_field:
            return {}
        title = tr("Label it") if self.problem else tr("Label them")
        return {title: partial(self._edit_unlabelled, places[:_MAX_IMAGES_TO_EDIT])}

    def _edit_unlabelled(self, places: Iterable[str | SupportsInt]) -> None:
        self.ask_editor([ImageRef(int(place), is_unlabelled=True) for place in places])

    def _other_folder(self) -> Actions:
        folder = self.view.labels.detected.better_folder
        if folder:
            return {tr("Use that folder"): partial(self.workspace.move_to, folder)}
        return {tr("Choose the image folder…"): partial(self.ask_setting, "images")}

    def _own_range(self) -> Actions:
        if self.choices.values.levels:
            return {}
        title = N_("Use the images' own range")
        return {tr(title): lambda: self.choices.edit(title, levels=self.view.covering_levels)}

    def _as_values(self) -> Actions:
        if not mentions(self.example, "--task regression"):
            return {}
        return option_change(self.workspace, N_("Write them as values"), task="regression")

    def _keep_one(self) -> Actions:
        return option_change(self.workspace, N_("Keep one of each duplicate"), drop_duplicates=True)

    def _is_exact_copy(self) -> bool:
        index = self.view.sample_index
        return (
            index is not None
            and self.example.index is not None
            and index.image_group[self.example.index] != self.example.index
        )

    def _new_splits(self) -> Actions:
        return option_change(self.workspace, N_("Make new splits"), split=_NEW_SPLITS)

    def _several_classes(self) -> Actions:
        if self.view.task.name != "classification":
            return {}
        return option_change(self.workspace, N_("Several classes per image"), multi_label=True)

    def _ignore_rotation(self) -> Actions:
        return option_change(self.workspace, N_("Labels ignore EXIF rotation"), stored_frame=True)

    def _rotation_if_turned(self) -> Actions:
        checked = self.view.checked
        image = None if checked is None or self.example.index is None else checked.images[self.example.index]
        return self._ignore_rotation() if isinstance(image, ImageInfo) and image.orientation != 1 else {}

    def _box_reading(self) -> Actions:
        """Many wrong boxes mostly have one cause: their numbers mean something else."""
        if not self.view.task.has_boxes:
            return {}
        return self._rotation_if_turned() | (
            self._setting("box_format") if self.format in (*TABLE_FORMATS, "yolo") else {}
        )

    def _leave_out_of_a_split(self) -> Actions:
        """A button for each of the example's two splits. It leaves out that split's copies of the leaked images."""

        def leave_out_of(split: str) -> None:
            import numpy as np

            index = self.view.sample_index
            assert index is not None  # Only the check finds leaks.
            numbers = [number for number, name in enumerate(index.split_names) if (name or DEFAULT_SPLIT) == split]
            groups = index.image_group if index.near_group is None else index.near_group
            is_leaked = np.isin(groups, groups.take(np.asarray(self._samples())))
            self.workspace.editing.leave_out(np.flatnonzero(is_leaked & index.written & np.isin(index.split, numbers)))

        splits = [*values_in(self.example.unworded, "ours"), *values_in(self.example.unworded, "theirs")]
        splits.sort(key=lambda split: split != "train")  # Scores stay comparable if validation keeps its images.
        template = N_("Leave it out of {split}") if self.problem else N_("Leave them out of {split}")
        return {tr(template, split=short_name(split)): partial(leave_out_of, split) for split in splits}
