"""The menu bar. Every shortcut that holds in the whole window is here."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QTabWidget, QWidget

from ..core.model.language import LANGUAGES, tr
from ..core.workspace.history import History, Step
from .convert.tab import ConvertTab
from .crashes import log_path
from .desktop import open_file
from .editor.keys import editor_keys
from .finding.review_page import review_keys
from .launchers import add_to_applications_menu
from .settings import Recent, Settings
from .shortcuts import grid_keys, show_shortcuts
from .viewer.tab import ViewerTab
from .widgets.dialogs import tell

_Key = QKeySequence.StandardKey
Command = Callable[[], object]


class WindowCommands(NamedTuple):
    """What the menus ask of the window itself, rather than of a tab."""

    open_recent: Callable[[Recent], object]
    open_demo: Command
    choose_theme: Callable[[str], object]
    choose_language: Callable[[str], object]


def _add(menu: QMenu, text: str, command: Command, key: str | _Key = "") -> QAction:
    action = menu.addAction(text)
    action.triggered.connect(lambda: command())
    action.setShortcut(QKeySequence(key))
    return action


def _add_choice(
    menu: QMenu, title: str, choices: Mapping[str, str], current: str, choose: Callable[[str], object]
) -> None:
    submenu = menu.addMenu(title)
    group = QActionGroup(submenu)
    for value, text in ({"": tr("Follow the system")} | dict(choices)).items():
        action = group.addAction(_add(submenu, text, partial(choose, value)))
        action.setCheckable(True)
        action.setChecked(value == current)


def _add_undo_and_redo(menu: QMenu, tabs: QTabWidget, histories: list[History]) -> None:
    """Each tab has a history of its own."""

    def history() -> History:
        return histories[tabs.currentIndex()]

    undo = _add(menu, "", lambda: history().undo())
    undo.setShortcuts(_Key.Undo)
    redo = _add(menu, "", lambda: history().redo())
    redo.setShortcuts(_Key.Redo)

    def show_step(action: QAction, verb: str, step: Step | None) -> None:
        action.setText(f"{verb} {tr(step.title)}" if step else verb)
        action.setEnabled(step is not None)

    def refresh() -> None:
        show_step(undo, tr("Undo"), history().next_undo)
        show_step(redo, tr("Redo"), history().next_redo)

    for one in histories:
        one.changed.connect(refresh)
    tabs.currentChanged.connect(refresh)
    refresh()


class Menus:
    """Fills a window's menu bar, in place of what it had."""

    def __init__(
        self,
        window: QMainWindow,
        *,
        tabs: QTabWidget,
        convert: ConvertTab,
        viewer: ViewerTab,
        settings: Settings,
        commands: WindowCommands,
    ) -> None:
        self._window = window
        self._tabs = tabs
        self._convert = convert
        self._viewer = viewer
        self._settings = settings
        self._commands = commands
        bar = window.menuBar()
        for old in bar.findChildren(QMenu):
            old.clear()
            old.deleteLater()
        bar.clear()
        self._fill_file(bar.addMenu(tr("&File")))
        self._fill_edit(bar.addMenu(tr("&Edit")))
        self._fill_view(bar.addMenu(tr("&View")))
        self._fill_help(bar.addMenu(tr("&Help")))

    @property
    def _current_tab(self) -> ConvertTab | ViewerTab:
        return self._viewer if self._tabs.currentWidget() is self._viewer else self._convert

    def _on_tab(self, tab: QWidget, command: Command) -> Command:
        def switch_and_call() -> None:
            self._tabs.setCurrentWidget(tab)
            command()

        return switch_and_call

    def _fill_file(self, menu: QMenu) -> None:
        convert = self._convert
        on_convert = partial(self._on_tab, convert)
        _add(menu, tr("New"), on_convert(convert.start_anew), _Key.New)
        _add(menu, tr("Choose the image folder…"), on_convert(convert.sources.images.pick_folder), "Ctrl+I")
        _add(menu, tr("Choose label files…"), on_convert(convert.sources.labels.pick_files), "Ctrl+L")
        _add(menu, tr("Open record files…"), self._on_tab(self._viewer, self._viewer.path.pick_files), _Key.Open)
        recent = menu.addMenu(tr("Recent"))
        recent.aboutToShow.connect(partial(self._fill_recent, recent))
        menu.addSeparator()
        _add(menu, tr("Open a job…"), on_convert(convert.saving.pick_job), "Ctrl+Shift+O")
        _add(menu, tr("Save the job…"), convert.saving.save_job, _Key.Save)
        _add(menu, tr("Save corrected labels…"), on_convert(convert.saving.save_labels), "Ctrl+Shift+L")
        _add(menu, tr("Save these records as…"), self._on_tab(self._viewer, self._viewer.saving.save_as))
        _add(menu, tr("Save a report…"), lambda: self._current_tab.saving.save_report(), "Ctrl+Shift+S")
        menu.addSeparator()
        _add(menu, tr("Convert"), on_convert(convert.run.convert_button.click), "Ctrl+Return")
        _add(menu, tr("Reload"), lambda: self._current_tab.reload(), "F5")
        menu.addSeparator()
        _add(menu, tr("Quit"), self._window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    def _fill_recent(self, menu: QMenu) -> None:
        menu.clear()
        for item in self._settings.recent:
            label_names = [Path(path).name for path in item.paths[1:3]]
            text = " + ".join([*item.paths[:1], *label_names])
            _add(menu, text.replace("&", "&&"), partial(self._commands.open_recent, item))
        if not self._settings.recent:
            menu.addAction(tr("Nothing yet")).setEnabled(False)

    def _fill_edit(self, menu: QMenu) -> None:
        _add_undo_and_redo(menu, self._tabs, [self._convert.choices.history, self._viewer.workspace.editing.history])
        discard = _add(menu, tr("Discard edits…"), lambda: self._current_tab.saving.discard_edits())
        menu.aboutToShow.connect(lambda: discard.setEnabled(self._current_tab.saving.can_discard_edits))
        menu.addSeparator()
        _add(menu, tr("Find"), lambda: self._current_tab.browser.focus_search(), _Key.Find)
        _add(menu, tr("Find bad data"), lambda: self._current_tab.finding.button.click(), "Ctrl+B")
        _add(menu, tr("Find similar"), lambda: self._current_tab.finding.find_similar(), "Ctrl+Shift+F")
        _add(menu, tr("Copy the command line"), self._convert.saving.copy_command, "Ctrl+Shift+C")

    def _fill_view(self, menu: QMenu) -> None:
        _add(menu, tr("Convert tab"), partial(self._tabs.setCurrentWidget, self._convert), "Ctrl+1")
        _add(menu, tr("Viewer tab"), partial(self._tabs.setCurrentWidget, self._viewer), "Ctrl+2")
        _add(menu, tr("Images"), lambda: self._current_tab.show_objects(False), "Ctrl+3")
        _add(menu, tr("Objects"), lambda: self._current_tab.show_objects(True), "Ctrl+4")
        _add(menu, tr("Go to a record"), self._on_tab(self._viewer, self._viewer.browser.focus_go_to), "Ctrl+G")
        _add(menu, tr("Larger thumbnails"), lambda: self._current_tab.browser.bar.step_size(1), _Key.ZoomIn)
        _add(menu, tr("Smaller thumbnails"), lambda: self._current_tab.browser.bar.step_size(-1), _Key.ZoomOut)
        _add(menu, tr("Side panel"), lambda: self._current_tab.side_panel_switch.click(), "F8")
        _add(menu, tr("Inspector"), lambda: self._current_tab.inspector_switch.click(), "F9")
        menu.addSeparator()
        themes = {"light": tr("Light"), "dark": tr("Dark")}
        _add_choice(menu, tr("Theme"), themes, self._settings.theme, self._commands.choose_theme)
        _add_choice(menu, "Language / 语言", LANGUAGES, self._settings.language, self._commands.choose_language)

    def _fill_help(self, menu: QMenu) -> None:
        _add(menu, tr("Try the demo"), self._commands.open_demo)
        _add(menu, tr("Keyboard shortcuts"), self._show_shortcuts, "F1")
        _add(menu, tr("Add to applications menu"), self._add_launcher)
        _add(menu, tr("Open the log"), lambda: open_file(log_path()))
        _add(menu, tr("About"), self._show_about).setMenuRole(QAction.MenuRole.AboutRole)

    def _show_shortcuts(self) -> None:
        in_menus = []
        for menu in self._window.menuBar().findChildren(QMenu):
            for action in menu.actions():
                keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
                if keys:
                    in_menus.append((keys, action.text()))
        sections = {
            tr("In the menus"): in_menus,
            tr("In the grid"): grid_keys(),
            tr("In the editor"): editor_keys(),
            tr("In the review"): review_keys(),
        }
        show_shortcuts(self._window, sections)

    def _add_launcher(self) -> None:
        tell(self._window, tr("Added: {path}", path=add_to_applications_menu()))

    def _show_about(self) -> None:
        from importlib.metadata import version

        about = tr("Turns labelled images into TFRecord files, and opens any TFRecord file.")
        tell(self._window, f"TFRecord Studio {version('tfrecord-studio')}\n\n{about}\nApache-2.0")
