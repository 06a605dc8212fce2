"""A ZIP archive gives what its unpacked folder gives, or a clear refusal."""

import json
import os
import shutil
import stat
import struct
import zipfile

import pytest
from PIL import Image
from records.foreign import jpeg

from making import by_name, classified, codes, encoded, run_json, tf_records, write, write_photos
from tfrecord_studio import core
from tfrecord_studio.core.model import archive

VOC = """<annotation><filename>{0}</filename><size><width>64</width><height>48</height></size><object><name>猫</name>
<bndbox><xmin>4</xmin><ymin>5</ymin><xmax>30</xmax><ymax>40</ymax></bndbox></object></annotation>"""


def coco(name):
    annotation = {"id": 1, "image_id": 1, "category_id": 1, "bbox": [4, 5, 20, 20]}
    image = {"id": 1, "file_name": name, "width": 64, "height": 48}
    return json.dumps({"images": [image], "annotations": [annotation], "categories": [{"id": 1, "name": "cat"}]})


SETS = {
    "roboflow-yolo": {
        "README.roboflow.txt": "Exported via roboflow.com\n",
        "data.yaml": "train: ../train/images\nval: ../valid/images\nnames: [cat, dog]\n",
        "train/images/a.jpg": jpeg(1),
        "train/images/empty.jpg": jpeg(2),
        "train/labels/a.txt": "1 0.5 0.5 0.2 0.2\n",
        "valid/images/b.jpg": jpeg(3),
        "valid/labels/b.txt": "0 0.5 0.5 0.4 0.4\n",
    },
    "roboflow-coco": {
        "train/_annotations.coco.json": coco("a.jpg"),
        "train/a.jpg": jpeg(1),
        "test/_annotations.coco.json": coco("b.jpg"),
        "test/b.jpg": jpeg(2),
    },
    "cvat-yolo": {
        "obj.names": "cat\ndog\n",
        "obj.data": "classes = 2\ntrain = data/train.txt\nnames = data/obj.names\n",
        "train.txt": "data/obj_train_data/a.jpg\n",
        "obj_train_data/a.jpg": jpeg(1),
        "obj_train_data/a.txt": "1 0.5 0.5 0.2 0.2\n",
    },
    "voc": {
        "JPEGImages/图.jpg": jpeg(1),
        "Annotations/图.xml": VOC.format("图.jpg"),
        "ImageSets/Main/val.txt": "图\n",
    },
    "label-studio-coco": {"result.json": coco("images/1/a.jpg"), "images/1/a.jpg": jpeg(1)},
    "kaggle-table": {"train.csv": "id,label\n1,cat\n2,dog\n", "train/1.jpg": jpeg(1), "train/2.jpg": jpeg(2)},
    "class-folders": {"猫/小猫.jpg": jpeg(1), "狗/小狗.jpg": jpeg(2), "狗/readme.md": "text"},
    "masks": {
        "images/a.jpg": jpeg(1),
        "masks/a.png": encoded(Image.linear_gradient("L").resize((64, 48)).point(lambda level: level // 100), "PNG"),
    },
    "large-labels": {"a.jpg": jpeg(1), "result.json": coco("a.jpg") + " " * 2_000_000},
}


def zipped(path, files, top=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in files.items():
            file.writestr(top + name, content)
    return path


def zipped_without_flag(path, files, encoding):
    """As Windows and macOS write names: in their own encoding, and with no word of which that is."""
    names = {name: name.encode(encoding) for name in files}
    stand_ins = {name: f"{number:#>{len(names[name])}}" for number, name in enumerate(files)}
    data = zipped(path, {stand_ins[name]: content for name, content in files.items()}).read_bytes()
    for name, stand_in in stand_ins.items():
        data = data.replace(stand_in.encode(), names[name])
    return write(path, data)


def unpacked(folder, files):
    for name, content in files.items():
        write(folder / name, content)
    return folder


def written(images, labels=None, *, output, **options):
    report = core.convert(core.Job(images, labels, output, **options))
    return {file.path.name: file.path.read_bytes() for file in report.files}, report.classes, codes(report)


@pytest.mark.parametrize("top", ["", "my set/"])
@pytest.mark.parametrize("kind", SETS)
def test_an_archive_gives_the_records_of_its_folder(tmp_path, kind, top):
    expected = written(unpacked(tmp_path / "a" / "set", SETS[kind]), output=tmp_path / "of-folder")
    path = zipped(tmp_path / "b" / "set.zip", SETS[kind], top)
    assert written(path, output=tmp_path / "of-zip") == expected
    assert tf_records(tmp_path / "of-zip")
    assert os.listdir(path.parent) == ["set.zip"]
    assert core.verify(tmp_path / "of-zip", core.Job(path)).verified


def test_labels_may_be_an_archive_or_lie_in_one_or_beside_one(tmp_path):
    images, labels = classified(tmp_path)
    expected = written(images, labels, output=tmp_path / "out")
    of_images = shutil.make_archive(tmp_path / "photos", "zip", tmp_path, "images")
    of_labels = zipped(tmp_path / "export.ZIP", {"labels.csv": labels.read_bytes()}, "task/")
    pairs = [
        (images, of_labels),
        (of_images, of_labels),
        (of_images, None),
        (of_images, of_labels / "labels.csv"),
        (of_images, of_labels / "task" / "labels.csv"),
    ]
    for number, pair in enumerate(pairs):
        assert written(*pair, output=tmp_path / f"out{number}")[:2] == expected[:2]


def test_names_mean_the_archive_s_images_even_beside_the_folder_that_it_was_made_from(tmp_path):
    write_photos(tmp_path / "images", ["a.jpg", "b.jpg"])
    labels = write(tmp_path / "labels.csv", f"image,label\nimages/a.jpg,cat\n{tmp_path}/images/b.jpg,dog\n")
    path = shutil.make_archive(tmp_path / "images", "zip", tmp_path, "images")
    report = core.convert(core.Job(path, labels, tmp_path / "out"))
    assert (sorted(by_name(tf_records(report.files[0].path))), codes(report)) == (["a.jpg", "b.jpg"], [])


def test_workers_read_an_archive(tmp_path):
    images, labels = classified(tmp_path, 30)
    path = shutil.make_archive(tmp_path / "images", "zip", images)
    options = {"workers": 2, "resize": (20, 20), "find": ["near-duplicates"]}
    expected = written(images, labels, output=tmp_path / "one", **options)
    assert written(path, labels, output=tmp_path / "two", **options) == expected


@pytest.mark.parametrize(("encoding", "notes"), [("gbk", ["guess-uncertain"]), ("utf-8", [])])
def test_chinese_names_are_read_without_their_flag(tmp_path, encoding, notes):
    files = {"数据/照片/小猫.jpg": jpeg(1), "数据/照片/小狗.jpg": jpeg(2)}
    files["数据/标签.csv"] = "图片,类别\n照片/小猫.jpg,猫\n照片/小狗.jpg,狗\n"
    report = core.convert(
        core.Job(zipped_without_flag(tmp_path / "数据.zip", files, encoding), output=tmp_path / "out")
    )
    assert sorted(by_name(tf_records(report.files[0].path))) == ["照片/小狗.jpg", "照片/小猫.jpg"]
    assert codes(report) == notes


def test_the_extra_entries_of_macos_and_backslashes_change_nothing(tmp_path):
    files = {"set\\cat\\a.jpg": jpeg(1), "set/dog/b.jpg": jpeg(2), "set/.DS_Store": b"\0", "set/dog/": b""}
    files |= {"__MACOSX/set/dog/._b.jpg": b"\0\5\26\7", "__MACOSX/._set": b"\0\5\26\7", ".DS_Store": b"\0"}
    report = core.convert(core.Job(zipped(tmp_path / "set.zip", files), output=tmp_path / "out"))
    assert sorted(by_name(tf_records(report.files[0].path))) == ["cat/a.jpg", "dog/b.jpg"]
    assert codes(report) == []


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_entries_that_leave_the_archive_links_and_repeats_are_listed_and_the_rest_converts(tmp_path):
    leaving = ["../up.jpg", "cat/../../up.jpg", f"{tmp_path.as_posix()}/absolute.jpg", "C:\\drive.jpg", "..\\back.jpg"]
    path = zipped(tmp_path / "in" / "set.zip", dict.fromkeys([*leaving, "cat/a.jpg", "dog/b.jpg"], jpeg(1)))
    with zipfile.ZipFile(path, "a") as file:
        link = zipfile.ZipInfo("cat/link.jpg")
        link.external_attr = stat.S_IFLNK << 16
        file.writestr(link, "../../elsewhere.jpg")
        file.writestr("dog/b.jpg", jpeg(2))
    report = core.convert(core.Job(path, output=tmp_path / "out"))
    listed = [problem.image for problem in report.problems if problem.code == "entry-skipped"]
    stored = [zipfile.ZipInfo(name).filename for name in leaving]  # On Windows, zipfile turns the slashes.
    assert listed == [*stored, "cat/link.jpg", "dog/b.jpg"]
    assert by_name(tf_records(report.files[0].path))["dog/b.jpg"]["image/encoded"] == [jpeg(2)]
    assert (report.written, sorted(os.listdir(tmp_path)), os.listdir(path.parent)) == (2, ["in", "out"], ["set.zip"])


def patched(path, offset, form, value):
    """The archive with a field of the first entry in its list overwritten."""
    data = bytearray(path.read_bytes())
    struct.pack_into(form, data, data.index(b"PK\1\2") + offset, value)
    return write(path, bytes(data))


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda path: patched(path, 8, "<H", 1), "encrypted"),
        (lambda path: patched(path, 10, "<H", 9), "Deflate"),
        (lambda path: patched(path, 24, "<I", 4_000_000_000), "200 times"),
        (lambda path: patched(path, 42, "<I", 10**9), "damaged"),
        (lambda path: write(path, path.read_bytes()[:-30]), "cut short"),
        (lambda path: write(path, b""), "damaged"),
        (lambda path: write(path, b"<html>Sign in</html>"), "damaged"),
    ],
)
@pytest.mark.parametrize("as_labels", [False, True])
def test_an_archive_that_cannot_be_read_is_refused_with_the_reason(tmp_path, spoil, words, as_labels):
    path = spoil(zipped(tmp_path / "set.zip", SETS["class-folders"]))
    job = core.Job(classified(tmp_path)[0], path) if as_labels else core.Job(path)
    with pytest.raises(core.StudioError, match=words) as refused:
        core.check(job)
    assert (refused.value.problem.code, refused.value.problem.file) == ("archive-refused", str(path))


