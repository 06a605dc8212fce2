import os

import pytest
from labels.project import coco, voc

from making import write_photos
from tfrecord_studio.core import check, convert
from tfrecord_studio.core.checking.label_problems import label_problems
from tfrecord_studio.core.labels import parse
from tfrecord_studio.core.model.errors import StudioError, UsageError
from tfrecord_studio.core.model.progress import Progress
from tfrecord_studio.core.model.stage_options import ReadOptions

CAT = ("cat", 1, 2, 30, 40)
CLUTTER = [".DS_Store", "cat/._1.jpg", "cat/Thumbs.db", "__MACOSX/cat/1.jpg", "cat/.ipynb_checkpoints/1.jpg"]


@pytest.mark.parametrize(
    "images, labels, splits",
    [
        (["cat/1.jpg", "dog/1.jpg"], ["cat", "dog"], [None, None]),
        (["train/cat/1.jpg", "val/dog/1.jpg"], ["cat", "dog"], ["train", "val"]),
        (["cat/train/1.jpg", "dog/Test/1.jpg"], ["cat", "dog"], ["train", "test"]),
        (["cat/images/1.jpg", "dog/images/1.jpg"], ["cat", "dog"], [None, None]),
        (["car/1.jpg", "train/1.jpg"], ["car", "train"], [None, None]),
        (["train/train/1.jpg", "val/car/1.jpg"], ["train", "car"], ["train", "val"]),
        (["猫/1.jpg"], ["猫"], [None]),
    ],
)
def test_class_folders(project, images, labels, splits):
    read = project.touch(*(f"images/{name}" for name in images + CLUTTER)).open()
    assert (list(read.labels.values()), list(read.splits.values()), read.codes) == (labels, splits, [])


def test_split_folders_alone_are_no_classes(project):
    assert project.touch("images/train/1.jpg", "images/val/2.jpg").open().codes == ["label-blank"] * 2


def test_a_part_of_the_name_can_be_the_label(project):
    read = project.touch("images/cat.1.jpg", "images/x/dog.2.jpg", "images/7.jpg").open(label_pattern="^([a-z]{3})")
    assert (read.labels, read.codes) == ({"cat.1.jpg": "cat", "x/dog.2.jpg": "dog"}, ["label-blank"])


@pytest.mark.parametrize("chosen", ["set", "set/images"])
@pytest.mark.parametrize(
    "files, found",
    [
        ({"labels.csv": "a.jpg,cat\n"}, "table"),
        ({"gt.txt": "images/a.jpg word\n"}, "list"),
        ({"images/a.xml": voc("a.jpg", CAT)}, "voc"),
        ({"Annotations/a.xml": voc("a.jpg", CAT)}, "voc"),
        ({"annotations/instances.json": coco([])}, "coco"),
        ({"labels/a.txt": "0 .5 .5 .1 .1", "classes.txt": "cat\n"}, "yolo"),
    ],
)
def test_labels_are_found_from_the_top_folder_or_the_image_folder(project, chosen, files, found):
    others = {"README.txt": "Some pets, by me\n", "prices.csv": "cat,12\n", "meta.json": {"v": 1}, "images/a.jpg": ""}
    read = project.add({f"set/{name}": content for name, content in (files | others).items()}).open(images=chosen)
    assert (read.format, len(read.labels), read.codes, read.detected.alternatives) == (found, 1, [], [])


def test_the_other_sets_that_fit_are_offered(project):
    project.touch("images/a.jpg").add({"images/a.xml": voc("a.jpg", CAT), "images/labels.csv": "a.jpg,dog\n"})
    read = project.open()
    (other,) = read.detected.alternatives
    assert (read.format, other.paths) == ("voc", (project.images / "labels.csv",))
    assert project.open(format="table").labels == {"a.jpg": "dog"}


def test_a_neighbours_labels_are_not_taken(project):
    project.touch("images/a.jpg").add({"z.xml": voc("z.jpg", CAT)})
    with pytest.raises(StudioError, match="No labels were found"):
        project.open()


