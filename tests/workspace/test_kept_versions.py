"""Edits that a release kept must come back, whole, in every later one. Never change a fixture; add the next version's."""

import json
import shutil

from making import ROOT, write, write_photos
from tfrecord_studio.core import Job, load_job
from tfrecord_studio.core.model.folders import edits_folder
from tfrecord_studio.core.workspace.convert.keeping.dataset_key import real_path


def test_kept_edits_of_version_1_come_back_and_still_apply(converting, tmp_path):
    fixture = ROOT / "tests" / "fixtures" / "kept-edits-1"
    images = write_photos(tmp_path / "images", ["a.jpg", "b.jpg", "c.jpg", "d.jpg", "e.jpg"])
    labels = shutil.copy(fixture / "labels.csv", tmp_path)
    content = (fixture / "kept.edits").read_bytes()
    for name in ("images", "labels.csv"):
        content = content.replace(f'"/dataset/{name}"'.encode(), json.dumps(real_path(tmp_path / name)).encode())
    write(edits_folder() / "kept.edits", content)

    view = converting.read(images, labels)
    assert view.stale_edits == []
    assert converting.workspace.whole_job() == Job(
        images, labels, tmp_path / "images-records",
        encoding="utf-8", columns=["image", "x1", "y1", "x2", "y2", "class"], split={"train": 80, "val": 20}, seed=3,
        rename_classes={"cat": "猫"}, drop_classes=["junk"], class_ids={"猫": 7}, drop_duplicates=True,
        leave_out=["b.jpg"], relabel={"c.jpg": "owl"},
        edits={
            "a.jpg": {"boxes": [{"source": 0}, {"source": 1, "name": "fox"}]},
            "c.jpg": {"split": "val"},
            "e.jpg": {"boxes": [{"name": "cat", "xmin": 3, "ymin": 4, "xmax": 30, "ymax": 40}]},
        },
    )  # fmt: skip


def test_kept_edits_bring_back_their_further_source(converting, tmp_path):
    folder = shutil.copytree(ROOT / "tests" / "fixtures" / "grown", tmp_path / "grown")
    content = (folder / "kept.edits").read_bytes()
    for name in ("images", "labels.csv", "more.zip", "more.zip/boxes.txt"):
        content = content.replace(f'"/dataset/{name}"'.encode(), json.dumps(real_path(folder / name)).encode())
    write(edits_folder() / "kept.edits", content)

    view = converting.pick(folder / "images", folder / "labels.csv")
    assert converting.choices.values.add == load_job(folder / "job.toml").add
    assert (view.sample(2).name, view.dataset.left_out.tolist()) == ("more/a.jpg", [False, False, True])
