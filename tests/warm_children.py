"""Child processes that are forked from a template which has done the imports, for Linux.

The tests start thousands of children, and a fresh one spends a third of a second on imports, or four seconds with TensorFlow.
A warm one is still a process of its own, with the same pipes, environment and main program. Commands that a test starts
as processes have fresh children, and so has a test that asks for the fixture `fresh_children`.

There are two templates, since forking one that has TensorFlow takes several times as long, and few children need it. All of
pytest's workers share them. So a child is not a descendant of the worker that it serves, and is named after it instead.
"""

import gc
import os
import pickle
import pkgutil
import signal
import site
import socket
import subprocess
import sys
import tempfile
import traceback
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from select import select
from types import SimpleNamespace

import psutil

from tfrecord_studio import core
from tfrecord_studio.core.model.encodings import guess_encoding
from tfrecord_studio.core.processes import child, serve
from tfrecord_studio.core.processes.pool import collect_rarely

_STREAMS = 3
_MAX_MESSAGE_BYTES = 200_000
_TEMPLATES = ("plain", "tensorflow")
_IMPORT_TENSORFLOW = ("training.pipeline", "findings.dinov2")
_START_TENSORFLOW = ("inspection.verify", "findings.features", "viewer.tensorflow_check", "viewer.training")


def _template_for_caller():
    """A wrong choice costs only time, as a plain child can import TensorFlow itself."""
    callers = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(None))
    return "tensorflow" if any(caller.endswith(_START_TENSORFLOW) for caller in callers) else "plain"


def _name_for_children():
    return f"warm-{os.getpid()}"


def descendants():
    """The running processes that this one has started, and those that they have, warm or fresh."""
    found = set(psutil.Process().children(recursive=True))
    if sys.platform == "linux":
        found |= {process for process in psutil.process_iter(["name"]) if process.info["name"] == _name_for_children()}
    return found


class WarmProcess:
    """As much of `Popen` as `Child` uses. It cannot tell how the process ended."""

    def __init__(self, folder, name, command, *, stderr, env, **_):
        their_stdin, our_stdin = os.pipe()
        our_stdout, their_stdout = os.pipe()
        with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as connection:
            connection.connect(os.path.join(folder, _template_for_caller()))
            request = pickle.dumps((name, env, os.getcwd()))
            socket.send_fds(connection, [request], [their_stdin, their_stdout, stderr.fileno()])
            self.pid = int(connection.recv(_MAX_MESSAGE_BYTES))
        os.close(their_stdin)
        os.close(their_stdout)
        self.stdin = os.fdopen(our_stdin, "wb")
        self.stdout = os.fdopen(our_stdout, "rb")
        self.returncode = None
        self._handle = os.pidfd_open(self.pid)

    def __del__(self):
        os.close(self._handle)

    def poll(self):
        with suppress(subprocess.TimeoutExpired):
            return self.wait(0)

    def wait(self, timeout=None):
        if not select([self._handle], [], [], timeout)[0]:
            raise subprocess.TimeoutExpired("a warm child", timeout)
        self.returncode = 0
        return self.returncode

    def kill(self):
        with suppress(ProcessLookupError):
            signal.pidfd_send_signal(self._handle, signal.SIGKILL)


def in_place_of_subprocess(folder, name=None):
    return SimpleNamespace(**vars(subprocess) | {"Popen": partial(WarmProcess, folder, name or _name_for_children())})


@contextmanager
def templates():
    """The folder with the sockets of the processes to fork from."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as running:
        for name in _TEMPLATES:
            running.enter_context(_template(os.path.join(folder, name)))
        yield folder


@contextmanager
def _template(address):
    """It ends when its input closes."""
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
        listener.bind(address)
        listener.listen()
        command = [sys.executable, "-P", __file__, str(listener.fileno())]
        environment = child._ENVIRONMENT | dict(os.environ)
        with subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[listener.fileno()], env=environment):
            yield


def _become_child(folder, request, streams):
    name, environment, working_folder = pickle.loads(request)
    Path("/proc/self/comm").write_text(name)
    child.subprocess = in_place_of_subprocess(folder, name)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(working_folder)
    sys.path[:] = environment["PYTHONPATH"].split(os.pathsep)
    if "PLANTED_FAULT" in environment:
        sys.modules.pop("sitecustomize", None)  # Debian has one of its own.
        site.execsitecustomize()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    serve._serve()


def _fork_on_request(listener):
    folder, template = os.path.split(listener.getsockname())
    collect_rarely()
    for module in pkgutil.walk_packages(core.__path__, f"{core.__name__}."):
        if template == "tensorflow" or not module.name.endswith(_IMPORT_TENSORFLOW):
            import_module(module.name)
    guess_encoding("猫".encode("gbk"))  # chardet loads its tables on first use.
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # So no child that has ended stays behind as a zombie.
    while sys.stdin not in select([listener, sys.stdin], [], [])[0]:
        connection, _ = listener.accept()
        request, streams, _, _ = socket.recv_fds(connection, _MAX_MESSAGE_BYTES, _STREAMS)
        if not request:  # Whoever asked was killed.
            continue
        pid = os.fork()
        if not pid:
            _become_child(folder, request, streams)
        for stream in streams:
            os.close(stream)
        with connection, suppress(OSError):  # The same.
            connection.send(b"%d" % pid)


if __name__ == "__main__":
    _fork_on_request(socket.socket(fileno=int(sys.argv[1])))
