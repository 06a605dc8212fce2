import pytest
from labels.project import coco

from making import codes, encoded, photo, write
from tfrecord_studio.core import check
from tfrecord_studio.core.checking.findings import similar_classes
from tfrecord_studio.core.labels.label_map import format_pbtxt, read_label_map
from tfrecord_studio.core.model.errors import StudioError, UsageError

ODD_NAMES = ["50", "007", "NA", "猫", "it's", "<b>x</b>", "=1+1"]


def read_classes(project, names, boxes=False, **options):
    rows = "".join(f"{at}.jpg,{'1,2,3,4,' * boxes}{name}\n" for at, name in enumerate(names))
    return project.read(rows, images=[f"{at}.jpg" for at in range(len(names))], **options)


@pytest.mark.parametrize(
    "names, boxes, ids",
    [
        (["dog", "cat"], False, {"cat": 0, "dog": 1}),
        (["dog", "cat"], True, {"cat": 1, "dog": 2}),
        (["001", "002", "010"], False, {"001": 1, "002": 2, "010": 10}),
        (["0", "5"], True, {"0": 1, "5": 6}),
        (["1", "5"], True, {"1": 1, "5": 5}),
        (["100000", "20"], False, {"100000": 0, "20": 1}),
    ],
)
def test_ids_are_the_digits_or_else_the_sorted_names(project, names, boxes, ids):
    assert read_classes(project, names, boxes).classes == ids


@pytest.mark.parametrize("stray, code", [("?", "class-odd"), ("2", "class-odd"), ("", "label-blank")])
def test_a_stray_label_among_numbers_is_a_problem_and_renumbers_nothing(project, stray, code):
    read = read_classes(project, ["001", "002", "010"] * 30 + [stray])
    assert (read.classes, read.codes, read.problems[0].line) == ({"001": 1, "002": 2, "010": 10}, [code], 91)


def test_odd_names_stay_exact_in_the_labels_and_the_label_map(project):
    read = read_classes(project, ODD_NAMES)
    assert list(read.labels.values()) == ODD_NAMES
    ids = read.classes | {'a "b" \\ c': 99}
    assert read_label_map(write(project.root / "map.pbtxt", format_pbtxt(ids))) == ids


def test_ids_are_settled_before_slicing(project):
    read = read_classes(project, ["ant", "bee", "cat", "dog"], start=2, count=1)
    assert (read.labels, read.classes["cat"]) == ({"2.jpg": "cat"}, 2)


@pytest.mark.parametrize(
    "text, ids",
    [
        ("item { id: 3 name: 'dog' }\nitem {\n  name: \"cat\" # a comment\n  id: 7\n}", {"dog": 3, "cat": 7}),
        ("item { id: 1 name: '/m/01' display_name: 'cat' }", {"cat": 1}),
        ("dog\r\ncat\r\n\r\n", {"dog": 0, "cat": 1}),
        ("\ndog\n\ncat\n", {"dog": 1, "cat": 3}),
        ("1 dog\n2 big cat\n", {"dog": 1, "big cat": 2}),
        ("0:dog\n1:cat\n", {"dog": 0, "cat": 1}),
        ("dog 1\ncat 2\n", {"dog 1": 0, "cat 2": 1}),
        ("crane\ncrane\n", {"crane (0)": 0, "crane (1)": 1}),
    ],
)
def test_label_maps_are_read(tmp_path, text, ids):
    assert read_label_map(write(tmp_path / "map", text)) == ids


@pytest.mark.parametrize("text", ["", "item { id: 1 name: 'a' ", "item { name: 'a' }", "item { id: -1 name: 'a' }"])
def test_a_broken_label_map_is_refused(tmp_path, text):
    with pytest.raises(StudioError, match="label map"):
        read_label_map(write(tmp_path / "map.pbtxt", text))


def test_classes_outside_the_map_are_listed_with_counts_and_the_likely_match(project):
    label_map = write(project.root / "map.pbtxt", format_pbtxt({"dog": 4}))
    read = read_classes(project, ["dog", "Dog", "dgo", "dgo"], True, label_map=label_map)
    assert (list(read.labels), read.classes, read.codes) == (["0.jpg"], {"dog": 4}, ["class-unknown"] * 3)
    assert read.problems[1].message == "“dgo” (2 uses) is not in the label map. Did you mean “dog”?"
    assert "--drop-class" in read.problems[1].remedy


def test_a_label_map_names_numbered_labels_and_beats_the_formats_own_ids(project):
    label_map = write(project.root / "names", "dog\ncat\n")
    assert read_classes(project, ["1", "0"], label_map=label_map).labels == {"0.jpg": "cat", "1.jpg": "dog"}
    read = project.read(coco([{"bbox": [1, 2, 3, 4]}], [(17, "cat")]), "coco.json", label_map=label_map)
    assert read.classes == {"dog": 1, "cat": 2}


