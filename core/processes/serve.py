"""The main program of a child process: run the calls that arrive, and exit when the parent does."""

import os
import pickle
import signal
import traceback
from functools import partial
from queue import SimpleQueue
from threading import Thread
from typing import Any, BinaryIO

from ..model.errors import StudioError, from_encode_error
from ..model.progress import Progress
from .pickling import send
from .pool import UNINTERRUPTED, collect_rarely

_STDIN = 0
_STDOUT = 1
_STDERR = 2


def _take_pipes() -> tuple[BinaryIO, BinaryIO]:
    """The pipes from and to the parent. Libraries may print or read, so the standard streams are pointed elsewhere."""
    incoming = os.fdopen(os.dup(_STDIN), "rb")
    outgoing = os.fdopen(os.dup(_STDOUT), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), _STDIN)
    os.dup2(_STDERR, _STDOUT)
    return incoming, outgoing


def _receive(pipe: BinaryIO, received: "SimpleQueue[Any]") -> None:
    """Queue the calls and answers that arrive. When the pipe closes, end the process, even during a call."""
    try:
        while True:
            received.put(pickle.load(pipe))
    except EOFError:  # The system closes the pipe however the parent ends, even by kill -9.
        pass
    except BaseException:
        traceback.print_exc()
    with UNINTERRUPTED:
        os._exit(0)


def _send(pipe: BinaryIO, kind: str, value: object) -> None:
    send((kind, value), pipe)


def _run_call(pipe: BinaryIO, received: "SimpleQueue[Any]") -> None:
    """Run the next call, and send its result or its error."""
    function, args, wants_events, may_ask = received.get()

    def ask(question: object) -> Any:
        _send(pipe, "question", question)
        return received.get()

    if wants_events:
        send_event = partial(_send, pipe, "event")
        function = partial(function, progress=Progress(send_event, partial=send_event))
    if may_ask:
        function = partial(function, ask=ask)
    try:
        result = function(*args)
    except (StudioError, OSError) as error:
        _send(pipe, "error", error)
    except UnicodeEncodeError as error:
        _send(pipe, "error", from_encode_error(error))
    except Exception:  # Its class may not be importable in the parent, and its traceback is wanted.
        _send(pipe, "error", RuntimeError(traceback.format_exc()))
    else:
        _send(pipe, "result", result)


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to handle.
    collect_rarely()
    incoming, outgoing = _take_pipes()
    received: SimpleQueue[Any] = SimpleQueue()
    Thread(target=_receive, args=(incoming, received), daemon=True).start()
    while True:
        _run_call(outgoing, received)


if __name__ == "__main__":
    _serve()
