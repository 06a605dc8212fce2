"""Several sources, each in its own format, become one dataset."""

import shlex
import shutil

import pytest
from making_masks import tf_class_mask
from PIL import Image
from records.foreign import jpeg

from making import (
    by_name,
    class_folders,
    codes,
    encoded,
    exif,
    json_here,
    photo,
    posix_shell,
    run_here,
    tf_records,
    write,
)
from tfrecord_studio import core
from tfrecord_studio.core.model.job_file import NeedsJobFile, command_line


def yolo(folder, names, images, split=""):
    """`images` has each image's seed and class number."""
    for name, (seed, number) in images.items():
        write(folder / "images" / split / f"{name}.jpg", jpeg(seed))
        write(folder / "labels" / split / f"{name}.txt", f"{number} 0.5 0.5 0.25 0.5\n")
    if names:
        write(folder / "classes.txt", "\n".join(names))
    return folder


def records_of(report):
    return by_name(tf_records(*(file.path for file in report.files)))


def box_classes(report):
    pairs = {
        name: zip(record["image/object/class/text"], record["image/object/class/label"], strict=True)
        for name, record in records_of(report).items()
    }
    return {name: [(text.decode(), number) for text, number in found] for name, found in pairs.items()}


@pytest.mark.parametrize("workers", [None, 2])
def test_two_yolo_sets_merge_by_class_name_and_a_clashing_name_gets_its_folder(tmp_path, workers):
    first = yolo(tmp_path / "first", ["dog", "cat"], {"a": (1, 0), "b": (2, 1)})
    second = yolo(tmp_path / "second", ["bird", "cat", "ant", "dog"], {"a": (3, 3), "c": (4, 0), "d": (5, 1)})
    archive = shutil.make_archive(tmp_path / "zips" / "second", "zip", second)
    report = core.convert(core.Job(first, output=tmp_path / "out", add=[archive], workers=workers))
    assert report.classes == {"dog": 1, "cat": 2, "ant": 3, "bird": 4}
    assert box_classes(report) == {
        "images/a.jpg": [("dog", 1)],
        "images/b.jpg": [("cat", 2)],
        "second/images/a.jpg": [("dog", 1)],
        "images/c.jpg": [("bird", 4)],
        "images/d.jpg": [("cat", 2)],
    }
    images = {name: record["image/encoded"] for name, record in records_of(report).items()}
    assert (images["images/a.jpg"], images["second/images/a.jpg"]) == ([jpeg(1)], [jpeg(3)])
    assert (report.total, report.boxes.total, codes(report)) == (5, 5, [])
    assert core.verify(tmp_path / "out", core.Job(first)).verified


def test_sources_with_one_folder_name_still_get_distinct_names(tmp_path):
    sets = [tmp_path / name / "photos" for name in "abc"]
    for seed, folder in enumerate(sets):
        write(folder / "cat" / "1.jpg", jpeg(seed))
    report = core.convert(core.Job(sets[0], output=tmp_path / "out", add=sets[1:]))
    images = {name: record["image/encoded"][0] for name, record in records_of(report).items()}
    assert images == {"cat/1.jpg": jpeg(0), "photos/cat/1.jpg": jpeg(1), "photos-2/cat/1.jpg": jpeg(2)}


def test_a_later_source_renumbers_nothing_and_merged_names_leave_no_gap(tmp_path):
    job = {"images": class_folders(tmp_path / "a", dog=[1], tabby_cat=[2])}
    job["add"] = [class_folders(tmp_path / "b", bird=[3], **{"Tabby Cat": [4]})]
    report = core.check(core.Job(**job))
    assert report.classes == {"dog": 0, "tabby_cat": 1, "Tabby Cat": 2, "bird": 3}
    assert codes(report) == ["class-similar"]
    merged = core.check(core.Job(**job, rename_classes={"Tabby Cat": "tabby_cat"}))
    assert merged.classes == {"dog": 0, "tabby_cat": 1, "bird": 2}


def test_copies_across_sources_are_reported_and_stay_in_one_split(tmp_path):
    first = class_folders(tmp_path / "a", cat=range(10), dog=[20])
    second = class_folders(tmp_path / "b", cat=[*range(10), 20], dog=[21])
    report = core.convert(core.Job(first, output=tmp_path / "out", add=[second], split={"train": 1, "val": 1}))
    assert codes(report) == ["duplicate-conflict", *["image-duplicate"] * 10]
    train, val = ({record["image/encoded"][0] for record in tf_records(file.path)} for file in report.files)
    assert train and val and not train & val


