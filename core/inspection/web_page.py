"""A check, a conversion or an audit as one self-contained web page."""

from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import jinja2

from ..checking.checked import CheckedDataset
from ..checking.preview import draw_sample
from ..images.joined_source import images_of
from ..images.targets import draw_target
from ..model.causes import ACTIONS
from ..model.colours import PALETTE, ClassColours
from ..model.errors import StudioError
from ..model.files import require_no_link_loop, write_whole
from ..model.findings import Suspect
from ..model.inputs import dataset_inputs, require_not_input
from ..model.job import PathLike
from ..model.language import current_language, tr, tr_lazy
from ..model.problem_list import ProblemList
from ..model.sample_index import SampleIndex
from ..model.unused import UnusedField
from ..recordset.inputs import record_inputs
from ..recordset.record_set import RecordSet
from .report import RecordReport
from .statistics import Chart, charts_of
from .web_thumbnails import SIDE_PX, Drawn, Thumbnail, thumbnails_of

_MAX_PROBLEMS_PER_CAUSE = 200
_MAX_FILES_NAMED = 3
_GENERATOR_TAG = b'<meta name="generator" content="tfrecord-studio">'
_GENERATOR_TAG_WITHIN_BYTES = 500


class _Page(NamedTuple):
    """What a report shows. `subject` names the files that it is about, and `figures` has each headline number by title."""

    title: str
    subject: str
    figures: dict[str, str]
    problems: ProblemList
    sample_index: SampleIndex
    thumbnails: list[Thumbnail]
    unused: Sequence[UnusedField]
    suspects: Sequence[Suspect] | None


def _is_report(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return _GENERATOR_TAG in file.read(_GENERATOR_TAG_WITHIN_BYTES)


def require_free_for_report(path: Path) -> None:
    """Raise StudioError if a file has this name, unless it is an earlier report of ours, which may be replaced."""
    require_no_link_loop(path)
    if path.exists() and not _is_report(path):
        raise StudioError(tr_lazy("A file that is no report of ours has this name."), "output-exists", path)


def write_dataset_report(path: Path, checked: CheckedDataset, splits: Mapping[str, int], converted: bool) -> None:
    """Write the page for a check, or for a conversion if `converted`. `splits` has each split's number of samples."""
    labels = checked.dataset.labels

    def draw(index: int) -> Drawn:
        sample = checked.dataset[index].sample
        image, fitted = draw_sample(images_of(labels), sample, checked.image_check.rules, SIDE_PX)
        target = draw_target(fitted.target_image, SIDE_PX) if fitted.target_image else None
        return Drawn(image, fitted, target, labels.details.skeleton)

    sources = [path for one in labels.sources for path in (one.image_folder, *one.detected.labels.paths)]
    page = _Page(
        title=tr("Conversion report") if converted else tr("Check report"),
        subject=", ".join(source.name for source in sources),
        figures=_dataset_figures(checked, splits, converted),
        problems=checked.problems,
        sample_index=checked.sample_index,
        thumbnails=thumbnails_of(checked.sample_index, draw),
        unused=labels.unused,
        suspects=checked.findings.suspects,
    )
    _write_page(path, page, dataset_inputs(labels))


def write_records_report(path: Path, record_set: RecordSet, report: RecordReport) -> None:
    """Write the page for an audit of records."""

    def draw(index: int) -> Drawn:
        record = record_set[index]
        target = record.target_image.draw(SIDE_PX) if record.target_image else None
        return Drawn(record.image.draw(SIDE_PX), record.sample, target, record.schema.details.skeleton)

    subject = ", ".join(file.path.name for file in record_set.files[:_MAX_FILES_NAMED])
    if len(record_set.files) > _MAX_FILES_NAMED:
        subject += " …"
    figures = {
        tr("Records"): f"{report.records:,}",
        tr("Files"): f"{len(record_set.files):,}",
        tr("Layout"): report.layout or "–",
        tr("Problems"): f"{len(report.problems):,}",
    }
    sample_index = report._sample_index or SampleIndex.of([])
    page = _Page(
        title=tr("Audit report"),
        subject=subject,
        figures=figures,
        problems=report.problems,
        sample_index=sample_index,
        thumbnails=thumbnails_of(sample_index, draw),
        unused=report.unused,
        suspects=report.suspects,
    )
    _write_page(path, page, record_inputs(record_set))


def _dataset_figures(checked: CheckedDataset, splits: Mapping[str, int], converted: bool) -> dict[str, str]:
    dataset = checked.dataset
    total = len(checked.sample_index)
    written_title = tr("Written and verified") if converted else tr("Would be written")
    figures = {
        tr("Images"): f"{total:,}",
        written_title: f"{checked.written:,}",
        tr("Skipped"): f"{total - checked.written:,}",
    }
    if len(splits) > 1:
        for name, count in splits.items():
            figures[tr("In {split}", split=name)] = f"{count:,}"
    if dataset.classes:
        figures[tr("Classes")] = f"{len(dataset.classes):,}"
    if dataset.box_count:
        figures[tr("Boxes")] = f"{checked.sample_index.written_boxes():,} / {dataset.box_count:,}"
    if skeleton := dataset.labels.details.skeleton:
        figures[tr("Keypoints per box")] = f"{len(skeleton.names):,}"
    return figures


def _template() -> jinja2.Template:
    file = files("tfrecord_studio.resources") / "templates" / "report.html.jinja"
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    return environment.from_string(file.read_text(encoding="utf-8"))


def _write_page(path: Path, page: _Page, inputs: Iterable[PathLike]) -> None:
    if not _is_report(path):  # That spares a look at every image.
        require_not_input(path, inputs)

    colours = ClassColours(page.sample_index.class_ids)

    def bar_colour(chart: Chart, label: str) -> str:
        return colours.of(label) if chart.key == "classes" else PALETTE[0]

    words = {
        "problems": tr("Problems"),
        "none": tr("No problems were found."),
        "unused": tr("Columns and fields that are not written"),
        "suspects": tr("The most doubtful classes"),
        "statistics": tr("Statistics"),
        "images": tr("Images"),
    }
    groups = [(group.first(_MAX_PROBLEMS_PER_CAUSE), len(group)) for group in page.problems.groups().values()]
    html = _template().render(
        language=current_language().replace("_", "-"),
        title=page.title,
        subject=page.subject,
        figures=page.figures,
        words=words,
        groups=groups,
        unused=page.unused,
        suspects=page.suspects or (),
        max_listed=_MAX_PROBLEMS_PER_CAUSE,
        charts=charts_of(page.sample_index),
        images=page.thumbnails,
        more=lambda count: tr("… and {count:,} more", count=count),
        action=lambda problem: tr(ACTIONS[problem.action]),
        colour=bar_colour,
    )
    write_whole(path, html.encode(errors="replace"))
