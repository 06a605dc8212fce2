import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from records.foreign import detection, jpeg, labelled, tensor, write_records

from making import codes, encoded, new_folder, photo, run_json
from tfrecord_studio.core import StudioError, export, inspect, open_records, repair, verify
from tfrecord_studio.core.inspection import audit
from tfrecord_studio.core.inspection.statistics import charts_of

NO_IDS = np.array([], int)
FAULTS = {
    "sound": (detection(), None),
    "no boxes": (detection([], [], []), None),
    "names without ids": (detection(ids=[]), None),
    "cut image": (detection(more={"image/encoded": jpeg()[:700]}), "picture-undecodable"),
    "web page": (detection(more={"image/encoded": b"<html></html>"}), "picture-undecodable"),
    "tiff": (detection(more={"image/encoded": encoded(photo(), "TIFF")}), "picture-undecodable"),
    "empty image": (detection(more={"image/encoded": b""}), "picture-absent"),
    "no image key": (detection(more={"image/encoded": None}), "picture-absent"),
    "size swapped": (detection(more={"image/width": 48, "image/height": 64}), "size-differs"),
    "pixels": (detection([(4, 4, 30, 30)]), "box-in-pixels"),
    "reversed": (detection([(0.5, 0.1, 0.2, 0.4)]), "box-reversed"),
    "no area": (detection([(0.5, 0.1, 0.5, 0.4)]), "box-reversed"),
    "over 1": (detection([(0.1, 0.1, 1.2, 0.4)]), "box-out-of-range"),
    "not a number": (detection(more={"image/object/area": float("nan")}), "value-not-finite"),
    "more ids than boxes": (detection(ids=[1, 1]), "lists-unequal"),
    "a corner short": (detection(more={"image/object/bbox/ymax": np.array([])}), "lists-unequal"),
    "no class at all": (detection(ids=[], names=[]), "lists-unequal"),
    "id 0": (detection(ids=[0], names=["dog"]), "class-id-zero"),
    "an id with two names": (detection(names=["horse"]), "class-id-conflict"),
    "a copy": (detection(seed=1), "image-duplicate"),
    "a copy with other boxes": (detection([(0.1, 0.1, 0.2, 0.2)], seed=1), "duplicate-conflict"),
    "no example": (b"\xff\xff", "record-not-example"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_a_finding_leads_to_its_record_and_says_what_to_do(tmp_path, name):
    record, code = FAULTS[name]
    path = write_records(tmp_path / "a.record", [detection(seed=1), record, detection(seed=2)])
    report = inspect(path)
    found = [(one.code, one.file, one.record, one.index, bool(one.offset and one.remedy)) for one in report.problems]
    assert found == ([(code, str(path), 1, 1, True)] if code else [])
    assert report.verified  # Findings are no damage.


def test_tfds_may_count_classes_from_0_but_not_lose_one(tmp_path):
    records = [{"image": jpeg(n), "objects/bbox": [0.1, 0.1, 0.5, 0.5] * n, "objects/label": 0} for n in (1, 2)]
    assert [(one.code, one.record) for one in inspect(write_records(tmp_path / "a", records)).problems] == [
        ("lists-unequal", 1)
    ]


@pytest.mark.parametrize(
    ("change", "stripped"), [(lambda data: data[:-4], True), (lambda data: data + b"\1" * 5, False)]
)
@pytest.mark.parametrize("size", [{}, {"height": 48, "width": 64}], ids=["guessed", "stated"])
def test_raw_pixels_of_the_wrong_length_are_flagged_with_the_cause(tmp_path, size, change, stripped):
    images = [photo(seed=seed).tobytes() for seed in range(4)]
    images[2] = change(images[2])
    [problem] = inspect(write_records(tmp_path / "a", [{"img_raw": data} | size for data in images])).problems
    assert (problem.code, problem.record, "trailing zeros" in problem.message) == ("raw-length", 2, stripped)
    assert "48x64x3 needs 9,216" in problem.message


def test_the_same_image_in_two_splits_is_a_leak(tmp_path):
    write_records(tmp_path / "train.record", labelled(3))
    write_records(tmp_path / "val.record", labelled(3)[2:])
    [leak] = [problem for problem in inspect(tmp_path).problems if problem.code == "split-leak"]
    assert (leak.file, leak.record, leak.index) == (str(tmp_path / "val.record"), 0, 3)
    assert "train.record, record 2" in leak.message


def test_the_schema_covers_all_records(tmp_path):
    records = [{"a": [1, 2], "b": "xyz"}] * 1500 + [{"a": 0.5, "b": ["", "x"], "late": NO_IDS}]
    features = inspect(write_records(tmp_path / "a", records)).features
    assert {key: (one.type, one.records, one.lengths, one.byte_lengths) for key, one in features.items()} == {
        "a": ("float|int64", 1501, "1–2", ""),
        "b": ("bytes", 1501, "1–2", "0–3"),
        "late": ("int64", 1, "0", ""),
    }


def test_workers_find_what_one_process_finds(tmp_path, monkeypatch):
    path = write_records(tmp_path / "a", [record for record, _ in FAULTS.values()], "GZIP")
    alone = inspect(path)
    monkeypatch.setattr(audit, "_FEW_RECORDS", 0)
    assert inspect(path).to_json() == alone.to_json()
    assert set(codes(alone)) >= {code for _, code in FAULTS.values() if code}


def places(report):
    return [(problem.code, problem.index) for problem in report.problems]


@pytest.mark.parametrize("position", [0, 5])
@pytest.mark.parametrize(("odd", "kind"), [("cat", "bytes"), (1.0, "float"), (np.array([], float), "float")])
def test_a_key_of_another_type_is_named_with_its_record(tmp_path, position, odd, kind):
    records = labelled(6)
    records[position]["label"] = odd
    report = verify(write_records(tmp_path / "a", records))
    assert (places(report), report.verified) == ([("schema-differs", position)], False)
    assert report.problems[0].message == f"“label” is {kind} here, and int64 in 5 other records."


def test_the_command_finds_another_type_in_any_shard_of_a_large_set(tmp_path):
    usual = [{"weight": 1, "id": "a"}] * 3000
    write_records(tmp_path / "train-00000-of-00003", [{"weight": 0.5, "id": "a"}] * 2)
    write_records(tmp_path / "train-00001-of-00003", usual)
    last = write_records(tmp_path / "train-00002-of-00003", [*usual, {"weight": 1, "id": 7}], "GZIP")
    status, report = run_json("verify", tmp_path)
    found = {(one["code"], one["file"][-14:], one["record"], one["message"].split()[0]) for one in report["problems"]}
    assert (status, report["verified"]) == (1, False)
    assert found == {
        ("schema-differs", "00000-of-00003", 0, "“weight”"),
        ("schema-differs", "00000-of-00003", 1, "“weight”"),
        ("schema-differs", last.name[-14:], 3000, "“id”"),
    }


def test_a_key_that_is_absent_or_holds_no_list_has_no_other_type(tmp_path):
    import tensorflow as tf

    without_list = tf.train.Example(features={"feature": {"a": {}}}).SerializeToString()
    report = verify(write_records(tmp_path / "a", [without_list, {"a": 1}, {"b": "x"}]))
    assert (places(report), report.verified) == ([], True)


@pytest.mark.parametrize("value", [float("nan"), float("inf"), -float("inf")])
@pytest.mark.parametrize("key", ["label", "embedding"])
def test_a_value_that_is_not_finite_is_named_with_its_place(tmp_path, key, value):
    records = [{"image": jpeg(0), key: [3e38, 3e38, 0.5]}, {"image": jpeg(1), key: [0.5, value, -value]}]
    path = write_records(tmp_path / "a", records)
    report = inspect(path)
    assert places(report) == [("value-not-finite", 1)]
    assert report.problems[0].message == f"“{key}” has {value} at position 1."
    assert json.dumps(open_records(path)[1].to_json(), allow_nan=False)


def test_a_box_corner_that_is_no_number_is_not_in_range_either(tmp_path):
    path = write_records(tmp_path / "a", [detection([(0.1, 0.1, float("nan"), 0.4)])])
    assert codes(inspect(path)) == ["box-out-of-range", "value-not-finite"]


@pytest.mark.parametrize("form", ["bytes", "tensor", "list"])
@pytest.mark.parametrize("mode", ["RGB", "L"])
def test_raw_float_pixels_must_be_finite_too(tmp_path, form, mode):
    pixels = np.asarray(photo(16, 12).convert(mode), np.float32) / 255
    pixels[3, 4] = np.nan
    stored = {"bytes": pixels.tobytes(), "tensor": tensor(pixels), "list": pixels.ravel()}
    path = write_records(tmp_path / "a", [{"image": stored[form], "height": 12, "width": 16}])
    assert codes(inspect(path)) == ["value-not-finite"]


def test_values_are_charted_and_compared_as_values(tmp_path):
    records = [{"image": jpeg(seed), "label": value} for seed, value in [(0, 0.25), (1, 0.26), (2, 1.45), (0, 0.5)]]
    report = inspect(write_records(tmp_path / "a", records))
    charts = {chart.key: chart for chart in charts_of(report._sample_index)}
    chart = charts["values"]
    assert "classes" not in charts
    assert (chart.labels[0], chart.counts) == ("0.25 – 0.35", [2, 0, 1, *[0] * 8, 1])
    assert [chart.samples(report._sample_index, bar).tolist() for bar in (0, 11)] == [[0, 1], [2]]
    [conflict] = report.problems
    assert "“0.5” here and “0.25”" in conflict.message


KEYS = [*detection(), "image", "img_raw", "label", "height", "width", "depth", "shape", "objects/bbox", "text", "mask"]
KEYS += ["image/object/mask", "image/object/difficult", "image/class/text", "dtype", "channels", ""]
NUMBERS = st.sampled_from([0, 1, 3, 4, 48, 64, -1, 2**31, 2**63 - 1])
BYTES = st.sampled_from([b"", b"raw", b"\xff\xd8\xff", jpeg(), jpeg()[:300], bytes(48), photo(8, 8).tobytes()])
VALUES = (
    st.lists(NUMBERS, max_size=4)
    | st.lists(st.floats(width=32), max_size=5)
    | st.lists(BYTES | st.binary(), max_size=2)
)
CHANGES = st.dictionaries(st.sampled_from(KEYS), st.none() | VALUES, max_size=6)


@settings(max_examples=60)
@example(True, [{"image/object/bbox/xmin": [2**63 - 1]}], "csv")
@given(
    st.booleans(), st.lists(CHANGES, min_size=1, max_size=3), st.sampled_from(["csv", "coco", "voc", "yolo", "folders"])
)
def test_no_mixture_of_keys_and_values_is_a_surprise(tmp_path, from_detection, changes, kind):
    folder, base = new_folder(tmp_path), detection() if from_detection else {"img_raw": bytes(48)}
    records = [{key: value for key, value in (base | change).items() if value is not None} for change in changes]
    opened = open_records(write_records(folder / "a", records))
    for record in opened:
        json.dumps(record.to_json(), allow_nan=False)
        if picture := record.picture(32):
            assert max(picture.size) <= 32
    audit = inspect if kind == "csv" else verify  # The first adds each feature's statistics, which take 0.1 s.
    assert audit(opened).records == repair(opened, folder / "b").records == len(records)
    with suppress(StudioError):
        assert export(opened, folder / "out", kind).records <= len(records)


def test_a_file_without_a_split_does_not_leak_into_train(tmp_path):
    write_records(tmp_path / "train.record", labelled(2))
    write_records(tmp_path / "fixed.record", labelled(2))
    assert codes(inspect(tmp_path)) == ["image-duplicate"] * 2
