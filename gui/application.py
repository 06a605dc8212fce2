"""Starting Qt and the window."""

import gc
import signal
import sys

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from ..core.model.job import absolute
from .crashes import CrashReporter
from .window import MainWindow

_SWITCH_INTERVAL_SECONDS = 0.001  # Each call from Qt into Python waits this long while a thread is busy.


def prepare_process() -> None:
    """Tune the interpreter so that the window does not stutter."""
    sys.setswitchinterval(_SWITCH_INTERVAL_SECONDS)
    gc.freeze()  # Qt's many objects would make each full collection a visible pause.
    gc.enable()


def run_window(paths: list[str], demo: bool) -> int:
    """Show the window, open `paths` in it, and return the exit status when it is closed.

    With `demo`, the first path is the folder that the demo was written to.
    """
    if sys.platform == "win32":  # Otherwise the taskbar shows Python's icon.
        import ctypes

        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID("TFRecordStudio")
    application = QApplication(sys.argv[:1])
    application.setApplicationName("TFRecord Studio")
    application.setDesktopFileName("tfrecord-studio")
    CrashReporter().install()
    for signal_number in (signal.SIGINT, signal.SIGTERM):  # Either ends us at once, and our child processes follow.
        signal.signal(signal_number, signal.SIG_DFL)
    prepare_process()
    window = MainWindow()
    window.show()
    absolute_paths = [absolute(path) for path in paths]
    if absolute_paths and demo:
        QTimer.singleShot(0, lambda: window.open_demo(absolute_paths[0]))
    elif absolute_paths:
        QTimer.singleShot(0, lambda: window.open_paths(absolute_paths))
    return application.exec()
