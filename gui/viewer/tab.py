"""The Viewer tab: any record files, read from the disk."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace
from PySide6.QtWidgets import QFileDialog, QMenu, QTabWidget, QWidget

from ...core.model.errors import StudioError
from ...core.model.language import tr
from ..desktop import show_in_folder
from ..settings import Recent, RecordChoices, Settings
from ..widgets.controls import button, column, holder, label, row
from ..widgets.notices import Banner, OrHint, ProgressLine
from ..widgets.path_field import PathField
from ..widgets.problems_page import ProblemsPage
from ..widgets.statistics_page import StatisticsPage
from .compare_page import ComparePage
from .dialogs import KeysDialog
from .records_page import RecordsPage
from .saving import Saving
from .schema_page import SchemaPage
from .session import Session
from .shape_picker import ShapePicker
from .summary import summary_of
from .training_page import TrainingPage
from .verdict import TensorFlowBanner

if TYPE_CHECKING:
    pass


def _in_short(files: list[Path]) -> list[Path]:
    """Their folder, if opening it means just these files."""
    from ...core.recordset.finding import find_record_files

    folder = files[0].parent
    with suppress(StudioError, OSError):
        if len(files) > 1 and set(find_record_files(folder)) == set(files):
            return [folder]
    return files


class ViewerTab(QWidget):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._settings, self._choices, self._verify_when_indexed = settings, RecordChoices(), False
        self.session = Session(self)
        self.path = PathField(
            tr("Records"),
            tr("Record files, a folder, or a pattern such as train-*"),
            "recordsPath",
            files=True,
            folder=True,
        )
        self.sentence, self.banner, self.shapes = label(wrap=True), Banner(), ShapePicker()
        self.verdict, self.browser = TensorFlowBanner(self.session), RecordsPage(settings, self.session)
        self.saving = Saving(self.session, self.browser.grid, self.banner)
        self.verify_button = button(
            tr("Verify with TensorFlow"),
            self.verdict.verify,
            tr("Read every record and decode every image with the real TensorFlow."),
        )
        self._actions = holder(
            row(
                self.verify_button,
                button(tr("Export…"), self.saving.export, tr("Turns records back into image files and labels.")),
                self._more_button(),
            )
        )

        self.problems, self.schema = ProblemsPage(False), SchemaPage(self.session)
        self.statistics, self.compare = StatisticsPage(self.browser), ComparePage(self.session, self.browser)
        self.training, self.pages = TrainingPage(self.session), QTabWidget()
        self.pages.addTab(self.browser, tr("Records"))
        self.pages.addTab(self.problems, tr("Problems"))
        self.pages.addTab(self.schema, tr("Schema"))
        self.pages.addTab(self.statistics, tr("Statistics"))
        self.pages.addTab(self.compare, tr("Compare"))
        self.pages.addTab(self.training, tr("Training"))
        self._welcome = tr(
            "Drop record files or a folder here, whoever wrote them.\nCompression, keys and damage are recognised by themselves."
        )
        self._pane = OrHint(
            self.pages,
            self._welcome,
            tr("Look inside any TFRecord file"),
            button(tr("Open record files…"), self.path.pick_files, primary=True),
        )

        self._runners = self.session.runner, self.session.tensorflow, self.compare.runner, self.saving.runner
        self._stop = button(tr("Cancel"), self._cancel)
        self._summary = holder(row((self.sentence, 1), (ProgressLine(*self._runners), 1), self._stop, self._actions))
        top = row(label(tr("Records"), "strong"), (self.path, 1))
        self.setLayout(column(top, self._summary, self.banner, self.verdict, self.shapes, (self._pane, 1), margin=10))
        self._connect()
        self._show_opened()

    def _more_button(self) -> QWidget:
        more = button(tr("More"), lambda: None)
        more.setProperty("menu", True)
        more.setMenu(menu := QMenu(more))
        for title, slot in {
            tr("Choose keys…"): self.choose_keys,
            tr("Load a label map…"): self._load_label_map,
            tr("Save a repaired copy…"): self.saving.repair,
            tr("Save a report…"): self.saving.save_report,
            tr("Show in folder"): lambda: show_in_folder(self.session.paths[0]),
        }.items():
            menu.addAction(title, slot)
        return more

    def _connect(self) -> None:
        self.path.chosen.connect(self.open)
        self.saving.open_asked.connect(self.open)
        self.shapes.chosen.connect(lambda shape: self._overrule(raw_shape=shape or None))
        self.session.opened.connect(self._show_opened)
        self.session.grown.connect(self._show_grown)
        self.session.indexed.connect(self._show_indexed)
        self.session.audited.connect(self._show_audit)
        self.session.failed.connect(self._show_failure)
        self.problems.image_asked.connect(self.browser.reveal)
        self.problems.cause_asked.connect(self.browser.show_cause)
        self.statistics.cause_asked.connect(self.browser.show_cause)
        self.browser.thumbnail_shown.connect(self._offer_shapes)
        for runner in self._runners:
            runner.busy_changed.connect(self._offer_cancel)

    def _offer_shapes(self) -> None:
        if self.shapes.isHidden():
            self.shapes.offer_for(self.browser.record)

    def _offer_cancel(self) -> None:
        self._stop.setVisible(any(runner.busy for runner in self._runners))

    def shows(self, files: list[Path]) -> bool:
        return set(files) == set(self.session.paths)

    def open(self, paths: list[Path]) -> None:
        self.path.show_paths(paths)
        self._verify_when_indexed = False
        if self.session.is_indexed and not self.session.records:  # Only its problems were worth showing.
            self.pages.setCurrentWidget(self.browser)
        if not paths:
            self.session.close()
            return
        self._choices = self._settings.record_choices.get(str(paths[0]), RecordChoices())
        if self._choices.label_map and not Path(self._choices.label_map).is_file():
            self._choices.label_map = None
        self.session.open(paths, self._choices)
        self._pane.show_hint(tr("Opening…"))

    def open_written(self, files: list[Path]) -> None:
        """What a conversion has just written; TensorFlow then reads it unasked."""
        paths = _in_short(files)
        self._settings.record_choices.pop(str(paths[0]), None)
        self.open(paths)
        self._verify_when_indexed = True

    def release(self, folder: Path) -> None:
        """Stop reading files that are about to be replaced."""
        if any(path.parent == folder for path in self.session.paths):
            self.open([])

    def reload(self) -> None:
        self.open(self.path.paths)

    def focus_go_to(self) -> None:
        self.browser.bring_forward()
        self.browser.go_to.setFocus()
        self.browser.go_to.selectAll()

    def _overrule(self, **choices: Any) -> None:
        from ...core.images.raw import RawShape

        try:
            if choices.get("raw_shape"):
                RawShape.parse(choices["raw_shape"])
        except StudioError as error:
            self.banner.fail(error)
            return
        self._settings.remember_choices(str(self.path.paths[0]), replace(self._choices, **choices))
        self.reload()

    def _cancel(self) -> None:
        if self.session.tensorflow.busy:
            self.verdict.tell(tr("TensorFlow was stopped."), "info")
        for runner in self._runners:
            runner.cancel()

    def _show_opened(self) -> None:
        for part in (self.banner, self.verdict, self._summary, self._stop):
            part.hide()
        self.shapes.offer_for(None)
        self._actions.setEnabled(False)
        self._pane.show_hint(self._welcome)
        self.statistics.clear()
        self._show_problems()

    def _show_failure(self, error: StudioError) -> None:
        if self.session.records is None:
            self._pane.show_hint(self._welcome)
        self.banner.fail(error)

    def _show_grown(self) -> None:
        if (records := self.session.records) is not None and len(records):
            self.sentence.setText(tr("{count:,} records so far…", count=len(records)))
            self._summary.show()
            self._pane.show_content()

    def _show_problems(self) -> None:
        count = len(self.session.problems)
        self.problems.show_problems(self.session.problems, self.session.report is not None)
        self.pages.setTabText(
            self.pages.indexOf(self.problems), f"{tr('Problems')} ({count:,})" if count else tr("Problems")
        )

    def _show_indexed(self, siblings: list[Path]) -> None:
        if (records := self.session.records) is None:
            return
        self._settings.add_recent(Recent("records", tuple(map(str, self.path.paths))))
        self.sentence.setText(summary_of(records))
        self._summary.show()
        self._actions.setEnabled(len(records) > 0)
        self._pane.show_content()
        if not len(records):
            self.pages.setCurrentWidget(self.problems)
        self._show_problems()
        actions: dict[str, Callable[[], object]] = {}
        notes = []
        if groups := records.problems.groups():
            more = len(records.problems) - 1
            notes.append(
                next(iter(groups.values()))[0].describe()
                + (" " + tr("… and {count:,} more", count=more) if more else "")
            )
            actions[tr("Show problems")] = partial(self.pages.setCurrentWidget, self.problems)
        if {"record-damaged", "file-cut"} & set(groups) and len(records):
            actions[tr("Save a repaired copy…")] = self.saving.repair
        if siblings:
            notes.append(tr("This set has {count:more shard|more shards} in the folder.", count=len(siblings)))
            actions[tr("Open them together")] = partial(self.open, _in_short(sorted([*self.session.paths, *siblings])))
        if notes:
            self.banner.say(" ".join(notes), "info" if not groups else "warning" if len(records) else "error", actions)
        if self._verify_when_indexed:
            self.verdict.verify()

    def _show_audit(self) -> None:
        if not (report := self.session.report) or report._sample_index is None:
            return
        self._show_problems()
        self.browser.set_sample_index(report._sample_index, report.problems)
        self.statistics.show_statistics(report._sample_index, self.session.charts, report.problems)
        if len(report.problems) and not self.banner.text:
            first = next(iter(report.problems.groups().values()))[0]
            text = tr(
                "The audit found {count:problem|problems}. First: {cause}.",
                count=len(report.problems),
                cause=first.cause,
            )
            self.banner.say(
                f"{text} {first.remedy}",
                "warning",
                {tr("Show problems"): partial(self.pages.setCurrentWidget, self.problems)},
            )

    def choose_keys(self) -> None:
        if record := self.browser.record:
            keys = self.session.report.features if self.session.report else record.schema.seen_keys
            if (dialog := KeysDialog(self, record.schema.keys_by_role(), self._choices.keys, keys)).exec():
                self._overrule(keys=dialog.keys)

    def _load_label_map(self) -> None:
        from ...core.labels.label_map import read_label_map

        if path := QFileDialog.getOpenFileName(self, tr("Load a label map…"), str(self.session.paths[0].parent))[0]:
            try:
                read_label_map(Path(path))  # A file that is none must not be remembered.
            except StudioError as error:
                self.banner.fail(error)
            else:
                self._overrule(label_map=path)
