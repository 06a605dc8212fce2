"""Finding the options with which saved labels read back as they were saved."""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from ...inspection.export_coco import kept_field_names
from ...inspection.export_labels import ExportedLabels
from ...inspection.export_rows import Table
from ...labels.formats.header import role_of_title
from ...model.errors import Cancelled, StudioError
from ...model.job import Job
from ...model.label_details import LabelDetails
from ...model.language import join_texts, tr_lazy
from ...model.progress import Progress
from .read_back import CLASS_ID
from .target import Target

LABEL_MAP_NAME = "label_map.pbtxt"


def find_options(
    read: Callable[[Mapping[str, Any]], Counter[str]],
    asked: Mapping[str, Any],
    labels: ExportedLabels,
    staged: Target,
    progress: Progress,
) -> tuple[dict[str, Any], Counter[str]]:
    """The job fields with which the labels read back, and what they lose. Raises StudioError if there are none.

    Their path and what must be `asked` for are enough, unless a reader would guess wrongly, as when it takes
    words that repeat for classes.
    """
    options: dict[str, Any] = {"labels": staged.path, **asked}
    with suppress(StudioError):
        lost = read(options)
        if not (lost[CLASS_ID] and staged.format.needs_label_map):
            return options, lost
    progress.stop_if_cancelled()
    options |= _options_without_guessing(labels, staged)
    try:
        return options, read(options)
    except Cancelled:
        raise
    except StudioError as error:
        message = tr_lazy(
            "Nothing was saved, because these labels do not read back from {format}. Choose another format.",
            format=tr_lazy(staged.format.title),
        )
        raise StudioError(join_texts(message, error.problem.unworded)) from error


def options_for_details(labels: ExportedLabels, format_name: str, job: Job, source: LabelDetails) -> dict[str, Any]:
    """The job fields that ask for what no conversion reads unasked."""
    details = labels.details
    options: dict[str, Any] = {"masks": details.masks, "keypoints": bool(details.skeleton)}
    if details.target_names:
        options["target_columns"] = tuple(Table(labels).label_titles)
    if details.meta:
        titles = kept_field_names(details) if format_name == "coco" else Table(labels).kept_titles
        options["keep_columns"] = tuple(titles[: len(source.meta)])
        options["group_column"] = job.group_column and titles[list(details.meta).index(job.group_column)]
    return {name: value for name, value in options.items() if value}


def _options_without_guessing(labels: ExportedLabels, staged: Target) -> dict[str, Any]:
    options: dict[str, Any] = {"labels": staged.path}
    match staged.format_name:
        case "voc" if labels.class_ids:
            options["label_map"] = staged.path / LABEL_MAP_NAME
        case "yolo":
            options["labels"] = staged.path / "data.yaml"
        case "ocr":
            options |= {"format": "list", "task": labels.task.name, "columns": ("image", "text")}
        case "csv":
            table = Table(labels)
            roles = [role_of_title(title.rstrip("0123456789")) for title in table.titles]
            if labels.details.target_names:
                roles[1 : 1 + len(table.label_titles)] = ["value"] * len(table.label_titles)
            roles[len(roles) - len(table.kept_titles) :] = ["ignore"] * len(table.kept_titles)
            options |= {"task": labels.task.name, "separator": "comma", "columns": tuple(roles)}
    return options