def test_each_source_of_a_job_file_has_its_own_reading_options(tmp_path):
    write(tmp_path / "a" / "1.jpg", jpeg(1))
    write(tmp_path / "a.csv", "1.jpg,8,6,16,12,猫\n", "gbk")
    write(tmp_path / "b" / "2.jpg", jpeg(2))
    write(tmp_path / "b.csv", "kitty;2.jpg;8;6;16;12\n")
    yolo(tmp_path / "c", None, {"3": (3, 1), "4": (4, 7)})
    write(tmp_path / "names.txt", "狗\n猫\n")
    text = """version = 2\nimages = "a"\nlabels = "a.csv"\noutput = "out"\nencoding = "gbk"\nbox_format = "corners"
        [[add]]\nimages = "b"\nlabels = "b.csv"\nbox_format = "xywh"\nrename_classes = { kitty = "猫" }
        columns = ["class", "image", "x1", "y1", "x2", "y2"]
        [[add]]\nimages = "c"\nlabel_map = "names.txt"\n"""
    job = core.load_job(write(tmp_path / "job.toml", text))
    report = core.convert(job)
    assert box_classes(report) == {name: [("猫", 1)] for name in ("1.jpg", "2.jpg", "images/3.jpg")}
    assert [records_of(report)[name]["image/object/bbox/xmax"] for name in ("1.jpg", "2.jpg")] == [[0.25], [0.375]]
    (unknown,) = [problem for problem in report.problems if problem.action == "skipped"]
    assert (unknown.code, unknown.file) == ("class-unknown", str(tmp_path / "c" / "labels" / "4.txt"))

    core.save_job(job, tmp_path / "jobs" / "again.toml")
    assert core.load_job(tmp_path / "jobs" / "again.toml") == job
    with pytest.raises(NeedsJobFile):
        command_line(job)


def test_only_the_source_that_says_so_ignores_exif_rotation(tmp_path):
    sources = []
    for seed, name in enumerate("abc"):
        write(tmp_path / name / f"{name}.jpg", encoded(photo(seed=seed), exif=exif(3)))
        labels = write(tmp_path / f"{name}.csv", f"image,xmin,ymin,xmax,ymax,class\n{name}.jpg,0,0,16,12,cat\n")
        sources.append({"images": tmp_path / name, "labels": labels, "stored_frame": name != "b"})
    report = core.convert(core.Job(**sources[0], add=sources[1:], output=tmp_path / "out"))
    lefts = {name: record["image/object/bbox/xmin"] for name, record in records_of(report).items()}
    assert lefts == {"a.jpg": [0.75], "b.jpg": [0], "c.jpg": [0.75]}


def test_two_label_files_may_share_an_image_folder(tmp_path):
    images = class_folders(tmp_path / "photos", all=[1, 2, 3])
    first = write(tmp_path / "first.csv", "image,label\n1.jpg,cat\n")
    second = write(tmp_path / "second.csv", "image,label,who\n2.jpg,dog,Li\n")
    report = core.convert(core.Job(images, first, tmp_path / "out", add=[(images, second)]))
    assert sorted(records_of(report)) == ["all/1.jpg", "all/2.jpg"]
    assert [(problem.code, problem.image) for problem in report.problems] == [("image-unlabelled", "all/3.jpg")]
    assert report.unused == [("who", 1)]


def test_edits_reach_the_images_of_every_source(tmp_path):
    first = class_folders(tmp_path / "a", cat=[1, 2], dog=[3])
    second = class_folders(tmp_path / "b", cat=[1, 5], dog=[6])
    write(second / "loose.jpg", jpeg(7))
    labels = write(tmp_path / "b.csv", "image,label\ncat/1.jpg,cat\ncat/5.jpg,cat\n")
    edits = {
        "leave_out": ["b/cat/1.jpg"],
        "relabel": {"cat/5.jpg": "dog"},
        "edits": {"loose.jpg": {"classes": ["cat"]}},
    }
    records = records_of(core.convert(core.Job(first, output=tmp_path / "out", add=[(second, labels)], **edits)))
    assert sorted(records) == ["cat/1.jpg", "cat/2.jpg", "cat/5.jpg", "dog/3.jpg", "loose.jpg"]
    assert (records["cat/5.jpg"]["image/class/text"], records["loose.jpg"]["image/encoded"]) == ([b"dog"], [jpeg(7)])


def test_valid_and_val_are_one_split(tmp_path):
    first = yolo(yolo(tmp_path / "a", ["cat"], {"a": (1, 0)}, "train"), ["cat"], {"b": (2, 0)}, "val")
    second = yolo(yolo(tmp_path / "b", ["cat"], {"c": (3, 0)}, "train"), ["cat"], {"d": (4, 0)}, "valid")
    report = core.convert(core.Job(first, output=tmp_path / "out", add=[second]))
    assert {file.split: file.records for file in report.files} == {"train": 2, "val": 2}


