"""A fresh Python process that runs functions for us and dies with us.

Unlike multiprocessing's "spawn", it does not import the caller's main module, so scripts need no guard; and when
it dies we know which call it was running.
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
from ..model.language import tr_lazy

_SECONDS_TO_LEAVE = 0.5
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
    def __init__(self, polite: bool = False) -> None:
        """A `polite` child, and its own children, yield the processor to us."""
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (closed by `close`)
        environment = _ENVIRONMENT | dict(os.environ)
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, sys.path))
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.serve"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=environment,
            creationflags=_NO_CONSOLE | _LOW_PRIORITY * polite,
        )
        if polite and hasattr(os, "setpriority"):
            os.setpriority(os.PRIO_PROCESS, self._process.pid, os.getpriority(os.PRIO_PROCESS, 0) + _NICENESS)
        self._calls = cast(IO[bytes], self._process.stdin)
        self._replies = cast(IO[bytes], self._process.stdout)

    @property
    def alive(self) -> bool:
        return not self._calls.closed and self._process.poll() is None

    def call(self, function: Callable[..., Any], *args: Any, listen: Callable[[Any], object] | None = None) -> Any:
        """Return or raise what `function(*args)` does there.

        With `listen`, the function also gets `watch=`, and `listen` gets its progress and partial results.
        """
        try:
            pickle.dump((function, args, listen is not None), self._calls, pickle.HIGHEST_PROTOCOL)
            self._calls.flush()
            while (reply := pickle.load(self._replies))[0] == "event":
                if listen:
                    listen(reply[1])
        except (OSError, EOFError, ValueError, pickle.UnpicklingError) as error:
            self.stop()
            self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - 400))
            last_words = self._log.read().decode(errors="replace").strip().rpartition("\n")[2]
            message = tr_lazy("A helper process ended unexpectedly (status {status}).", status=self._process.returncode)
            raise ChildDied(f"{message} {last_words}".strip(), "worker-died") from error
        if reply[0] == "error":
            raise reply[1]
        return reply[1]

    def stop(self) -> None:
        """End the process, from any thread. A running call raises ChildDied."""
        with suppress(OSError):  # It is dead already, and what we had buffered has nowhere to go.
            self._calls.close()
        try:
            self._process.wait(_SECONDS_TO_LEAVE)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        self.stop()
        self._replies.close()
        self._log.close()
