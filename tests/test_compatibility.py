"""What a release stored must open, whole, in every later one. Never change a fixture; add the next version's."""

import shutil
from dataclasses import replace

import pytest

from making import ROOT, write
from tfrecord_studio import core
from tfrecord_studio.core.growing.opening import open_base
from tfrecord_studio.core.model.folders import config_folder
from tfrecord_studio.core.model.keypoints import Skeleton
from tfrecord_studio.core.model.label_details import LabelDetails
from tfrecord_studio.core.model.progress import Progress
from tfrecord_studio.core.workspace.viewer.overrides import Overrides
from tfrecord_studio.gui.settings import Recent, Settings


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(ROOT / "tests" / "fixtures" / "version-1", tmp_path / "stored")


def test_records_and_their_manifest_of_version_1_open_verify_and_can_be_replaced(stored):
    opened = core.open_records(stored / "records")
    assert [(record.sample.name, record.sample.caption) for record in opened] == [("a.jpg", "猫"), ("b.jpg", "dog")]
    assert opened.files[0].manifest.classes == {"猫": 1, "dog": 7}
    assert core.verify(opened, core.Job(stored / "images")).verified
    assert (
        core.convert(core.Job(stored / "images", stored / "labels.csv", stored / "records", overwrite=True)).written
        == 3
    )


def test_a_job_file_of_version_1_keeps_every_choice(stored):
    assert core.load_job(stored / "job.toml") == core.Job(
        stored / "images", stored / "labels.csv", stored / "records",
        encoding="utf-8", columns=["image", "x1", "y1", "x2", "y2", "class"], rename_classes={"cat": "猫"},
        class_ids={"dog": 7, "猫": 1}, leave_out=["c.jpg"], relabel={"b.jpg": "dog"}, resize=(16, 12), shuffle=False,
        split={"train": 100}, compression="gzip", rename_keys={"image/encoded": "image"},
    )  # fmt: skip


def test_a_job_file_of_version_2_keeps_every_choice():
    folder = ROOT / "tests" / "fixtures" / "version-2"
    assert core.load_job(folder / "job.toml") == core.Job(
        folder / "images", folder / "labels.csv", folder / "records", levels=(-0.5, 850), relabel={"x=1.png": "a=b"}
    )


def test_a_job_file_of_version_2_keeps_every_edit():
    new_box = {"name": "车", "xmin": 10, "ymin": 20, "xmax": 60.5, "ymax": 70}
    assert core.load_job(ROOT / "tests" / "fixtures" / "version-2" / "edits.toml").edits == {
        "street/7.jpg": {"boxes": [{"source": 0, "name": "bus"}, new_box], "split": "val"},
        "a.jpg@val": {"boxes": [{"source": 1, "xmax": 30}]},
        "empty.jpg": {"boxes": []},
        "cat.jpg": {"classes": ["cat", "pet"]},
        "sign.jpg": {"text": "STOP"},
    }


def test_a_job_file_of_version_2_keeps_its_search():
    folder = ROOT / "tests" / "fixtures" / "version-2"
    assert core.load_job(folder / "finding.toml") == core.Job(
        folder / "images", folder / "labels.csv", folder / "records",
        find=["near-duplicates", "quality", "wrong-labels"], drop_near_duplicates=True, model=folder / "dinov2",
    )  # fmt: skip


def test_settings_of_version_1_open_whole(stored):
    shutil.copy(stored / "settings.json", config_folder())
    assert Settings.load() == Settings(
        1, "zh_CN", "dark", b"\1\2", 200, [Recent("dataset", ("images", "labels.csv"))], {"compression": "gzip"},
        {"x.tfrecord": Overrides("64x64x3,bgr", {"label": "y"}, "names.txt")},
    )  # fmt: skip


def test_settings_with_a_model_folder_open_whole():
    shutil.copy(ROOT / "tests" / "fixtures" / "settings-model" / "settings.json", config_folder())
    assert Settings.load() == Settings(language="zh_CN", model_folder="D:/模型")


def test_files_of_a_newer_version_are_refused_clearly_and_left_alone(stored):
    with pytest.raises(core.StudioError, match="newer"):
        core.load_job(write(stored / "job.toml", 'version = 99\nimages = "x"'))
    newer = write(config_folder() / "settings.json", '{"version": 99, "future": 1}')
    Settings.load().save()
    assert "future" in newer.read_text()


