"""The Viewer tab's workspace, without Qt."""

import threading

import msgspec
import pytest
from msgspec.structs import replace
from records.foreign import flip, write_records
from warm_children import descendants

from making import classified, encoded, photo, tf_records, write
from tfrecord_studio.core import Job, StudioError, convert, open_records
from tfrecord_studio.core.model.language import set_language
from tfrecord_studio.core.workspace.viewer.overrides import Overrides, RememberedOverrides

SIDE = 100


def heard(event):
    arguments = []
    event.connect(lambda *given: arguments.append(given[0] if given else None))
    return arguments


@pytest.fixture
def shards(tmp_path):
    report = convert(Job(*classified(tmp_path, 12), tmp_path / "out", shuffle=False, shards=2, compression="gzip"))
    return [file.path for file in report.files]


@pytest.fixture
def raw(tmp_path):
    records = [{"img_raw": photo(64, 64, n).tobytes(), "label": 0, "n": n} for n in range(4)]
    return write_records(tmp_path / "raw.tfrecord", records)


def test_records_are_shown_before_they_are_audited(viewing, shards):
    records = viewing.records
    stages = []
    for event in (records.restarted, records.grown, records.indexed, records.audited):
        event.connect(lambda: stages.append((records.count > 0, records.is_indexed, records.report is not None)))
    view = viewing.open(shards[0].parent)
    assert sorted(set(stages)) == [(False, False, False), (True, False, False), (True, True, False), (True, True, True)]
    assert stages == sorted(stages)
    assert (records.count, records.files, len(records.problems)) == (12, shards, 0)
    assert view.describe().startswith("12 records in 2 files") and view.describe().endswith("GZIP")
    assert "classes" in [chart.key for chart in records.charts]
    drawn = view.draw(7, 20)
    assert max(drawn.image.size) == 20 and drawn.sample.classes[0].name == "dog"
    assert ("image/class/text", "bytes", "dog") in drawn.record.feature_rows()


def test_one_shard_leads_to_its_siblings(viewing, shards):
    viewing.open(shards[0])
    assert viewing.records.siblings == shards[1:]
    viewing.workspace.open_with_siblings()
    viewing.settle()
    assert (viewing.records.paths, viewing.records.count, viewing.records.siblings) == ([shards[0].parent], 12, [])


def test_a_missing_file_fails_and_a_changed_one_says_so(viewing, raw, tmp_path):
    assert viewing.open(tmp_path / "absent.tfrecord") is None
    assert "no such file" in str(viewing.records.error)
    view = viewing.open(raw)
    assert viewing.records.error is None
    raw.write_bytes(b"")
    drawn = view.draw(0, SIDE)
    assert (drawn.record, drawn.hint) == (None, "The file has changed since it was opened.")


def test_a_damaged_file_is_repaired(viewing, tmp_path):
    path = write_records(tmp_path / "x.tfrecord", [{"image": encoded(photo(seed=n)), "label": n} for n in range(5)])
    flip(path, open_records(path)[3].offset + 40)
    viewing.open(path)
    assert viewing.records.count == 4 and viewing.records.is_repairable
    assert [problem.record for problem in viewing.records.indexing_problems] == [3]

    written = heard(viewing.writing.records_written)
    viewing.writing.repair(viewing.writing.suggested_repair_path())
    viewing.settle()
    assert written == [(tmp_path / "x-repaired.tfrecord", 4, [], [tmp_path / "x-repaired.tfrecord"])]
    assert [record["label"][0] for record in tf_records(written[0].path)] == [0, 1, 2, 4]
    viewing.open(written[0].path)
    assert not viewing.records.is_repairable


def test_overrides_apply_and_are_stored_in_the_released_format(viewing, raw, tmp_path):
    workspace = viewing.workspace
    guesses = viewing.open(raw).draw(0, SIDE).record.shape_guesses(SIDE)
    assert guesses.current == guesses.drawn[0].shape == "64x64x3"
    label_map = write(tmp_path / "elsewhere" / "map.pbtxt", "item { id: 3 name: 'fox' }")
    workspace.set_raw_shape(guesses.with_colours_swapped)
    workspace.set_keys({"label": "n"})
    workspace.set_label_map(label_map)
    assert msgspec.to_builtins(viewing.stored) == {
        str(raw): {"raw_shape": "64x64x3,bgr", "keys": {"label": "n"}, "label_map": str(label_map)}
    }

    viewing.open()
    drawn = viewing.open(raw).draw(3, SIDE)
    assert drawn.sample.classes[0].name == "fox"
    assert drawn.image.getpixel((0, 0)) == photo(64, 64, 3).getpixel((0, 0))[::-1]
    assert {role.name: role.key for role in drawn.record.key_roles()}["label"] == "n"
    label_map.unlink()
    assert viewing.open(raw).draw(3, SIDE).sample.classes[0].name is None


