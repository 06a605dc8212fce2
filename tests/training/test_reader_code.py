import os
import runpy
import shutil
import subprocess
import sys

import numpy as np
import pytest
import tensorflow as tf
from records.foreign import write_records
from training.sets import (
    COUNT,
    FOREIGN,
    OURS,
    PIXELS,
    PNG,
    converted,
    items,
    plain,
    script_loader,
    white_area,
)

from making import write
from tfrecord_studio.core import Augment, load_dataset, open_records
from tfrecord_studio.core.model.load_options import LoadOptions
from tfrecord_studio.core.training.inference import infer_dataset_info
from tfrecord_studio.core.training.reader_code import reader_code


def loader_for(records, folder, **options):
    """What the window's script for these choices defines."""
    files = open_records(records).files
    return script_loader(
        folder / "reader.py", reader_code(infer_dataset_info(files), LoadOptions(**options), files[0].path.parent)
    )


def assert_same(dataset, other):
    for found, wanted in zip(tf.nest.flatten(items(dataset)), tf.nest.flatten(items(other)), strict=True):
        assert (found.dtype, found.shape) == (wanted.dtype, wanted.shape)
        if found.dtype == object:
            assert found.tolist() == wanted.tolist()
        else:
            np.testing.assert_array_equal(found, wanted)


@pytest.mark.parametrize("name", OURS)
def test_every_conversion_writes_a_script_that_agrees_with_load_dataset(ours, name):
    output = ours(name)
    script = output / "read_dataset.py" if output.is_dir() else output.with_suffix(".read_dataset.py")
    size = (224, 224) if OURS[name][0] in ("classes", "tags") and "resize" not in OURS[name][1] else None
    assert_same(script_loader(script)(shuffle=0), load_dataset(output, split="train", size=size, batch_size=32))
    assert len(script.read_text(encoding="utf-8").splitlines()) < 60


def test_the_script_runs_from_any_folder_after_its_own_has_moved(ours, tmp_path):
    script = shutil.copytree(ours("detection"), tmp_path / "猫 [1]") / "read_dataset.py"
    printed = subprocess.check_output([sys.executable, script], cwd=tmp_path.parent, text=True)
    assert printed.splitlines() == ["images (6, 40, 48, 3) uint8", "boxes (6, 2, 4) float32", "classes (6, 2) int64"]
    assert "tfrecord_studio" not in script.read_text(encoding="utf-8")


def test_the_script_prints_a_batch_of_classes(ours, capsys):
    runpy.run_path(str(ours("raw") / "read_dataset.py"), run_name="__main__")
    assert capsys.readouterr().out == "images (6, 16, 24, 3) uint8\ntarget (6,) int64\n"


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("classification", {"size": (10, 14)}),
        ("classification", {"size": (10, 14), "normalize": "unit"}),
        ("raw", {"normalize": "centered"}),
        ("raw", {"augment": Augment(crop=(16, 24), contrast=(1.5, 1.5))}),
        ("ocr", {"normalize": "standardize", "augment": Augment(flip=True)}),
        ("detection", {"size": (20, 20), "augment": Augment(crop=(20, 20))}),
    ],
)
def test_the_script_agrees_with_load_dataset_where_nothing_is_random(ours, tmp_path, name, options):
    load = loader_for(ours(name), tmp_path, batch_size=4, **options)
    assert_same(load(), load_dataset(ours(name), batch_size=4, **options))


@pytest.mark.parametrize("augment", [Augment(crop=(15, 22)), Augment(flip=True), Augment(brightness=2)])
def test_the_script_draws_the_same_range_of_images_as_load_dataset(tmp_path, augment):
    def distinct(dataset):
        return {images[0].tobytes() for images, _ in items(dataset.take(150))}

    tf.random.set_seed(0)
    shard = write_records(tmp_path / "one", [{"img_raw": PIXELS[:16, :24].tobytes(), "height": 16, "width": 24}] * 150)
    scripted = loader_for(shard, tmp_path, augment=augment)(batch_size=1)
    tf.random.set_seed(None)
    assert distinct(scripted) == distinct(load_dataset(shard, batch_size=1, augment=augment, seed=0))


