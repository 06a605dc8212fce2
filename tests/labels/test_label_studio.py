import csv
import io
import json

import pytest

RECTANGLE = {"x": 10, "y": 20, "width": 30, "height": 10}
ELLIPSE = {"x": 50, "y": 50, "radiusX": 20, "radiusY": 10}
CAT = ("cat", 0.1, 0.2, 0.4, 0.3)
BOOKKEEPING = {"annotator": 1, "created_at": "2024-01-01", "updated_at": "2024-01-02", "lead_time": 3.5}


def task(*results, image="a.jpg", **more):
    annotation = {"id": 1, "completed_by": 2, "lead_time": 3.5, "result": list(results)}
    return {"id": 1, "project": 3, "data": {"image": image}, "annotations": [annotation]} | more


def region(kind, control="label", size=(100, 100), **value):
    result = {"id": "r", "type": kind, "from_name": control, "to_name": "image", "origin": "manual", "value": value}
    return result | {"original_width": size[0], "original_height": size[1], "image_rotation": 0}


def choices(control, *names):
    return {"id": control, "type": "choices", "from_name": control, "value": {"choices": list(names)}}


def text(control, *lines):
    return {"id": control, "type": "textarea", "from_name": control, "value": {"text": list(lines)}}


CAT_BOX = region("rectanglelabels", **RECTANGLE, rectanglelabels=["cat"])


def flattened(tasks):
    """The items of JSON-MIN, which has one for each annotation."""
    items = []
    for number, one in enumerate(tasks, 1):
        for annotation in one["annotations"] or [{"id": None, "result": []}]:
            fields = {}
            for result in annotation["result"]:
                sizes = {name: value for name, value in result.items() if name.startswith("original_")}
                entries = result["value"].get("choices") or result["value"].get("text") or []
                entry = entries[0] if len(entries) == 1 else result["value"] | sizes
                fields.setdefault(result["from_name"], []).append(entry)
                if entries and len(fields[result["from_name"]]) == 1:
                    fields[result["from_name"]] = entry
            items.append(one["data"] | {"id": number, "annotation_id": annotation["id"]} | fields | BOOKKEEPING)
    return items