def test_folders_named_for_a_format_are_not_taken_but_named(project):
    project.touch("images/a.jpg", "avocado/b.jpg").add({"VOC2007/a.xml": voc("a.jpg", CAT), "coco/x.json": coco([])})
    with pytest.raises(StudioError, match=r"may be other datasets: (VOC2007, coco|coco, VOC2007)\."):
        project.open()
    assert project.open(["VOC2007"]).format == "voc"


def test_a_sample_submission_is_not_taken_for_the_labels(project):
    project.touch(*(f"images/{n}.jpg" for n in range(4)))
    project.add({"sample_submission.csv": "1.jpg,0\n2.jpg,0\n3.jpg,0\n", "train.csv": "0.jpg,cat\n"})
    assert project.open().labels == {"0.jpg": "cat"}


@pytest.mark.parametrize("labels", [(), ["pets_train.csv", "pets_val.csv"]])
def test_several_files_are_splits_with_one_class_table(project, labels):
    project.touch("images/a.jpg", "images/b.jpg")
    read = project.add({"pets_train.csv": "a.jpg,dog\n", "pets_val.csv": "label;file\ncat;b.jpg\n"}).open(labels)
    assert (read.splits, read.classes) == ({"a.jpg": "train", "b.jpg": "val"}, {"cat": 0, "dog": 1})


def test_files_without_split_words_are_named_after_themselves(project):
    project.touch("images/a.jpg", "images/b.jpg").add({"May.csv": "a.jpg,dog\n", "June 2.csv": "b.jpg,cat\n"})
    assert project.open(["May.csv", "June 2.csv"]).splits == {"a.jpg": "may", "b.jpg": "june_2"}


def test_each_splits_file_means_its_own_folder_of_images(project):
    project.touch("images/train/1.jpg", "images/val/1.jpg").add({"train.csv": "1.jpg,dog\n", "val.csv": "1.jpg,cat\n"})
    assert project.open(["train.csv", "val.csv"]).labels == {"train/1.jpg": "dog", "val/1.jpg": "cat"}


def test_coco_files_that_number_a_class_differently_agree_by_name(project):
    box = [{"bbox": [1, 2, 3, 4]}]
    project.touch("images/a.jpg", "images/b.jpg")
    project.add({"train.json": coco(box), "val.json": coco(box, [(1, "dog"), (2, "cat")], [(1, "b.jpg")])})
    read = project.open(["train.json", "val.json"])
    assert [(sample.boxes[0].name, sample.boxes[0].id) for sample in read.samples] == [("cat", 1), ("dog", 3)]


def test_files_for_different_tasks_are_refused(project):
    project.touch("images/a.jpg", "images/b.jpg").add({"train.csv": "a.jpg,dog\n", "val.csv": "b.jpg,1,2,3,4,cat\n"})
    with pytest.raises(StudioError, match="different tasks"):
        project.open(["train.csv", "val.csv"])


def test_a_list_of_numbers_follows_the_texts_of_the_other_split(project):
    project.touch("images/a.jpg", "images/b.jpg").add({"train.txt": "a.jpg B52\n", "val.txt": "b.jpg 007\n"})
    assert project.open(["train.txt", "val.txt"], task="ocr").labels == {"a.jpg": "B52", "b.jpg": "007"}


def test_boxes_can_be_read_as_classes_but_classes_not_as_boxes(project):
    assert project.read("a.jpg,1,2,3,4,cat\n", task="classification").labels == {"a.jpg": "cat"}
    with pytest.raises(UsageError, match="no boxes"):
        project.read("a.jpg,cat\n", task="detection")


def test_our_own_output_is_never_taken_for_labels(project):
    write_photos(project.images, ["cat/1.jpg", "dog/1.jpg"])
    project.add({"images/dog/bad.jpg": ""})
    convert(project.job((), output=project.images / "out"))
    read = project.open()
    assert (read.format, read.detected.alternatives, read.codes) == ("folders", [], [])