@pytest.mark.parametrize("place", ["old.pbtxt", "out/label_map.pbtxt"])
def test_a_label_map_nearby_with_other_ids_is_warned_of(project, place):
    for ids, expected in ({"cat": 1, "dog": 2}, []), ({"dog": 1, "cat": 2}, ["label-map-differs"]):
        project.add({place: format_pbtxt(ids)})
        assert read_classes(project, ["cat", "dog"], True, output=project.root / "out").codes == expected


@pytest.mark.parametrize(
    "options, labels, ids, problems",
    [
        ({"rename_classes": {"cat": "kitten"}}, "kitten dog Dog", {"Dog": 0, "dog": 1, "kitten": 2}, []),
        ({"rename_classes": {"Dog": "dog"}}, "cat dog dog", {"cat": 0, "dog": 1}, []),
        ({"rename_classes": {"cat": "dog", "dog": "cat"}}, "dog cat Dog", {"Dog": 0, "cat": 1, "dog": 2}, []),
        ({"class_ids": {"cat": 9}}, "cat dog Dog", {"Dog": 0, "dog": 2, "cat": 9}, []),
        ({"drop_classes": ["Dog"]}, "cat dog", {"cat": 0, "dog": 1}, ["left-out"]),
        ({"drop_classes": ["cta"]}, "cat dog Dog", {"Dog": 0, "cat": 1, "dog": 2}, ["wrong-usage"]),
        ({"leave_out": ["0.jpg"]}, "dog Dog", {"Dog": 0, "cat": 1, "dog": 2}, ["left-out"]),
        ({"relabel": {"0.jpg": "dog"}}, "dog dog Dog", {"Dog": 0, "cat": 1, "dog": 2}, ["class-changed"]),
        ({"relabel": {"0.jpg": "ant"}}, "ant dog Dog", {"Dog": 0, "cat": 1, "dog": 2, "ant": 3}, ["class-changed"]),
    ],
)
def test_the_users_edits_are_applied_and_listed(project, options, labels, ids, problems):
    read = read_classes(project, ["cat", "dog", "Dog"], **options)
    assert (" ".join(read.labels.values()), read.classes, read.codes) == (labels, ids, problems)


def test_merging_numbered_classes_keeps_the_others_ids(project):
    assert read_classes(project, ["1", "2", "3"], rename_classes={"1": "2"}).classes == {"2": 2, "3": 3}


def test_changing_the_class_mends_a_conflict_and_a_blank(project):
    read = project.read("a.jpg,cat\na.jpg,dog\nb.jpg,\n", relabel={"a.jpg": "dog", "b.jpg": "cat"})
    assert read.labels == {"a.jpg": "dog", "b.jpg": "cat"}


@pytest.mark.parametrize("ids", [{"cat": 2}, {"cat": 0}])
def test_a_detection_id_that_is_taken_or_zero_is_refused(project, ids):
    with pytest.raises(UsageError, match="id"):
        read_classes(project, ["cat", "dog"], True, class_ids=ids)


def test_dropping_a_class_drops_its_boxes_and_the_images_left_without_any(project):
    read = project.read("a.jpg,1,2,3,4,cat\na.jpg,1,2,5,6,dog\nb.jpg,1,2,3,4,dog\n", drop_classes=["dog"])
    assert (read.labels, read.codes) == ({"a.jpg": [("cat", 1, 2, 3, 4)]}, ["box-left-out", "box-left-out", "left-out"])


@pytest.mark.parametrize(
    "second, drop, written, expected",
    [
        ("cat,train", False, 2, ["image-duplicate"]),
        ("dog,train", False, 2, ["duplicate-conflict"]),
        ("cat,val", False, 2, ["image-duplicate", "split-leak"]),
        ("cat,train", True, 1, ["left-out"]),
    ],
)
def test_identical_images_are_noted_and_dropped_on_request(project, second, drop, written, expected):
    project.add(dict.fromkeys(["images/a.jpg", "images/b.jpg"], encoded(photo())))
    report = check(project.add({"l.csv": f"a.jpg,cat,train\nb.jpg,{second}\n"}).job("l.csv", drop_duplicates=drop))
    assert (report.written, codes(report)) == (written, expected)


@pytest.mark.parametrize(
    "rare, common, alike",
    [
        ("Dog", "dog", True),
        ("dgo", "dog", True),
        ("traffic_light", "traffic light", True),
        ("cat.", "cat", True),
        ("ｃａｔ", "cat", True),
        ("the\u0301", "thé", True),
        ("elephent", "elephant", True),
        ("car", "cat", False),
        ("A", "a", False),
        ("class10", "class11", False),
        ("C++", "C#", False),
        ("1.5", "15", False),
        ("-10", "10", False),
    ],
)
def test_class_names_that_look_alike_are_paired(rare, common, alike):
    assert list(similar_classes({rare: 10, common: 20})) == [(rare, common)] * alike