def test_the_public_names_are_those_documented():
    page = (ROOT / "docs" / "python-api.md").read_text(encoding="utf-8")
    assert [name for name in core.__all__ if not getattr(core, name) or f"`{name}" not in page] == []


DETAILS = ROOT / "tests" / "fixtures" / "manifest-details"


@pytest.mark.parametrize(
    ("name", "labels", "options"),
    [
        ("objects", "coco.json", {"masks": True, "keypoints": True}),
        ("segmentation", "masks", {"label_map": DETAILS / "colours.txt"}),
        (
            "regression",
            "values.csv",
            {"target_columns": ["speed", "angle"], "keep_columns": ["site"], "group_column": "patient"},
        ),
        ("pairs", "clean", {"task": "pairs"}),
        ("unlabelled", None, {"task": "unlabelled"}),
    ],
)
def test_job_files_and_records_of_the_further_tasks_open_and_verify(name, labels, options):
    job = core.load_job(DETAILS / f"{name}.toml")
    assert job == core.Job(DETAILS / "images", labels and DETAILS / labels, DETAILS / "records" / name, **options)
    report = core.verify(job.output, job)
    assert (report.verified, report.records) == (True, 1)


def test_a_manifest_keeps_every_detail():
    def details(name):
        return core.open_records(DETAILS / "records" / name).schema.details

    skeleton = Skeleton(names=("nose", "left_hand", "right_hand"), edges=((0, 1), (0, 2)), flip=(0, 2, 1))
    colours = {"sky": ((0, 0, 0),), "road": ((128, 64, 128),), "car": ((0, 0, 142),)}
    assert details("objects") == LabelDetails(masks=True, skeleton=skeleton)
    assert details("segmentation") == LabelDetails(mask_colours=colours)
    assert details("regression") == LabelDetails(target_names=("speed", "angle"), meta={"site": "string"})


def test_rewritten_records_open_and_verify_with_and_without_a_layout_of_ours(tmp_path):
    folder = shutil.copytree(ROOT / "tests" / "fixtures" / "rewritten", tmp_path / "stored")
    own = core.open_records(folder / "own")
    assert [(record.sample.caption, record.picture().size) for record in own] == [("猫", (16, 12)), ("狗", (16, 12))]
    assert own.files[0].manifest.classes == {"猫": 1, "狗": 7}
    foreign = core.open_records(folder / "foreign")
    assert [record.features["review"].values for record in foreign] == [[b"good"], [b"bad"]]
    assert core.verify(own).verified and core.verify(foreign).verified
    assert core.rewrite(own, folder / "foreign", overwrite=True).records == 2


GROWN = ROOT / "tests" / "fixtures" / "grown"


def test_a_job_file_keeps_its_further_sources_and_its_base():
    source = {
        "images": GROWN / "more.zip", "labels": GROWN / "more.zip" / "boxes.txt", "box_format": "xywh",
        "columns": ["class", "image", "x1", "y1", "x2", "y2"], "rename_classes": {"kitty": "cat"},
    }  # fmt: skip
    assert core.load_job(GROWN / "job.toml") == core.Job(
        GROWN / "images", GROWN / "labels.csv", GROWN / "records",
        resize=(8, 8), drop_classes=["junk"], add=[source], base=GROWN / "records",
    )  # fmt: skip
    assert core.verify(GROWN / "records", core.Job(GROWN / "images")).verified


def test_a_list_of_samples_of_version_1_still_knows_its_images_their_labels_and_a_retired_id():
    report = core.check(replace(core.load_job(GROWN / "job.toml"), drop_classes=[], relabel={"b.jpg": "owl"}))
    assert report.classes == {"cat": 1, "dog": 2, "junk": 3, "owl": 4}

    index = core.check(core.load_job(GROWN / "job.toml"))._checked.sample_index
    base = open_base(GROWN / "records", Progress())
    assert (base.problems, base.shares) == ([], {"train": 2, "val": 1})
    listed = zip(base.names, base.image_hashes, base.label_marks, strict=True)
    assert sorted(listed) == list(
        zip(["a.jpg", "b.jpg", "more/a.jpg"], index.image_hash, index.label_mark, strict=True)
    )