def test_the_limits_count_all_entries_together(tmp_path, monkeypatch):
    path = zipped(tmp_path / "set.zip", {f"cat/{number}.bmp": bytes(1_000_000) for number in range(3)})
    monkeypatch.setattr(archive, "BYTES_AT_ANY_RATIO", 2_000_000)
    with pytest.raises(core.StudioError, match="expands to 3 MB"):
        core.check(core.Job(path))
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 2_000_000)
    with pytest.raises(core.StudioError, match="holds 3 MB"):
        core.check(core.Job(path))


@pytest.mark.parametrize(("offset", "value"), [(16, 12345), (24, 100)], ids=["checksum", "understated size"])
def test_a_damaged_image_costs_only_itself(tmp_path, offset, value):
    path = patched(zipped(tmp_path / "set.zip", SETS["class-folders"]), offset, "<I", value)
    status, report = run_json("convert", path, "-o", tmp_path / "out")
    (problem,) = [problem for problem in report["problems"] if problem["action"] == "skipped"]
    assert (status, report["written"], problem["image"]) == (0, 1, "猫/小猫.jpg")
    assert "damaged in the ZIP" in problem["message"]


@pytest.mark.parametrize("padding", [0, 2_000_000])
def test_a_damaged_label_file_is_named(tmp_path, padding):
    path = zipped(tmp_path / "set.zip", {"result.json": coco("a.jpg") + " " * padding, "a.jpg": jpeg(1)})
    with pytest.raises(core.StudioError, match=r"result\.json.*damaged in the ZIP"):
        core.check(core.Job(patched(path, 16, "<I", 1)))


