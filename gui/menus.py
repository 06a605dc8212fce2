"""The menu bar. Every shortcut of the window is here."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

from ..core.model.language import LANGUAGES, tr
from .crashes import log_path
from .desktop import add_to_applications_menu, open_file
from .widgets.dialogs import tell

if TYPE_CHECKING:
    from .window import MainWindow

_Key = QKeySequence.StandardKey


def _add(menu: QMenu, text: str, slot: Callable[[], object], key: str | _Key = "") -> QAction:
    action = menu.addAction(text)
    action.triggered.connect(lambda: slot())
    action.setShortcut(QKeySequence(key))
    return action


def _add_choice(
    menu: QMenu, title: str, choices: Mapping[str, str], current: str, choose: Callable[[str], None]
) -> None:
    submenu = menu.addMenu(title)
    group = QActionGroup(submenu)
    for value, text in ({"": tr("Follow the system")} | dict(choices)).items():
        action = group.addAction(_add(submenu, text, partial(choose, value)))
        action.setCheckable(True)
        action.setChecked(value == current)


def _fill_recent(window: "MainWindow", menu: QMenu) -> None:
    menu.clear()
    for item in window.settings.recent:
        text = " + ".join([*item.paths[:1], *(Path(path).name for path in item.paths[1:3])])
        _add(menu, text.replace("&", "&&"), partial(window.open_recent, item))
    if not window.settings.recent:
        menu.addAction(tr("Nothing yet")).setEnabled(False)


def _show_keys(window: "MainWindow") -> None:
    actions = (action for menu in window.menuBar().findChildren(QMenu) for action in menu.actions())
    native = QKeySequence.SequenceFormat.NativeText
    lines = [
        f"{action.shortcut().toString(native)}\t{action.text()}"
        for action in actions
        if not action.shortcut().isEmpty()
    ]
    tell(
        window,
        "\n".join(
            [
                *lines,
                "",
                tr("In the grid, the arrow keys step through the images, and Delete leaves out the selected ones."),
            ]
        ),
    )


def _show_about(window: "MainWindow") -> None:
    from importlib.metadata import version

    about = tr("Turns labelled images into TFRecord files, and opens any TFRecord file.")
    tell(window, f"TFRecord Studio {version('tfrecord-studio')}\n\n{about}\nApache-2.0")


def build_menus(window: "MainWindow") -> None:
    bar, convert, viewer = window.menuBar(), window.convert, window.viewer
    for old in bar.findChildren(QMenu):
        old.clear()
        old.deleteLater()
    bar.clear()

    def on_tab(index: int, slot: Callable[[], object]) -> Callable[[], object]:
        def switch_and_call() -> None:
            window.tabs.setCurrentIndex(index)
            slot()

        return switch_and_call

    menu = bar.addMenu(tr("&File"))
    _add(menu, tr("Choose the image folder…"), on_tab(0, convert.sources.images.pick_folder), "Ctrl+I")
    _add(menu, tr("Choose label files…"), on_tab(0, convert.sources.labels.pick_files), "Ctrl+L")
    _add(menu, tr("Open record files…"), on_tab(1, viewer.path.pick_files), _Key.Open)
    recent = menu.addMenu(tr("Recent"))
    recent.aboutToShow.connect(partial(_fill_recent, window, recent))
    menu.addSeparator()
    _add(menu, tr("Open a job…"), on_tab(0, convert.saving.pick_job), "Ctrl+Shift+O")
    _add(menu, tr("Save the job…"), convert.saving.save_job, _Key.Save)
    _add(menu, tr("Save a report…"), lambda: window.current_tab.saving.save_report(), "Ctrl+Shift+S")
    menu.addSeparator()
    _add(menu, tr("Convert"), on_tab(0, convert.run.convert_button.click), "Ctrl+Return")
    _add(menu, tr("Reload"), lambda: window.current_tab.reload(), "F5")
    menu.addSeparator()
    _add(menu, tr("Quit"), window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    menu = bar.addMenu(tr("&Edit"))
    undo = convert.undoing
    for action, key in (
        (undo.createUndoAction(menu, tr("Undo")), _Key.Undo),
        (undo.createRedoAction(menu, tr("Redo")), _Key.Redo),
    ):
        action.setShortcuts(key)
        menu.addAction(action)
    menu.addSeparator()
    _add(menu, tr("Find"), lambda: window.current_tab.browser.focus_search(), _Key.Find)
    _add(menu, tr("Copy the command line"), convert.saving.copy_command, "Ctrl+Shift+C")

    menu = bar.addMenu(tr("&View"))
    _add(menu, tr("Convert tab"), partial(window.tabs.setCurrentIndex, 0), "Ctrl+1")
    _add(menu, tr("Viewer tab"), partial(window.tabs.setCurrentIndex, 1), "Ctrl+2")
    _add(menu, tr("Go to a record"), on_tab(1, viewer.focus_go_to), "Ctrl+G")
    _add(menu, tr("Larger thumbnails"), lambda: window.current_tab.browser.step_size(1), _Key.ZoomIn)
    _add(menu, tr("Smaller thumbnails"), lambda: window.current_tab.browser.step_size(-1), _Key.ZoomOut)
    menu.addSeparator()
    _add_choice(
        menu, tr("Theme"), {"light": tr("Light"), "dark": tr("Dark")}, window.settings.theme, window.choose_theme
    )
    _add_choice(menu, "Language / 语言", LANGUAGES, window.settings.language, window.choose_language)

    menu = bar.addMenu(tr("&Help"))
    _add(menu, tr("Try the demo"), window.open_demo)
    _add(menu, tr("Keyboard shortcuts"), partial(_show_keys, window), "F1")
    _add(
        menu, tr("Add to applications menu"), lambda: tell(window, tr("Added: {path}", path=add_to_applications_menu()))
    )
    _add(menu, tr("Open the log"), lambda: open_file(log_path()))
    _add(menu, tr("About"), partial(_show_about, window)).setMenuRole(QAction.MenuRole.AboutRole)
