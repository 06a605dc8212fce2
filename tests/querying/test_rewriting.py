"""Rewriting records. TensorFlow reads what comes out."""

import json
import runpy

import pytest
from querying.made import payloads, pets, sequence_example, with_boxes
from records.foreign import write_records

from making import by_name, classified, json_here, run_json, tf_records, write
from tfrecord_studio.core import (
    Job,
    StudioError,
    UsageError,
    convert,
    diff,
    load_dataset,
    open_records,
    query,
    rewrite,
    verify,
)


@pytest.fixture
def file(tmp_path):
    return write_records(tmp_path / "in" / "pets.tfrecord", pets())


def paths(report):
    return [file.path for file in report.files]


def rewritten(tmp_path, records, **options):
    source = write_records(tmp_path / "in" / "a.tfrecord", records)
    return tf_records(*paths(rewrite(source, tmp_path / "out", overwrite=True, **options)))


@pytest.mark.parametrize("compression", ["none", "gzip", "zlib"])
def test_chosen_records_are_copied_byte_for_byte_in_the_order_asked_for(file, tmp_path, compression):
    report = rewrite(
        file, tmp_path / "out", where="index % 2 = 0", order_by="score DESC", start=1, shards=2, compression=compression
    )
    assert (report.records, report.verified, [one.records for one in report.files]) == (5, True, [3, 2])
    assert payloads(*paths(report), compression=compression.upper().replace("NONE", "")) == payloads(file)[8::-2]
    assert verify(tmp_path / "out").verified


def test_shuffling_and_sampling_follow_the_seed(file, tmp_path):
    def written(**options):
        return payloads(*paths(rewrite(file, tmp_path / "out", overwrite=True, **options)))

    source = payloads(file)
    assert source != written(shuffle=True) == written(shuffle=True) != written(shuffle=True, seed=1)
    assert sorted(written(shuffle=True)) == sorted(source)
    sample = written(sample=4)
    assert (len(sample), sample) == (4, [payload for payload in source if payload in sample])
    assert sample != written(sample=4, seed=1)


def test_a_new_split_has_each_class_in_proportion_and_keeps_copies_together(tmp_path):
    source = write_records(tmp_path / "in" / "a.tfrecord", pets() + pets())
    train, val = (tf_records(path) for path in paths(rewrite(source, tmp_path / "out", split={"train": 75, "val": 25})))
    assert sorted(record["image/class/label"][0] for record in val) == [0, 0, 1, 1, 2, 2]
    assert by_name(train).keys().isdisjoint(by_name(val))


def test_splits_stay_in_a_folder_and_are_merged_in_one_file(tmp_path):
    for name, part in {"train-a": pets()[:3], "train-b": pets()[3:5], "val": pets()[5:6]}.items():
        write_records(tmp_path / "in" / f"{name}.tfrecord", part)
    report = rewrite(tmp_path / "in", tmp_path / "out")
    assert [(file.path.name[:5], file.records) for file in report.files] == [("train", 5), ("val-0", 1)]
    report = rewrite(tmp_path / "in", tmp_path / "all.tfrecord")
    assert (len(payloads(tmp_path / "all.tfrecord")), [problem.code for problem in report.problems]) == (
        6,
        ["split-changed"],
    )


def test_a_class_is_dropped_or_merged_and_other_records_are_untouched(file, tmp_path):
    report = rewrite(file, tmp_path / "out", drop_classes=["bird"], rename_classes={"dog": "cat"})
    assert payloads(*paths(report))[::2] == payloads(file)[::3]
    expected = [record | {"image/class/label": [0], "image/class/text": [b"cat"]} for record in tf_records(file)[1::3]]
    assert tf_records(*paths(report))[1::2] == expected
    assert (tmp_path / "out" / "classes.txt").read_text() == "cat\n"
    assert [problem.image for problem in report.problems] == ["2.jpg", "5.jpg", "8.jpg", "11.jpg"]


