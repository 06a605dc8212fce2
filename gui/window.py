"""The main window: two tabs, their workspaces, and what passes between them."""

from pathlib import Path

from PySide6.QtCore import QLibraryInfo, QLocale, QSize, QTimer, QTranslator
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication
from PySide6.QtWidgets import QApplication, QMainWindow

from ..core.model.folders import data_folder
from ..core.model.language import set_language, tr, word_for_window
from ..core.workspace.convert.workspace import ConvertWorkspace
from ..core.workspace.finding.model_access import ModelAccess
from ..core.workspace.paths import is_records
from ..core.workspace.viewer.workspace import ViewerWorkspace
from .background import Background
from .convert.tab import ConvertTab
from .main_loop import QtLoop
from .main_tabs import MainTabs
from .menus import Menus, WindowCommands
from .settings import Recent, Settings
from .theme import apply_theme, icon
from .viewer.tab import ViewerTab
from .widgets.dialogs import ask, tell
from .widgets.path_field import dropped_paths

_DEFAULT_SIZE = QSize(1440, 900)
_MIN_FIRST_SIZE = QSize(1000, 600)
_ROOM_FOR_FRAME = QSize(4, 40)


def _system_language() -> str:
    preferred = QLocale.system().uiLanguages()[0]
    return "zh_CN" if preferred.startswith("zh") else "en"


