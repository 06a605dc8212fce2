"""Saving the open dataset's edits as they are made, and knowing what the user should hear about kept edits."""

import os
import time
from dataclasses import dataclass, field
from pathlib import Path

from ....model.errors import StudioError
from ....model.labels import Labels
from ....model.language import N_
from ...events import Event, MainLoop, Timer
from ..choices import Choices
from ..draft import EDIT_OPTIONS, Draft, values_of
from ..preview import Preview
from . import merging
from .dataset_key import DatasetKey
from .kept_file import Contents, KeptDataset, kept_options
from .sample_keys import SampleKeys
from .store import EditStore


@dataclass(eq=False)
class Session:
    """The work on one dataset while the window is open.

    `draft` is as it was when the dataset was last left. `saved` is the state that needs no saving, since the last of
    `files`, or a job file, has it. `is_real` is False until the sources are known to be no mistake, such as a wrong folder.
    """

    key: DatasetKey = field(default_factory=DatasetKey)
    draft: Draft = field(default_factory=Draft)
    saved: Draft = field(default_factory=Draft)
    files: list[Path] = field(default_factory=list)
    edited_at: float = field(default_factory=time.time)
    is_real: bool = False
    save_error: StudioError | None = None
    sample_keys: SampleKeys = field(default_factory=SampleKeys)


def _have_same_edits(one: Draft, other: Draft) -> bool:
    """The edits of samples are replaced at each change, so identity tells, however many they are."""
    fields = ("left_out", "relabelled", "changed", "based_on")
    same_samples = all(getattr(one.sample_edits, name) is getattr(other.sample_edits, name) for name in fields)
    return same_samples and values_of(one.values, EDIT_OPTIONS) == values_of(other.values, EDIT_OPTIONS)


class EditKeeper:
    """Keeps the edits of its `session` in the `store`.

    `came_back` is the number of edits that the dataset was opened with, until the next edit. `rival` is the newest
    other set of edits of this dataset that has some which the present ones lack: another window's, or those beside a job.
    `file_errors` are about kept files that cannot be used.
    """

    def __init__(self, loop: MainLoop, choices: Choices, preview: Preview) -> None:
        self.changed: Event[()] = Event()
        self.store = EditStore(loop, self._note_file_error, self._note_save_error)
        self.session = Session()
        self.came_back = 0
        self.rival: KeptDataset | None = None
        self.file_errors: list[StudioError] = []
        self._choices = choices
        self._preview = preview
        self._others: dict[Path, tuple[KeptDataset, Draft]] = {}
        self._key_timer = Timer(loop, 0, self._find_more_keys)

    @property
    def save_error(self) -> StudioError | None:
        """Why the present edits are not on the disk, if they are not."""
        return self.session.save_error

    @property
    def elsewhere(self) -> KeptDataset | None:
        """Edits of these images with other labels, or the other way round, which the user may be looking for."""
        key = self.session.key
        is_read = key.format is not None or self._preview.error is not None
        if not is_read or not self._choices.draft.is_blank:
            return None
        related = (
            kept for kept in self.store.datasets() if kept.key.images == key.images or kept.key.shares_labels_with(key)
        )
        return next((kept for kept in related if not kept.key.answers_to(key)), None)

    def enter(self, session: Session, came_back: int = 0) -> None:
        """Keep this session's edits from now on. The choices must be given its draft next."""
        self.session = session
        self.came_back = came_back
        self.rival = None
        self._others = {}

    def leave(self) -> None:
        session = self.session
        session.draft = self._choices.draft
        if self._key_timer.active or session.save_error or self._were_taken_away():
            self._write()
        self._key_timer.stop()
        if session.files and not session.save_error:
            for kept, theirs in self._others.values():
                if merging.contains(session.draft, theirs):
                    self.store.delete_once_synced(kept.files, session.files[-1])

    def follow(self) -> None:
        """Save the edits if they, or the options that they depend on, have changed."""
        draft = self._choices.draft
        saved = self.session.saved
        if not _have_same_edits(draft, saved) and (draft.edit_count or saved.edit_count):
            self.came_back = 0
            self.session.edited_at = time.time()
            self.save()
        elif draft.edit_count and kept_options(draft) != kept_options(saved):
            self.save()
        else:
            self.changed.emit()

    def save(self) -> None:
        session = self.session
        if (labels := self._labels()) is not None:
            session.sample_keys.want(self._choices.sample_edits)
            session.sample_keys.find_some(labels)
            if not session.sample_keys.are_complete:
                self._key_timer.start()
        self._write()
        self._look_for_others()
        self.changed.emit()

    def file_under(self, key: DatasetKey) -> None:
        """Take what the parsed labels say about which dataset this is."""
        session = self.session
        has_moved = (key.labels, key.format) != (session.key.labels, session.key.format)
        session.key = key
        if has_moved and session.files:
            self._write()
        self._look_for_others()
        if not session.files:  # Kept edits that a job has too are its own, and are replaced by its next state.
            ours = self._choices.draft
            for kept, theirs in self._others.values():
                if merging.contains(ours, theirs) and merging.contains(theirs, ours):
                    session.files += kept.files
        self.changed.emit()

    def add(self, kept: KeptDataset) -> None:
        """Add other edits to the present ones, as a step that can be undone."""
        if theirs := self.store.load(kept):
            self._choices.edit(N_("Add kept edits"), **merging.merged(self._choices.draft, theirs))
        self.changed.emit()

    def delete(self, kept: KeptDataset) -> None:
        """Delete other edits for good."""
        try:
            self.store.delete(kept)
        except StudioError as error:
            self._note_file_error(error)
        self._look_for_others()
        self.changed.emit()

    def close(self) -> None:
        self.leave()
        self.store.close()

    def _labels(self) -> Labels | None:
        return None if self._preview.view is None else self._preview.view.labels

    def _were_taken_away(self) -> bool:
        """Whether another window has opened edits that were made here, and has undone some of them."""
        session = self.session
        were_made_here = session.draft.edit_count and session.draft.steps.done
        if not were_made_here or not session.files or os.path.exists(session.files[-1]):
            return False
        self._look_for_others()
        return not any(merging.contains(theirs, session.draft) for _, theirs in self._others.values())

    def _write(self) -> None:
        session = self.session
        draft = self._choices.draft
        session.saved = draft
        session.save_error = None
        if not draft.edit_count and not session.files:
            return
        keys = session.sample_keys.of(draft.sample_edits)
        try:
            session.files = self.store.save(Contents(session.key, draft, keys, session.edited_at), session.files)
        except StudioError as error:
            session.save_error = error

    def _find_more_keys(self) -> None:
        if (labels := self._labels()) is None:
            return
        self.session.sample_keys.find_some(labels)
        if self.session.sample_keys.are_complete:
            self._write()
            self.changed.emit()
        else:
            self._key_timer.start()

    def _look_for_others(self) -> None:
        known = self._others
        self._others = {}
        for kept in self.store.datasets():
            if kept.key.answers_to(self.session.key) and kept.path not in self.session.files:
                theirs = known[kept.path][1] if kept.path in known else self.store.load(kept)
                if theirs:
                    self._others[kept.path] = (kept, theirs)
        ours = self._choices.draft
        self.rival = next((kept for kept, theirs in self._others.values() if not merging.contains(ours, theirs)), None)

    def _note_file_error(self, error: StudioError) -> None:
        if str(error) not in map(str, self.file_errors):
            self.file_errors.append(error)
            self.changed.emit()

    def _note_save_error(self, error: StudioError) -> None:
        self.session.save_error = error
        self.changed.emit()