def test_a_large_folder_is_previewed_from_its_first_files(project, monkeypatch):
    monkeypatch.setattr(parse, "_FIRST_FILES", 5)
    monkeypatch.setattr(parse, "_FIRST_ROWS", 3)
    project.touch(*(f"images/{n}.jpg" for n in range(9))).add({"l.csv": "".join(f"{n}.jpg,cat\n" for n in range(9))})
    offered = []
    whole = parse.parse_labels_for_preview(ReadOptions.of(project.job("l.csv")), Progress(), None, offered.append)
    assert [(len(one), len(one.problems)) for one in (*offered, whole)] == [(3, 0), (9, 0)]
    assert (whole.rows[8].line, whole.rows[8].source_text) == (9, "8.jpg, cat")


JPEG = b"\xff\xd8\xff\xe0"
UNLISTED = {"cat/.b.jpg": JPEG, "cat/download": JPEG, "cat/c.dat": b"GIF89a", ".old/d.jpg": JPEG, ".git/e.png": JPEG}


def accounted_for(read):
    problems = label_problems(read.dataset)
    return sorted([*read.labels, *(problem.image or os.path.basename(problem.file) for problem in problems)])


@pytest.mark.parametrize("labels", [(), "labels.csv"])
def test_hidden_and_oddly_named_images_are_written_or_listed(project, labels):
    project.touch(*(f"images/{name}" for name in ["cat/1.jpg", "dog/1.jpg", *CLUTTER]))
    project.add({f"images/{name}": content for name, content in (UNLISTED | {".gitignore": "*"}).items()})
    if labels:
        project.add({labels: "cat/1.jpg,cat\ndog/1.jpg,dog\n"})
    expected = [".old", "cat/.b.jpg", "cat/1.jpg", "cat/c.dat", "cat/download", "dog/1.jpg"]
    assert accounted_for(project.open(labels)) == expected


def test_such_images_are_written_if_a_label_names_them(project):
    project.add({f"images/{name}": content for name, content in UNLISTED.items()})
    names = [".old/d.jpg", "cat/.b.jpg", "cat/c.dat", "cat/download"]
    project.add({"labels.csv": "file,label\n" + "".join(f"{name},cat\n" for name in names)})
    read = project.open("labels.csv")
    assert accounted_for(read) == sorted(read.labels) == names


def test_class_folders_may_hold_only_images_without_an_extension(project):
    assert project.add({"images/cat/a": JPEG, "images/dog/b": JPEG}).open().labels == {"cat/a": "cat", "dog/b": "dog"}


@pytest.mark.skipif(os.name == "nt", reason="Links need a privilege.")
@pytest.mark.parametrize("labels", [(), "labels.csv"])
def test_broken_links_are_listed_and_hide_nothing(project, labels):
    images = [f"{name}/{number}.jpg" for name in ("cat", "dog") for number in range(5)]
    project.touch(*(f"images/{name}" for name in images))
    if labels:
        project.add({labels: "".join(f"{name},{name[:3]}\n" for name in images)})
    (project.images / "bird").symlink_to("nowhere")
    (project.images / "cat/loop").symlink_to("loop")
    read = project.open(labels)
    assert (accounted_for(read), read.codes) == (sorted([*images, "bird", "loop"]), ["file-error"] * 2)


NEIGHBOUR = coco([{"bbox": [1, 2, 3, 4]}], images=[(number, f"z{number}.jpg") for number in range(9)])


@pytest.mark.parametrize("neighbour", ["instances.json", "images/instances.json", "annotations/instances.json"])
@pytest.mark.parametrize(
    "name, content",
    [
        ("labels.csv", "a.jpg,cat\n"),
        ("pets.json", coco([])),
        ("pets.xml", '<annotations><image name="a"/></annotations>'),
    ],
)
def test_labels_that_name_the_images_win_over_a_neighbours(project, neighbour, name, content):
    read = project.touch("images/a.jpg").add({neighbour: NEIGHBOUR, name: content}).open()
    assert (read.detected.labels.paths, list(read.labels)) == ((project.root / name,), ["a.jpg"])


