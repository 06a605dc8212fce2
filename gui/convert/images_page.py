"""The preview's thumbnails, the chosen sample's source, and the decisions that can be made about images."""

from bisect import bisect_left
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QInputDialog, QPlainTextEdit

from ...core.model.causes import ACTIONS
from ...core.model.dataset import Dataset, Entry
from ...core.model.image_info import BadImage
from ...core.model.job import Job
from ...core.model.language import tr
from ...core.model.problem import Problem, describe_place
from ...core.model.sample import Sample
from ..background import Background
from ..desktop import show_in_folder
from ..settings import Settings
from ..widgets.browser import Browser
from ..widgets.controls import button, column, holder, label, named, row, tool
from ..widgets.thumbnails import Thumbnail, ThumbnailSource, to_qimage
from .choices import Choices
from .preview import Preview

_MAX_LINES_SHOWN = 50


def lines_of(dataset: Dataset, index: int) -> range:
    """Where an entry's source lines are among the dataset's."""
    first, end = (bisect_left(dataset.lines, entry, key=lambda line: line.entry) for entry in (index, index + 1))
    return range(first, end)


def _source(job: Job, dataset: Dataset) -> tuple[object, ...]:
    return job.images, dataset.detected.labels, job.start


def _thumbnail(job: Job, entry: Entry, skipped: bool, side: int) -> Thumbnail:
    from ...core.checking.preview import entry_image
    from ...core.images.limits import ImageError

    fault = entry.info.code if isinstance(entry.info, BadImage) else ""
    try:
        if not fault:
            image, sample = entry_image(job, entry, side)
            return Thumbnail(sample, to_qimage(image), skipped=skipped)
    except ImageError as error:
        fault = error.args[0]
    except (OSError, ValueError):
        fault = (
            "image-unreadable"
            if (job.image_folder / entry.sample.name.replace("\0", "")).is_file()
            else "image-missing"
        )
    return Thumbnail(entry.sample, hint=Problem(fault, "").cause, skipped=skipped)


