"""Values, kept columns and groups, from a label file to the records."""

import json

import numpy as np
import pytest
from labels.project import Project, coco, voc
from labels.test_workbooks import workbook

from making import by_name, codes, tf_records, write_photos
from tfrecord_studio.core import Job, UsageError, check, convert, inspect
from tfrecord_studio.core.inspection.statistics import charts_of

NAMES = [f"{number}.jpg" for number in range(24)]


@pytest.fixture
def project(tmp_path):
    write_photos(tmp_path / "images", ["a.jpg", "b.jpg", "c.jpg"])
    return Project(tmp_path)


def written(project, files, labels="labels.csv", **options):
    report = convert(project.add(files).job(labels, output=project.root / "out", **options))
    return report, by_name(tf_records(project.root / "out"))


def column(records, key):
    return [records[name][key] for name in sorted(records)]


def test_values_are_written_as_float32(project):
    report, records = written(project, {"labels.csv": "image,u,v\na.jpg,0.1,7\nb.jpg,x,1\n"}, target_columns=["v", "u"])
    assert column(records, "image/target") == [[7, np.float32(0.1)]]
    keys = ["encoded", "filename", "format", "height", "target", "width"]
    assert sorted(records["a.jpg"]) == [f"image/{key}" for key in keys]
    assert "value-odd" in codes(report)
    assert json.loads((project.root / "out/manifest.json").read_text())["details"] == {"target_names": ["v", "u"]}


def test_each_value_has_its_own_histogram(project):
    job = project.add({"labels.csv": "image,angle,speed\na.jpg,0.5,100\nb.jpg,-0.5,200\nc.jpg,0.5,150\n"}).job
    index = check(job("labels.csv", target_columns=["angle", "speed"]))._checked.sample_index
    angle, speed, _ = charts_of(index)
    assert (angle.title, speed.title) == ("Label values: angle", "Label values: speed")
    assert (angle.counts[0], angle.counts[-1], speed.labels[0]) == (1, 2, "100 – 108.3")
    assert speed.samples(index, len(speed.counts) - 1).tolist() == [1]


@pytest.mark.parametrize(
    ("cells", "stored"),
    [
        (["7", "-3", ""], [[7], [-3], []]),
        (["7", "9007199254740993", "0"], [[7], [9007199254740993], [0]]),
        (["7", "2.5", "1e3"], [[7.0], [2.5], [1000.0]]),
        (["1,250", "2,5", ""], [[1.25], [2.5], []]),
        (["1,250", "950", ""], [[b"1,250"], [b"950"], []]),
        (["7", "007", ""], [[b"7"], [b"007"], []]),
        (["7", "+4912345", "2.5"], [[b"7"], [b"+4912345"], [b"2.5"]]),
        (["7", "9" * 19, "9" * 30], [[b"7"], [b"9" * 19], [b"9" * 30]]),
        (["7", "1e39", ""], [[b"7"], [b"1e39"], []]),
        (["1.50", "NaN", "猫"], [[b"1.50"], [b"NaN"], ["猫".encode()]]),
    ],
)
def test_a_kept_column_gets_the_type_that_holds_all_its_cells(project, cells, stored):
    content = "image;label;site\na.jpg;cat;{}\nb.jpg;dog;{}\nc.jpg;cat;{}\n".format(*cells)
    report, records = written(project, {"labels.csv": content}, keep_columns=["site"])
    assert repr(column(records, "meta/site")) == repr(stored)
    assert (codes(report), list(report.unused)) == ([], [])


def test_the_type_depends_on_all_files_and_rows(project):
    files = {"train.csv": "image,label,n\na.jpg,cat,1\nb.jpg,dog,2\n", "val.csv": "image,N,label\nc.jpg,x,cat\n"}
    _, records = written(project, files, list(files), keep_columns=["n"], count=1)
    assert column(records, "meta/n") == [[b"1"]]


def test_digits_that_float32_loses_are_noted(project):
    read = project.read("image,label,time\na.jpg,cat,1699999999.5\n", keep_columns=["time"])
    assert "1699999999.5" in read.problem("guess-uncertain").message


def test_the_rows_of_an_image_give_one_cell_unless_they_differ(project):
    rows = ["a.jpg,cat,1,1,9,9,p1,side", "a.jpg,dog,2,2,9,9,p1,front", "a.jpg,dog,3,3,9,9,,side", "b.jpg,cat,1,1,9,9,,"]
    content = "\n".join(["image,label,xmin,ymin,xmax,ymax,patient,pose", *rows])
    report, records = written(project, {"labels.csv": content}, keep_columns=["patient", "pose"])
    assert column(records, "meta/patient") == [[b"p1"], []]
    assert column(records, "meta/pose") == [[b"side", b"front", b"side"], []]
    assert codes(report).count("column-differs") == 1


