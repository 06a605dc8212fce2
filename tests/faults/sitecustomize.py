"""Plants a fault in every Python process that a test starts. See the `fault` fixture."""

import os
import signal
import time

KIND, _, TARGET = os.environ.get("PLANTED_FAULT", "").partition(":")
_open, _replace = os.open, os.replace


def _is_writing():
    import sys

    frame = sys._getframe()
    while frame and frame.f_code.co_name != "write_unit":
        frame = frame.f_back
    return frame is not None


def _faulty_open(path, *args, **options):
    if str(path).endswith(TARGET):
        if KIND == "crash" or (KIND == "die" and _is_writing()):
            os.kill(os.getpid(), signal.SIGKILL)
        if KIND == "hang" and _is_writing():
            time.sleep(600)
    return _open(path, *args, **options)


def _faulty_replace(source, destination):
    if str(destination).endswith(TARGET):
        os.kill(os.getpid(), signal.SIGKILL)
    _replace(source, destination)


if KIND == "publish":
    os.replace = _faulty_replace
elif KIND == "blind":
    _exists = os.path.exists
    os.path.exists = lambda path: not str(path).endswith(TARGET) and _exists(path)
elif KIND:
    os.open = _faulty_open
