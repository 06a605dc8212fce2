"""Going from one dataset to another: what is left behind, what carries over, and what comes back."""

from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec.structs import replace

from ....model.disk import may_be_folder
from ....model.job import Job
from ....model.labels import LabelSet
from ..choices import Choices
from ..draft import IMPORT_SETTINGS, Draft, values_of
from ..preview import Preview
from .dataset_key import DatasetKey, real_path, real_paths
from .keeper import EditKeeper, Session
from .kept_file import KeptDataset

Fits = Callable[[DatasetKey], bool]


class Sessions:
    """The datasets that were opened in this window, each with its own options, edits and history.

    A dataset is looked up twice: by what was picked, since its labels may not parse without the kept import settings, and
    by the labels that were then read, since many picks lead to the same ones.
    """

    def __init__(self, choices: Choices, preview: Preview, keeper: EditKeeper) -> None:
        self._choices = choices
        self._preview = preview
        self._keeper = keeper
        self._sessions: list[Session] = []  # The latest first. A folder that does not exist has none.
        self._real_folder: str | None = None  # The one that the options were chosen for.
        self._opened_with: Draft | None = None  # Only for a pick, and until its labels have been read.

    @property
    def has_unsaved(self) -> bool:
        """Whether closing the window would lose edits, because they could not be written."""
        return any(session.save_error for session in self._sessions)

    def folder_that_fitted(self, labels: Sequence[Path]) -> Path | None:
        """The last image folder that exists, if these labels were picked for it and named its images."""
        if not self._sessions or self._real_folder is None:
            return None
        last = self._sessions[0]
        return Path(last.key.images) if last.is_real and last.key.picked == real_paths(labels) else None

    def labels_picked_for(self, images: Path) -> list[Path]:
        """The labels with which this folder was last open, unless it is open now."""
        folder = real_path(images)
        earlier = (session for session in self._sessions if session.is_real and session.key.images == folder)
        last = next(earlier, None) if folder != self._keeper.session.key.images else None
        return list(last.draft.values.label_paths) if last else []

    def open(self, images: Path | None, labels: Sequence[Path], same_dataset: bool = False) -> None:
        """Open what the user has picked. The edits go along to the `same_dataset`."""
        key = DatasetKey.of(images, labels)
        self._open(key, images, labels, lambda known: known.answers_to(key), same_dataset)

    def open_other_labels(self, labels: LabelSet) -> None:
        """Open another set of labels that was found for the same images."""
        images = self._choices.values.image_folder
        key = DatasetKey.of(images, labels.paths).as_read(labels)
        self._open(key, images, labels.paths, lambda known: known.answers_to(key) and known.format == key.format)

    def open_job(self, job: Job) -> None:
        """A job gives just what it says. Kept edits of its dataset stay as they are, and the keeper offers them."""
        self._keeper.leave()
        draft = Draft.of(job)
        key = DatasetKey.of(job.image_folder, job.label_paths)
        self._real_folder = None
        self._enter(Session(key=key, saved=draft, is_real=may_be_folder(job.images)), draft)

    def open_kept(self, kept: KeptDataset) -> None:
        """Open just these edits. The present ones stay kept."""
        self._keeper.leave()
        earlier = next((session for session in self._sessions if kept.path in session.files), None)
        if session := earlier or self._load(kept):
            draft = session.draft.resumed_from(self._carried_to(kept.key))
            self._enter(session, draft, came_back=kept.edit_count)

    def open_nothing(self) -> None:
        self._keeper.leave()
        self._real_folder = None
        self._enter(Session(), self._choices.draft.for_other_dataset().with_sources(None, []))

    def keep_options_for_next(self) -> None:
        """The next folder corrects this one, rather than being another dataset's."""
        self._real_folder = None

    def recognise(self) -> None:
        """Now that labels have been read, bring back the edits of the dataset that they turn out to be."""
        if self._preview.view is None:
            return
        labels = self._preview.view.labels
        session = self._keeper.session
        key = session.key.as_read(labels.detected.labels)
        draft = self._choices.draft
        if self._opened_with is not None and self._opened_with.steps == draft.steps:
            if draft.is_blank and self._resume_as_read(key):
                return
            are_others = key.labels != session.key.labels and not key.shares_labels_with(session.key)
            if not draft.is_blank and labels.is_complete and session.key.format and are_others:
                self._start_over()
                return
        if labels.is_complete or session.key.format is None:  # A part of a folder may suggest other labels.
            self._keeper.file_under(key)
        if labels.is_complete:
            self._opened_with = None
        if any(labels.has_image):
            session.is_real = True
            self._real_folder = key.images

    def _open(
        self, key: DatasetKey, images: Path | None, labels: Sequence[Path], fits: Fits, same_dataset: bool = False
    ) -> None:
        self._keeper.leave()
        previous = self._keeper.session
        if same_dataset:
            self.keep_options_for_next()
        carried = self._carried_to(key)
        if not (labels or same_dataset) and key.images != previous.key.images:
            carried = carried.for_unknown_labels()
        is_correction = same_dataset or (not previous.is_real and previous.key.picked == key.picked)
        came_back = 0
        if fits(previous.key):
            session = previous
        elif is_correction and previous.draft.edit_count:
            session = Session(key=key, draft=previous.draft, saved=Draft() if previous.files else previous.saved)
        elif may_be_folder(key.images) and (earlier := self._find(fits)):
            session = earlier
            came_back = earlier.draft.edit_count
        else:
            session = Session(key=key, draft=carried)
        session.key = replace(session.key, picked=key.picked)
        draft = session.draft.resumed_from(carried).with_sources(images, labels)
        if key.format:
            draft = draft.with_options({"format": key.format})
        self._enter(session, draft, came_back)
        self._opened_with = draft

    def _carried_to(self, key: DatasetKey) -> Draft:
        """What holds for this dataset of all that is chosen now. A mistyped folder is no reason to drop an option."""
        draft = self._choices.draft
        if self._real_folder not in (None, key.images) and may_be_folder(key.images):
            self._real_folder = None
            return draft.for_other_dataset()
        if draft.has_images and key.picked != self._keeper.session.key.picked:
            return draft.for_other_labels()
        return draft.without_edits()

    def _resume_as_read(self, key: DatasetKey) -> bool:
        """Go over to an earlier session of the labels that were read, if there is one."""
        present = self._choices.draft
        named_format = present.values.format
        current = self._keeper.session

        def fits(known: DatasetKey) -> bool:
            return known is not current.key and known.answers_to(key) and named_format in (None, known.format)

        earlier = self._find(fits)
        if earlier is None:
            return False
        self._sessions = [session for session in self._sessions if session is not current]
        draft = earlier.draft.resumed_from(present)
        reads_alike = values_of(draft.values, IMPORT_SETTINGS) == values_of(present.values, IMPORT_SETTINGS)
        labels = present.values.label_paths if reads_alike else draft.values.label_paths
        draft = draft.with_sources(present.values.image_folder, labels)
        earlier.key = replace(earlier.key, picked=key.picked) if reads_alike else earlier.key
        self._enter(earlier, draft, came_back=draft.edit_count, reload=not reads_alike)
        if reads_alike:
            self._keeper.file_under(key)
        return True

    def _start_over(self) -> None:
        """The same pick leads to other labels now, as when a file was added, so what came back is not about them."""
        self._keeper.leave()
        job = self._choices.values
        draft = self._choices.draft.for_other_labels()
        self._enter(Session(key=DatasetKey.of(job.image_folder, job.label_paths)), draft)
        self._opened_with = draft

    def _find(self, fits: Fits) -> Session | None:
        """A session with a history is taken up again. Otherwise the disk knows best, as another window may have written."""
        session = next((session for session in self._sessions if fits(session.key)), None)
        if session and (any(session.draft.steps) or session.save_error):
            return session
        while kept := next((kept for kept in self._keeper.store.datasets() if fits(kept.key)), None):
            if session and kept.path in session.files:
                break
            if loaded := self._load(kept):
                loaded.draft = loaded.draft.resumed_from(session.draft) if session else loaded.draft
                return loaded
        if session and session.files and not kept:  # Another window has discarded them.
            return None
        return session if session and session.is_real else None

    def _load(self, kept: KeptDataset) -> Session | None:
        draft = self._keeper.store.load(kept)
        if draft is None:
            return None
        return Session(key=kept.key, draft=draft, saved=draft, files=kept.files, edited_at=kept.edited_at, is_real=True)

    def _enter(self, session: Session, draft: Draft, came_back: int = 0, reload: bool = True) -> None:
        is_other = session is not self._keeper.session
        self._opened_with = None
        if may_be_folder(session.key.images):
            self._sessions = [session, *(other for other in self._sessions if other is not session)]
        if session.is_real:
            self._real_folder = session.key.images
        if is_other:
            self._keeper.enter(session, came_back)
        if is_other and reload:
            self._preview.clear()  # An edit on the old tiles would go into the new dataset.
        self._choices.take(draft, reload)
        self._keeper.store.report_newer(session.key)
