"""What the window and the commands ask of the real TensorFlow. They run these in a child process."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..layouts.layout import describe_fields
from ..layouts.mask_decoding import stored_under
from ..model.errors import StudioError
from ..model.language import tr, tr_lazy
from ..model.load_options import LoadOptions
from ..model.problem import Problem
from ..model.progress import Progress
from ..recordset.opening import first_records
from ..recordset.record_set import RecordFile
from .dataset_info import DatasetInfo, compression_type
from .inference import holds_several_images, infer_image_spec
from .preprocessing_code import file_decoding_code, image_decoding_code

_REFUSED = "tensorflow-refused"
_RECORDS_PER_REPORT = 64
_MAX_REASON_CHARACTERS = 300
_GRAPH_NAMES = re.compile(r"\{\{.*?\}\}|\[\[.*|\[Op:.*|Error in user-defined function.*?iterator: \S+", re.DOTALL)


class TensorFlowReport(NamedTuple):
    """How many records TensorFlow of this `version` read, and how many of their images it decoded."""

    version: str
    records: int
    images: int
    problems: list[Problem]


def _reason(error: Any) -> str:
    """TensorFlow's message without the graph's inner names."""
    message = _GRAPH_NAMES.sub("", error.message).strip()
    assertion = re.search(r"assertion failed: \[(.*?)\]", message)
    if assertion:
        return tr(assertion[1])  # The generated code is the same in every language.
    last_line = message.rpartition("\n")[2].strip()
    return last_line[:_MAX_REASON_CHARACTERS] or type(error).__name__


def _count_records(records: Any, file: RecordFile) -> tuple[int, list[Problem]]:
    """How many records TensorFlow reads before the file ends or it gives up."""
    import tensorflow as tf

    from .pipeline import without_autograph

    increment = without_autograph(lambda count, _: count + 1)
    try:
        count = int(records.reduce(0, increment))
    except tf.errors.OpError as error:
        count = int(records.ignore_errors().reduce(0, increment)) if file.records else 0
        return count, [Problem(_REFUSED, _reason(error), str(file.path), record=count)]
    if count == file.records:
        return count, []
    message = tr_lazy("TensorFlow reads {count:,} of {total:,} records.", count=count, total=file.records)
    return count, [Problem(_REFUSED, message, str(file.path))]


def _image_test(file: RecordFile) -> Callable[[Any], Any]:
    """A graph function that decodes the images of a record of this file, and says whether they all have pixels."""
    import tensorflow as tf

    from .pipeline import run_code

    records = first_records(file.path, file.compression)
    defined = run_code(image_decoding_code(infer_image_spec(file, records)))
    image_key = file.schema.image.image_key

    def has_pixels(features: dict[str, Any]) -> Any:
        return tf.size(defined["decode_image"](features)) > 0

    def test_one_image(record: Any) -> Any:
        return has_pixels(tf.io.parse_single_example(record, defined["FEATURES"]))

    def test_several_images(record: Any) -> Any:
        """The images are in an Example's list, or in a SequenceExample's steps."""
        image_parser = {image_key: tf.io.VarLenFeature(tf.string)}
        size_parsers = {key: parser for key, parser in defined["FEATURES"].items() if key != image_key}
        features = tf.io.parse_single_example(record, size_parsers | image_parser)
        _, steps = tf.io.parse_single_sequence_example(record, None, image_parser)
        images = tf.concat([features[image_key].values, steps[image_key].values], axis=0)
        passed = tf.map_fn(lambda image: has_pixels(features | {image_key: image}), images, fn_output_signature=tf.bool)
        return tf.reduce_all(passed) & (tf.size(images) > 0)

    return test_several_images if holds_several_images(image_key, records) else test_one_image


def _files_test(key: str, is_base64: bool) -> Callable[[Any], Any]:
    """A graph function that decodes the masks or the target image under a key. A record may have none."""
    import tensorflow as tf

    from .pipeline import run_code

    decode = run_code(file_decoding_code(is_base64))["decode_file"]

    def test(record: Any) -> Any:
        files = tf.io.parse_single_example(record, {key: tf.io.VarLenFeature(tf.string)})[key].values
        filled = tf.boolean_mask(files, files != b"")
        return tf.reduce_all(tf.map_fn(lambda data: tf.size(decode(data)) > 0, filled, fn_output_signature=tf.bool))

    return test


def _target_tests(file: RecordFile) -> dict[str, Callable[[Any], Any]]:
    """A test for each key, but the image's, that holds image files. Other people's masks may be raw."""
    schema = file.schema
    records = first_records(file.path, file.compression)
    tests = {}
    for spec in describe_fields(field for field in schema.fields if field is not schema.image):
        if spec.holds != "image":
            continue
        stored = stored_under(spec.key, records)
        files = [one for one in stored if one.form == "encoded"]
        if 2 * len(files) >= len(stored):  # Also if the first records have no objects.
            tests[spec.key] = _files_test(spec.key, any(one.wrapper == "base64" for one in files))
    return tests


def _failing_numbers(records: Any, count: int, test: Callable[[Any], Any], reached: Callable[[int], None]) -> list[int]:
    """The numbers of those among the first `count` records that fail a test, or at which TensorFlow raises."""
    import tensorflow as tf

    from .pipeline import without_autograph

    test_numbered = without_autograph(lambda number, record: (number, test(record)))
    results = records.take(count).enumerate().map(test_numbered, tf.data.AUTOTUNE).ignore_errors()
    has_passed = np.zeros(count, bool)
    for numbers, passed in results.batch(_RECORDS_PER_REPORT).as_numpy_iterator():
        has_passed[numbers[passed]] = True
        reached(int(numbers.max()))
    return np.flatnonzero(~has_passed).tolist()


def _decode_file(
    records: Any, count: int, file: RecordFile, first_index: int, report: Callable[[int], None]
) -> tuple[int, list[Problem]]:
    """How many images of a file's first `count` records TensorFlow decodes, and what it cannot decode."""
    try:
        tests = [(tr_lazy("TensorFlow cannot decode this record's image."), _image_test(file))]
    except StudioError as error:
        return 0, [Problem(_REFUSED, error.problem.unworded, str(file.path))]
    for key, test in _target_tests(file).items():
        tests.append((tr_lazy("TensorFlow cannot decode “{key}” in this record.", key=key), test))

    def reached(tests_done: int, number: int) -> None:
        report(first_index + (tests_done * count + number) // len(tests))

    failures = [_failing_numbers(records, count, test, partial(reached, done)) for done, (_, test) in enumerate(tests)]
    problems = [
        Problem(_REFUSED, message, str(file.path), record=number, index=first_index + number)
        for (message, _), numbers in zip(tests, failures, strict=True)
        for number in numbers
    ]
    return count - len(failures[0]), problems


def read_with_tensorflow(files: list[RecordFile], progress: Progress) -> TensorFlowReport:
    """Read every record, and decode every image, mask and target image. `files` come from an indexed set."""
    total = sum(file.records for file in files)

    def report(done: int) -> None:
        progress.report("tensorflow", done, total)

    report(0)
    import tensorflow as tf

    problems: list[Problem] = []
    first_index = 0
    record_count = 0
    image_count = 0
    for file in files:
        records = tf.data.TFRecordDataset(bytes(file.path), compression_type(file.compression))
        count, reading_problems = _count_records(records, file)
        problems += reading_problems
        if count and file.schema.image.image_key:
            decoded_count, decoding_problems = _decode_file(records, count, file, first_index, report)
            image_count += decoded_count
            problems += decoding_problems
        record_count += count
        first_index += file.records
        report(first_index)
    return TensorFlowReport(version=tf.__version__, records=record_count, images=image_count, problems=problems)


def first_batch(info: DatasetInfo, load_options: LoadOptions) -> tuple[Any, Any]:
    """A batch as the pipeline yields it, as NumPy arrays. Images that come alone have the target None.

    Raises StudioError.
    """
    import tensorflow as tf

    from .pipeline import build_dataset

    try:
        for batch in build_dataset(info, load_options).as_numpy_iterator():
            return batch if info.target.decode else (batch, None)
    except tf.errors.OpError as error:
        raise StudioError(tr_lazy("TensorFlow stopped: {reason}", reason=_reason(error)), _REFUSED) from error
    raise StudioError(tr_lazy("No record can be read here."), _REFUSED, info.files[0].path)