def test_wrong_overrides_are_refused_and_not_stored(viewing, raw, tmp_path):
    view = viewing.open(raw)
    with pytest.raises(StudioError):
        viewing.workspace.set_raw_shape("wide")
    with pytest.raises(StudioError):
        viewing.workspace.set_label_map(write(tmp_path / "x.pbtxt", "item { id: "))
    assert viewing.stored == {} and viewing.records.view is view


def test_only_the_newest_overrides_are_remembered(tmp_path):
    stored = {}
    remembered = RememberedOverrides(stored)
    for number in [*range(100), 0, 100]:
        remembered.remember(tmp_path / str(number), Overrides())
    assert list(stored) == [str(tmp_path / str(number)) for number in [*range(2, 100), 0, 100]]


def test_an_export_takes_some_records_and_is_not_replaced_by_a_second_write(viewing, shards, tmp_path):
    assert list(viewing.open(*shards).export_formats()) == ["csv", "folders"]
    writing = viewing.writing
    written = heard(writing.records_written)
    refusals = heard(writing.refused)
    folder = writing.suggested_export_folder()
    writing.export(folder, "csv", [10, 11])
    writing.save_report(tmp_path / "report.html")
    viewing.settle()
    assert written == [(folder, 2, [], [])] and len(refusals) == 1
    assert sorted(path.name for path in (folder / "images").iterdir()) == ["0010.jpg", "0011.jpg"]

    errors = heard(writing.failed)
    writing.export(folder, "csv")
    viewing.settle()
    assert len(errors) == 1
    saved = heard(writing.report_saved)
    writing.save_report(tmp_path / "report.html")
    viewing.settle()
    assert saved == [tmp_path / "report.html"] and saved[0].stat().st_size


def test_comparing_starts_from_the_manifests_sources(viewing, shards, raw, tmp_path):
    labels = tmp_path / "labels.csv"
    write(labels, labels.read_text().replace("0002.jpg,cat", "0002.jpg,dog"))
    viewing.open(*shards)
    comparing = viewing.workspace.comparing
    assert (comparing.image_folder, comparing.label_paths) == (tmp_path / "images", [labels])
    comparing.start(comparing.image_folder, comparing.label_paths)
    viewing.settle()
    [difference] = comparing.comparison.differences
    assert (difference.source, difference.problem.index) == ("0002.jpg, dog", 2)
    viewing.open(raw)
    assert (comparing.comparison, comparing.image_folder) == (None, None)


def test_written_files_are_read_by_tensorflow_and_released(viewing, shards, tmp_path):
    workspace = viewing.workspace
    folder = shards[0].parent
    viewing.stored[str(folder)] = Overrides(keys={"image": ""})
    workspace.open_written(shards)
    viewing.settle()
    result = workspace.tensorflow_check.result
    assert (result.status, result.files, result.report.images, viewing.stored) == ("passed", shards, 12, {})
    english = result.describe()
    set_language("zh_CN")
    assert result.describe() != english
    workspace.release(tmp_path)
    assert viewing.records.count == 12
    workspace.release(folder)
    assert (viewing.records.paths, viewing.records.view, workspace.tensorflow_check.result) == ([], None, None)


def test_a_batch_is_loaded_only_while_it_is_shown_and_again_after_a_cancel(viewing, shards):
    training = viewing.workspace.training
    viewing.open(*shards)
    assert (training.batch, training.is_loading) == (None, False)
    training.set_shown(True)
    viewing.workspace.cancel()
    assert viewing.workspace.tensorflow_check.result.status == "stopped"
    training.choose(training.choices)
    training.choose(replace(training.choices, size="32x16", normalize="unit"))
    viewing.settle()
    assert "(12, 16, 32, 3) float32" in training.batch.describe()
    assert training.batch.draw(0, SIDE).size == (32, 16)
    assert {training.batch.sample(index).classes[0].name for index in range(12)} == {"cat", "dog"}
    training.choose(replace(training.choices, crop="large"))
    assert training.batch is None and "Random crop" in str(training.error)


def test_closing_with_work_under_way_leaves_nothing_running(viewing, shards, tmp_path):
    threads = set(threading.enumerate())
    processes = descendants()
    workspace = viewing.workspace
    workspace.open(shards)
    viewing.loop.wait(lambda: viewing.records.is_indexed)
    workspace.tensorflow_check.start()
    workspace.training.set_shown(True)
    workspace.comparing.start(tmp_path / "images", [])
    workspace.writing.export(tmp_path / "exported", "csv")
    assert sum(runner.busy for runner in workspace.runners) == 4
    workspace.close()
    assert not workspace.busy
    assert set(threading.enumerate()) <= threads
    viewing.loop.wait(lambda: descendants() <= processes)