def test_a_kept_key_can_be_renamed_and_is_read_back(project):
    options = {"keep_columns": ["age"], "rename_keys": {"meta/age": "age"}, "layout": "raw"}
    _, records = written(project, {"labels.csv": "image,label,age\na.jpg,cat,3\n"}, **options)
    assert column(records, "age") == [[3]]
    assert codes(inspect(project.root / "out")) == []


def test_an_image_that_only_an_edit_labels_has_blanks(project):
    options = {"keep_columns": ["age"], "group_column": "age", "edits": {"b.jpg": {"classes": ["dog"]}}}
    _, records = written(project, {"labels.csv": "image,label,age\na.jpg,cat,3\n"}, **options)
    assert column(records, "meta/age") == [[3], []]


@pytest.mark.parametrize("option", [{"keep_columns": ["label"]}, {"group_column": "label"}])
def test_a_kept_or_group_column_is_not_the_label(project, option):
    read = project.read("image,label,kind\na.jpg,x,cat\nb.jpg,y,dog\n", **option)
    assert (read.labels, read.unused) == ({"a.jpg": "cat", "b.jpg": "dog"}, {})


def test_a_kept_column_is_no_one_hot_class_and_no_value(project):
    read = project.read("image,cat,dog,blurry\na.jpg,1,0,1\nb.jpg,0,1,0\n", keep_columns=["blurry"])
    assert read.labels == {"a.jpg": "cat", "b.jpg": "dog"}
    read = project.read("image,angle,speed\na.jpg,0.5,1.5\n", keep_columns=["speed"])
    assert read.samples[0].target == (0.5,)


def test_a_column_with_another_role_can_be_kept_too(project):
    read = project.read("image,label,split\na.jpg,cat,val\n", keep_columns=["split"])
    assert (read.splits, read.samples[0].meta) == ({"a.jpg": "val"}, (("val",),))


@pytest.mark.parametrize(("content", "file"), [("a.jpg,p1,cat\n", "labels.csv"), ("a.jpg p1 cat\n", "labels.txt")])
def test_a_column_without_a_title_is_named_by_its_place(project, content, file):
    [sample] = project.read(content, file, keep_columns=["column 2"]).samples
    assert (sample.meta, sample.caption) == ((("p1",),), "cat")


@pytest.mark.parametrize("labels", ["images/labels.csv", ()])
@pytest.mark.parametrize("option", [{"keep_columns": ["sit"]}, {"group_column": "sit"}])
def test_an_unknown_name_lists_the_columns(project, option, labels):
    with pytest.raises(UsageError, match="no column “sit”, only “image”, “label”, “site”"):
        project.add({"images/labels.csv": "image,label,site\na.jpg,cat,1\n"}).open(labels, **option)


def test_a_title_that_occurs_twice_is_refused(project):
    with pytest.raises(UsageError, match="Several columns"):
        project.read("image,label,n,n\na.jpg,cat,1,2\n", keep_columns=["n"])


@pytest.mark.parametrize("option", [{"keep_columns": ["n"]}, {"group_column": "n"}])
def test_class_folders_have_no_columns(project, option):
    with pytest.raises(UsageError, match="no column or field “n”"):
        project.touch("sorted/cat/a.jpg", "sorted/dog/b.jpg").open(images="sorted", **option)


def test_only_tables_have_columns_to_predict(project):
    with pytest.raises(UsageError, match="need a table"):
        project.add({"voc/a.xml": voc("a.jpg", ("cat", 1, 1, 9, 9))}).open("voc", target_columns=["pose"])


def test_a_row_of_units_does_not_make_a_column_text(project):
    read = project.read("image,label,weight\n,,kg\na.jpg,cat,2.5\n", keep_columns=["weight"])
    assert read.dataset.labels.details.meta == {"weight": "float32"}


def test_unlabelled_images_keep_columns_without_a_question_about_labels(project):
    content = "image,colour,shape,site\na.jpg,red,round,1\nb.jpg,blue,flat,2\n"
    _, records = written(project, {"labels.csv": content}, task="unlabelled", keep_columns=["site"])
    assert column(records, "meta/site") == [[1], [2]]


def test_a_kept_cell_that_a_workbook_shows_in_another_way_is_noted(project):
    content = workbook([["image", "label", "code"], ["a.jpg", "cat", 1234567]], {"C2": "000-0000"})
    assert project.read(content, "labels.xlsx").codes == []
    assert project.read(content, "labels.xlsx", keep_columns=["code"]).codes == ["guess-uncertain"]


def test_the_keys_of_json_objects_are_kept(project):
    items = [
        {"image": "a.jpg", "label": "cat", "ok": True, "at": [1, "é"]},
        {"image": "b.jpg", "label": "dog", "ok": 0},
    ]
    report, records = written(project, {"labels.json": items}, "labels.json", keep_columns=["ok", "at"])
    assert column(records, "meta/ok") == [[1], [0]]
    assert column(records, "meta/at") == [['[1, "é"]'.encode()], []]
    assert not report.unused