def as_table(items, separator):
    buffer = io.StringIO()
    titles = sorted({title for item in items for title in item})
    writer = csv.DictWriter(buffer, titles, delimiter=separator, quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    for item in items:
        writer.writerow({key: json.dumps(one) if isinstance(one, list | dict) else one for key, one in item.items()})
    return buffer.getvalue()


EXPORTS = {
    "export.json": lambda tasks: tasks,
    "min.json": flattened,
    "export.csv": lambda tasks: as_table(flattened(tasks), ","),
    "export.tsv": lambda tasks: as_table(flattened(tasks), "\t"),
}


@pytest.fixture(params=EXPORTS)
def read_export(request, project):
    """Reads tasks from each kind of export."""
    return lambda tasks, *images, **options: project.read(
        EXPORTS[request.param](tasks), request.param, images or ("a.jpg", "b.jpg"), **options
    )


@pytest.mark.parametrize(
    "results, label",
    [
        ([CAT_BOX], [CAT]),
        ([region("rectangle", "bbox", **RECTANGLE), region("labels", **RECTANGLE, labels=["cat"])], [CAT]),
        ([region("labels", **RECTANGLE, labels=["cat"])], [CAT]),
        ([region("rectangle", **RECTANGLE)], [("object", *CAT[1:])]),
        ([region("rectanglelabels", **RECTANGLE, rotation=90, rectanglelabels=["cat"])], [("cat", 0, 0.2, 0.1, 0.5)]),
        ([region("polygonlabels", points=[[10, 20], [40, 30]], closed=True, polygonlabels=["cat"])], [CAT]),
        ([region("ellipselabels", **ELLIPSE, ellipselabels=["cat"])], [("cat", 0.3, 0.4, 0.7, 0.6)]),
        (
            [region("ellipselabels", size=(200, 100), **ELLIPSE, rotation=90, ellipselabels=["cat"])],
            [("cat", 0.45, 0.1, 0.55, 0.9)],
        ),
        ([choices("animal", "cat")], "cat"),
        ([choices("animal", "cat", "dog")], "cat+dog"),
        ([region("taxonomy", taxonomy=[["pet", "cat"]])], "pet > cat"),
        ([text("transcription", "two, words")], "two, words"),
        ([text("transcription", "[1]")], "[1]"),
    ],
)
def test_results(read_export, results, label):
    read = read_export([task(*results)])
    assert (read.format, read.labels, read.unused) == ("label-studio", {"a.jpg": label}, {})


def test_choices_and_texts_beside_boxes_are_unused_and_never_classes(read_export):
    of_region = region("textarea", "plate", **RECTANGLE, text=["AB 1"])
    read = read_export(
        [task(choices("weather", "rain"), image="b.jpg"), task(CAT_BOX, of_region, choices("weather", "sun"))]
    )
    assert (read.labels, read.classes, read.codes) == ({"a.jpg": [CAT], "b.jpg": []}, {"cat": 1}, [])
    assert read.unused == {"weather": 2, "plate": 1}


def test_choices_beside_boxes_are_the_classes_if_the_job_says_so(read_export):
    read = read_export([task(CAT_BOX, choices("weather", "sun")), task(CAT_BOX, image="b.jpg")], task="classification")
    assert (read.labels, read.codes, read.unused) == ({"a.jpg": "sun"}, ["label-blank"], {"boxes": 2})


def test_one_of_several_choice_controls_gives_the_classes(read_export):
    tasks = [
        task(choices("animal", "cat"), choices("sharp", "no")),
        task(choices("sharp", "yes"), choices("animal", "dog"), image="b.jpg"),
    ]
    read = read_export(tasks)
    assert (read.labels, read.codes, read.unused) == (
        {"a.jpg": "cat", "b.jpg": "dog"},
        ["guess-uncertain"],
        {"sharp": 2},
    )
    read = read_export(tasks, multi_label=True)
    assert (read.labels, read.codes, read.unused) == ({"a.jpg": "cat+no", "b.jpg": "dog+yes"}, [], {})


def test_one_choice_in_two_controls_is_two_classes(read_export):
    read = read_export([task(choices("cat", "yes"), choices("dog", "yes"))], multi_label=True)
    assert read.labels == {"a.jpg": "cat: yes+dog: yes"}


def test_a_second_text_area_is_unused(read_export):
    read = read_export([task(text("comment", "blurred"), text("transcription", "STOP"))])
    assert (read.labels, read.unused) == ({"a.jpg": "STOP"}, {"comment": 1})


def test_further_lines_of_a_text_area_are_noted(read_export):
    read = read_export([task(text("answer", "NO", "ENTRY"))])
    assert (read.labels, read.codes, read.unused) == ({"a.jpg": "NO"}, ["row-repeated"], {"answer": 1})


def test_the_job_chooses_between_a_choice_and_a_text(read_export):
    tasks = [task(choices("choice", "sign"), text("transcription", "STOP"))]
    assert (read_export(tasks).labels, read_export(tasks).unused) == ({"a.jpg": "sign"}, {"transcription": 1})
    read = read_export(tasks, task="ocr")
    assert (read.labels, read.unused) == ({"a.jpg": "STOP"}, {"choice": 1})


@pytest.mark.parametrize(
    "shape",
    [
        region("keypointlabels", "points", x=5, y=5, width=0.3, keypointlabels=["nose"]),
        region("brushlabels", "brush", format="rle", rle=[0, 1], brushlabels=["sky"]),
    ],
)
def test_shapes_without_a_box_are_named(read_export, shape):
    read = read_export([task(CAT_BOX, shape), task(shape, image="b.jpg")])
    assert (read.labels, read.unused) == ({"a.jpg": [CAT]}, {shape["type"]: 2})
    assert read.codes == ["boxes-lost", "shape-ignored", "shape-ignored"]


def test_a_project_with_only_ratings_gives_no_backgrounds(read_export):
    read = read_export([task({"type": "rating", "from_name": "stars", "value": {"rating": 4}})])
    assert (read.labels, read.codes, read.unused) == ({}, ["label-blank"], {"stars": 1})


def test_a_tasks_other_data_is_unused(read_export):
    read = read_export([task(CAT_BOX, data={"photo": "a.jpg", "patient": "P7", "note": ""})])
    assert (read.labels, read.unused) == ({"a.jpg": [CAT]}, {"patient": 1})


def test_the_boxes_of_one_annotation_are_used(read_export):
    other = region("rectanglelabels", **RECTANGLE, rectanglelabels=["dog"])
    read = read_export([task(annotations=[{"id": 1, "result": [CAT_BOX]}, {"id": 2, "result": [other]}])])
    assert (read.labels, read.classes, read.codes) == ({"a.jpg": [CAT]}, {"cat": 1}, ["row-repeated"])


def test_a_task_that_nobody_labelled_is_not_an_empty_image(read_export):
    read = read_export([task(annotations=[]), task(image="b.jpg")])
    assert (read.labels, read.codes) == ({"b.jpg": []}, ["label-blank"])


@pytest.mark.parametrize(
    "fields, words, unused",
    [
        ({"annotations": [{"was_cancelled": True, "result": []}]}, "skipped", {}),
        ({"annotations": [{"skipped": True, "result": [CAT_BOX]}]}, "skipped", {}),
        ({"annotations": [], "predictions": [{"result": [CAT_BOX]}]}, "only predictions", {"predictions": 1}),
    ],
)
def test_skipped_and_only_predicted_tasks_are_named(project, fields, words, unused):
    read = project.read([task(**fields), task(CAT_BOX, image="b.jpg")], "export.json")
    assert (list(read.labels), read.codes, read.unused) == (["b.jpg"], ["label-blank"], unused)
    assert words in read.problem("label-blank").message


def test_scores_notes_and_relations_are_unused(project):
    relation = {"type": "relation", "from_id": "r", "to_id": "s", "direction": "right"}
    read = project.read([task(CAT_BOX | {"score": 0.9, "meta": {"text": ["odd"]}}, relation)], "export.json")
    assert (read.labels, read.unused) == ({"a.jpg": [CAT]}, {"score": 1, "meta": 1, "relation": 1})


def test_regions_belong_to_the_image_that_they_are_drawn_on(project):
    data = {"before": "a.jpg", "after": "b.jpg"}
    read = project.read([task(CAT_BOX | {"to_name": "after"}, data=data)], "export.json")
    assert (read.labels, read.unused) == ({"b.jpg": [CAT]}, {"before": 1})
    read = project.read([task(*(CAT_BOX | {"to_name": name} for name in data), data=data)], "export.json")
    assert (read.labels, read.codes) == ({}, ["row-unreadable"])


def test_a_file_with_one_task_is_read(project):
    assert project.read(task(CAT_BOX), "1.json").labels == {"a.jpg": [CAT]}


@pytest.mark.parametrize(
    "address, file, codes",
    [
        ("/data/upload/3/0a1b2c3d-a%20b.jpg", "a b.jpg", []),
        ("0a1b2c3d-a.jpg", "a.jpg", []),
        ("/data/upload/3/0a1b2c3d-a.jpg", "0a1b2c3d-a.jpg", []),
        ("/data/local-files/?d=pets/a%20b.jpg", "a b.jpg", []),
        ("/storage-data/uploaded/?filepath=upload/3/0a1b2c3d-a.jpg", "a.jpg", []),
        ("s3://pets/a%20b.jpg?sign=1", "a b.jpg", []),
        ("/data/upload/3/0a1b2c3d-a_b_1.jpg", "a b (1).jpg", ["name-matched"]),
        ("/data/upload/3/0a1b2c3d-a.jpg", "99887766__0a1b2c3d-a.jpg", ["name-matched"]),
        ("s3://pets/a.jpg", "99887766__a.jpg", ["name-matched"]),
        ("a.jpg", "3/0a1b2c3d-a.jpg", ["name-matched"]),
    ],
)
def test_addresses_find_the_file(read_export, address, file, codes):
    read = read_export([task(CAT_BOX, image=address)], file)
    assert (list(read.labels), read.codes) == ([file], codes)


def test_another_upload_of_the_same_name_is_not_taken(project):
    read = project.read([task(CAT_BOX, image="/data/upload/3/0a1b2c3d-a.jpg")], "export.json", ["ffffffff-a.jpg"])
    assert (read.labels, read.codes) == ({}, ["image-missing"])


def test_the_boxes_of_two_uploads_of_one_name_are_not_mixed(project):
    tasks = [task(CAT_BOX, image=f"/data/upload/3/{prefix}-a.jpg") for prefix in ("0a1b2c3d", "ffffffff")]
    read = project.read(tasks, "export.json")
    assert (read.labels, set(read.codes)) == ({}, {"image-ambiguous"})


@pytest.mark.parametrize("control", ["choice", "animal"])
def test_a_classification_table_reads_as_any_other_table(project, control):
    tasks = [
        task(choices(control, name), data={"image": f"/data/local-files/?d=pets/{at}.jpg", "split": split})
        for at, (name, split) in enumerate([("cat", "train"), ("dog", "train"), ("cat", "Val")] * 3)
    ]
    images = [f"{at}.jpg" for at in range(9)]
    read = project.read(EXPORTS["export.csv"](tasks), "export.csv", images)
    assert (list(read.labels.values()), read.codes, read.unused) == (["cat", "dog", "cat"] * 3, [], {})
    assert list(read.splits.values()) == ["train", "train", "val"] * 3


def test_the_jobs_columns_overrule_a_tables_controls(project):
    content = EXPORTS["export.csv"]([task(choices("animal", "cat"), choices("sharp", "no"))])
    titles = next(csv.reader([content.splitlines()[0]]))
    columns = [{"image": "image", "sharp": "class"}.get(title, "ignore") for title in titles]
    assert project.read(content, "export.csv", columns=columns).labels == {"a.jpg": "no"}


def test_a_tables_values_that_never_repeat_are_texts(project):
    tasks = [task(text("answer", f"word{at}"), image=f"{at}.jpg") for at in range(8)]
    read = project.read(EXPORTS["export.csv"](tasks), "export.csv", [f"{at}.jpg" for at in range(8)])
    assert (read.task, read.labels["7.jpg"], read.codes) == ("ocr", "word7", ["guess-uncertain"])


@pytest.mark.parametrize("cell", ['[{"x": 10, "y": 2', "see above"])
def test_a_damaged_cell_costs_one_image(project, cell):
    items = flattened([task(CAT_BOX), task(CAT_BOX, image="b.jpg")])
    items[1]["label"] = cell
    read = project.read(as_table(items, ","), "export.csv")
    assert (read.labels, read.codes) == ({"a.jpg": [CAT]}, ["row-unreadable"])


def test_rows_above_a_tables_header_are_noted(project):
    read = project.read("Project 3,,Labels,,,,\n" + EXPORTS["export.csv"]([task(CAT_BOX)]), "export.csv")
    assert (read.labels, read.codes) == ({"a.jpg": [CAT]}, ["row-ignored"])
