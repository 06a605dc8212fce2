"""What the window and the commands ask of the real TensorFlow. They run these in a child process."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ..model.errors import StudioError
from ..model.language import tr_lazy
from ..model.load_options import LoadOptions
from ..model.problem import Problem
from ..model.progress import Progress
from ..recordset.opening import first_records
from ..recordset.record_set import RecordFile
from .recipe import Recipe, compression_type
from .survey import holds_several, image_recipe

_REFUSED = "tensorflow-refused"
_RECORDS_PER_REPORT = 64
_GRAPH_NAMES = re.compile(r"\{\{.*?\}\}|\[\[.*|\[Op:.*|Error in user-defined function.*?iterator: \S+", re.DOTALL)


class TensorFlowReport(NamedTuple):
    version: str
    records: int
    images: int
    problems: list[Problem]


def _reason(error: Any) -> str:
    """TensorFlow's message without the graph's inner names."""
    message = _GRAPH_NAMES.sub("", error.message).strip()
    if ours := re.search(r"assertion failed: \[(.*?)\]", message):
        return ours[1]
    return message.rpartition("\n")[2].strip()[:300] or type(error).__name__


def _count(records: Any, file: RecordFile) -> tuple[int, list[Problem]]:
    """How many records TensorFlow reads before the file ends or it gives up."""
    import tensorflow as tf

    from .pipeline import as_written

    one_more = as_written(lambda counted, _: counted + 1)
    try:
        count = int(records.reduce(0, one_more))
    except tf.errors.OpError as error:
        count = int(records.ignore_errors().reduce(0, one_more)) if file.records else 0
        return count, [Problem(_REFUSED, _reason(error), str(file.path), record=count)]
    if count == file.records:
        return count, []
    message = tr_lazy("TensorFlow reads {count:,} of {total:,} records.", count=count, total=file.records)
    return count, [Problem(_REFUSED, message, str(file.path))]


def _decodable(records: Any, file: RecordFile) -> Iterator[Any]:
    """The numbers of the records whose images TensorFlow decodes, an array at a time."""
    import tensorflow as tf

    from .decoding import decode_image, parse, smallest_of_several
    from .pipeline import as_written

    first = first_records(file.path, file.compression)
    recipe = image_recipe(file, first)._replace(has_target=False)

    def decode(number: Any, record: Any) -> tuple[Any, Any]:
        if holds_several(recipe, first):
            return number, smallest_of_several(record, recipe)
        return number, tf.size(decode_image(parse(record, recipe), recipe))

    decoded = records.enumerate().map(as_written(decode), tf.data.AUTOTUNE).ignore_errors()
    for numbers, sizes in decoded.batch(_RECORDS_PER_REPORT).as_numpy_iterator():
        yield numbers[sizes > 0]


def read_with_tensorflow(files: list[RecordFile], progress: Progress) -> TensorFlowReport:
    """Read every record and decode every image. `files` come from an indexed set."""
    total, first_index, read, images = sum(file.records for file in files), 0, 0, 0
    problems: list[Problem] = []
    progress.report("tensorflow", 0, total)
    import tensorflow as tf

    undecodable = tr_lazy("TensorFlow cannot decode this record's image.")
    for file in files:
        records = tf.data.TFRecordDataset(str(file.path), compression_type(file.compression))
        count, found = _count(records, file)
        problems += found
        if count and file.schema.image.image_key:
            decoded = np.zeros(count, bool)
            try:
                for numbers in _decodable(records.take(count), file):
                    decoded[numbers] = True
                    progress.report("tensorflow", first_index + int(numbers.max(initial=0)), total)
            except StudioError as error:
                problems.append(Problem(_REFUSED, error.problem.unworded, str(file.path)))
            else:
                images += int(decoded.sum())
                for number in np.flatnonzero(~decoded).tolist():
                    problems.append(
                        Problem(_REFUSED, undecodable, str(file.path), record=number, index=first_index + number)
                    )
        read, first_index = read + count, first_index + file.records
        progress.report("tensorflow", first_index, total)
    return TensorFlowReport(tf.__version__, read, images, problems)


def first_batch(recipe: Recipe, load_options: LoadOptions) -> tuple[Any, Any]:
    """A batch as the pipeline yields it, as NumPy arrays. Raises StudioError."""
    import tensorflow as tf

    from .pipeline import build_dataset

    try:
        for images, target in build_dataset(recipe, load_options).as_numpy_iterator():
            return images, target
    except tf.errors.OpError as error:
        raise StudioError(tr_lazy("TensorFlow stopped: {reason}", reason=_reason(error)), _REFUSED) from error
    raise StudioError(tr_lazy("No record can be read here."), _REFUSED, recipe.files[0][0])
