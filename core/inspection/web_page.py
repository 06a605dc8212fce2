"""A check, a conversion or an audit as one self-contained web page."""

import base64
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from PIL import Image

from ..checking.checked import CheckedDataset
from ..checking.preview import draw_sample
from ..images.limits import ImageError
from ..images.render import encode
from ..images.source import open_images
from ..model.causes import ACTIONS
from ..model.colours import PALETTE, class_colour
from ..model.errors import StudioError
from ..model.files import write_whole
from ..model.language import current_language, tr
from ..model.problem_list import ProblemList
from ..model.sample import Sample
from ..model.sample_index import SampleIndex
from ..recordset.record_set import RecordSet
from .report import RecordReport
from .statistics import charts_of

_IMAGES = 24
_PROBLEMS_PER_CAUSE = 200
_MARK = b'<meta name="generator" content="tfrecord-studio">'
Drawing = Callable[[int], tuple[Image.Image | None, Sample]]


def require_free_for_report(path: Path) -> None:
    """An earlier report of ours may be replaced; nothing else may."""
    if path.exists():
        with path.open("rb") as file:
            if _MARK not in file.read(500):
                raise StudioError(tr("A file that is no report of ours has this name."), "output-exists", path)


def _images(sample_index: SampleIndex, draw: Drawing) -> Iterator[dict[str, Any]]:
    kept = np.flatnonzero(sample_index.written)
    for index in kept[:: max(1, len(kept) // _IMAGES)][:_IMAGES].tolist():
        with suppress(ImageError, OSError):  # Then it is among the problems.
            image, sample = draw(index)
            if image:
                boxes = [
                    (
                        [100 * min(1, max(0, value)) for value in sample.normalised(box)],
                        box.title,
                        class_colour(box.title, box.id),
                    )
                    for box in sample.boxes
                ]
                yield {"jpeg": base64.b64encode(encode(image, "jpeg", 80)).decode(), "sample": sample, "boxes": boxes}


def _write(
    path: Path,
    title: str,
    subject: str,
    figures: dict[str, object],
    sample_index: SampleIndex,
    problems: ProblemList,
    draw: Drawing,
) -> None:
    source = files("tfrecord_studio.resources").joinpath("templates/report.html.jinja").read_text(encoding="utf-8")
    groups = [(places.first(_PROBLEMS_PER_CAUSE), len(places)) for places in problems.groups().values()]
    page = (
        jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
        .from_string(source)
        .render(
            language=current_language().replace("_", "-"),
            title=title,
            subject=subject,
            figures={name: f"{value:,}" if isinstance(value, int) else value for name, value in figures.items()},
            words={
                "problems": tr("Problems"),
                "none": tr("No problems were found."),
                "statistics": tr("Statistics"),
                "images": tr("Images"),
            },
            more=lambda count: tr("… and {count:,} more", count=count),
            action=lambda problem: tr(ACTIONS[problem.action]),
            colour=lambda chart, label: (
                class_colour(label, sample_index.class_ids.get(label)) if chart.key == "classes" else PALETTE[0]
            ),
            charts=charts_of(sample_index),
            images=list(_images(sample_index, draw)),
            groups=groups,
        )
    )
    write_whole(path, page.encode(errors="replace"))


def write_dataset_report(path: Path, checked: CheckedDataset, splits: Mapping[str, int], converted: bool) -> None:
    dataset, sample_index = checked.dataset, checked.sample_index
    figures: dict[str, object] = {
        tr("Images"): len(sample_index),
        tr("Written and verified") if converted else tr("Would be written"): checked.written,
        tr("Skipped"): len(sample_index) - checked.written,
    }
    if len(splits) > 1:
        figures |= {tr("In {split}", split=name): count for name, count in splits.items()}
    if dataset.classes:
        figures[tr("Classes")] = len(dataset.classes)
    if dataset.labels.box_count:
        figures[tr("Boxes")] = f"{sample_index.written_boxes():,} / {dataset.labels.box_count:,}"
    subject = ", ".join(path.name for path in (dataset.labels.image_folder, *dataset.labels.detected.labels.paths))
    title = tr("Conversion report") if converted else tr("Check report")
    _write(
        path,
        title,
        subject,
        figures,
        sample_index,
        checked.problems,
        lambda index: draw_sample(
            open_images(dataset.labels.image_folder), dataset[index].sample, checked.image_check.rules, 320
        ),
    )


def write_records_report(path: Path, opened: RecordSet, report: RecordReport) -> None:
    figures: dict[str, object] = {
        tr("Records"): report.records,
        tr("Files"): len(opened.files),
        tr("Layout"): report.layout or "–",
        tr("Problems"): len(report.problems),
    }
    subject = ", ".join(file.path.name for file in opened.files[:3]) + " …" * (len(opened.files) > 3)
    _write(
        path,
        tr("Audit report"),
        subject,
        figures,
        report._sample_index or SampleIndex.of([]),
        report.problems,
        lambda index: (opened[index].picture(320), opened[index].sample),
    )
