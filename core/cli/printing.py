"""Reports and progress as text."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NoReturn

from ..model.job_file import quoted_for_shell
from ..model.options import FORMATS
from ..model.problem_list import ProblemList
from ..model.progress import BYTE_STAGES, STAGES, ProgressEvent
from ..model.unused import UnusedField, describe_unused
from .diff_lines import diff_lines
from .found import rest_lines, search_lines

if TYPE_CHECKING:  # These are imported late, so that a command starts sooner.
    from tqdm import tqdm

    from ..conversion.corrected.result import SavedLabels
    from ..conversion.report import Report, WrittenFile
    from ..inspection.report import CountedFile, KeySummary, RecordReport
    from ..inspection.statistics import Chart
    from ..model.label_details import LabelDetails
    from ..model.labels import DetectedFormat, Labels
    from ..model.sample_index import SampleIndex

_MAX_PROBLEMS_PER_CAUSE = 5
_MAX_ALTERNATIVES = 5
_MAX_LIST_ITEMS = 20
_MAX_CHARACTERS_LISTED = 300
_MAX_BARS = 12
_BAR_WIDTH_CHARACTERS = 30


class ProgressBars:
    """A progress listener that draws a bar for each stage, if standard error is a terminal."""

    def __init__(self) -> None:
        self._bar: tqdm[NoReturn] | None = None
        self._stage = ""

    def __call__(self, progress: ProgressEvent) -> None:
        if not sys.stderr.isatty():
            return
        if self._bar is None or progress.stage != self._stage:
            from tqdm import tqdm

            self.close()
            unit = "B" if progress.stage in BYTE_STAGES else ""
            starts_again = (self._stage, progress.stage) == ("write", "check")
            title = "An image could not be written; checking all" if starts_again else STAGES[progress.stage]
            self._bar = tqdm(desc=title, unit=unit, unit_scale=True, leave=False)
            self._stage = progress.stage
        self._bar.total = progress.total or None
        self._bar.update(progress.done - self._bar.n)

    def close(self) -> None:
        """Take the bar off the screen. The next event starts a new one."""
        if self._bar is not None:
            self._bar.close()
            self._bar = None


def report_lines(report: Report, statistics: bool) -> Iterator[str]:
    """The report of a check or a conversion, with its charts if `statistics` is set."""
    checked = report._checked
    if checked is not None:
        yield from _format_lines(checked.dataset.labels.detected, report.task)
        yield from _source_lines(checked.dataset.labels)
    yield from _count_lines(report)
    if checked is not None:
        yield from _detail_lines(checked.dataset.labels.details)
    yield from _unused_lines(report.unused)
    if checked is not None and checked.dataset.task.has_boxes:
        yield from _offer_lines(checked.dataset.labels)
    yield from _file_lines(report.files)
    if report.changes:
        yield ""
        yield "Compared with the base:"
        yield from (f"  {line}" for line in diff_lines(report.changes) if line)
    if report.resumed_shards:
        yield f"Shards kept from the interrupted run: {report.resumed_shards:,}"
    if report.backup:
        yield f"The earlier output is in {report.backup}"
    if statistics and checked:
        yield from _statistics_lines(checked.sample_index)
    yield from _problem_lines(report.problems)
    yield from search_lines(report)
    if report.saved_labels:
        yield from _saved_labels_lines(report.saved_labels)


def record_lines(report: RecordReport, conclusion: str, schema: bool) -> Iterator[str]:
    """The report about records, with their features and charts if `schema` is set. `conclusion` is its last line."""
    yield f"Records: {report.records:,}, layout: {report.layout or 'none'}, compression: {report.compression}"
    yield from _file_lines(report.files)
    yield from _unused_lines(report.unused)
    if schema and report.features:
        yield ""
        yield from _feature_lines(report.features)
    if schema and report._sample_index:
        yield from _statistics_lines(report._sample_index)
    yield from _problem_lines(report.problems)
    yield from search_lines(report)
    yield ""
    yield conclusion


def _shortened(items: list[str]) -> list[str]:
    """The first items of a long list, and then how many more there are."""
    if len(items) <= _MAX_LIST_ITEMS:
        return items
    return [*items[:_MAX_LIST_ITEMS], f"… and {len(items) - _MAX_LIST_ITEMS:,} more"]


def _records(count: int) -> str:
    return "1 record" if count == 1 else f"{count:,} records"


def _file_lines(files: Iterable[WrittenFile | CountedFile]) -> list[str]:
    return _shortened([f"  {file.path} ({_records(file.records)})" for file in files])


def _unused_lines(unused: Sequence[UnusedField]) -> Iterator[str]:
    if unused:
        yield f"Not written: {describe_unused(unused, _MAX_LIST_ITEMS)}"


def _saved_labels_lines(saved: SavedLabels) -> Iterator[str]:
    yield ""
    yield f"Labels saved and read back: {saved.path} ({saved.samples:,} images, {saved.left_out:,} left out)"
    for remark in saved.remarks():
        yield f"  {remark}"
    if saved.needs_options:
        yield f"  Read them with: {quoted_for_shell(saved.arguments())}"


def _source_lines(labels: Labels) -> Iterator[str]:
    for source in labels.added:
        names = "".join(f", {path.name}" for path in source.detected.labels.paths)
        title = FORMATS[source.detected.labels.format]
        yield f"Added: {source.image_folder} ({title}{names}), images: {source.sample_count:,}"


def _format_lines(detected: DetectedFormat, task: str | None) -> Iterator[str]:
    """Which labels were read and how, and the flags that would choose others."""
    settings = detected.settings
    headline = FORMATS[detected.labels.format]
    file_names = ", ".join(path.name for path in detected.labels.paths)
    if file_names:
        headline += f" ({file_names})"
    headline += f", for {task}"
    if settings.get("encoding"):
        headline += f", {settings['encoding']}"
    yield headline

    if settings.get("columns"):
        columns = ",".join(settings["columns"])
        box_settings = [str(settings[name]) for name in ("box_format", "box_units") if name in settings]
        yield "Columns: " + ", ".join([columns, *box_settings])

    for alternative in detected.alternatives[:_MAX_ALTERNATIVES]:
        label_flags = " ".join(f"--labels {path}" for path in alternative.paths)
        flags = label_flags or f"--format {alternative.format}"
        yield f"These labels also fit: {flags}"


def _count_lines(report: Report) -> Iterator[str]:
    """The images, boxes, classes and splits."""
    outcome = "written and verified" if report.verified else "can be written"
    yield f"Images: {report.written:,} of {report.total:,} {outcome}, {report.skipped:,} skipped"
    if report._checked is not None and report._checked.dataset.task.has_boxes:
        yield f"Boxes: {report.boxes.written:,} of {report.boxes.total:,}, {report.boxes.dropped:,} dropped"
    if report.classes:
        classes = [f"{name} = {class_id}" for name, class_id in report.classes.items()]
        yield "Classes: " + ", ".join(_shortened(classes))
    if report._plan and len(report._plan.splits) > 1:
        splits = [f"{split.name} {split.samples:,}" for split in report._plan.splits]
        yield "Splits: " + ", ".join(splits)


def _detail_lines(details: LabelDetails) -> Iterator[str]:
    """What the records hold besides images, classes and boxes."""
    if details.masks:
        yield "Masks: one for each box"
    if details.skeleton:
        names = list(details.skeleton.names)
        yield f"Keypoints: {len(names):,} for each box ({', '.join(_shortened(names))})"
    if details.target_names:
        yield "Values: " + ", ".join(_shortened(list(details.target_names)))
    if details.meta:
        yield "Kept columns: " + ", ".join(_shortened([f"{name} ({dtype})" for name, dtype in details.meta.items()]))


def _offer_lines(labels: Labels) -> Iterator[str]:
    """The flags that would write what else the labels' objects have."""
    offers = labels.detected.offers
    if "masks" in offers and not labels.details.masks:
        yield "The objects have masks. --masks writes one for each box, and --task segmentation one for each image."
    if "keypoints" in offers and not labels.details.skeleton:
        yield "The objects have keypoints. --keypoints writes them."


