import pytest

from making import write
from tfrecord_studio.core.model.errors import StudioError

LINE = "0 0.5 0.5 0.2 0.4\n"
CORNERS = (0.4, 0.3, 0.6, 0.7)


def read_yolo(project, text, files, labels="labels", **options):
    project.touch("images/a.jpg", "images/b.jpg").add({"labels/a.txt": text, "labels/b.txt": LINE} | files)
    return project.open(labels, **options)


@pytest.mark.parametrize(
    "files, names",
    [
        ({"labels/classes.txt": "dog\ncat\n"}, ["dog", "cat"]),
        ({"obj.names": "dog\r\ncat"}, ["dog", "cat"]),
        ({"data.yaml": "names: [no, 007]"}, ["no", "007"]),
        ({"DATA.YML": "names:\n  1: cat\n  0: dog\n"}, ["dog", "cat"]),
        ({}, ["0"]),
    ],
)
def test_names_are_found_and_ids_start_at_one(project, files, names):
    read = read_yolo(project, LINE, files)
    assert (read.labels["a.jpg"], read.codes) == ([(names[0], *CORNERS)], [])
    assert read.classes == {name: class_id for class_id, name in enumerate(names, 1)}


def test_a_pbtxt_names_the_indices_from_its_first_id(project):
    label_map = write(project.root / "map.pbtxt", "item { id: 1 name: 'dog' } item { id: 2 name: 'cat' }")
    assert read_yolo(project, LINE, {}, label_map=label_map).labels["a.jpg"] == [("dog", *CORNERS)]


@pytest.mark.parametrize("chosen", ["labels/classes.txt", "obj.names"])
def test_choosing_the_names_file_means_its_set(project, chosen):
    assert read_yolo(project, LINE, {chosen: "dog\ncat\n"}, chosen).labels["a.jpg"] == [("dog", *CORNERS)]


@pytest.mark.parametrize(
    "text, boxes, codes",
    [
        ("", [], []),
        ("0.0\t0,5\t0,5\t2e-1\t.4 0.93\n\n", [("dog", *CORNERS)], []),
        ("0 0.4 0.3 0.6 0.5 0.5 0.7", [("dog", *CORNERS)], ["shape-boxed"]),
        (LINE + "0 0.5 0.5 0.2", None, ["row-unreadable"]),
        (LINE + "-1 0.5 0.5 0.2 0.2", None, ["row-unreadable"]),
        ("7 0.5 0.5 0.2 0.2", None, ["class-unknown"]),
    ],
)
def test_yolo_lines(project, text, boxes, codes):
    read = read_yolo(project, text, {"classes.txt": "dog\n"})
    assert (read.labels.get("a.jpg"), read.codes) == (boxes, codes)


def test_pose_keypoints_are_not_a_polygon(project):
    read = read_yolo(project, LINE.strip() + " 0.1 0.1 0.9 0.9", {"data.yaml": "kpt_shape: [2, 2]\nnames: [dog]"})
    assert read.labels["a.jpg"] == [("dog", *CORNERS)]


@pytest.mark.parametrize("layout", ["{kind}/{split}", "{split}/{kind}"])
@pytest.mark.parametrize("labels", [(), "set/data.yaml"])
def test_splits_with_equal_file_names_stay_apart(project, layout, labels):
    folders = {split: layout.format(kind="images", split=split) for split in ("train", "val")}
    for index, (split, folder) in enumerate(folders.items()):
        project.touch(f"set/{folder}/1.jpg")
        project.add({f"set/{layout.format(kind='labels', split=split)}/1.txt": f"{index}{LINE[1:]}"})
    project.add(
        {"set/data.yaml": "path: /elsewhere\ntrain: {train}\nval: ../{val}\nnames: [train, val]".format(**folders)}
    )
    read = project.open(labels, "set")
    assert read.splits == {f"{folder}/1.jpg": split for split, folder in folders.items()}
    assert read.splits == {name: boxes[0][0] for name, boxes in read.labels.items()}


@pytest.mark.parametrize("labels", ["labels", "train.txt"])
def test_darknet_lists_give_the_splits(project, labels):
    read = read_yolo(project, LINE, {"train.txt": "data/obj/a.jpg\n", "valid.txt": "data/obj/b.jpg\n"}, labels)
    assert read.splits == {"a.jpg": "train", "b.jpg": "valid"}


def test_yaml_builds_no_objects(project):
    made = project.root / "made"
    read = read_yolo(project, LINE, {"data.yaml": f"x: !!python/object/apply:os.mkdir ['{made}']\nnames: [dog]"})
    assert (read.classes, made.exists()) == ({"dog": 1}, False)


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(18))


@pytest.mark.parametrize(
    "text, words",
    [
        ("nc: 1\nnames: [dog\n", "line 3: The YAML"),
        ("names: " + "[" * 1000, "The YAML"),
        (ALIASES + "names: *a18", "names"),
        (ALIASES + "names: [dog]\ntrain: *a18", "train"),
        ("names: [dog]\n#" + "x" * 5_000_000, "5 MB"),
    ],
    ids=range(5),
)
def test_bad_yaml_is_refused(project, text, words):
    with pytest.raises(StudioError, match=words):
        read_yolo(project, LINE, {"data.yaml": text})


def test_icdar_quadrilaterals_become_boxes_and_illegible_ones_are_difficult(project):
    project.touch("images/img_1.jpg").add({"gt/gt_img_1.txt": "\ufeff1,2,30,3,29,40,2,39,a,b\n5,5,9,5,9,8,5,8,###\n"})
    read = project.open("gt")
    assert read.labels == {"img_1.jpg": [("text", 1, 2, 30, 40), ("text", 5, 5, 9, 8)]}
    assert [box.difficult for box in read.samples[0].boxes] == [False, True]