class ImagesPage(Browser):
    def __init__(self, settings: Settings, choices: Choices, preview: Preview) -> None:
        super().__init__(settings, "previewGrid")
        self._choices, self._preview = choices, preview
        self._dataset: Dataset | None = None  # The one on show, which may be older than the preview's.
        self._shown_labels: tuple[object, ...] = ()
        self.notes = named(QPlainTextEdit(readOnly=True, tabChangesFocus=True), tr("Source lines and problems"))
        self.notes.setMinimumHeight(40)
        self._name, self._selected = label(look="strong"), label(look="quiet")
        self._name.setMinimumWidth(40)
        self._selected.setMinimumWidth(10)
        self._naming = Background(self)
        self._naming.ready.connect(lambda _, then: then())
        self.leave_out = button(
            tr("Leave out"),
            lambda: self._with_names(self._leave_out),
            tr("Do not write the selected images. Your files stay as they are."),
        )
        self.relabel = button(
            tr("Change class…"), self._ask_class, tr("Give the selected images, or all their boxes, another class.")
        )
        self.restore = button(
            tr("Restore"),
            lambda: self._with_names(self._restore),
            tr("Take back your decisions about the selected images."),
        )
        select_all = button(tr("Select all"), self.grid.selectAll, tr("Select every image that the filter shows."))
        undo = button(tr("Undo"), choices.undo.undo)
        undo.setEnabled(False)
        choices.undo.canUndoChanged.connect(undo.setEnabled)
        QShortcut(QKeySequence.StandardKey.Delete, self.grid, self.leave_out.click).setContext(
            Qt.ShortcutContext.WidgetShortcut
        )
        heading = row(
            (self._name, 1), *self.image.zoom_buttons(), tool("folder", tr("Show in folder"), self._show_in_folder)
        )
        self.decisions = holder(row(select_all, self.leave_out, self.relabel, self.restore, undo, (self._selected, 1)))
        self.add_parts(column(heading, (self.image, 3), (self.notes, 1)), 30, self.decisions)
        self.thumbnail_shown.connect(self._describe)
        self.grid.selection_changed.connect(self._count_selected)

    def show_dataset(self, job: Job, dataset: Dataset, kept: Any = None) -> None:
        def thumbnail(index: int, side: int) -> Thumbnail:
            entry = dataset.entries[index]
            return _thumbnail(job, entry, entry.skipped if kept is None else not kept[index], side)

        earlier = self._dataset.entries if self._dataset and self._shown_labels == _source(job, dataset) else ()
        self._dataset, self._shown_labels = dataset, _source(job, dataset)
        self.show_thumbnails(
            ThumbnailSource(len(dataset.entries), thumbnail), same_images=len(earlier) == len(dataset.entries)
        )
        self._count_selected()

    def shows_all_of(self, job: Job, dataset: Dataset) -> bool:
        """Whether an earlier, whole reading of the same labels is on show."""
        return (
            self._dataset is not None and self._dataset.detected.whole and self._shown_labels == _source(job, dataset)
        )

    def forget(self) -> None:
        self._shown_labels = ()

    def show_cause(self, code: str) -> None:
        job, dataset = self._preview.job, self._dataset
        if code != "image-unlabelled" or not (job and dataset):
            super().show_cause(code)
            return
        source = ThumbnailSource(
            len(dataset.unlabelled),
            lambda index, side: _thumbnail(job, Entry(Sample(name=dataset.unlabelled[index])), False, side),
        )
        self.show_other(Problem(code, "").cause, source)

    def _describe(self, index: int, thumbnail: Thumbnail | None) -> None:
        dataset, lines = self._dataset, []
        self._name.setText(thumbnail.sample.name.rpartition("/")[2] if thumbnail else "")
        if thumbnail and dataset and not self.showing_other:
            lines += [f"{tr(ACTIONS[problem.action])}: {problem.message}" for problem in dataset.problems.about(index)]
            for place in lines_of(dataset, index)[:_MAX_LINES_SHOWN]:
                source = dataset.lines[place]
                if where := describe_place(source.file, source.line):
                    lines.append(f"{where}: {source.text}" if source.text else where)
        if thumbnail and thumbnail.image:
            lines.append(f"{thumbnail.sample.name}, {thumbnail.sample.width}×{thumbnail.sample.height}")
        self.notes.setPlainText("\n".join(lines))

    def _show_in_folder(self) -> None:
        if self.image.thumbnail and self._preview.job:
            show_in_folder(self._preview.job.image_folder / self.image.thumbnail.sample.name)

    def _count_selected(self) -> None:
        count, dataset = 0 if self.showing_other else len(self.grid.selected()), self._dataset
        self._selected.setText(tr("{count:,} selected", count=count) if count > 1 else "")
        self.leave_out.setEnabled(count > 0)
        self.restore.setEnabled(count > 0 and bool(self._choices.values.leave_out or self._choices.values.relabel))
        self.relabel.setEnabled(count > 0 and dataset is not None and dataset.task != "ocr")

    def _with_names(self, then: Any) -> None:
        """A whole filter may be a million names, too many to collect on the window's thread."""
        if dataset := self._dataset:
            indices = self.grid.selected()
            self._naming.request(
                object(), lambda: partial(then, [dataset.entries[int(index)].sample.name for index in indices])
            )

    def _leave_out(self, names: list[str]) -> None:
        left_out = tuple(dict.fromkeys([*self._choices.values.leave_out, *filter(None, names)]))
        self._choices.decide(tr("Leave out"), leave_out=left_out)

    def _restore(self, names: list[str]) -> None:
        job, chosen = self._choices.values, set(names)
        relabel = {name: new for name, new in job.relabel.items() if name not in chosen}
        self._choices.decide(
            tr("Restore"), leave_out=tuple(name for name in job.leave_out if name not in chosen), relabel=relabel
        )

    def _ask_class(self) -> None:
        classes = list(self._dataset.classes) if self._dataset else []
        name, agreed = QInputDialog.getItem(self, tr("Change class"), tr("Choose a class, or type a new one:"), classes)
        if agreed and name.strip():
            self.change_class(name.strip())

    def change_class(self, new: str) -> None:
        def decide(names: list[str]) -> None:
            self._choices.decide(
                tr("Change class"), relabel={**self._choices.values.relabel, **dict.fromkeys(filter(None, names), new)}
            )

        self._with_names(decide)
