"""Saving every sound record into a new file."""

import os
from pathlib import Path

from ..model.errors import StudioError
from ..model.files import whole_file
from ..model.language import join_texts, tr_lazy
from ..model.progress import Progress
from ..records.example import replace_bytes
from ..records.framing import frame
from ..records.scan import Run, scan
from ..records.stream import Stream
from ..recordset.record import Record
from ..recordset.record_set import RecordSet
from .report import CountedFile, RecordReport


def _mended(record: Record, report: RecordReport) -> bytes:
    view = record.view
    if view.keys.raw and (stored := record.stored).form == "raw" and not stored.wrapper:
        shape = view.stripped_from(record.features, stored)
        if shape and len(record.features[view.keys.image].values) == 1:
            message = tr_lazy("{count:zero byte was|zero bytes were} added.", count=shape.size - len(stored.data))
            report.problems.append(record.problem("raw-padded", message))
            return replace_bytes(record.payload, view.keys.image, stored.data.ljust(shape.size, b"\0"))
    return record.payload


def repair_records(opened: RecordSet, output: Path, overwrite: bool, progress: Progress) -> RecordReport:
    """The new file is uncompressed, and is read back before it gets its name."""
    report = RecordReport.of(opened)
    if output.exists() and any(output.samefile(file.path) for file in opened.files):
        raise StudioError(tr_lazy("A repair never touches the old file. Choose another name."), "output-exists", output)
    if os.path.lexists(output) and not overwrite:
        message = tr_lazy("The output exists. Replace it (--overwrite), or choose another name.")
        raise StudioError(message, "output-exists", output)
    if not len(opened):
        reason = next((problem.message for problem in opened.problems), "")
        message = join_texts(tr_lazy("There is no sound record to save."), reason)
        raise StudioError(message, "nothing-to-write", opened.files[0].path)
    with whole_file(output) as file:
        for record in opened:
            file.writelines(frame(_mended(record, report)))
            progress.report("repair", record.index + 1, len(opened))
        file.flush()
        if sum(len(run.edges) - 1 for run in scan(Stream(Path(file.name))) if isinstance(run, Run)) != len(opened):
            raise StudioError(tr_lazy("The new file was not read back as written."), "record-differs", output)
    report.files, report.compression, report.verified = [CountedFile(output, len(opened))], "none", True
    return report
