"""Numbers as labels: when they are taken for values, and how they are read."""

import json

import pytest

from tfrecord_studio.core import StudioError, UsageError

NAMES = [f"{number}.jpg" for number in range(24)]


def table(header, cells_of):
    rows = [",".join([name, *map(str, cells_of(number))]) for number, name in enumerate(NAMES)]
    return "\n".join([header, *rows] if header else rows) + "\n"


def values(read):
    assert read.task == "regression"
    return {sample.name: sample.target for sample in read.samples}


def names(read):
    return read.dataset.labels.details.target_names


@pytest.mark.parametrize(
    ("content", "file", "titles"),
    [
        ("image,score\na.jpg,0.37\nb.jpg,-1.5\n", "labels.csv", ("score",)),
        ("image,label\na.jpg,0.37\nb.jpg,-1.5\n", "labels.csv", ("label",)),
        ("image;Winkel\na.jpg;0,37\nb.jpg;-1,5\n", "labels.csv", ("Winkel",)),
        ("My results\n\nIMAGE\tMOS\na.jpg\t 3.7e-1 \n\nb.jpg\t−1.5\n", "labels.tsv", ("MOS",)),
        ("id,image,patient_id,timestamp,angle\n1,a.jpg,7,1.25,.37\n2,b.jpg,7,1.75,-1.5\n", "labels.csv", ("angle",)),
        ("a.jpg,0.37\nb.jpg,-1.5\n", "labels.csv", ("value",)),
        ("a.jpg 0.37\nb.jpg -1.5\n", "labels.txt", ("value",)),
        ("# angles\na.jpg\t0,37\nb.jpg\t-1,5\n", "labels.txt", ("value",)),
        ('{"image": "a.jpg", "label": 0.37}\n{"image": "b.jpg", "label": -1.5}\n', "labels.jsonl", ("label",)),
        ('[{"file": "a.jpg", "target": 0.37}, {"file": "b.jpg", "target": -1.5}]', "labels.json", ("target",)),
    ],
)
def test_fractions_are_values_unasked(project, content, file, titles):
    read = project.read(content, file)
    assert values(read) == {"a.jpg": (0.37,), "b.jpg": (-1.5,)}
    assert (names(read), read.classes) == (titles, {})
    assert set(read.codes) <= {"row-ignored"}


@pytest.mark.parametrize(
    ("content", "file"),
    [
        ("a.jpg 0.5 1.25\nb.jpg 0.75 2.5\n", "labels.txt"),
        ("a.jpg 0.5,1.25\nb.jpg [0.75, 2.5]\n", "labels.txt"),
        ("a.jpg 0,5 1,25\nb.jpg 0,75 2,5\n", "labels.txt"),
        ("a.jpg,0.5,1.25\nb.jpg,0.75,2.5\n", "labels.csv"),
        ("image,value1,value2\na.jpg,0.5,1.25\nb.jpg,0.75,2.5\n", "labels.csv"),
        ('{"image": "a.jpg", "label": [0.5, 1.25]}\n{"image": "b.jpg", "label": [0.75, 2.5]}\n', "labels.jsonl"),
    ],
)
def test_a_series_of_fractions_is_a_list_of_values(project, content, file):
    read = project.read(content, file)
    assert values(read) == {"a.jpg": (0.5, 1.25), "b.jpg": (0.75, 2.5)}
    assert (names(read), read.codes) == (("value1", "value2"), [])


def test_several_measurements_are_all_written_with_a_note(project):
    read = project.read(table("image,valence,arousal", lambda n: (n / 8, -n / 16)), images=NAMES)
    assert values(read)["1.jpg"] == (0.125, -0.0625)
    assert "--columns image,value,ignore" in read.problem("guess-uncertain").message


def test_ratings_in_half_steps_are_values(project):
    read = project.read(table("image,rating", lambda n: [f"{1 + n % 9 / 2:g}"]), images=NAMES)
    assert values(read)["1.jpg"] == (1.5,)


@pytest.mark.parametrize("title", ["age", "value"])
def test_amounts_that_are_written_with_a_point_are_values(project, title):
    assert values(project.read(f"image,{title}\na.jpg,25.0\nb.jpg,61.0\n")) == {"a.jpg": (25,), "b.jpg": (61,)}


