"""Reports and progress as text."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from ..model.options import FORMATS
from ..model.problem_list import ProblemList
from ..model.progress import STAGES, ProgressEvent

if TYPE_CHECKING:
    from ..conversion.report import Report
    from ..inspection.report import RecordReport
    from ..model.sample_index import SampleIndex

_EXAMPLES_PER_CAUSE = 5
_BARS_SHOWN = 12
_BAR_WIDTH = 30
_LIST_LENGTH = 20


class ProgressBars:
    """A bar for each stage, if standard error is a terminal."""

    def __init__(self) -> None:
        self._bar: Any = None
        self._stage = ""

    def __call__(self, progress: ProgressEvent) -> None:
        if not sys.stderr.isatty():
            return
        if progress.stage != self._stage:
            from tqdm import tqdm

            self.close()
            unit = "B" if progress.stage == "index" else ""
            self._stage, self._bar = (
                progress.stage,
                tqdm(desc=STAGES[progress.stage], unit=unit, unit_scale=True, leave=False),
            )
        self._bar.total = progress.total or None
        self._bar.update(progress.done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
        self._stage, self._bar = "", None


def _shortened(items: list[str]) -> list[str]:
    return items[:_LIST_LENGTH] + [f"… and {len(items) - _LIST_LENGTH:,} more"] * (len(items) > _LIST_LENGTH)


def problem_lines(problems: ProblemList) -> Iterator[str]:
    for code, places in problems.groups().items():
        first = places[0]
        yield ""
        yield f"{first.action.capitalize()}: {first.cause} ({len(places):,}) [{code}]"
        yield from (f"  {problem.describe()}" for problem in places.first(_EXAMPLES_PER_CAUSE))
        if len(places) > _EXAMPLES_PER_CAUSE:
            yield f"  … and {len(places) - _EXAMPLES_PER_CAUSE:,} more (--json lists all)"
        yield f"  Remedy: {first.remedy}"


def statistics_lines(sample_index: "SampleIndex") -> Iterator[str]:
    from ..inspection.statistics import charts_of

    for chart in charts_of(sample_index):
        yield ""
        yield chart.title
        if chart.key == "characters":
            yield f"  {len(sample_index.characters):,}: {''.join(sorted(sample_index.characters))[:300]}"
            continue
        width = max(map(len, chart.labels[:_BARS_SHOWN]))
        for label, count in zip(chart.labels[:_BARS_SHOWN], chart.counts, strict=False):
            yield f"  {label:>{width}} {'#' * -(-count * _BAR_WIDTH // max(chart.counts))} {count:,}"
        if len(chart.labels) > _BARS_SHOWN:
            yield f"  … down to {chart.labels[-1]}: {chart.counts[-1]:,}"


def report_lines(report: "Report", statistics: bool) -> Iterator[str]:
    if report._checked is not None:
        detected = report._checked.dataset.labels.detected
        names = ", ".join(path.name for path in detected.labels.paths)
        encoding = detected.settings.get("encoding")
        yield f"{FORMATS[detected.labels.format]}{f' ({names})' if names else ''}, for {report.task}" + (
            f", {encoding}" if encoding else ""
        )
        if columns := detected.settings.get("columns"):
            yield f"Columns: {','.join(columns)}" + "".join(
                f", {detected.settings[key]}" for key in ("box_format", "box_units") if key in detected.settings
            )
        for other in detected.alternatives[:5]:
            yield "These labels also fit: " + (
                " ".join(f"--labels {path}" for path in other.paths) or f"--format {other.format}"
            )
    verb = "written and verified" if report.verified else "can be written"
    yield f"Images: {report.written:,} of {report.total:,} {verb}, {report.skipped:,} skipped"
    if report._checked is not None and report._checked.dataset.task.has_boxes:
        yield f"Boxes: {report.boxes.written:,} of {report.boxes.total:,}, {report.boxes.dropped:,} dropped"
    if report.classes:
        yield "Classes: " + ", ".join(_shortened([f"{name} = {class_id}" for name, class_id in report.classes.items()]))
    if report._plan and len(report._plan.splits) > 1:
        yield "Splits: " + ", ".join(f"{split.name} {split.samples:,}" for split in report._plan.splits)
    yield from _shortened([f"  {file.path} ({file.records:,} records)" for file in report.files])
    if report.resumed_shards:
        yield f"Shards kept from the interrupted run: {report.resumed_shards:,}"
    if report.backup:
        yield f"The earlier output is in {report.backup}"
    if statistics and report._checked:
        yield from statistics_lines(report._checked.sample_index)
    yield from problem_lines(report.problems)


def record_lines(report: "RecordReport", verdict: str, schema: bool) -> Iterator[str]:
    yield f"Records: {report.records:,}, layout: {report.layout or 'none'}, compression: {report.compression}"
    yield from _shortened([f"  {file.path} ({file.records:,} records)" for file in report.files])
    if schema and report.features:
        yield ""
        width = max(map(len, report.features))
        for key, one in report.features.items():
            sizes = f", {one.byte_lengths} bytes each" if one.byte_lengths else ""
            yield f"  {key:<{width}}  {one.type or 'no kind'} x {one.lengths} in {one.records:,} records{sizes}"
    if schema and report._sample_index:
        yield from statistics_lines(report._sample_index)
    yield from problem_lines(report.problems)
    yield ""
    yield verdict
