"""Labels that tell no class do not become one."""

import numpy as np
import pytest
import tensorflow as tf
from records.foreign import jpeg, tensor, write_records

from making import codes
from tfrecord_studio.core import export, inspect, load_dataset, open_records


def with_labels(folder, stored, **more):
    records = [{"image": jpeg(seed, (8, 8)), "label": label, **more} for seed, label in enumerate(stored)]
    return write_records(folder / "a", records)


@pytest.mark.parametrize("store", [np.ndarray.tobytes, tensor])
@pytest.mark.parametrize("dtype", ["uint8", "int32", "float32"])
@pytest.mark.parametrize("length", [2, 3, 4, 8, 20, 1000])
def test_a_vector_in_bytes_is_no_class_and_is_listed(tmp_path, length, dtype, store):
    path = with_labels(tmp_path, map(store, np.eye(2, length, dtype=dtype)))
    assert [record.sample.classes for record in open_records(path)] == [(), ()]
    assert dict(export(path, tmp_path / "out").unused) == {"label": 2}
    assert len(list((tmp_path / "out/images").iterdir())) == 2


def test_the_ids_0_and_1_in_bytes_are_still_ids(tmp_path):
    path = with_labels(tmp_path, [np.int32(0).tobytes(), np.int32(1).tobytes()])
    assert [record.sample.caption for record in open_records(path)] == ["0", "1"]


def test_binary_bytes_do_not_name_an_id(tmp_path):
    path = with_labels(tmp_path, [2], labels=b"\0\0\1")
    assert open_records(path)[0].sample.caption == "2"
    assert dict(export(path, tmp_path / "out").unused) == {"labels": 1}


def test_a_blank_name_is_no_class(tmp_path):
    export(with_labels(tmp_path, ["cat", ""]), tmp_path / "out", "folders")
    assert sorted(path.parent.name for path in (tmp_path / "out").glob("*/*")) == ["cat", "unlabelled"]


@pytest.mark.parametrize(("usual", "count"), [([0, 1, 0], 2), ([0, 1, 0], 100), ([1, 1, 0], 2), ([0.0, 1.0, 0.0], 2)])
def test_an_odd_vector_is_reported_and_gives_no_ids(tmp_path, usual, count):
    path = with_labels(tmp_path, [*[usual] * count, np.array([0, -1, 1], type(usual[0]))])
    assert open_records(path)[count].sample.classes == ()
    [problem] = inspect(path).problems
    assert (problem.code, problem.record, problem.message) == ("vector-odd", count, "“label” has -1 at position 1.")
    report = export(path, tmp_path / "out")
    assert (codes(report), dict(report.unused)) == (["vector-odd"], {"label": 1})
    with pytest.raises(tf.errors.InvalidArgumentError, match="other values than 0 and 1"):
        list(load_dataset(path))
