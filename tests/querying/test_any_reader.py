"""The script that parses every key. TensorFlow runs it."""

import runpy

import pytest
import tensorflow as tf
from querying.made import pets, sequence_example, with_boxes
from records.foreign import write_records

from making import ROOT, run_command, run_here, tf_records
from tfrecord_studio.core import rewrite


def script_for(tmp_path, records):
    rewrite(write_records(tmp_path / "in" / "a.tfrecord", records), tmp_path / "out", compression="gzip")
    return runpy.run_path(str(tmp_path / "out" / "read_dataset.py"))


def plain(tensor):
    return (tf.sparse.to_dense(tensor) if isinstance(tensor, tf.SparseTensor) else tensor).numpy().tolist()


def test_each_key_has_the_type_and_the_shape_that_all_records_allow(tmp_path):
    records = [{"id": number, "pair": [0.5, 1.5], 'it"s\n': "x", "tokens": [1], "mixed": 1} for number in range(150)]
    records.append({"id": 150, "pair": [0.5, 1.5], "tokens": [1, 2], "late": 7, "mixed": "a"})
    script = script_for(tmp_path, records)
    [batch] = script["load"](batch_size=200)
    assert {key: plain(tensor)[-1] for key, tensor in batch.items()} == {
        "id": 150,
        "pair": [0.5, 1.5],
        'it"s\n': [b""],
        "tokens": [1, 2],
        "late": [7],
    }
    assert {key for key, tensor in batch.items() if isinstance(tensor, tf.Tensor)} == {"id", "pair"}
    assert (script["COUNTS"], script["CLASS_NAMES"]) == ({"train": 151}, [])
    assert (
        '# "mixed" is int64 in some records, and bytes in others' in (tmp_path / "out" / "read_dataset.py").read_text()
    )


def test_sequences_have_their_context_and_their_steps(tmp_path):
    first = sequence_example(
        {"n": 1}, {"xy": [[1.0, 2.0], [3.0, 4.0]], "words": [["a"], ["b", "c"]], "n": [5, 6], "rare": [1]}
    )
    second = sequence_example({"n": 2}, {"xy": [[5.0, 6.0]], "words": [["d"]], "n": [7]})
    [(context, lists, lengths)] = script_for(tmp_path, [first, second])["load"]()
    assert (plain(context["n"]), plain(lists["n"]), plain(lengths["xy"])) == ([1, 2], [[5, 6], [7, 0]], [2, 1])
    assert (plain(lists["xy"])[0], plain(lists["words"])[0], plain(lists["rare"])) == (
        [[1, 2], [3, 4]],
        [[b"a", b""], [b"b", b"c"]],
        [[1], [0]],
    )


def test_other_payloads_come_as_they_are(tmp_path):
    assert [plain(batch) for batch in script_for(tmp_path, [b"\xffa", b"\xffb"])["load"]()] == [[b"\xffa", b"\xffb"]]


def test_images_get_the_training_pipeline_and_all_their_keys(tmp_path):
    script = script_for(tmp_path, pets())
    assert next(iter(script["load"]()))[0].shape == (12, 224, 224, 3)
    assert plain(next(iter(script["load_features"]()))["score"])[3] == pytest.approx(0.3)


def test_inspect_saves_a_script_that_runs_and_replaces_no_file(tmp_path, capsys):
    words = [
        "inspect",
        write_records(tmp_path / "a.tfrecord", [{"x": 1, "y": [1.0]}, {"x": 2}]),
        "--save-reader",
        tmp_path / "read.py",
    ]
    assert [run_command(*words).returncode for _ in range(2)] == [0, 1]
    runpy.run_path(str(tmp_path / "read.py"), run_name="__main__")
    assert "'x': 'int64 (2,)'" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("records", "names"),
    [
        (pets(), ["cat", "dog", "bird"]),
        ([with_boxes("a", "bird", "cat"), with_boxes("bb", "cat")], ["", "cat", "", "bird"]),
    ],
)
def test_names_that_only_the_records_hold_reach_both_scripts(tmp_path, records, names):
    assert script_for(tmp_path, records)["CLASS_NAMES"] == names
    run_here("inspect", tmp_path / "in", "--save-reader", tmp_path / "reader.py")
    assert runpy.run_path(str(tmp_path / "reader.py"))["CLASS_NAMES"] == names


def test_records_that_have_lost_a_corner_of_their_boxes_are_still_read(tmp_path):
    ours = ROOT / "tests" / "fixtures" / "manifest-details" / "records" / "objects"
    rewrite(ours, tmp_path / "out", drop_keys=["image/object/bbox/xmin"])
    [batch] = runpy.run_path(str(tmp_path / "out" / "read_dataset.py"))["load"]()
    assert plain(batch["image/object/bbox/ymin"]) == [
        tf_records(*ours.glob("*.tfrecord"))[0]["image/object/bbox/ymin"][0]
    ]