def test_an_archive_that_was_replaced_is_read_anew(tmp_path):
    path = zipped(tmp_path / "set.zip", SETS["class-folders"])
    assert core.check(core.Job(path)).written == 2
    zipped(path, SETS["class-folders"] | {"猫/小猫.jpg": b"no image", "鸟/1.jpg": jpeg(5), "鸟/2.jpg": jpeg(6)})
    report = core.check(core.Job(path))
    assert (report.written, report.skipped) == (3, 1)


def test_the_labels_of_an_archive_can_be_saved_corrected_but_never_over_it(tmp_path):
    path = zipped(tmp_path / "set.zip", SETS["voc"])
    job = core.Job(path, rename_classes={"猫": "cat"}, overwrite=True)
    core.check(job, save_labels=tmp_path / "fixed.json")
    assert core.check(core.Job(path, tmp_path / "fixed.json")).classes == {"cat": 1}
    with pytest.raises(core.StudioError, match="is an input"):
        core.save_job(core.Job(path / "JPEGImages", path / "Annotations"), path)


@pytest.mark.parametrize("labels", ["coco", "cvat", "labelme", "openimages", "voc", "yolo"])
def test_real_labels_give_the_same_records_from_archives(corpus, tmp_path, labels):
    folders = [corpus / "voc100" / name for name in ("images", labels)]
    archives = [shutil.make_archive(tmp_path / folder.name, "zip", folder) for folder in folders]
    assert written(*archives, output=tmp_path / "a") == written(*folders, output=tmp_path / "b")
