"""The folder of kept edits.

A file is never changed. Each save is a new file that names those it replaces, and they are deleted once it is on the disk.
So a crash or a power cut leaves a whole file, and two windows that edit one dataset leave one each, with no locks.
"""

import logging
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TypeVar
from uuid import uuid4

from ....model.errors import DECODE_ERRORS, StudioError, as_studio_errors, from_os_error
from ....model.files import sync_to_disk
from ....model.folders import edits_folder
from ....model.language import Text, tr_lazy
from ...events import MainLoop
from ..draft import Draft
from . import kept_file
from .dataset_key import DatasetKey
from .kept_file import Contents, KeptDataset, NewerVersion

_SUFFIX = ".edits"
Read = TypeVar("Read")


def _delete_in_order(outdated: list[Path]) -> None:
    """Windows cannot delete a file that is being read. Then its successor stays to hide it, and the next save tries again."""
    try:
        for path in outdated:
            path.unlink(missing_ok=True)
    except PermissionError as error:
        logging.getLogger(__name__).info("Leaving an outdated file of edits: %s", error)


class EditStore:
    """`report` hears of each file that cannot be used, and `failed` of a save that went wrong after it had returned."""

    def __init__(
        self, loop: MainLoop, report: Callable[[StudioError], object], failed: Callable[[StudioError], object]
    ) -> None:
        self._loop = loop
        self._report = report
        self._failed = failed
        self.folder = edits_folder()
        self._headers: dict[Path, KeptDataset | None] = {}
        self._newer: dict[Path, object] = {}  # With the image folder that each is about.
        self._encoder = kept_file.Encoder()
        self._syncer = ThreadPoolExecutor(1)
        self._is_closed = False

    def datasets(self) -> list[KeptDataset]:
        """Every set of edits in its latest state, the newest first."""
        known = self._headers
        self._headers = {
            path: known[path] if path in known else self._read(path, partial(kept_file.read_header, path))
            for path in self._paths()
        }
        readable = [kept for kept in self._headers.values() if kept]
        replaced = {path for kept in readable for path in kept.replaces}
        latest = [kept for kept in readable if kept.edit_count and kept.path not in replaced]
        return sorted(latest, key=lambda kept: kept.edited_at, reverse=True)

    def load(self, kept: KeptDataset) -> Draft | None:
        """None if the file has gone or cannot be read. It is then no longer among the `datasets`."""
        draft = self._read(kept.path, partial(kept_file.read_draft, kept))
        if draft is None:
            self._headers[kept.path] = None
        return draft

    def report_newer(self, key: DatasetKey) -> None:
        """Tell of a newer release's files about these images. They stay in place, where that release will look for them."""
        self.datasets()
        for path in [path for path, images in self._newer.items() if images in (key.images, None)]:
            del self._newer[path]
            self._tell(tr_lazy("These edits need a newer TFRecord Studio. They are kept, but not used."), path)

    def save(self, contents: Contents, replaces: Iterable[Path]) -> list[Path]:
        """Write a file, which outlives this process from now on. Returns what the next one replaces. Raises StudioError."""
        earlier = [path for path in replaces if os.path.exists(path)]
        path = self.folder / f"{uuid4().hex}{_SUFFIX}"
        temporary = path.with_suffix(".partial")
        with as_studio_errors():
            parts = self._encoder.encode(contents, earlier)
            self.folder.mkdir(parents=True, exist_ok=True)
            try:
                with temporary.open("xb") as file:
                    file.writelines(parts)
                temporary.rename(path)
            finally:
                temporary.unlink(missing_ok=True)
        # A file without edits has only to hide the earlier ones until they have gone.
        outdated = earlier if contents.draft.edit_count else [*earlier, path]
        self.delete_once_synced(outdated, path)
        return [*earlier, path]

    def delete(self, kept: KeptDataset) -> None:
        """Raises StudioError."""
        with as_studio_errors():
            for path in kept.files:
                path.unlink(missing_ok=True)

    def delete_once_synced(self, outdated: list[Path], successor: Path) -> None:
        if self._is_closed:  # A field that loses its focus as the window closes can still make an edit.
            self._sync(successor, outdated)
        else:
            self._syncer.submit(self._sync, successor, outdated)

    def close(self) -> None:
        self._is_closed = True
        self._syncer.shutdown()

    def _paths(self) -> list[Path]:
        try:
            return [self.folder / name for name in os.listdir(self.folder) if name.endswith(_SUFFIX)]
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            if not os.path.isfile(self.folder):  # Systems differ in their error for that, and it holds no edits.
                self._tell_unreadable(error, self.folder)
            return []

    def _read(self, path: Path, read: Callable[[], Read]) -> Read | None:
        try:
            return read()
        except FileNotFoundError:  # It has just been replaced.
            pass
        except OSError as error:
            self._tell_unreadable(error, path)
        except NewerVersion as newer:
            self._newer[path] = newer.images
        except (ValueError, *DECODE_ERRORS):
            self._set_aside(path)
        return None

    def _set_aside(self, path: Path) -> None:
        try:
            path = path.rename(path.with_suffix(".damaged"))
        except OSError as error:
            self._tell_unreadable(error, path)
        else:
            self._tell(tr_lazy("This file of edits is damaged, and was set aside."), path)

    def _tell_unreadable(self, error: OSError, path: Path) -> None:
        self._tell(tr_lazy("The edits kept here cannot be read: {error}", error=error.strerror or error), path)

    def _tell(self, message: Text, path: Path) -> None:
        self._report(StudioError(message, "file-error", path))

    def _sync(self, path: Path, outdated: list[Path]) -> None:
        """This runs on a thread, since a disk can take long to answer."""
        try:
            sync_to_disk(path)
            _delete_in_order(outdated)
        except FileNotFoundError:  # Another window has replaced it already.
            pass
        except OSError as error:
            self._loop.call_soon_threadsafe(partial(self._failed, from_os_error(error)))