@pytest.mark.parametrize("augment", [Augment(flip=True), Augment(crop=(20, 22), flip=True)])
def test_the_scripts_boxes_stay_on_their_objects(ours, tmp_path, augment):
    batches = items(loader_for(ours("detection"), tmp_path, augment=augment, shuffle=6)().repeat(8))
    boxed = [
        (image, box)
        for images, target in batches
        for image, boxes in zip(images, target["boxes"], strict=True)
        for box in boxes
        if box.any()
    ]
    assert len(boxed) > 15
    for image, box in boxed:
        np.testing.assert_allclose(box, white_area(image), atol=1e-5)


@pytest.mark.parametrize("name", FOREIGN)
def test_the_script_reads_other_peoples_records(tmp_path, name):
    record, wanted = FOREIGN[name]
    [(image, target)] = items(loader_for(write_records(tmp_path / "it's.rec", [record]), tmp_path)().unbatch())
    np.testing.assert_array_equal(image, PIXELS)
    assert plain(target) == wanted


def test_the_script_reads_files_of_several_folders_and_compressions(ours, tmp_path):
    load = loader_for([ours("gzip"), ours("one file"), ours("shards")], tmp_path, size=(8, 8))
    assert len(items(load().unbatch())) == 3 * COUNT


def test_awkward_shard_names_stay_names(tmp_path):
    paths = [write_records(tmp_path / f"{{1+1}}'-0000{number}-of-00003", [FOREIGN["a name"][0]]) for number in range(3)]
    assert len(items(loader_for(paths, tmp_path)().unbatch())) == 3


AWKWARD_NAMES = ["it's", '"] + [1 / 0] + ["', "'''\"\"\"", "a\nb\r\u2028  c", "{1 / 0} {", "\\N\\", "猫 %s"]


@pytest.mark.parametrize("name", AWKWARD_NAMES)
def test_awkward_keys_stay_keys(tmp_path, name):
    keys = {"image/encoded": f"image {name}", "image/object/bbox/xmin": name, "image/object/class/label": f"{name} id"}
    output = converted(tmp_path, "boxes", rename_keys=keys)
    script = runpy.run_path(str(output / "read_dataset.py"))
    assert set(keys.values()) < set(script["FEATURES"])
    assert_same(script["load"](shuffle=0), load_dataset(output, batch_size=32))


@pytest.mark.skipif(os.name == "nt", reason="Windows allows no such file names")
@pytest.mark.parametrize("name", [name.replace("/", "%") for name in AWKWARD_NAMES])
def test_awkward_folder_and_file_names_stay_names(tmp_path, name):
    record, _ = FOREIGN["a name"]
    paths = [write_records(tmp_path / name / f"{name}{number:05}-of-00003", [record]) for number in range(3)]
    assert len(items(loader_for(paths, tmp_path)().unbatch())) == 3


def test_parse_takes_one_record_and_gives_an_image_and_its_target(ours, tmp_path):
    files = open_records(ours("detection")).files
    options = LoadOptions(augment=Augment(crop=(8, 8), flip=True, brightness=9, contrast=(0.5, 2)))
    code = reader_code(infer_dataset_info(files), options, files[0].path.parent)
    script = runpy.run_path(str(write(tmp_path / "reader.py", code)))
    records = tf.data.TFRecordDataset(script["FOLDER"] / script["FILES"]["train"][0])
    image, target = script["parse"](next(iter(records)))
    assert (image.shape, set(target)) == ((8, 8, 3), {"boxes", "classes"})


def test_both_stop_at_a_class_id_that_the_vector_has_no_room_for(tmp_path):
    records = [{"image": PNG, "label": [1, 3]}] * 100 + [{"image": PNG, "label": [1, 4]}]
    path = write_records(tmp_path / "a", records)
    for dataset in (load_dataset(path), loader_for(path, tmp_path)()):
        with pytest.raises(tf.errors.InvalidArgumentError, match="A class id is higher"):
            items(dataset)


def test_writing_sidecar_files_imports_nothing_heavy():
    code = "import sys, tfrecord_studio.core.conversion.sidecars; print(*sys.modules)"
    assert not {"tensorflow", "jinja2", "PIL"} & set(
        subprocess.check_output([sys.executable, "-c", code], text=True).split()
    )
