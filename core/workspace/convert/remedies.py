"""What the Convert tab can do about each cause. A remedy that changes something is one step that can be undone.

The remedies are listed at each selection, so listing them looks at one problem at most. Work waits for the click.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...model.image_info import ImageInfo
from ...model.language import N_, flags_in, tr, values_in
from ...model.options import OPTIONS, READING, WRITING
from ...model.problem import Problem
from ..remedies import Actions, short_name
from . import class_remedies
from .editable import ImageRef
from .workspace import ConvertWorkspace

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from .dataset_view import DatasetView

_NEW_SPLITS = {"train": 80.0, "val": 20.0}
_TABLE_FORMATS = ("table", "list")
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
)
_NAME_THEIR_OPTIONS = ("wrong-usage", "labels-unreadable", "failed")


class DatasetRemedies:
    """`ask_setting` is called with the field of the job whose control is wanted, and `ask_editor` with the image to fix."""

    def __init__(
        self,
        workspace: ConvertWorkspace,
        ask_setting: Callable[[str], object],
        ask_editor: Callable[[ImageRef], object],
    ) -> None:
        self._workspace = workspace
        self._ask_setting = ask_setting
        self._ask_editor = ask_editor

    def offer(self, code: str, problem: Problem | None) -> Actions:
        """The remedies for one problem or error, or with None for all problems of the code."""
        view = self._workspace.preview.view
        actions: Actions = {}
        if self._workspace.conversion.runner.busy:
            return actions
        if view is not None and code in view.problems.groups():
            actions |= _Case(self._workspace, view, code, problem, self._ask_setting, self._ask_editor).remedies()
        actions |= self._job_remedies(code)
        if problem and code in _NAME_THEIR_OPTIONS:
            actions |= _named_options(self._workspace, self._ask_setting, problem)
        return {title: partial(self._apply, view, slot) for title, slot in actions.items()}

    def _apply(self, view: DatasetView | None, slot: Callable[[], object]) -> None:
        """A button can outlast the labels whose samples it names, and nothing changes while records are written."""
        current = self._workspace.preview.view
        has_same_labels = view is None or (current is not None and current.labels is view.labels)
        if has_same_labels and not self._workspace.conversion.runner.busy:
            slot()

    def _job_remedies(self, code: str) -> Actions:
        """The remedies for an error that ends a whole job."""
        choices = self._workspace.choices
        conversion = self._workspace.conversion
        actions: Actions = {}
        if code in ("source-changed", "disk-full", "worker-died", "cancelled") and conversion.can_resume():
            actions[tr("Resume")] = partial(conversion.request, resume=True)
        match code:
            case "strict-tripped" if choices.values.strict:
                actions |= _change(self._workspace, N_("Turn strict mode off"), strict=False)
            case "cluster-unusable" if choices.values.scheduler:
                actions |= _change(self._workspace, N_("Work without the cluster"), scheduler=None)
            case "worker-died":
                actions |= _settings(self._ask_setting, "workers")
            case "output-exists" | "output-busy" | "disk-full":
                actions[tr("Choose another output…")] = partial(self._ask_setting, "output")
        return actions


def _change(workspace: ConvertWorkspace, title: str, **options: Any) -> Actions:
    """Set options, unless they have these values already. `title` is marked with `N_`."""
    if all(getattr(workspace.choices.values, field) == value for field, value in options.items()):
        return {}
    return {tr(title): partial(workspace.choices.edit, title, **options)}


def _settings(ask_setting: Callable[[str], object], *fields: str) -> Actions:
    return {f"{tr(OPTIONS[field].title)}…": partial(ask_setting, field) for field in fields}


def _named_options(workspace: ConvertWorkspace, ask_setting: Callable[[str], object], problem: Problem) -> Actions:
    """The options that a message refers to. A switch is turned on, and any other is opened."""
    flags = flags_in(problem.unworded)
    actions: Actions = {}
    for option in (*READING, *WRITING):
        if option.flag in flags and option.kind == "switch":
            actions |= _change(workspace, option.title, **{option.field: True})
        elif option.flag in flags:
            actions |= _settings(ask_setting, option.field)
    return actions


@dataclass
class _Case:
    """One problem of a dataset or, without `problem`, all that have the `code`."""

    workspace: ConvertWorkspace
    view: DatasetView
    code: str
    problem: Problem | None
    ask_setting: Callable[[str], object]
    ask_editor: Callable[[ImageRef], object]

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
                return self._ignore_rotation() if self.view.task.has_boxes else {}
            case "depth-lost":
                return self._own_range() | self._setting("levels")
            case "image-unlabelled":
                return self._label_it()
            case "image-duplicate":
                return self._keep_one() | self._leave_out()
            case "duplicate-conflict":
                return self._editor() | self._leave_out() | self._keep_one()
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
            case "class-vanished":
                return class_remedies.leaving_out(*about_classes)
            case "label-map-differs":
                return _change(self.workspace, N_("Use that label map"), label_map=Path(self.example.file or ""))
            case "size-differs" | "box-clipped" | "box-outside" | "box-swapped" | "box-empty" | "boxes-lost":
                return self._editor() | self._box_reading() | self._leave_out()
            case "row-repeated" | "box-unnamed" | "shape-ignored":
                return self._editor() if self.view.task.has_boxes else {}
            case "left-out":
                return self._bring_back() | class_remedies.keeping(self.choices, self.view, self.problem)
            case "box-left-out":
                return class_remedies.keeping(self.choices, self.view, self.problem)
            case "class-changed":
                title = tr("Take back the edit") if self.problem else tr("Take back these edits")
                return {title: lambda: self.workspace.editing.restore(self._samples())}
            case "check-quick":
                return _change(self.workspace, N_("Run the full check"), check="full")
            case "guess-uncertain":
                return _named_options(self.workspace, self.ask_setting, self.example)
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
        return _settings(self.ask_setting, field)

    def _table_setting(self, field: str) -> Actions:
        return self._setting(field) if self.format in _TABLE_FORMATS else {}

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

        copies = _change(self.workspace, N_("Keep all duplicates"), drop_duplicates=False)
        if self.problem is None:
            return ({tr("Bring them back"): bring_back} if edits.left_out else {}) | copies
        if index is not None and self.view.dataset.left_out[index]:
            return {tr("Bring it back"): bring_back}
        return copies if index is not None and not self.view.dataset[index].problems else {}

    def _editor(self) -> Actions:
        index = self.example.index
        if index is None:
            return {}
        title = tr("Fix it in the editor") if self.problem else tr("Fix them in the editor")
        return {title: partial(self.ask_editor, ImageRef(index))}

    def _label_it(self) -> Actions:
        def open_editor() -> None:
            names = enumerate(self.view.labels.unlabelled)
            number = next(number for number, name in names if name == self.example.image)
            self.ask_editor(ImageRef(number, is_unlabelled=True))

        return {tr("Label it") if self.problem else tr("Label them"): open_editor}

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

    def _keep_one(self) -> Actions:
        return _change(self.workspace, N_("Keep one of each duplicate"), drop_duplicates=True)

    def _new_splits(self) -> Actions:
        return _change(self.workspace, N_("Make new splits"), split=_NEW_SPLITS)

    def _several_classes(self) -> Actions:
        if self.view.task.name != "classification":
            return {}
        return _change(self.workspace, N_("Several classes per image"), multi_label=True)

    def _ignore_rotation(self) -> Actions:
        return _change(self.workspace, N_("Boxes ignore EXIF rotation"), stored_frame=True)

    def _box_reading(self) -> Actions:
        """Many wrong boxes mostly have one cause: their numbers mean something else."""
        if not self.view.task.has_boxes:
            return {}
        checked = self.view.checked
        image = None if checked is None or self.example.index is None else checked.images[self.example.index]
        actions = self._ignore_rotation() if isinstance(image, ImageInfo) and image.orientation != 1 else {}
        return actions | (self._setting("box_format") if self.format in (*_TABLE_FORMATS, "yolo") else {})

    def _leave_out_of_a_split(self) -> Actions:
        """A button for each of the example's two splits. It leaves out that split's copies of the leaked images."""

        def leave_out_of(split: str) -> None:
            import numpy as np

            index = self.view.sample_index
            assert index is not None  # Only the check finds leaks.
            numbers = [number for number, name in enumerate(index.split_names) if (name or "train") == split]
            is_leaked = np.isin(index.image_group, index.image_group.take(np.asarray(self._samples())))
            self.workspace.editing.leave_out(np.flatnonzero(is_leaked & index.written & np.isin(index.split, numbers)))

        splits = [*values_in(self.example.unworded, "ours"), *values_in(self.example.unworded, "theirs")]
        splits.sort(key=lambda split: split != "train")  # Scores stay comparable if validation keeps its images.
        template = N_("Leave it out of {split}") if self.problem else N_("Leave them out of {split}")
        return {tr(template, split=short_name(split)): partial(leave_out_of, split) for split in splits}
