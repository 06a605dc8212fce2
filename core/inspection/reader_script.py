"""The script that reads a set of records, with every key that any of them has."""

from ..model.errors import StudioError
from ..model.language import tr_lazy
from ..model.load_options import LoadOptions
from ..model.progress import Progress
from ..querying.table import RecordTable
from ..recordset.record_set import RecordSet
from ..training.any_reader import any_reader_code


def reader_script(records: RecordSet, progress: Progress, load_options: LoadOptions | None = None) -> str:
    files = [file for file in records.files if file.records]
    if not files:
        raise StudioError(tr_lazy("No record can be read here."), "not-tfrecord", records.files[0].path)
    with RecordTable(records, progress) as table:
        return any_reader_code(files, table.about.shapes, files[0].path.parent, load_options)