class MainWindow(QMainWindow):
    """The workspaces last as long as the window. The tabs and menus that show them are made anew for each language."""

    def __init__(self) -> None:
        super().__init__()
        self.settings = Settings.load()
        loop = QtLoop(self)
        self._model = ModelAccess(Path(self.settings.model_folder) if self.settings.model_folder else None)
        self._convert_workspace = ConvertWorkspace(loop, self.settings.options, self._model)
        self._viewer_workspace = ViewerWorkspace(loop, self.settings.record_choices, self._model)
        self._qt_translator = QTranslator(self)
        self.setWindowTitle("TFRecord Studio")
        self.setWindowIcon(icon("app"))
        self.setAcceptDrops(True)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system_theme)
        QApplication.setStyle("Fusion")  # The themes are made for it. Set later, it would go through every widget.
        self._build()
        apply_theme(self.settings.theme)  # Afterwards: under a style sheet, each nesting polishes every widget again.
        if not self.restoreGeometry(self.settings.geometry):
            room = self.screen().availableSize() - _ROOM_FOR_FRAME
            self.resize(room.boundedTo(_DEFAULT_SIZE).expandedTo(_MIN_FIRST_SIZE))

    @property
    def current_tab(self) -> ConvertTab | ViewerTab:
        return self.viewer if self.tabs.currentWidget() is self.viewer else self.convert

    @property
    def _is_converting(self) -> bool:
        return self._convert_workspace.conversion.busy

    def open_paths(self, paths: list[Path]) -> None:
        """Open record files, a job file, or an image folder and labels: whatever the paths turn out to be."""
        is_job_file = paths[0].suffix.lower() == ".toml"
        if not is_job_file and (self.current_tab is self.viewer or all(map(is_records, paths))):
            self.tabs.setCurrentWidget(self.viewer)
            self._viewer_workspace.open(paths)
        elif not self._is_converting:
            self.tabs.setCurrentWidget(self.convert)
            self.convert.open_paths(paths)

    def open_recent(self, item: Recent) -> None:
        self.tabs.setCurrentWidget(self.viewer if item.kind == "records" else self.convert)
        paths = [Path(path) for path in item.paths]
        if item.kind != "dataset":
            self.open_paths(paths)
        elif not self._is_converting:
            image_folder, *labels = paths
            self._convert_workspace.choose(image_folder, labels)

    def open_demo(self, folder: Path | None = None) -> None:
        """Show the demo's dataset, which is made in `folder` or among the user's data, and its records if it has any."""
        if self._is_converting:
            return
        job = self._convert_workspace.load_demo(folder or data_folder() / "demo")
        self.tabs.setCurrentWidget(self.convert)
        if job.output and Path(job.output).exists():
            self._viewer_workspace.open([Path(job.output)])

    def choose_theme(self, theme: str) -> None:
        self.settings.theme = theme
        self.settings.save()
        apply_theme(theme)

    def choose_language(self, language: str) -> None:
        self.settings.language = language
        self.settings.save()
        if self._is_converting:
            tell(self, tr("The language changes at the next start, since a conversion is running."))
        else:
            QTimer.singleShot(0, self, self._rebuild)  # Not from within the menu that is about to go.

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dropped_paths(event):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = dropped_paths(event)
        if paths:
            self.open_paths(paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        is_saving = self._convert_workspace.label_saving.busy or self._viewer_workspace.writing.runner.busy
        if self._is_converting or is_saving:
            question = tr("A job is still running. Stop it and close? Earlier output stays as it is.")
            if ask(self, question, {"stop": tr("Stop and close")}, tr("Keep working")) is None:
                event.ignore()
                return
        self.convert.editor.save_pending()
        if self._convert_workspace.has_unsaved_edits:
            question = tr("Your edits could not be saved, and closing loses them. You can keep them in a job file.")
            if ask(self, question, {"close": tr("Close anyway")}, tr("Keep working")) is None:
                event.ignore()
                return
        if self._viewer_workspace.editing.has_unsaved_edits:
            question = tr("Your edits in the Viewer are lost unless you save the records anew.")
            if ask(self, question, {"close": tr("Close anyway")}, tr("Keep working")) is None:
                event.ignore()
                return
        self.settings.geometry = bytes(self.saveGeometry().data())
        self.settings.options = self._convert_workspace.choices.preferences()
        self.settings.model_folder = str(self._model.folder or "")
        self.settings.save()
        self._convert_workspace.close()
        self._viewer_workspace.close()
        self._stop_widgets()
        word_for_window(False)
        event.accept()

    def _build(self) -> None:
        """Make the tabs and the menus, in the language of the settings."""
        self._apply_language(self.settings.language or _system_language())
        self.tabs = MainTabs()
        self.tabs.setObjectName("tabs")
        self.convert = ConvertTab(self.settings, self._convert_workspace)
        self.viewer = ViewerTab(self.settings, self._viewer_workspace)
        self.tabs.add_frame(self.convert, "convert", tr("Convert"))
        self.tabs.add_frame(self.viewer, "view", tr("Viewer"))
        self.setCentralWidget(self.tabs)
        self.convert.middle.demo_asked.connect(self.open_demo)
        self._link_tabs()
        commands = WindowCommands(
            open_recent=self.open_recent,
            open_demo=self.open_demo,
            choose_theme=self.choose_theme,
            choose_language=self.choose_language,
        )
        self._menus = Menus(
            self, tabs=self.tabs, convert=self.convert, viewer=self.viewer, settings=self.settings, commands=commands
        )

    def _apply_language(self, language: str) -> None:
        """Translate our texts and Qt's own, such as the buttons of its dialogs."""
        set_language(language)
        word_for_window(True)
        QApplication.removeTranslator(self._qt_translator)
        folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
        if self._qt_translator.load(f"qtbase_{language}", folder):
            QApplication.installTranslator(self._qt_translator)

    def _link_tabs(self) -> None:
        """All that passes between the tabs, in the order in which it happens.

        The Viewer lets go of the files that a conversion will replace, and opens the new ones afterwards. It has
        TensorFlow read them, and the Convert tab shows the result. A button there leads to the Viewer.
        """
        conversion = self._convert_workspace.conversion
        viewer = self._viewer_workspace
        conversion.starting.connect(viewer.release)
        conversion.finished.connect(lambda: viewer.open_written(conversion.files))
        viewer.tensorflow_check.changed.connect(self._show_tensorflow_result)
        viewer.tensorflow_check.advanced.connect(self.convert.run.show_tensorflow)
        self.convert.run.viewer_asked.connect(self._view_written)
        self._show_tensorflow_result()

    def _show_tensorflow_result(self) -> None:
        self.convert.run.show_tensorflow(self._viewer_workspace.tensorflow_check.result)

    def _view_written(self, files: list[Path]) -> None:
        if set(files) != set(self._viewer_workspace.records.files):  # The user has opened others since.
            self._viewer_workspace.open_written(files)
        self.tabs.setCurrentWidget(self.viewer)
        self.viewer.browser.setFocus()

    def _follow_system_theme(self) -> None:
        apply_theme(self.settings.theme)

    def _rebuild(self) -> None:
        """Replace the widgets. The workspaces keep their state, and their work goes on."""
        tab_index = self.tabs.currentIndex()
        places = [tab.place for tab in (self.convert, self.viewer)]
        self.convert.editor.save_pending()
        self._convert_workspace.disconnect_listeners()
        self._viewer_workspace.disconnect_listeners()
        self._stop_widgets()
        self._build()
        self.tabs.setCurrentIndex(tab_index)
        self.current_tab.browser.setFocus()
        for tab, place in zip((self.convert, self.viewer), places, strict=True):
            tab.return_to(place)

    def _stop_widgets(self) -> None:
        """Stop the tabs' own timers and threads, such as those that draw thumbnails."""
        for timer in self.tabs.findChildren(QTimer):
            timer.stop()
        for background in self.tabs.findChildren(Background):
            background.shut_down()