def test_a_dropped_box_leaves_every_list_that_has_it(tmp_path):
    records = [with_boxes("a", "cat", "dog", "bird"), with_boxes("b", "dog"), with_boxes("c", "cat")]
    for record in records:
        count = len(record["image/object/view"])
        record |= {"points": list(range(2 * count)), "num_boxes": count, "mean": [1.0, 2.0, 3.0]}
    first, last = rewritten(tmp_path, records, drop_classes=["dog"], rename_classes={"bird": "鸟"})
    assert first["image/object/class/text"] == [b"cat", "鸟".encode()]
    assert (first["image/object/class/label"], first["image/object/view"]) == ([1, 3], [b"view 0", b"view 2"])
    assert first["image/object/bbox/xmin"] == pytest.approx([0, 0.2])
    assert (first["points"], first["num_boxes"], first["mean"]) == ([0, 1, 4, 5], [2], [1, 2, 3])
    assert last == tf_records(tmp_path / "in" / "a.tfrecord")[2]


def test_classes_without_names_and_one_hot_labels_keep_their_form(tmp_path):
    plain = [{"image": record["image/encoded"], "label": number % 3} for number, record in enumerate(pets(3))]
    assert [one["label"] for one in rewritten(tmp_path, plain, drop_classes=["0"], rename_classes={"2": "7"})] == [
        [1],
        [7],
    ]
    assert [one["label"] for one in rewritten(tmp_path, plain, rename_classes={"1": "dog"})] == [[0], [1], [2]]
    assert query(tmp_path / "out", "classes = ['dog']").indices == [1]
    one_hot = [record | {"label": [float(place == record["label"]) for place in range(3)]} for record in plain]
    assert rewritten(tmp_path, one_hot, rename_classes={"2": "0"})[2]["label"] == [1, 0, 0]


def test_keys_are_renamed_swapped_and_dropped_also_in_sequences(tmp_path):
    source = write_records(
        tmp_path / "in" / "a.tfrecord", [sequence_example({"a": 1, "b": "x", "c": 2}, {"s": [[1], [2, 3]], "t": [1]})]
    )
    report = rewrite(source, tmp_path / "out", rename_keys={"a": "b", "b": "a", "s": "steps"}, drop_keys=["c", "t"])
    import tensorflow as tf

    expected = sequence_example({"b": 1, "a": "x"}, {"steps": [[1], [2, 3]]})
    assert tf.train.SequenceExample.FromString(payloads(*paths(report))[0]) == tf.train.SequenceExample.FromString(
        expected
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"drop_classes": ["cow"]}, "no class “cow”, only cat, dog, bird"),
        ({"drop_keys": ["scor"]}, "no key “scor”, only image/class/label"),
        ({"rename_keys": {"score": "image/filename"}}, "the key “image/filename”"),
        ({"shards": 0}, "shards"),
        ({"sample": 0}, "at least one"),
        ({"start": -1}, "negative"),
    ],
)
def test_a_wrong_option_writes_nothing(file, tmp_path, options, message):
    with pytest.raises(UsageError, match=message):
        rewrite(file, tmp_path / "out", **options)
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


def test_an_input_is_never_replaced_nor_an_output_unasked(file, tmp_path):
    rewrite(file, tmp_path / "out")
    for source, output in ((file, file), (tmp_path / "out", tmp_path / "out")):
        with pytest.raises(StudioError, match="is an input"):
            rewrite(source, output, shards=None, overwrite=True)
    with pytest.raises(StudioError, match="output exists"):
        rewrite(file, tmp_path / "out")
    with pytest.raises(StudioError, match="no record to write"):
        rewrite(file, tmp_path / "out", where="false", overwrite=True)
    assert payloads(*(tmp_path / "out").glob("*.tfrecord")) == payloads(file)


def test_the_sound_records_of_a_damaged_file_are_written_and_the_json_is_repairs(file, tmp_path):
    write(file, file.read_bytes()[:-10])
    status, result = run_json(
        "rewrite", file, "-o", tmp_path / "out", "--drop-key", "score", "--rename-class", "cat=猫"
    )
    assert (status, result["records"], [problem["code"] for problem in result["problems"]]) == (0, 11, ["file-cut"])
    assert result.keys() == json_here("repair", file, "-o", tmp_path / "repaired.tfrecord")[1].keys()


