"""Long lists of numbers read as TensorFlow reads them, in about the memory that they take in the file."""

import pickle
import tracemalloc

import numpy as np
import pytest
import tensorflow as tf
from records.foreign import write_records

from tfrecord_studio.core import inspect, open_records

RNG = np.random.default_rng(0)
INTEGERS = (RNG.integers(-(2**63), 2**63 - 1, 60_000) >> RNG.integers(0, 64, 60_000)).tolist()
FLOATS = RNG.random(60_000, np.float32).tolist()


def example(**features):
    return tf.train.Example(features={"feature": features}).SerializeToString()


def wrapped(field_number, content):
    """A length-delimited field of fewer than 2**21 bytes."""
    length = len(content)
    return bytes([field_number << 3 | 2, length & 127 | 128, length >> 7 & 127 | 128, length >> 14]) + content


def example_with_int64_list(serialised):
    return wrapped(1, wrapped(1, wrapped(1, b"long") + wrapped(2, wrapped(3, serialised))))


@pytest.mark.parametrize(("field", "numbers"), [("int64_list", INTEGERS), ("float_list", FLOATS)], ids=["int", "float"])
def test_a_long_list_reads_like_a_list(tmp_path, field, numbers):
    payload = example(long={field: {"value": numbers}}, short={field: {"value": numbers[:2]}}, empty={field: {}})
    record = open_records(write_records(tmp_path / "x.tfrecord", [payload]))[0]
    assert type(record.features["long"].values) is list and record.features["long"].values == numbers
    features = record.packed_features
    values = features["long"].values
    assert values == numbers and values != numbers[1:] and len(values) == len(numbers)
    assert (values[0], values[-1], values[5::7001], values[:3]) == (
        numbers[0],
        numbers[-1],
        numbers[5::7001],
        numbers[:3],
    )
    assert np.array(values).tolist() == pickle.loads(pickle.dumps(values)) == numbers
    assert (features["short"].values, features["empty"].values) == (numbers[:2], [])
    assert features["empty"].kind == features["long"].kind == field.removesuffix("_list")


def test_the_steps_of_a_long_sequence_are_joined(tmp_path):
    steps = [{"int64_list": {"value": INTEGERS}}, {}, {"int64_list": {"value": [7]}}]
    sequence = tf.train.SequenceExample(feature_lists={"feature_list": {"long": {"feature": steps}}})
    feature = open_records(write_records(tmp_path / "x.tfrecord", [sequence.SerializeToString()]))[0].features["long"]
    assert (feature.kind, feature.values, feature.steps) == ("int64", [*INTEGERS, 7], (len(INTEGERS), 0, 1))


def test_a_long_list_that_is_not_packed_is_read_and_a_malformed_one_is_no_example(tmp_path):
    unpacked = write_records(tmp_path / "a.tfrecord", [example_with_int64_list(b"\x08\x05" * 50_000)])
    assert open_records(unpacked)[0].features["long"].values == [5] * 50_000
    endless = write_records(tmp_path / "b.tfrecord", [example_with_int64_list(wrapped(1, b"\x80" * 100_000))])
    assert not open_records(endless)[0].is_example


def test_inspecting_long_lists_takes_a_few_times_the_file(tmp_path):
    path = write_records(tmp_path / "x.tfrecord", [example(tokens={"int64_list": {"value": [1000] * 2_000_000}})])
    inspect(write_records(tmp_path / "small.tfrecord", [example(tokens={"int64_list": {"value": [1]}})]))  # It imports.
    tracemalloc.start()
    try:
        report = inspect(path)
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert report.features["tokens"].most == 2_000_000 and peak_bytes < 6 * path.stat().st_size
