"""What each command does. Each returns its exit status."""

import json
import os
import sys
from argparse import Namespace
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from .. import api
from ..model.errors import StudioError, UsageError
from ..model.files import write_whole
from ..model.job import Job, absolute
from ..model.option import parse_option
from ..model.options import OPTIONS
from ..model.progress import Progress
from ..model.rewriting import JOB_FIELDS, Choice
from .diff_lines import diff_lines
from .job_arguments import job_from
from .outputs import require_distinct_outputs
from .printing import ProgressBars, record_lines, report_lines
from .streams import print_json, print_lines, write_lines

if TYPE_CHECKING:
    from ..conversion.report import Report
    from ..inspection.report import RecordReport
    from ..querying.choosing import Chosen
    from ..recordset.record_set import RecordSet


class Commands:
    """The commands, each a method of its name."""

    def __init__(self, arguments: Namespace, bars: ProgressBars) -> None:
        self._arguments = arguments
        self._bars = bars
        self._page = absolute(arguments.report) if getattr(arguments, "report", None) else None
        self._require_free_page()

    def _require_free_page(self) -> None:
        """It is asked before the work, and again after it, since another program may have taken the name."""
        if self._page:
            from ..inspection.web_page import require_free_for_report

            require_free_for_report(self._page)

    def _job(self) -> Job:
        job = job_from(self._arguments)
        saved_labels = getattr(self._arguments, "save_labels", None)
        if self._arguments.job:  # Only the command line knows of this input.
            from ..model.inputs import require_not_input

            for output in filter(None, (job.output, saved_labels)):
                require_not_input(absolute(output), [absolute(self._arguments.job)])
        files = {"--report": self._page, "--save-job": self._arguments.save_job, "--save-labels": saved_labels}
        require_distinct_outputs(job, {flag: absolute(path) for flag, path in files.items() if path})
        if path := self._arguments.save_job:
            if os.path.lexists(absolute(path)) and not job.overwrite:
                raise StudioError(
                    "The job file exists. Replace it (--overwrite), or choose another name.", "output-exists", path
                )
            api.save_job(job, path)
        return job

    def _run_job(self, job: Job, converting: bool) -> int:
        given = self._arguments
        try:
            if converting:
                report = api.convert(job, progress=self._bars)
            else:
                report = api.check(
                    job, save_labels=given.save_labels, save_format=given.save_format, progress=self._bars
                )
        except StudioError as error:
            if refused := getattr(error, "report", None):
                self._write_page(refused)
            raise
        self._write_page(report)
        self._bars.close()
        if not self._arguments.json:
            print_lines(report_lines(report, statistics=not converting))
        elif converting or report._checked is None:
            print_json(report.to_json())
        else:
            from ..inspection.statistics import statistics_json

            print_json(report.to_json() | {"health": statistics_json(report._checked.sample_index)})
        return 0

    def _write_page(self, report: "Report") -> None:
        if self._page and report._checked is not None:
            from ..inspection.web_page import write_dataset_report

            self._require_free_page()
            splits = report._plan.sample_counts() if report._plan else {}
            write_dataset_report(self._page, report._checked, splits, report.verified)

    def check(self) -> int:
        return self._run_job(self._job(), converting=False)

    def convert(self) -> int:
        return self._run_job(self._job(), converting=True)

    def demo(self) -> int:
        from ..conversion.demo import make_demo

        return self._run_job(replace(make_demo(absolute(self._arguments.folder)), overwrite=True), converting=True)

    def _open(self) -> "RecordSet":
        from ..recordset.opening import open_set

        given = self._arguments
        keys = parse_option(OPTIONS["rename_keys"]._replace(flag="--key", metavar="ROLE=KEY"), given.key or [])
        overrides = api.overrides_from(given.raw_shape, given.label_map, keys)
        has_query = bool(vars(given).get("where") or vars(given).get("order_by"))
        return open_set(given.records, overrides, Progress(self._bars), for_queries=has_query)

    def _print_report(self, opened: "RecordSet", report: "RecordReport", conclusion: str) -> None:
        if self._page:
            from ..inspection.web_page import write_records_report

            self._require_free_page()
            write_records_report(self._page, opened, report)
        self._bars.close()
        guessed = (file.schema.guessed_shapes for file in opened.files if not file.schema.chosen_shape)
        shapes = [str(shape) for shape in next(filter(None, guessed), ())]
        if self._arguments.json:
            print_json(report.to_json() | {"raw_shapes": shapes})
            return
        if shapes:
            others = " ".join(shapes[1:6]) or "none"
            print_lines([f"Raw pixels, drawn as {shapes[0]}. Other shapes for --raw-shape: {others}"])
        print_lines(record_lines(report, conclusion, schema=self._arguments.command == "inspect"))

    def inspect(self) -> int:
        from ..inspection.report import RecordReport

        given = self._arguments
        kinds = parse_option(OPTIONS["find"], given.find) if given.find is not None else ()
        if given.quick and kinds:
            raise UsageError("--find looks at every image, so it cannot be --quick.")
        script = absolute(given.save_reader) if given.save_reader else None
        if script and os.path.lexists(script):
            raise StudioError("This file exists. Choose another name for the script.", "output-exists", script)
        opened = self._open()
        if script:
            from ..inspection.reader_script import reader_script

            write_whole(script, reader_script(opened, Progress(self._bars)).encode())
        audit = partial(api.inspect, find=kinds, model=given.model, progress=self._bars)
        report = RecordReport.of(opened) if given.quick else audit(opened)
        self._print_report(opened, report, "Every checksum holds." if report.verified else "The files are not sound.")
        return int(not report.verified)

    def verify(self) -> int:
        given = self._arguments
        if given.labels and not given.images:
            raise UsageError("--labels needs --images.")
        opened = self._open()
        job = job_from(given) if given.images else None
        report = api.verify(opened, job, tensorflow=given.tensorflow, progress=self._bars)
        checked = ["checksums and images"]
        if job:
            checked.append("the labels with their edits" if report._compared_with_edits else "the labels")
        if given.tensorflow:
            checked.append(f"TensorFlow {report.tensorflow}")
        result = "Verified" if report.verified else "Not verified"
        self._print_report(opened, report, f"{result}: {', '.join(checked)}.")
        return int(not report.verified)

    def _choose(self, opened: "RecordSet") -> "Chosen":
        from ..querying.choosing import choose

        given = self._arguments
        choice = Choice(where=given.where, order_by=given.order_by, start=given.start, count=given.count)
        return choose(opened, choice, Progress(self._bars))

    def show(self) -> int:
        opened = self._open()
        indices, unseen = self._choose(opened)
        self._bars.close()
        readable = sys.stdout.isatty() and "utf" in sys.stdout.encoding.lower()
        write_lines(
            (json.dumps(record.to_json(), ensure_ascii=not readable) for record in opened.take(indices)), sys.stdout
        )
        print_lines((problem.describe() for problem in (*opened.problems, *unseen)), sys.stderr)
        return int(not len(opened))

    def export(self) -> int:
        given = self._arguments
        opened = self._open()
        indices, unseen = self._choose(opened)
        if given.class_name is not None:
            titles = (
                (record.index, {label.title for label in record.sample.labelled}) for record in opened.take(indices)
            )
            indices = [index for index, found in titles if given.class_name in found]
            if not indices:
                raise StudioError(f"No record has the class “{given.class_name}”.", "nothing-to-write")
        report = api.export(opened, given.output, given.format, indices=indices, progress=self._bars)
        report.problems.extend(unseen)
        self._print_report(opened, report, f"Exported to {report.files[0].path}")
        return 0

    def repair(self) -> int:
        opened = self._open()
        report = api.repair(opened, self._arguments.output, overwrite=self._arguments.overwrite, progress=self._bars)
        self._print_report(opened, report, f"Saved and read back: {report.files[0].path}")
        return 0

    def rewrite(self) -> int:
        given = vars(self._arguments)
        typed = {name: given[name] for name in JOB_FIELDS if given[name] is not None}
        options = {name: parse_option(OPTIONS[name], text) for name, text in typed.items() if name != "rename_keys"}
        options |= {name: given[name] for name in ("where", "order_by", "start", "count", "sample")}
        opened = self._open()
        if "rename_keys" in typed:  # A key may have a "=" in it, so the records say where a pair is divided.
            keys = {key for file in opened.files for key in file.schema.seen_keys}
            options["rename_keys"] = parse_option(OPTIONS["rename_keys"], typed["rename_keys"], keys.__contains__)
        report = api.rewrite(
            opened, given["output"], drop_keys=given["drop_keys"] or (), progress=self._bars, **options
        )
        self._print_report(opened, report, f"Written and read back: {report.records:,} of {len(opened):,} records.")
        return 0

    def diff(self) -> int:
        diff = api.diff(self._arguments.old, self._arguments.new, progress=self._bars)
        self._bars.close()
        if self._arguments.json:
            print_json(diff.to_json())
        else:
            print_lines(diff_lines(diff))
            print_lines((problem.describe() for problem in diff.problems), sys.stderr)
        return int(diff.differs)