def test_one_shared_name_does_not_make_a_neighbours_labels_ours(project):
    names = ["z0.jpg", "a.jpg", "b.jpg", "c.jpg"]
    project.touch(*(f"images/{name}" for name in names))
    project.add({"instances.json": NEIGHBOUR, "labels.csv": "".join(f"{name},cat\n" for name in names)})
    assert project.open().format == "table"


def test_class_folders_win_over_labels_of_other_images_which_are_noted(project):
    read = project.touch("images/cat/a.jpg", "images/dog/b.jpg").add({"images/z.json": NEIGHBOUR}).open()
    assert (read.format, read.problems[0].file) == ("folders", str(project.images / "z.json"))


@pytest.mark.parametrize(("labels", "is_offered"), [((), True), ("other.csv", False)])
def test_class_folders_are_offered_if_labels_found_beside_them_name_no_single_image(project, labels, is_offered):
    write_photos(project.images, ["cat/1.jpg", "cat/2.jpg", "dog/1.jpg", "dog/2.jpg"])
    project.add({"other.csv": "image,class\n" + "1.jpg,car\n2.jpg,bus\n" * 2})
    with pytest.raises(StudioError, match="Several images fit the name") as refusal:
        check(project.job(labels))
    assert ("--format folders" in str(refusal.value)) == is_offered
    assert check(project.job((), format="folders")).written == 4


def test_a_neighbouring_dataset_is_no_label_folder_by_its_name_alone(project):
    project.touch("images/cat/a.jpg").add({"zoo_labels/instances.json": NEIGHBOUR})
    assert project.open().labels == {"cat/a.jpg": "cat"}


@pytest.mark.parametrize("folder", ["label_2", "labelTxt-v1.5", "gt", "train_gts", "ch4_training_localization_gt"])
def test_the_label_folders_of_public_datasets_are_found(project, folder):
    project.touch("train_images/a.jpg").add({f"{folder}/gt_a.txt": "1,2,30,2,30,40,1,40,word\n"})
    project.add({f"{other}/gt_a.txt": "5,5,9,5,9,9,5,9,other\n" for other in ("a_test_gt", "labels_old")})
    assert project.open(images="train_images").labels == {"a.jpg": [("text", 1, 2, 30, 40)]}


@pytest.mark.parametrize(
    ("folder", "codes"), [("Images", ["guess-uncertain"]), ("图片", ["guess-uncertain"]), ("cat", [])]
)
def test_a_lone_folder_is_a_class_with_a_note_if_its_name_is_none(project, folder, codes):
    read = project.touch(f"images/{folder}/a.jpg").open()
    assert (read.labels, read.codes) == ({f"{folder}/a.jpg": folder}, codes)


def test_a_split_column_tells_which_of_two_images_a_name_means(project):
    read = project.read("file,label,split\n1.jpg,cat,train\n1.jpg,dog,val\n", images=["train/1.jpg", "val/1.jpg"])
    assert read.labels == {"train/1.jpg": "cat", "val/1.jpg": "dog"}


def test_boxes_beside_class_folders_are_named_when_the_folders_are_taken(project):
    line = "0 0.5 0.5 0.2 0.2\n"
    read = (
        project.touch("images/x/a.jpg", "images/y/b.jpg").add({"labels/x/a.txt": line, "labels/y/b.txt": line}).open()
    )
    assert read.format == "folders" and "labels fits" in read.problem("guess-uncertain").message


def test_home_made_json_with_a_list_of_annotations_is_not_called_coco(project):
    item = {"image_path": "a.jpg", "annotations": [{"x": 1, "y": 2, "width": 3, "height": 4, "class": "cat"}]}
    project.touch("images/a.jpg", "images/b.jpg").add({"labels/a.json": item, "labels/b.json": item})
    with pytest.raises(StudioError, match="in no format that is read"):
        project.open("labels")
