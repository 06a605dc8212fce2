"""The window's choice of a target format, which sets the layout and whatever else that format's readers expect."""

from pathlib import Path

from ...model.options import TARGET_FORMATS
from .choices import Choices

_RAW = "raw"
_FIRST_TASK = "classification"  # Until there are labels.
_TUTORIAL_SIZE = (227, 227)
_INTERCHANGEABLE_TASKS = {"classification", "ocr"}  # A list of words also reads as a list of classes.


class TargetFormats:
    """The layouts that suit the labels' task, and the one that is chosen."""

    def __init__(self, choices: Choices) -> None:
        self._choices = choices
        self._task = _FIRST_TASK

    @property
    def offered(self) -> dict[str, str]:
        """Each layout's title, marked with `N_`."""
        tasks = _INTERCHANGEABLE_TASKS if self._task in _INTERCHANGEABLE_TASKS else {self._task}
        return {layout: target.title for layout, target in TARGET_FORMATS.items() if target.task in tasks}

    @property
    def chosen(self) -> str:
        return self._choices.values.layout or self._task

    @property
    def needs_size(self) -> bool:
        """Whether all images must be resized to one size."""
        return self.chosen == _RAW

    def follow_task(self, task: str) -> None:
        """Take the task that the labels were parsed for. Raw pixels are given up if they cannot hold its labels."""
        self._task = task
        if self.needs_size and task != TARGET_FORMATS[_RAW].task:
            self._choices.set(layout=None, resize=None)

    def forget_task(self) -> None:
        self._task = _FIRST_TASK

    def choose(self, layout: str) -> None:
        job = self._choices.values
        wanted_task = TARGET_FORMATS[layout].task
        task = job.task if wanted_task == self._task else wanted_task
        if layout == _RAW:
            self._choose_raw(task)
        else:
            # A task's own layout is its default, and is left unnamed so that the task can still change.
            named_layout = None if layout == wanted_task else layout
            self._choices.set(task=task, layout=named_layout, resize=None if self.needs_size else job.resize)

    def _choose_raw(self, task: str | None) -> None:
        """Tutorials read one plain file, whose images have one size."""
        size = self._choices.values.resize or _TUTORIAL_SIZE
        self._choices.set(task=task, layout=_RAW, resize=size, max_side=None, compression="none", shards=None)
        job = self._choices.values
        if job.output and not job.single_file:
            self._choices.set_output(Path(job.output) / "train.tfrecord")
