"""The script that reads a set of records, with every key that any of them has."""

from ..model.errors import StudioError
from ..model.language import tr_lazy
from ..model.load_options import LoadOptions
from ..model.progress import Progress
from ..model.sql import quoted
from ..querying.table import RecordTable
from ..recordset.record_set import RecordSet
from ..training.any_reader import any_reader_code
from ..training.inference import class_ids_of


def _stored_class_ids(records: RecordSet, table: RecordTable) -> dict[str, int]:
    """The ids that the records give to their classes' names."""
    columns = [table.features[key] for key in records.schema.id_and_name_keys or () if key in table.features]
    if [column.type for column in columns] != ["BIGINT", "VARCHAR"]:
        return {}
    values = ", ".join(f"unnest({quoted(one.key)})" if one.is_list else quoted(one.key) for one in columns)
    pairs = table.rows(f"SELECT DISTINCT {values} FROM records ORDER BY ALL")
    return {name: class_id for class_id, name in pairs if name and class_id is not None}


def reader_script(records: RecordSet, progress: Progress, load_options: LoadOptions | None = None) -> str:
    files = [file for file in records.files if file.records]
    if not files:
        raise StudioError(tr_lazy("No record can be read here."), "not-tfrecord", records.files[0].path)
    with RecordTable(records, progress) as table:
        class_ids = class_ids_of(files) or _stored_class_ids(records, table)
        return any_reader_code(files, table.about.shapes, class_ids, files[0].path.parent, load_options)