@pytest.mark.parametrize(
    ("header", "cells_of", "label"),
    [
        ("image,age", lambda n: [20 + 2 * n], "22"),
        ("image,label", lambda n: [float(n % 3)], "1.0"),
        ("image,kind", lambda n: [float(n % 3)], "1.0"),
        ("image,class", lambda n: [f"1.{n % 3 + 1}"], "1.2"),
        ("image,kind,weight", lambda n: ("ab"[n % 2], n / 7), "b"),
        ("image,label,score", lambda n: (n % 2, n / 7), "1"),
    ],
)
def test_what_may_be_classes_stays_classes(project, header, cells_of, label):
    read = project.read(table(header, cells_of), images=NAMES)
    assert (read.task, read.labels["1.jpg"]) == ("classification", label)


def test_whole_amounts_name_the_way_to_regression(project):
    content = table("image,age", lambda n: [20 + 2 * n])
    assert "--task regression" in project.read(content, images=NAMES).problem("guess-uncertain").message
    read = project.read(content, images=NAMES, task="regression")
    assert (values(read)["1.jpg"], read.codes) == ((22,), [])


def test_fractions_can_still_be_classes(project):
    assert project.read("image,label\na.jpg,0.5\n", task="classification").labels == {"a.jpg": "0.5"}


def test_regression_asks_which_of_several_whole_numbers(project):
    with pytest.raises(StudioError, match="--columns image,value,ignore") as raised:
        project.read(table("image,age,weight", lambda n: (20 + n, 90 - n)), images=NAMES, task="regression")
    assert raised.value.problem.code == "labels-ambiguous"