def test_merged_files_whose_ids_disagree_are_reported(tmp_path):
    write_records(tmp_path / "in" / "a.tfrecord", pets(1))
    write_records(tmp_path / "in" / "b.tfrecord", [pets(1)[0] | {"image/class/text": "cow"}])
    assert [problem.code for problem in rewrite(tmp_path / "in", tmp_path / "out").problems] == ["class-id-conflict"]


def test_our_own_records_keep_their_layout_and_still_load(tmp_path):
    images, labels = classified(tmp_path)
    convert(Job(images, labels, tmp_path / "ours", resize=(32, 32), rename_keys={"image/encoded": "picture"}))
    rewrite(
        tmp_path / "ours",
        tmp_path / "out",
        rename_keys={"picture": "p", "image/class/label": "y"},
        drop_keys=["image/format"],
    )
    manifest = json.loads((tmp_path / "out" / "manifest.json").read_bytes())
    assert (manifest["layout"], manifest["classes"]) == ("classification", {"cat": 0, "dog": 1})
    batch, target = next(iter(load_dataset(tmp_path / "out", batch_size=10)))
    assert (batch.shape, sorted(target.numpy())) == ((10, 32, 32, 3), [0] * 5 + [1] * 5)
    assert verify(tmp_path / "out", Job(images, labels)).verified
    for folder in ("ours", "out"):
        script = runpy.run_path(str(tmp_path / folder / "read_dataset.py"))
        assert (script["CLASS_NAMES"], script["COUNTS"]) == (["cat", "dog"], {"train": 10})


def test_every_real_file_is_queried_rewritten_compared_and_read(real_record_files, tmp_path):
    import tensorflow as tf

    for number, file in enumerate(real_record_files):
        count = len(open_records(file))
        assert query(file, "boxes >= 0").indices == list(range(count))
        report = rewrite(file, tmp_path / str(number), order_by="index DESC")
        assert payloads(*paths(report))[::-1] == payloads(file, compression="GZIP" if file.suffix == ".gz" else "")
        found = diff(file, tmp_path / str(number))
        assert (found.same, found.differs) == (count, False), file
        script = runpy.run_path(str(tmp_path / str(number) / "read_dataset.py"))
        assert len(list(script.get("load_features", script["load"])(batch_size=1))) == count
        batch = next(iter(script["load"]()))
        assert {part.shape[0] for part in tf.nest.flatten(batch)} == {min(count, 32)}, file


def test_a_single_files_label_map_does_not_name_its_neighbours_classes(tmp_path):
    neighbour = write_records(tmp_path / "out" / "reviews.tfrecord", [{"review": "good", "label": 1}])
    rewrite(write_records(tmp_path / "in" / "a.tfrecord", [with_boxes("a", "cat")]), tmp_path / "out" / "cats.tfrecord")
    assert (tmp_path / "out" / "cats.label_map.pbtxt").exists()
    assert [label.name for label in open_records(neighbour)[0].sample.classes] == [None]


def test_inputs_that_disagree_about_an_id_get_no_label_map(tmp_path):
    other = with_boxes("bb", "cat") | {"image/object/class/text": ["raccoon"]}
    files = [
        write_records(tmp_path / name / "a.tfrecord", [one])
        for name, one in (("x", with_boxes("a", "cat")), ("y", other))
    ]
    report = rewrite(files, tmp_path / "out")
    assert "class-id-conflict" in {problem.code for problem in report.problems}
    assert not (tmp_path / "out" / "label_map.pbtxt").exists()


def test_odd_keys_play_no_role_and_can_be_renamed(tmp_path):
    file = write_records(tmp_path / "in" / "a.tfrecord", [{"": 2, "x=y": 1}])
    assert open_records(file)[0].to_json()["image"] is None
    json_here("rewrite", file, "-o", tmp_path / "b.tfrecord", "--rename-key", "x=y=z")
    assert set(tf_records(tmp_path / "b.tfrecord")[0]) == {"", "z"}
