"""The main program of a child process: run the calls that arrive, and leave when the parent does."""

import os
import pickle
import signal
import traceback
from queue import SimpleQueue
from threading import Thread
from typing import Any, BinaryIO

from ..model.errors import StudioError
from ..model.progress import Progress
from .pool import UNINTERRUPTED, collect_rarely


def _receive(pipe: BinaryIO, calls: "SimpleQueue[Any]") -> None:
    try:
        while True:
            calls.put(pickle.load(pipe))
    except EOFError:  # The system closes the pipe however the parent ends, even by kill -9.
        pass
    except BaseException:
        traceback.print_exc()
    with UNINTERRUPTED:
        os._exit(0)


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to handle.
    collect_rarely()
    # Libraries may print or read, so the pipes move out of their reach.
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    def send(kind: str, value: object) -> None:
        pickle.dump((kind, value), outgoing, pickle.HIGHEST_PROTOCOL)
        outgoing.flush()

    def send_event(event: object) -> None:
        send("event", event)

    def answer(function: Any, args: Any, watched: bool) -> None:
        try:
            result = function(*args, progress=Progress(send_event, partial=send_event)) if watched else function(*args)
        except (StudioError, OSError) as error:
            send("error", error)
        except Exception:  # Its class may not be importable in the parent, and its traceback is wanted.
            send("error", RuntimeError(traceback.format_exc()))
        else:
            send("result", result)

    calls: SimpleQueue[Any] = SimpleQueue()
    Thread(target=_receive, args=(incoming, calls), daemon=True).start()
    while True:
        answer(*calls.get())


if __name__ == "__main__":
    _serve()
