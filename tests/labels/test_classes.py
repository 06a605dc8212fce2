import pytest
from labels.project import coco

from making import codes, encoded, photo, write
from tfrecord_studio.core import check
from tfrecord_studio.core.checking.across_samples import similar_classes
from tfrecord_studio.core.labels.context import ParseContext
from tfrecord_studio.core.labels.label_map import format_pbtxt, read_label_map
from tfrecord_studio.core.labels.listing import Listing
from tfrecord_studio.core.labels.matching import Matcher
from tfrecord_studio.core.model.errors import StudioError, UsageError
from tfrecord_studio.core.model.stage_options import ReadOptions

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


def read_class_file(project, content, encoding=None, **arguments):
    """The ids in a class file that is read with labels, and the codes of its notes."""
    project.touch("images/a.jpg").add({"classes.txt": content})
    listing = Listing(project.images)
    context = ParseContext(ReadOptions.of(project.job([], encoding=encoding)), listing, Matcher(listing))
    ids = read_label_map(project.root / "classes.txt", context=context, **arguments)
    return ids, [note.code for note in context.notes]


@pytest.mark.parametrize(
    "text, ids",
    [
        ("0 cat\n1 dog", {"cat": 0, "dog": 1}),
        ("0 cat", {"cat": 0}),
        ("2 cat\n1 car", {"cat": 2, "car": 1}),
        ("1: dog\n5: cat", {"dog": 1, "cat": 5}),
        ("1,bird\n2,fish", {"bird": 1, "fish": 2}),
        ("0  person\n12  stop sign", {"person": 0, "stop sign": 12}),
        ("3\tcat\n7\tdog", {"cat": 3, "dog": 7}),
        ("1 001.Albatross\n2 002.Auklet", {"001.Albatross": 1, "002.Auklet": 2}),
        ("0:daisy\n1:roses", {"daisy": 0, "roses": 1}),
        ("0:10\n1:20", {"10": 0, "20": 1}),
        ("0 ant\n1 bee\n2 crane\n3 crane", {"ant": 0, "bee": 1, "crane (2)": 2, "crane (3)": 3}),
    ],
)
def test_numbered_lines_give_their_ids(project, text, ids):
    assert read_class_file(project, text) == (ids, [])


@pytest.mark.parametrize(
    "names",
    [
        ["1 euro", "2 euro"],
        ["1 euro", "2 euro", "5 euro"],
        ["1 star", "2 stars"],
        ["0 stars", "1 star", "2 stars"],
        ["1 person", "2 people"],
        ["1 cent", "2 cent", "1 euro"],
        ["1 euro", "coin"],
        ["1:1", "4:3", "16:9"],
        ["1,5 l", "2,5 l"],
    ],
)
def test_quantities_are_names(project, names):
    assert read_class_file(project, "\n".join(names)) == ({name: at for at, name in enumerate(names)}, [])


@pytest.mark.parametrize(
    "text, ids",
    [
        ("1 euro", {"1 euro": 0}),
        ("5 euro\n10 yen", {"5 euro": 0, "10 yen": 1}),
        ("1 Stern\n2 Sterne", {"Stern": 1, "Sterne": 2}),
    ],
)
def test_numbers_that_could_be_ids_or_not_are_noted(project, text, ids):
    assert read_class_file(project, text) == (ids, ["guess-uncertain"])


def test_the_names_that_the_labels_use_settle_what_the_numbers_are(project):
    assert read_class_file(project, "1 pair\n2 trips", wanted=["2 trips"]) == ({"1 pair": 0, "2 trips": 1}, [])
    assert read_class_file(project, "3 cat\n7 dog", wanted=["dog"]) == ({"cat": 3, "dog": 7}, [])
    label_map = write(project.root / "coins.txt", "1 euro\n2 euro\n")
    assert read_classes(project, ["1", "0"], label_map=label_map).labels == {"0.jpg": "2 euro", "1.jpg": "1 euro"}


@pytest.mark.parametrize(
    "text, ids, notes",
    [
        ("0 cat\n1 dog", {"cat": 0, "dog": 1}, []),
        ("5 euro\n10 yen", {"5 euro": 0, "10 yen": 1}, []),
        ("1 pair\n2 trips", {"1 pair": 0, "2 trips": 1}, ["guess-uncertain"]),
    ],
)
def test_where_a_format_has_a_name_per_line_no_number_moves_an_id(project, text, ids, notes):
    assert read_class_file(project, text, ids_are_positions=True) == (ids, notes)


def test_yolo_classes_that_start_with_a_number_keep_it(project):
    project.touch("images/a.jpg").add({"labels/a.txt": "0 .5 .5 .2 .2", "labels/classes.txt": "1 euro\n2 euro\n"})
    read = project.open("labels")
    assert (read.labels["a.jpg"][0][0], read.classes, read.codes) == ("1 euro", {"1 euro": 1, "2 euro": 2}, [])


@pytest.mark.parametrize(
    "name, saved_as, named, notes",
    [
        ("猫", "gbk", "gbk", []),
        ("кот", "koi8-r", "koi8-r", []),
        ("猫", "utf-8", "gbk", []),
        ("cat", "utf-8", "utf-16", []),
        ("汽车", "utf-16", "cp1252", []),
        ("自行车", "gbk", None, ["guess-uncertain"]),
    ],
)
def test_the_named_encoding_holds_for_a_class_file_that_it_decodes(project, name, saved_as, named, notes):
    assert read_class_file(project, f"{name}\n".encode(saved_as), named) == ({name: 0}, notes)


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