def test_regression_passes_over_ids_flags_and_words(project):
    content = table("image,patient_id,smoker,label,age", lambda n: (n // 2, n % 2, "cat", 20 + n))
    read = project.read(content, images=NAMES, task="regression")
    assert values(read)["1.jpg"] == (21,)
    assert set(read.unused) == {"patient_id", "smoker", "label"}


def test_landmarks_are_values_when_asked(project):
    content = "image,x1,y1,x2,y2,x3,y3\na.jpg,11,12,13,14,15,16\nb.jpg,21,22,23,24,25,26\n"
    with pytest.raises(StudioError, match="--task regression"):
        project.read(content)
    assert values(project.read(content, task="regression"))["a.jpg"] == (11, 12, 13, 14, 15, 16)


def test_target_columns_keep_the_order_in_which_they_are_named(project):
    read = project.read("image,label,Width (mm),height,x\na.jpg,cat,3,4,5\n", target_columns=["x", "width"])
    assert (values(read), names(read)) == ({"a.jpg": (5, 3)}, ("x", "Width (mm)"))
    assert "label" in read.unused


def test_the_role_value_makes_a_regression(project):
    assert values(project.read("a.jpg,cat,7\n", columns=["image", "ignore", "value"])) == {"a.jpg": (7,)}
    assert values(project.read("a.jpg 7\n", "labels.txt", columns=["image", "value"])) == {"a.jpg": (7,)}


def test_target_columns_name_the_keys_of_json_objects(project):
    content = json.dumps([{"image": "a.jpg", "label": "cat", "age": 3, "mass": "4.5"}])
    read = project.read(content, "labels.json", target_columns=["mass", "age"])
    assert (values(read), read.unused) == ({"a.jpg": (4.5, 3)}, {"label": 1})
    with pytest.raises(UsageError, match="no column “weight”, only “image”, “label”, “age”, “mass”"):
        project.open("labels.json", target_columns=["weight"])


def test_an_unknown_target_column_lists_the_columns(project):
    with pytest.raises(UsageError, match="no column “agee”, only “image”, “age”"):
        project.read("image,age\na.jpg,3\n", target_columns=["agee"])


@pytest.mark.parametrize(
    "cell", ["old", "NaN", "inf", "-Infinity", "1e39", "1e999", "1_000", "37%", "#DIV/0!", "1.2.3"]
)
def test_a_value_that_is_no_number_costs_only_its_image(project, cell):
    read = project.read(f"image,score\na.jpg,0.5\nb.jpg,{cell}\nc.jpg,1.5\n")
    assert values(read) == {"a.jpg": (0.5,), "c.jpg": (1.5,)}
    [problem] = read.problems
    assert (problem.code, problem.line) == ("value-odd", 3)
    assert cell in problem.message


def test_blank_values(project):
    read = project.read("image,x,y\na.jpg,1,2\nb.jpg,,\nc.jpg,3,\n", target_columns=["x", "y"])
    assert (values(read), read.codes) == ({"a.jpg": (1, 2)}, ["label-blank", "value-odd"])
    assert read.problem("value-odd").message == "y: The value is blank."


def test_a_line_with_another_number_of_values_is_odd(project):
    read = project.read("a.jpg 1 2\nb.jpg 3\nc.jpg 4 5\n", "labels.txt", task="regression")
    assert (values(read), read.codes) == ({"a.jpg": (1, 2), "c.jpg": (4, 5)}, ["value-odd"])


@pytest.mark.parametrize(
    ("cells", "separator", "expected"),
    [
        (['"250,000"', '"1,250,000"'], ",", [250_000, 1_250_000]),
        (['"1,250"', "0.5"], ",", [1250, 0.5]),
        (["1.250", "3"], ",", [1.25, 3]),
        (["1,250", "3"], ";", [1.25, 3]),
        (["1.250", "3,5"], ";", [1250, 3.5]),
        (["1 250,5", "３"], ";", [1250.5, 3]),
        (["3e20", "16777217"], ",", [3e20, 16777216]),
        (['"250,000"', "3"], ",", [3]),
        (["1.250", "3"], ";", [3]),
    ],
)
def test_thousands_marks_are_read_by_the_other_cells_or_refused(project, cells, separator, expected):
    content = "image,price\na.jpg,{}\nb.jpg,{}\n".replace(",", separator).format(*cells)
    read = project.read(content, task="regression")
    assert [value for (value,) in values(read).values()] == expected
    assert read.codes == ["value-odd"] * (2 - len(expected))


def test_rows_about_one_image_must_agree(project):
    read = project.read("image,score\na.jpg,0.5\na.jpg,0.50\nb.jpg,1.5\nb.jpg,2.5\nc.jpg,\nc.jpg,3.5\n")
    assert (values(read), read.codes) == ({"a.jpg": (0.5,), "c.jpg": (3.5,)}, ["label-conflict", "row-repeated"])


def test_values_come_from_file_names_and_folders(project):
    project.touch("images/25/31_a.jpg", "images/40/x_b.jpg")
    read = project.open(task="regression", label_pattern=r"^(\d+)_")
    assert (values(read), read.codes) == ({"25/31_a.jpg": (31,)}, ["label-blank"])
    assert values(project.open(task="regression")) == {"25/31_a.jpg": (25,), "40/x_b.jpg": (40,)}


@pytest.mark.parametrize(("content", "file"), [("image,label\n31_a.jpg,cat\n", "a.csv"), ("31_a.jpg 1 2\n", "a.txt")])
def test_a_pattern_replaces_the_labels_of_a_file(project, content, file):
    read = project.read(content, file, ["31_a.jpg"], task="regression", label_pattern=r"^(\d+)_")
    assert (values(read), read.codes) == ({"31_a.jpg": (31,)}, [])
    with pytest.raises(UsageError, match="either"):
        project.open(file, target_columns=["label"], label_pattern=r"^(\d+)_")


def test_a_table_of_values_is_found_in_the_image_folder(project):
    project.touch("images/a.jpg").add({"images/scores.csv": "image,score\na.jpg,0.5\n"})
    assert values(project.open()) == {"a.jpg": (0.5,)}


def test_label_files_must_have_their_values_in_one_order(project):
    project.touch("images/a.jpg", "images/b.jpg")
    project.add({"train.csv": "image,u,v\na.jpg,0.5,1.5\n", "val.csv": "image,v,u\nb.jpg,2.5,3.5\n"})
    with pytest.raises(UsageError, match="--target-column"):
        project.open(["train.csv", "val.csv"])
    read = project.open(["train.csv", "val.csv"], target_columns=["u", "v"])
    assert values(read) == {"a.jpg": (0.5, 1.5), "b.jpg": (3.5, 2.5)}
