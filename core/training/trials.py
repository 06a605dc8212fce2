"""What the window and the commands ask of the real TensorFlow. They run these in a child process."""

import re
from typing import Any, NamedTuple

from ..model.errors import StudioError
from ..model.language import tr
from ..model.problem import Problem
from ..model.watch import Watch
from ..recordset.record_set import RecordFile
from .recipe import Recipe, Treatment, compression_type
from .survey import recipe_for


class TensorFlowVerdict(NamedTuple):
    version: str
    records: int
    pictures: int
    problems: list[Problem]


def _reason(error: Any) -> str:
    """TensorFlow's message without the graph's inner names."""
    lines = [
        line
        for line in re.sub(r"\{\{.*?\}\}|\[\[.*|\[Op:.*", "", error.message, flags=re.DOTALL).splitlines()
        if line.strip()
    ]
    return (lines[-1] if lines else type(error).__name__).strip()[:300]


def _undecodable(records: Any, recipe: Recipe, count: int, advance: Any) -> list[int]:
    import numpy as np
    import tensorflow as tf

    from .decoding import decode_image, feature_spec

    def decode(number: Any, record: Any) -> Any:
        spec = {key: kind for key, kind in feature_spec(recipe).items() if recipe.keys.raw or key == recipe.keys.image}
        if recipe.keys.raw:
            return number, tf.size(decode_image(recipe, tf.io.parse_single_example(record, spec)))
        values = tf.io.parse_single_example(record, {recipe.keys.image: tf.io.VarLenFeature(tf.string)})[
            recipe.keys.image
        ].values
        sizes = tf.map_fn(
            lambda value: tf.size(decode_image(recipe, {recipe.keys.image: value})),
            values,
            fn_output_signature=tf.int32,
        )
        return number, sizes[0]

    decoded = np.zeros(count, bool)
    numbers = records.take(count).enumerate().map(decode, num_parallel_calls=tf.data.AUTOTUNE).ignore_errors()
    for batch, sizes in numbers.batch(64).as_numpy_iterator():
        decoded[batch] = sizes > 0
        advance(len(batch))
    return list(np.flatnonzero(~decoded).tolist())


def read_with_tensorflow(files: list[RecordFile], watch: Watch) -> TensorFlowVerdict:
    """Read every record and decode every picture. `files` come from an indexed set."""
    total, done, read, pictures = sum(file.records for file in files), 0, 0, 0
    problems: list[Problem] = []
    watch.report("tensorflow", 0, total)
    import tensorflow as tf

    def advance(count: int) -> None:
        nonlocal done
        watch.report("tensorflow", done := done + count, total)

    first_index = 0
    for file in files:
        path, count = str(file.path), 0
        records = tf.data.TFRecordDataset(path, compression_type(file.compression))
        try:
            count = int(records.reduce(0, lambda counted, _: counted + 1))
        except tf.errors.OpError as error:
            count = int(records.ignore_errors().reduce(0, lambda counted, _: counted + 1)) if file.records else 0
            problems.append(Problem("tensorflow-refused", _reason(error), path, record=count))
        else:
            if count != file.records:
                problems.append(
                    Problem(
                        "tensorflow-refused",
                        tr("TensorFlow reads {count:,} of {total:,} records.", count=count, total=file.records),
                        path,
                    )
                )
        read += count
        if count and file.view.keys.image:
            try:
                refused = _undecodable(records, recipe_for([file]), count, advance)
            except StudioError as error:
                problems.append(Problem("tensorflow-refused", error.problem.message, path))
            else:
                pictures += count - len(refused)
                message = tr("TensorFlow cannot decode this record's picture.")
                problems += [
                    Problem("tensorflow-refused", message, path, record=number, index=first_index + number)
                    for number in refused
                ]
        first_index += file.records
    return TensorFlowVerdict(tf.__version__, read, pictures, problems)


def first_batch(recipe: Recipe, treatment: Treatment) -> tuple[Any, Any]:
    """A batch as the pipeline yields it, as NumPy arrays."""
    import tensorflow as tf

    from .pipeline import build_dataset

    try:
        images, target = next(build_dataset(recipe, treatment).as_numpy_iterator())
    except tf.errors.OpError as error:
        raise StudioError(tr("TensorFlow stopped: {reason}", reason=_reason(error)), "tensorflow-refused") from error
    return images, target
