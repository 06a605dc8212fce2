"""The Convert tab: sources and counts on the left, the preview in the middle, and the output at the foot."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtGui import QKeySequence

from ...core.model.language import tr
from ...core.model.problem import Problem
from ...core.workspace.browsing.query import Value
from ...core.workspace.browsing.tiles import Tiles
from ...core.workspace.convert.editable import ImageRef
from ...core.workspace.convert.workspace import ConvertWorkspace
from ..editor.page import Editor, Stop
from ..frame import Frame
from ..settings import Recent, Settings
from ..widgets.context_menu import Commands
from ..widgets.controls import button, holder, row
from ..widgets.counts_panel import CountsPanel
from ..widgets.message_line import MessageLine
from ..widgets.problems_page import ProblemsPage
from ..widgets.statistics_page import StatisticsPage
from .advice import Advice
from .changes_notice import ChangesNotice
from .class_commands import ClassCommands
from .classes_page import ClassesPage
from .edits_notice import EditsNotice
from .images_page import ImagesPage
from .middle import Middle
from .option_drawer import OptionDrawer
from .output_bar import OutputBar
from .remedies import ConvertRemedies
from .rows_page import RowsPage
from .run_controls import RunControls
from .saving import Saving
from .sources import Sources
from .summary import problems_title

_COPY_CODES = {"image-duplicate", "duplicate-conflict"}


def _image_of(tiles: Tiles, tile: int) -> ImageRef:
    number, _ = tiles.place_of(tile)
    return ImageRef(number, is_unlabelled=tiles.are_other)


class ConvertTab(Frame):
    """Shows a ConvertWorkspace, in whatever state that is."""

    def __init__(self, settings: Settings, workspace: ConvertWorkspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.choices = workspace.choices
        self.preview = workspace.preview
        self._settings = settings
        self.remedies: ConvertRemedies = ConvertRemedies(workspace)
        self._class_commands = ClassCommands(workspace, self)
        self.options = OptionDrawer(workspace)
        self.banner = Advice(workspace, self.options.reading.encodings, self.remedies)
        self.edits_notice = EditsNotice(workspace)
        self.changes_notice = ChangesNotice(workspace)
        self.saving = Saving(settings, workspace)
        self.sources = Sources(workspace, self.options.reading_switch)
        self.counts = CountsPanel(workspace.browsing)
        self._add_pages()
        self.middle = Middle(workspace, self.pages)
        self.editor = Editor(workspace)
        self.output = OutputBar(workspace, self.options.writing_switch)
        self.run = RunControls(workspace, self.remedies, self)
        replies = (self.run.result, self.saving.banner, self.finding.banner)
        self.messages = MessageLine(replies, (self.edits_notice, self.banner, self.changes_notice), self.run.status)

        middle = holder(row((self.middle, 1), self.options))
        foot = holder(row((self.output, 1), self.run.convert_button))
        self.lay_out(self.sources, middle, foot)
        self._connect()
        self._show_present_state()

    def reload(self) -> None:
        if not self.workspace.conversion.runner.busy:
            self.preview.reload()

    def start_anew(self) -> None:
        """Empty the tab. The dataset's edits stay saved."""
        if not self.workspace.conversion.busy:
            self.show_objects(False)
            self.options.show_panel(None)
            self.side_panel_switch.setChecked(True)
            self.workspace.new()
            self.sources.images.setFocus()

    def open_paths(self, paths: list[Path]) -> None:
        if paths[0].suffix.lower() == ".toml":
            self.saving.open_job(paths[0])
        else:
            self.workspace.take_dropped(paths)

    def count_commands(self, facet: str, value: Value) -> list[Commands]:
        sections = super().count_commands(facet, value)
        return [*sections, self._class_commands.of(str(value))] if facet == "class" else sections

    def edit_current(self) -> None:
        """Open the editor on the current tile. It steps through the tiles as they are now, whatever is edited meanwhile."""
        tiles = self.browser.tiles
        grid = self.browser.grid

        def stop_at(position: int) -> Stop:
            tile = tiles.tile_at(position)
            _, box = tiles.place_of(tile)
            return Stop(_image_of(tiles, tile), box)

        if self.browser.commands.has_current_tile:
            self.cover(self.editor, partial(self.browser.return_to, tiles))
            self.editor.open(grid.cells.count, stop_at, grid.position)

    def _edit_images(self, images: Sequence[ImageRef]) -> None:
        """Open the editor on these images. If that is just the current tile's, it steps through the other tiles too."""
        tiles = self.browser.tiles
        tile = self.browser.grid.current
        if tile >= 0 and self.browser.isVisible() and list(images) == [_image_of(tiles, tile)]:
            self.edit_current()
        else:
            self.cover(self.editor)
            self.editor.open(len(images), lambda position: Stop(images[position]), 0)

    def _add_pages(self) -> None:
        self.browser = ImagesPage(self._settings, self.workspace, self.remedies)
        self.rows = RowsPage(self.browser)
        self.classes = ClassesPage(self.workspace, partial(self.count_commands, "class"))
        self.problems = ProblemsPage(True, self.remedies)
        self.keep_one = button(tr("Keep one of each duplicate"), self.workspace.editing.drop_duplicates)
        report_tip = tr("One web page with counts, charts, images and problems.")
        report = button(tr("Save a report…"), self.saving.save_report, report_tip)
        self.statistics = StatisticsPage(self.browser, self.keep_one, report)
        self.add_browser(self.browser, tr("Images"))
        self.pages.add(self.rows, tr("Rows"))
        self._classes_tab = self.pages.add(self.classes, tr("Classes"))
        self.pages.add(self.problems, tr("Problems"))
        self.pages.add(self.statistics, tr("Statistics"))
        self.add_finding(self.workspace.search, self.workspace.review)

    def _connect(self) -> None:
        self.middle.folder_asked.connect(self.sources.images.pick_folder)
        self.middle.label_files_asked.connect(self.sources.labels.pick_files)
        self.middle.label_folder_asked.connect(self.sources.labels.pick_folder)
        self.middle.import_settings_asked.connect(partial(self._show_setting, "label_pattern"))
        self.browser.wanted.connect(self.middle.show_pages)
        self.options.toggled.connect(self.browser.make_room)
        self.banner.import_settings_asked.connect(partial(self._show_setting, "format"))
        self.banner.rivals_asked.connect(self.middle.show_rivals)
        self.banner.source_asked.connect(self.sources.added.open_dialog)
        self.remedies.setting_asked.connect(self._show_setting)
        self.remedies.editor_asked.connect(self._edit_images)
        self.browser.editor_asked.connect(self.edit_current)
        self.problems.line_asked.connect(self._show_line)
        self.statistics.cause_asked.connect(self.browser.show_cause)
        self.preview.labels_parsed.connect(self._show_labels)
        self.preview.view_changed.connect(self._show_view)
        self.preview.summarised.connect(self._show_summary)
        self.choices.history.changed.connect(self._show_hint)
        self.preview.failed.connect(self._show_failure)
        self.workspace.conversion.runner.busy_changed.connect(self._lock_while_writing)
        self.run.clicked.connect(self.editor.save_pending)
        for field in (self.sources.images, self.sources.labels, self.output.output):
            self.run.clicked.connect(field.commit)

    def _show_present_state(self) -> None:
        """Catch up with a workspace that other widgets may have shown until now."""
        self._show_labels()
        self._show_view()
        self._show_summary()
        if self.preview.view is None:
            self._show_failure()
        self.banner.refresh()

    def _lock_while_writing(self) -> None:
        is_writing = self.workspace.conversion.runner.busy
        for part in (
            self.sources,
            self.output,
            self.options,
            self.classes,
            self.keep_one,
            self.middle.rivals,
            self.review,
            self.browser.groups,
        ):
            part.setEnabled(not is_writing)

    def _show_labels(self) -> None:
        view = self.preview.view
        if view is None:
            return
        job = self.choices.values
        detected = view.labels.detected
        self._settings.add_recent(Recent("dataset", tuple(map(str, (job.images, *job.label_paths)))))
        self.options.reading.recognise(detected)
        self.statistics.clear()
        self.offer_objects(view.task.has_boxes)
        self.pages.offer_tab(self._classes_tab, view.task.has_classes)
        self.counts.offer_classes(view.task.has_classes)
        self.counts.setVisible(not detected.is_ambiguous)
        if detected.tie and detected.is_ambiguous:
            self.banner.ask_for_reading(detected.tie)
        self._show_hint()

    def _show_hint(self) -> None:
        """Say what to do first and, once there are edits, which was the last."""
        view = self.preview.view
        last_step = self.choices.history.next_undo
        if view is None or view.labels.detected.is_ambiguous:
            hint = ""
        elif last_step:
            undo_key = QKeySequence(QKeySequence.StandardKey.Undo).toString(QKeySequence.SequenceFormat.NativeText)
            hint = tr("Last step: {step}. {key} undoes it.", step=tr(last_step.title), key=undo_key)
        elif view.task.edited_field:
            hint = tr("Double-click an image to correct its labels. Click a count on the left to filter.")
        else:
            hint = tr("Double-click an image to see it large. Click a count on the left to filter.")
        self.messages.hint.setText(hint)

    def _show_view(self) -> None:
        view = self.preview.view
        if view is None:
            return
        self.browser.show_view(view)
        self.rows.show_view(view)
        self.classes.refresh()
        self.problems.show_problems(view.problems, view.checked is not None, view.labels.image_path)
        self.pages.set_title(self.problems, problems_title(view.problems))
        has_copies = not _COPY_CODES.isdisjoint(view.problems.groups())
        self.keep_one.setVisible(has_copies and not self.choices.values.drop_duplicates)

    def _show_summary(self) -> None:
        view = self.preview.view
        self.classes.refresh()
        if view is not None and view.sample_index is not None:
            self.statistics.show_statistics(view.sample_index, self.preview.charts, view.problems)

    def _show_failure(self) -> None:
        self.browser.show_view(None)
        self.counts.hide()
        self._show_hint()
        self.options.reading.recognise(None, self.preview.error)
        self.banner.refresh()  # Only now does it know the encodings to offer.

    def _show_setting(self, field: str) -> None:
        self.uncover()
        if field == "images":
            self.sources.images.pick_folder()
        elif field == "output":
            self.output.output.pick_folder()
        elif field == "split":
            self.output.split.widget.setFocus()
        else:
            self.options.show_setting(field)

    def _show_line(self, problem: Problem) -> None:
        self.pages.setCurrentWidget(self.rows)
        self.rows.reveal(problem)