def _feature_lines(features: Mapping[str, KeySummary]) -> Iterator[str]:
    key_width = max(map(len, features))
    for key, summary in features.items():
        kind = summary.type or "no kind"
        line = f"  {key:<{key_width}}  {kind} x {summary.lengths} in {_records(summary.records)}"
        if summary.byte_lengths:
            line += f", {summary.byte_lengths} bytes each"
        if summary.mean is not None:
            line += f", from {summary.min} to {summary.max}, mean {summary.mean:.6g}"
        if summary.distinct is not None:
            line += f", {summary.distinct:,} distinct"
        yield line


def _statistics_lines(sample_index: SampleIndex) -> Iterator[str]:
    """Each chart under its title. Characters are listed rather than charted."""
    from ..inspection.statistics import charts_of

    for chart in charts_of(sample_index):
        yield ""
        yield chart.title
        if chart.key == "characters":
            characters = "".join(sorted(sample_index.characters))
            yield f"  {len(sample_index.characters):,}: {characters[:_MAX_CHARACTERS_LISTED]}"
        else:
            yield from _bar_lines(chart)


def _bar_lines(chart: Chart) -> Iterator[str]:
    """A chart's first bars, and the value of its last if that is not among them."""
    labels = chart.labels[:_MAX_BARS]
    label_width = max(map(len, labels))
    largest_count = max(chart.counts)
    for label, count in zip(labels, chart.counts, strict=False):
        bar = "#" * math.ceil(_BAR_WIDTH_CHARACTERS * count / largest_count)
        yield f"  {label:>{label_width}} {bar} {count:,}"
    if len(chart.labels) > _MAX_BARS:
        yield f"  … down to {chart.labels[-1]}: {chart.counts[-1]:,}"


def _problem_lines(problems: ProblemList) -> Iterator[str]:
    """For each cause: a heading, its first problems, and its remedy."""
    for code, group in problems.groups().items():
        first = group[0]
        yield ""
        yield f"{first.action.capitalize()}: {first.cause} ({len(group):,}) [{code}]"
        for problem in group.first(_MAX_PROBLEMS_PER_CAUSE):
            yield f"  {problem.describe()}"
        yield from rest_lines(len(group), _MAX_PROBLEMS_PER_CAUSE)
        yield f"  Remedy: {first.remedy}"
