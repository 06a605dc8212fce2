"""What has changed between two sets of records."""

from querying.made import pets
from records.foreign import example, write_records

from making import json_here, run_here, run_json, write
from tfrecord_studio.core import diff, rewrite

NOTHING = {"added": [], "removed": [], "changed": [], "moved": [], "classes": {}}


def between(tmp_path, old, new):
    return diff(
        write_records(tmp_path / "old" / "a.tfrecord", old), write_records(tmp_path / "new" / "a.tfrecord", new)
    ).to_json()


def without(key, records):
    return [{name: value for name, value in record.items() if name != key} for record in records]


def test_order_layout_and_source_ids_are_no_difference(tmp_path):
    old = [record | {"image/source_id": str(number)} for number, record in enumerate(pets())]
    new = [b"".join(example({key: value}) for key, value in reversed(record.items())) for record in reversed(pets())]
    assert between(tmp_path, old, new) == {"same": 12, **NOTHING}


def test_named_records_are_added_removed_changed_and_moved(tmp_path):
    records = pets(6)
    write_records(tmp_path / "old" / "train.tfrecord", records[:5])
    write_records(
        tmp_path / "new" / "train.tfrecord",
        [records[5], records[1] | {"image/class/label": 7, "note": "x"}, records[2]],
    )
    write_records(tmp_path / "new" / "val.tfrecord", [records[3]])
    assert run_json("diff", tmp_path / "old", tmp_path / "new") == (
        1,
        {
            "same": 2,
            "added": ["5.jpg"],
            "removed": ["0.jpg", "4.jpg"],
            "changed": [{"name": "1.jpg", "keys": ["image/class/label", "note"]}],
            "moved": [{"name": "3.jpg", "from": "train", "to": "val"}],
            "classes": {"dog": [1, 7]},
        },
    )
    assert "  3.jpg: from train to val\n" in run_here("diff", tmp_path / "old", tmp_path / "new").stdout
    assert run_here("diff", tmp_path / "old", tmp_path / "old").returncode == 0


def test_records_without_names_are_paired_by_their_images(tmp_path):
    old = without("image/filename", pets(3))
    found = between(tmp_path, old, [old[2], old[0] | {"score": 9.0}])
    assert found == NOTHING | {
        "same": 1,
        "removed": ["a.tfrecord#1"],
        "changed": [{"name": "a.tfrecord#1", "keys": ["score"]}],
    }
    assert between(tmp_path, pets(1), old[:1])["changed"] == [{"name": "0.jpg", "keys": ["image/filename"]}]


def test_other_records_are_paired_by_payload_and_then_by_position(tmp_path):
    found = between(
        tmp_path, [{"x": 1}, {"x": 2}, {"x": 3}, {"x": 3}, b"\xff"], [{"x": 3}, {"x": 5}, {"x": 1}, b"\xff"]
    )
    assert found == NOTHING | {
        "same": 3,
        "removed": ["a.tfrecord#3"],
        "changed": [{"name": "a.tfrecord#1", "keys": ["x"]}],
    }


def test_records_that_share_a_name_are_paired_with_their_likes(tmp_path):
    records = [record | {"image/filename": "a.jpg"} for record in pets(3)]
    assert between(tmp_path, records, records[:0:-1]) == NOTHING | {"same": 2, "removed": ["a.jpg"]}


def test_damage_is_named_and_a_missing_file_is_an_error(tmp_path):
    file = write_records(tmp_path / "in" / "a.tfrecord", pets())
    rewrite(file, tmp_path / "out")
    write(file, file.read_bytes()[:-10])
    status, result = json_here("diff", file, tmp_path / "out")
    assert (status, result["added"], result["problems"][0]["code"]) == (1, ["11.jpg"], "file-cut")
    status, result = json_here("diff", file, tmp_path / "none")
    assert (status != 0, "error" in result, result["same"]) == (True, True, 0)
