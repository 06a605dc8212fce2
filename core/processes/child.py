"""A fresh Python process that runs functions for us and dies with us.

Unlike multiprocessing's "spawn", it does not import the caller's main module, so scripts need no guard; and when
it dies we know which call it was running.

A call travels to `serve.py` as the pickle of (function, arguments, wants_events, may_ask). The replies are pickles of
(kind, value): any number of the kinds "event" and "question", and then one "result" or one "error". A question waits for the
pickle of its answer.
"""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any, cast

from ..model.errors import StudioError
from ..model.language import join_texts, tr_lazy
from .pickling import send

_SECONDS_TO_EXIT = 0.5
_LOG_TAIL_BYTES = 400
_NICENESS = 5
_NO_CONSOLE = getattr(subprocess, "CREATE_NO_WINDOW", 0)  # These two exist on Windows only.
_LOW_PRIORITY = getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0)
_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "TF_CPP_MIN_LOG_LEVEL": "2",
    # glibc would give every large buffer back to the system, and fault its pages in again for the next image.
    "MALLOC_MMAP_THRESHOLD_": str(16 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(32 << 20),
}


class ChildDied(StudioError):
    """The process crashed, was killed or was stopped during a call."""


class Child:
    """A child process, which starts at once and runs one call at a time.

    A `polite` child, and its own children, yield the processor to us.
    """

    def __init__(self, polite: bool = False) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (closed by `close`)
        environment = _ENVIRONMENT | dict(os.environ)
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, sys.path))
        creation_flags = _NO_CONSOLE
        if polite:
            creation_flags |= _LOW_PRIORITY
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.serve"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=environment,
            creationflags=creation_flags,
        )
        if polite and hasattr(os, "setpriority"):
            own_niceness = os.getpriority(os.PRIO_PROCESS, 0)
            os.setpriority(os.PRIO_PROCESS, self._process.pid, own_niceness + _NICENESS)
        self._calls = cast(IO[bytes], self._process.stdin)
        self._replies = cast(IO[bytes], self._process.stdout)

    @property
    def alive(self) -> bool:
        return not self._calls.closed and self._process.poll() is None

    def call(
        self,
        function: Callable[..., Any],
        *args: Any,
        listen: Callable[[Any], object] | None = None,
        ask: Callable[[Any], object] | None = None,
    ) -> Any:
        """Return or raise what `function(*args)` does in the child. Raises ChildDied if that ends meanwhile.

        With `listen`, the function also gets `progress=`, and `listen` gets its progress and partial results. With `ask`,
        it gets `ask=`, which calls ours.
        """
        try:
            send((function, args, listen is not None, ask is not None), self._calls)
            while True:
                kind, value = pickle.load(self._replies)
                if listen and kind == "event":
                    listen(value)
                elif ask and kind == "question":
                    send(ask(value), self._calls)
                else:
                    break
        except (OSError, EOFError, ValueError, pickle.UnpicklingError) as error:
            self.stop()
            message = tr_lazy("A worker process ended unexpectedly (status {status}).", status=self._process.returncode)
            raise ChildDied(join_texts(message, self._last_log_line()), "worker-died") from error
        if kind == "error":
            raise value
        return value

    def _last_log_line(self) -> str:
        """The last line that the child printed, which often says why it died."""
        log_bytes = self._log.seek(0, os.SEEK_END)
        self._log.seek(max(0, log_bytes - _LOG_TAIL_BYTES))
        tail = self._log.read().decode(errors="replace")
        return tail.strip().split("\n")[-1]

    def stop(self) -> None:
        """End the process, from any thread. A running call raises ChildDied."""
        with suppress(OSError):  # It is dead already, and what we had buffered has nowhere to go.
            self._calls.close()
        try:
            self._process.wait(_SECONDS_TO_EXIT)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def kill(self) -> None:
        """End the process at once, without waiting for it."""
        self._process.kill()

    def close(self) -> None:
        """End the process and release its pipes and log. No call may be running."""
        self.stop()
        self._replies.close()
        self._log.close()