def test_the_fields_of_xml_files_are_kept(project):
    text = voc("a.jpg", ("cat", 1, 1, 9, 9), ("dog", 2, 2, 9, 9)).replace("<size>", "<farm>north</farm><size>")
    text = text.replace("cat</name>", "cat</name><pose>Left</pose>").replace(
        "dog</name>", "dog</name><pose>Rear</pose>"
    )
    read = project.add({"voc/a.xml": text}).open("voc", keep_columns=["pose"], group_column="farm")
    assert (read.samples[0].meta, read.samples[0].group, read.unused) == ((("Left", "Rear"),), "north", {})
    with pytest.raises(UsageError, match="no column “frm”, only “farm”, “pose”"):
        project.open("voc", group_column="frm")


def test_the_fields_of_coco_images_are_kept(project):
    document = coco([{"bbox": [1, 1, 8, 8]}])
    document["images"][0]["video_id"] = 0
    read = project.add({"coco.json": document}).open("coco.json", keep_columns=["video_id"], group_column="video_id")
    assert (read.samples[0].meta, read.samples[0].group, read.unused) == ((("0",),), "0", {})


def patients(project, label="cat", split=lambda number: ""):
    """Eight patients with three images each. A patient's name is not always in the same case."""
    write_photos(project.images, NAMES, (24, 24))
    rows = [f"{name},{label},{'pPp'[n // 8]}{n % 8},{split(n)}" for n, name in enumerate(NAMES)]
    project.add({"labels.csv": "\n".join(["image,label,patient,split", *rows])})


def patients_by_split(project, **options):
    output = project.root / "out"
    report = convert(project.job("labels.csv", output=output, group_column="patient", overwrite=True, **options))
    found = {}
    for path in output.glob("*.tfrecord"):
        numbers = [int(name.removesuffix(".jpg")) for name in by_name(tf_records(path))]
        found[path.name.partition("-")[0]] = {number % 8 for number in numbers}
    return report, found


@pytest.mark.parametrize("label", ["cat", "0.5"])
def test_a_group_stays_in_one_split(project, label):
    patients(project, label)
    report, found = patients_by_split(project, split={"train": 75, "val": 25})
    assert (len(found["train"]), len(found["val"])) == (6, 2)
    assert not report.unused
    assert not any(key.startswith("meta/") for key in tf_records(project.root / "out")[0])


def test_a_group_follows_its_moved_image(project):
    patients(project)
    _, found = patients_by_split(project, split={"train": 75, "val": 25}, edits={"3.jpg": {"split": "test"}})
    assert found["test"] == {3}
    assert 3 not in found["train"] | found["val"]


def test_a_copy_joins_two_groups(project):
    patients(project)
    (project.images / "1.jpg").write_bytes((project.images / "0.jpg").read_bytes())
    for seed in range(3):
        _, found = patients_by_split(project, split={"train": 50, "val": 50}, seed=seed)
        assert (0 in found["val"]) == (1 in found["val"])


def test_a_group_in_two_of_the_labels_splits_is_noted(project):
    patients(project, split=lambda number: "val" if number == 11 else "train")
    report = check(project.job("labels.csv", group_column="patient"))
    [leak] = [problem for problem in report.problems if problem.code == "group-leak"]
    assert (leak.image, leak.message) == ("11.jpg", "It is in val, and “3.jpg” of the same group “P3” is in train.")
    assert "group-leak" not in codes(check(project.job("labels.csv", group_column="patient", split={"train": 1})))


def test_images_without_a_group_are_noted_and_are_no_group(project):
    content = "image,label,patient\na.jpg,cat,\nb.jpg,cat,\nc.jpg,cat,\n"
    report, _ = written(project, {"labels.csv": content}, group_column="patient", split={"train": 2, "val": 1})
    assert codes(report) == ["group-blank"] * 3
    assert len(list((project.root / "out").glob("*.tfrecord"))) == 2


def test_a_group_column_without_splits_is_noted(project):
    report = project.check("image,label,patient\na.jpg,cat,1\n", group_column="patient")
    assert "split-changed" in codes(report)


def test_a_field_of_a_labelme_file_can_be_kept(project):
    shape = {"label": "cat", "shape_type": "rectangle", "points": [[1, 1], [9, 9]]}
    document = {"version": "5", "imagePath": "a.jpg", "shapes": [shape, shape | {"label": "dog"}], "farm": "north"}
    report, records = written(project, {"json/a.json": json.dumps(document)}, "json", keep_columns=["farm"])
    assert (column(records, "meta/farm"), report.unused) == ([[b"north"]], [])


def test_unlabelled_images_keep_the_columns_of_a_table_beside_them(project):
    project.add({"labels.csv": "image,class,site\na.jpg,cat,x\nb.jpg,dog,y\nc.jpg,cat,z\n"})
    convert(Job(project.root / "images", output=project.root / "out", task="unlabelled", keep_columns=["site"]))
    assert column(by_name(tf_records(project.root / "out")), "meta/site") == [[b"x"], [b"y"], [b"z"]]