def test_masks_are_stored_under_the_merged_ids(tmp_path):
    for seed, (name, legend) in enumerate({"a": "background\ncat\ndog", "b": "background\ndog\nbird"}.items()):
        write(tmp_path / name / "images" / f"{name}.jpg", jpeg(seed))
        mask = Image.linear_gradient("L").resize((64, 48)).point(lambda level: level // 100)
        write(tmp_path / name / "masks" / f"{name}.png", encoded(mask, "PNG"))
        write(tmp_path / name / "classes.txt", legend)
    report = core.convert(core.Job(tmp_path / "a", output=tmp_path / "out", add=[tmp_path / "b"]))
    assert report.classes == {"background": 0, "cat": 1, "dog": 2, "bird": 3}
    mask = tf_class_mask(records_of(report)["images/b.jpg"])
    assert mask[[0, 24, 47], 0].tolist() == [0, 2, 3]


def test_a_source_that_only_numbers_its_classes_is_pointed_out(tmp_path):
    job = core.Job(yolo(tmp_path / "a", ["cat"], {"a": (1, 0)}), add=[yolo(tmp_path / "b", None, {"b": (2, 0)})])
    assert any("only numbers them" in problem.message for problem in core.check(job).problems)


def test_a_source_that_cannot_be_used_is_named_with_the_reason(tmp_path):
    first = class_folders(tmp_path / "a", cat=[1], dog=[2])
    boxes = yolo(tmp_path / "boxes", ["cat"], {"c": (3, 0)})
    with pytest.raises(core.StudioError, match=r"source “boxes”.*another task"):
        core.check(core.Job(first, add=[boxes]))
    assert core.check(core.Job(first, add=[boxes], task="classification")).written == 3
    with pytest.raises(core.StudioError, match=r"source “gone”.*no folder"):
        core.check(core.Job(first, add=[tmp_path / "gone"]))
    with pytest.raises(core.UsageError, match="one source only"):
        core.check(core.Job(first, add=[first]), save_labels=tmp_path / "labels.csv")


@pytest.mark.parametrize("source", [{}, 7, ("a", "b", "c"), {"images": "a", "seed": 1}, {"images": "a", "format": "x"}])
def test_a_wrong_source_is_wrong_usage(source):
    with pytest.raises(core.UsageError):
        core.Job("images", add=[source])


@posix_shell
def test_the_command_takes_sources_with_and_without_labels(tmp_path):
    first = class_folders(tmp_path / "a", cat=[1], dog=[2])
    second = class_folders(tmp_path / "b", all=[3])
    labels = write(tmp_path / "lists" / "b.csv", "image,label\n3.jpg,bird\n")
    job = core.Job(
        first, output=tmp_path / "out", add=[(second, labels), class_folders(tmp_path / "c", cat=[4], ant=[5])]
    )
    status, report = json_here(*shlex.split(command_line(job))[1:])
    assert (status, report["written"], list(report["classes"])) == (0, 5, ["cat", "dog", "bird", "ant"])
    assert f"Added: {second} (Table, b.csv), images: 1" in run_here("check", first, "--add", second, labels).stdout
    assert run_here("check", first, "--add", second, labels, labels).returncode == 2


def test_no_output_replaces_a_further_source_s_labels(tmp_path):
    labels = write(tmp_path / "b.csv", "image,label\n3.jpg,bird\n")
    job = core.Job(
        class_folders(tmp_path / "a", cat=[1], dog=[2]), add=[(class_folders(tmp_path / "b", all=[3]), labels)]
    )
    with pytest.raises(core.StudioError, match="is an input"):
        core.save_job(job, labels)


@pytest.mark.parametrize("labelled_first", [True, False])
def test_a_source_never_finds_the_labels_of_another_beside_it(tmp_path, labelled_first):
    for seed in range(4):
        write(tmp_path / "photos" / f"{seed}.jpg", jpeg(seed + 10))
    labelled = (tmp_path / "photos", write(tmp_path / "labels.csv", "".join(f"{seed}.jpg,fox\n" for seed in range(4))))
    sorted_by_class = (class_folders(tmp_path / "more", cat=[0, 1], dog=[2, 3]), None)
    first, second = (labelled, sorted_by_class) if labelled_first else (sorted_by_class, labelled)
    assert sorted(core.check(core.Job(*first, add=[second])).classes) == ["cat", "dog", "fox"]


def test_the_values_of_masks_stay_their_ids(tmp_path):
    for seed, (name, values) in enumerate({"a": (0, 2, 5), "b": (0, 3, 5)}.items()):
        write(tmp_path / name / "images" / f"{name}.jpg", jpeg(seed))
        mask = Image.linear_gradient("L").resize((64, 48)).point([values[level // 100] for level in range(256)])
        write(tmp_path / name / "masks" / f"{name}.png", encoded(mask, "PNG"))
    assert core.check(core.Job(tmp_path / "a", add=[tmp_path / "b"])).classes == {"0": 0, "2": 2, "3": 3, "5": 5}


def test_values_are_joined_by_their_names(tmp_path):
    first = (class_folders(tmp_path / "a", all=[1]), write(tmp_path / "a.csv", "image,age,weight\n1.jpg,20.5,70.5\n"))
    second = (class_folders(tmp_path / "b", all=[2]), write(tmp_path / "b.csv", "image,Weight,age\n2.jpg,80.5,30.5\n"))
    report = core.convert(core.Job(*first, tmp_path / "out", add=[second], task="regression"))
    assert records_of(report)["all/2.jpg"]["image/target"] == [30.5, 80.5]
