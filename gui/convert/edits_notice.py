"""The banner that tells what has become of the user's edits, and of the labels under them."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QDateTime

from ...core.model.disk import may_be_folder
from ...core.model.language import join_sentences, tr
from ...core.workspace.convert.keeping.kept_file import KeptDataset
from ...core.workspace.convert.workspace import ConvertWorkspace
from ...core.workspace.remedies import Actions
from ..desktop import show_in_folder
from ..widgets.dialogs import ask
from ..widgets.notices import Banner
from .stale_edits_dialog import StaleEditsDialog


class _Notice(NamedTuple):
    text: str
    tone: str
    actions: Actions


def _edited_at(kept: KeptDataset) -> str:
    return QDateTime.fromSecsSinceEpoch(int(kept.edited_at)).toString("yyyy-MM-dd HH:mm")


class EditsNotice(Banner):
    """Says the most urgent thing that the user has not dismissed, and then the next."""

    def __init__(self, workspace: ConvertWorkspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._keeper = workspace.keeper
        self._preview = workspace.preview
        self._session = self._keeper.session
        self._dismissed: set[str] = set()
        preview = self._preview
        events = (preview.restarted, preview.view_changed, preview.failed, preview.changed_on_disk)
        for event in (*events, self._keeper.changed, workspace.conversion.runner.busy_changed):
            event.connect(self._refresh)
        self._refresh()

    def dismiss(self) -> None:
        self._dismissed.add(self.text)
        self._keeper.file_errors = [error for error in self._keeper.file_errors if str(error) != self.text]
        self._refresh()

    def _refresh(self) -> None:
        if self._session is not self._keeper.session:
            self._session = self._keeper.session
            self._dismissed.clear()
        notices = list(self._notices())
        self._dismissed &= {notice.text for notice in notices}  # What has been put right is news if it comes again.
        notice = next((notice for notice in notices if notice.text not in self._dismissed), None)
        if notice is None:
            self.hide()
            return
        # Nothing may change the dataset while it is being written.
        actions = {} if self._workspace.conversion.runner.busy else notice.actions
        self.say(notice.text, notice.tone, actions)

    def _notices(self) -> Iterator[_Notice]:
        keeper = self._keeper
        if keeper.save_error:
            message = tr(
                "Your edits will be lost on closing unless you save the job. They cannot be kept in {folder}: {error}",
                folder=keeper.store.folder,
                error=keeper.save_error.problem.message,
            )
            yield _Notice(message, "error", {tr("Try again"): keeper.save})
        for error in keeper.file_errors:
            show = partial(show_in_folder, Path(error.problem.file or ""))
            yield _Notice(str(error), "error", {tr("Show in folder"): show})
        if self._preview.labels_are_outdated:
            message = tr("The labels have changed on disk. Until you reload, the ones shown here are converted.")
            yield _Notice(message, "warning", {tr("Reload"): self._preview.reload})
        view = self._preview.view
        if view is not None and view.stale_edits:
            yield self._about_stale(len(view.stale_edits))
        elif keeper.came_back:
            yield _Notice(self._came_back_text(), "info", {tr("Discard edits"): self._workspace.discard_edits})
        if rival := keeper.rival:
            yield self._about_rival(rival)
        elif elsewhere := keeper.elsewhere:
            yield self._about_elsewhere(elsewhere)

    def _about_stale(self, count: int) -> _Notice:
        message = tr("{count:edit does|edits do} not apply to the labels as they are now.", count=count)
        if self._keeper.came_back:
            message = join_sentences([self._came_back_text(), message])
        actions: Actions = {
            tr("Show which…"): self._show_stale,
            tr("Discard what does not apply"): self._workspace.editing.drop_stale_edits,
        }
        return _Notice(message, "warning", actions)

    def _came_back_text(self) -> str:
        return tr("{count:edit|edits} from earlier came back.", count=self._keeper.came_back)

    def _about_rival(self, kept: KeptDataset) -> _Notice:
        message = tr(
            "This dataset has another set of {count:edit|edits}, from {time}, which is not in use here.",
            count=kept.edit_count,
            time=_edited_at(kept),
        )
        actions: Actions = {
            tr("Add it"): partial(self._keeper.add, kept),
            tr("Use it instead"): partial(self._workspace.reopen, kept),
            tr("Delete it…"): partial(self._delete, kept),
        }
        return _Notice(message, "warning", actions)

    def _about_elsewhere(self, kept: KeptDataset) -> _Notice:
        labels = [Path(path).name for path in kept.key.labels[:2]]
        message = tr(
            "{count:edit is|edits are} kept for {dataset}.",
            count=kept.edit_count,
            dataset=" + ".join([str(kept.images), *labels]),
        )
        has_moved = not may_be_folder(kept.images)
        actions: Actions = {} if has_moved else {tr("Open that dataset"): partial(self._workspace.reopen, kept)}
        if has_moved or kept.key.images == self._keeper.session.key.images:  # Edits name images by their paths in it.
            actions[tr("Use them here")] = partial(self._keeper.add, kept)
        return _Notice(message, "info", actions)

    def _show_stale(self) -> None:
        if self._preview.view is None:
            return
        dialog = StaleEditsDialog(self, self._preview.view.stale_edits)
        dialog.accepted.connect(lambda: self._workspace.editing.drop_stale_edits())
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _delete(self, kept: KeptDataset) -> None:
        question = tr(
            "Delete the {count:edit|edits} from {time}? This cannot be undone.",
            count=kept.edit_count,
            time=_edited_at(kept),
        )
        if ask(self, question, {"delete": tr("Delete")}, tr("Cancel")):
            self._keeper.delete(kept)
