import pickle

import pytest
import tensorflow as tf
from querying.made import sequence_example
from records.foreign import write_records
from training.sets import COUNT, FOREIGN, PNG, items

from making import write
from tfrecord_studio.core import Augment, StudioError, load_dataset, open_records
from tfrecord_studio.core.model.load_options import LoadOptions
from tfrecord_studio.core.model.progress import Progress
from tfrecord_studio.core.training.inference import infer_dataset_info
from tfrecord_studio.core.training.tensorflow_check import first_batch, read_with_tensorflow

SOUND, RAW = {"image/encoded": PNG, "label": 1}, FOREIGN["img_raw"][0]


def check_result(records):
    report = read_with_tensorflow(open_records(records).files, Progress())
    assert {problem.code for problem in report.problems} <= {"tensorflow-refused"}
    return report.records, report.images, [problem.record for problem in report.problems]


def batch_of(records, **options):
    info = pickle.loads(
        pickle.dumps(infer_dataset_info(open_records(records).files))
    )  # As it reaches the child process.
    return first_batch(info, LoadOptions(**options))


@pytest.mark.parametrize("name", ["gzip", "one file", "raw renamed", "detection", "ocr"])
def test_tensorflow_reads_all_that_we_write(ours, name):
    assert check_result(ours(name)) == (COUNT, COUNT, [])


@pytest.mark.parametrize(
    ("records", "expected"),
    [
        ([], (0, 0, [])),
        ([{"price": 1.5}], (1, 0, [])),
        ([SOUND, {"image/encoded": PNG[:200]}, {"label": 1}, SOUND], (4, 2, [1, 2])),
        ([RAW, RAW | {"img_raw": RAW["img_raw"][:-5]}], (2, 1, [1])),
        ([{"frames": [PNG, PNG]}, {"frames": [PNG, PNG[:200]]}, {"other": 1}], (3, 1, [1, 2])),
    ],
)
def test_each_record_whose_image_tensorflow_cannot_decode_is_named(tmp_path, records, expected):
    assert check_result(write_records(tmp_path / "x.tfrecord", records)) == expected


def test_the_frames_of_a_sequence_example_are_decoded(tmp_path):
    write_records(tmp_path / "video.tfrecord", [sequence_example({}, {"frames": [PNG, PNG]})])
    assert check_result(tmp_path) == (1, 1, [])


@pytest.mark.parametrize(
    ("damage", "sound"),
    [
        (lambda data: data[:-10], 2),
        (lambda data: data[: len(data) // 2] + bytes(8) + data[len(data) // 2 + 8 :], 1),
        (lambda data: b"This is no record file at all.", 0),
    ],
)
def test_tensorflow_is_reported_to_stop_at_damage(tmp_path, damage, sound):
    path = write_records(tmp_path / "x.tfrecord", [SOUND] * 3)
    assert check_result(write(path, damage(path.read_bytes()))) == (sound, sound, [sound])
    with pytest.raises(StudioError, match=r"TensorFlow stopped: (truncated|corrupted) record|No record"):
        batch_of(path, batch_size=3)


def test_problems_count_through_all_files_and_progress_reaches_the_total(tmp_path):
    for name in "ab":
        write_records(tmp_path / f"{name}.tfrecord", [SOUND, {"image/encoded": PNG[:200]}])
    seen = []
    report = read_with_tensorflow(open_records(tmp_path).files, Progress(seen.append))
    assert [(problem.record, problem.index) for problem in report.problems] == [(1, 1), (1, 3)]
    assert seen[-1][:3] == ("tensorflow", 4, 4)


def test_the_first_batch_is_load_datasets(ours):
    options = {"size": (9, 9), "batch_size": 4, "shuffle": 6, "augment": Augment(flip=True), "seed": 3}
    images, _ = batch_of(ours("detection"), **options)
    assert (images == items(load_dataset(ours("detection"), **options))[0][0]).all()


@pytest.mark.parametrize(
    ("last", "options", "message"),
    [
        ({"image/encoded": b"<html>"}, {}, "TensorFlow stopped: Unknown image file format"),
        (
            {"image/encoded": tf.io.encode_png(tf.zeros([4, 4, 3], tf.uint8)).numpy()},
            {"augment": Augment(crop=(8, 8))},
            "stopped: The crop is larger",
        ),
    ],
)
def test_an_error_far_into_a_file_is_a_plain_message(tmp_path, last, options, message):
    path = write_records(tmp_path / "x.tfrecord", [SOUND] * 100 + [SOUND | last])
    with pytest.raises(StudioError, match=message):
        batch_of(path, batch_size=101, **options)


@pytest.mark.parametrize(
    ("name", "records", "images", "batch"),
    [
        ("raccoon/test.record", 40, 40, {"boxes", "classes"}),
        ("datumaro/tfrecord", 3, 3, {"boxes", "classes"}),
        ("records-imagenet", 192, 192, "int64"),
        ("cats-goats/records", 2, 2, "int64"),
        ("records-tfds", 25, 25, "several images"),
        ("records-nonimage", 8, 0, "no images"),
        ("voc100/tfrecord", 100, 0, "no images"),
    ],
)
def test_real_record_sets(corpus, name, records, images, batch):
    assert check_result(corpus / name)[:2] == (records, images)
    if "images" in batch:
        with pytest.raises(StudioError, match=batch):
            batch_of(corpus / name)
    else:
        pixels, target = batch_of(corpus / name, size=(16, 16), batch_size=2)
        assert pixels.shape == (2, 16, 16, 3)
        assert (set(target) if isinstance(target, dict) else target.dtype.name) == batch
