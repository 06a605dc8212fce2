"""A batch as the real pipeline yields it, and the code that reads the records that way."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import Struct
from msgspec.structs import replace

from ...model.errors import StudioError
from ...model.files import write_whole
from ...model.inputs import require_not_input
from ...model.language import Text, tr
from ...model.load_options import Augment, LoadOptions, Size
from ...model.option import parse_option
from ...model.options import OPTIONS
from ..events import Event, MainLoop
from ..runner import Runner
from . import calls
from .records import OpenRecords

if TYPE_CHECKING:
    from .batch_view import BatchView

_DEFAULT_SIZE = "224x224"
_BATCH_SIZE = 16
_SHUFFLE_BUFFER = 256
_BRIGHTNESS_LEVELS = 63
_CONTRAST_FACTORS = (0.2, 1.8)


def _parse_size(text: str, title: str) -> Size | None:
    """The height and width for a text such as "640x480", which has the width first. An error names `title`."""
    if not text.strip():
        return None
    option = OPTIONS["resize"]._replace(flag=title, title=title)
    width, height = parse_option(option, text)
    if min(width, height) < 1:
        raise option.wrong_form(text)
    return height, width


class TrainingChoices(Struct, frozen=True):
    """How the user wants a batch prepared. `size` and `crop` are as typed: width x height, or empty."""

    size: str = ""
    crop: str = ""
    flip: bool = False
    brightness: bool = False
    contrast: bool = False
    normalize: str | None = None

    def to_load_options(self) -> LoadOptions:
        """Raises UsageError."""
        augment = Augment(
            crop=_parse_size(self.crop, tr("Random crop")),
            flip=self.flip,
            brightness=_BRIGHTNESS_LEVELS if self.brightness else 0,
            contrast=_CONTRAST_FACTORS if self.contrast else None,
        )
        return LoadOptions(
            size=_parse_size(self.size, tr("Size")),
            batch_size=_BATCH_SIZE,
            shuffle=_SHUFFLE_BUFFER,
            normalize=self.normalize,
            augment=augment,
        )


class Training:
    """Keeps a `batch` and its reader `code` in step with the `choices`, but only while somebody looks at them.

    One batch is loaded at a time. Choices that are made meanwhile are served when it has come.
    """

    def __init__(self, loop: MainLoop, records: OpenRecords, tensorflow: Runner) -> None:
        self.choices_reset: Event[()] = Event()
        self.batch_changed: Event[()] = Event()  # There is a new batch or error, or the first batch is on its way.
        self.code_changed: Event[()] = Event()
        self.choices = TrainingChoices()
        self.can_flip = True
        self.batch: BatchView | None = None
        self.error: StudioError | None = None
        self.is_loading = False
        self.code = ""
        self._records = records
        self._tensorflow = tensorflow
        self._code_runner = Runner(loop)
        self._is_shown = False
        self._is_outdated = True

    def choose(self, choices: TrainingChoices) -> None:
        """Ask for a new batch, also if the choices are the same."""
        self.choices = choices
        self._is_outdated = True
        self._load_if_needed()

    def set_shown(self, is_shown: bool) -> None:
        self._is_shown = is_shown
        self._load_if_needed()

    def fit_choices_to_records(self) -> None:
        """Start with a size that suits the records. Text and raw pixels without boxes keep their own."""
        view = self._records.view
        if view is None:
            return
        schema = view.record_set.schema
        keeps_size = schema.task.has_text or (schema.image.raw and not schema.task.has_boxes)
        self.can_flip = schema.target_code().flip is not None
        flip = self.choices.flip and self.can_flip
        self.choose(replace(self.choices, size="" if keeps_size else _DEFAULT_SIZE, crop="", flip=flip))
        self.choices_reset.emit()

    def save_code(self, path: Path) -> None:
        """Write the code that is on show. Raises StudioError if the records are read from `path`."""
        from ...recordset.inputs import record_inputs

        view = self._records.view
        if view is not None:
            require_not_input(path, record_inputs(view.record_set))
        write_whole(path, self.code.encode())

    def note_stopped(self) -> None:
        """The TensorFlow process was stopped, so the batch that was asked for will not come."""
        self.is_loading = False

    def reset(self) -> None:
        self._code_runner.cancel()
        self._set_code("")
        self._finish_loading(None, None)

    def close(self) -> None:
        self._code_runner.close()

    def _load_if_needed(self) -> None:
        view = self._records.view
        is_wanted = self._is_outdated and self._is_shown and self._records.is_indexed
        if not is_wanted or view is None:
            return
        try:
            options = self.choices.to_load_options()
        except StudioError as error:
            self._refuse(error)
            return
        self.error = None
        if self.is_loading:
            return
        self._is_outdated = False
        self.is_loading = True
        if self.batch is None:
            self.batch_changed.emit()
        all_files = view.record_set.files
        files = [file for file in all_files if file.records] or all_files
        self._code_runner.start(
            calls.training_code, view.record_set, options, done=self._set_code, failed=lambda error: self._set_code("")
        )
        take_batch = partial(self._take_batch, options)
        self._tensorflow.start(calls.training_batch, files, options, done=take_batch, failed=self._fail)

    def _refuse(self, error: StudioError) -> None:
        """Show nothing of earlier choices. These stay outdated, so a batch that is on its way is taken away too."""
        self._code_runner.cancel()
        self._set_code("")
        self.batch = None
        self.error = error
        self.batch_changed.emit()

    def _take_batch(self, options: LoadOptions, loaded: tuple[Any, Any, Text | None]) -> None:
        from .batch_view import BatchView

        images, target, warning = loaded
        view = self._records.view
        batch = BatchView(
            images=images,
            target=target,
            normalize=options.normalize,
            class_names=self._class_names(),
            has_classes=view is None or view.record_set.schema.task.has_classes,
            skeleton=view.record_set.schema.details.skeleton if view else None,
            warning=warning,
        )
        self._finish_loading(batch, None)

    def _fail(self, error: StudioError) -> None:
        self._finish_loading(None, error)

    def _finish_loading(self, batch: BatchView | None, error: StudioError | None) -> None:
        self.batch = batch
        self.error = error
        self.is_loading = False
        self.batch_changed.emit()
        self._load_if_needed()

    def _set_code(self, code: str) -> None:
        self.code = code
        self.code_changed.emit()

    def _class_names(self) -> dict[int, str]:
        """The name of each class id, from the label map and from what the audit has seen."""
        view = self._records.view
        names = {} if view is None else dict(view.record_set.files[0].schema.class_names)
        sample_index = self._records.sample_index
        if sample_index:
            names |= {class_id: name for name, class_id in sample_index.class_ids.items() if class_id is not None}
        return names
