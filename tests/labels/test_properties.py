"""Random datasets read back from every format, and damaged files never crash a reader."""

import csv
import io
import json
import re
from contextlib import suppress
from xml.sax.saxutils import escape, quoteattr

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from labels.project import Project, coco, voc

from making import new_folder
from tfrecord_studio.core.checking.label_problems import label_problems
from tfrecord_studio.core.model.errors import StudioError
from tfrecord_studio.core.model.status import Status

SIDE = 100
VISDRONE_CLASSES = ["pedestrian", "people", "bicycle", "car"]


def table(rows, separator=","):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator).writerows(rows)
    return buffer.getvalue()


def box_rows(images):
    return [(image, *box) for image, boxes in images.items() for box in boxes or [("",) * 5]]


def class_names(images):
    return sorted({box[0] for boxes in images.values() for box in boxes})


def centred(box):
    _, left, top, right, bottom = box
    return {"x": (left + right) / 2, "y": (top + bottom) / 2, "width": right - left, "height": bottom - top}


def per_image(images, suffix, content):
    return {f"labels/{image[:-4]}{suffix}": content(image, boxes) for image, boxes in images.items()}


def as_coco(images):
    ids, names = list(images), class_names(images)
    annotations = [
        {"image_id": ids.index(image), "category_id": names.index(name), "bbox": [x, y, right - x, bottom - y]}
        for image, boxes in images.items()
        for name, x, y, right, bottom in boxes
    ]
    return {"labels/coco.json": coco(annotations, list(enumerate(names)), list(enumerate(ids)))}


def as_yolo(images):
    names = class_names(images)

    def line(box):
        return f"{names.index(box[0])} {' '.join(str(value / SIDE) for value in centred(box).values())}\n"

    files = per_image(images, ".txt", lambda _, boxes: "".join(map(line, boxes)))
    return files | {"labels/data.yaml": f"train: images\nnames: {json.dumps(names, ensure_ascii=False)}\n"}


def as_labelme(images):
    def shape(box):
        return {"label": box[0], "shape_type": "rectangle", "points": [box[1:3], box[3:]]}

    return per_image(images, ".json", lambda image, boxes: {"shapes": list(map(shape, boxes)), "imagePath": image})


def as_cvat(images):
    def shapes(boxes):
        return "".join(
            '<box label={} xtl="{}" ytl="{}" xbr="{}" ybr="{}"/>'.format(quoteattr(n), *c) for n, *c in boxes
        )

    parts = [f"<image name={quoteattr(image)}>{shapes(boxes)}</image>\n" for image, boxes in images.items()]
    return {"labels/cvat.xml": f"<annotations>{''.join(parts)}</annotations>"}


def as_label_studio(images):
    def region(box):
        name, x, y, right, bottom = box
        value = {"x": x, "y": y, "width": right - x, "height": bottom - y, "rectanglelabels": [name]}
        return {"type": "rectanglelabels", "value": value}

    tasks = [
        {"data": {"image": image}, "annotations": [{"result": [*map(region, boxes)]}]}
        for image, boxes in images.items()
    ]
    return {"labels/tasks.json": tasks}


def as_createml(images):
    items = [
        {"image": image, "annotations": [{"label": box[0], "coordinates": centred(box)} for box in boxes]}
        for image, boxes in images.items()
    ]
    return {"labels/createml.json": items}


def as_icdar(images):
    line = "{1},{2},{3},{2},{3},{4},{1},{4},{0}\n"
    return per_image(images, ".txt", lambda _, boxes: "".join(line.format(*box) for box in boxes))


def as_kitti(images):
    line = "{0} 0.00 0 -1.5 {1} {2} {3} {4} 1.5 1.6 3.9 0.5 1.7 20.1 -1.6\n"
    return per_image(images, ".txt", lambda _, boxes: "".join(line.format(*box) for box in boxes))


def as_dota(images):
    line = "{1} {2} {3} {2} {3} {4} {1} {4} {0} 0\n"
    return per_image(images, ".txt", lambda _, boxes: "gsd:0.1\n" + "".join(line.format(*box) for box in boxes))


def as_visdrone(images):
    def line(box):
        name, x, y, right, bottom = box
        return f"{x:g},{y:g},{right - x:g},{bottom - y:g},1,{VISDRONE_CLASSES.index(name) + 1},0,0\n"

    return per_image(images, ".txt", lambda _, boxes: "".join(map(line, boxes)))


def as_via(images):
    def region(box):
        name, x, y, right, bottom = box
        shape = {"name": "rect", "x": x, "y": y, "width": right - x, "height": bottom - y}
        return {"shape_attributes": shape, "region_attributes": {"class": name}}

    items = {
        f"{image}9": {"filename": image, "size": 9, "regions": list(map(region, boxes)), "file_attributes": {}}
        for image, boxes in images.items()
    }
    return {"labels/via.json": items}


def lines(form):
    return lambda images: {"labels/list.txt": "".join(form(image, text) + "\n" for image, text in images.items())}


BOX_WRITERS = {
    "csv": lambda images: {
        "labels/l.csv": table([("file", "class", "xmin", "ymin", "xmax", "ymax"), *box_rows(images)])
    },
    "voc": lambda images: per_image(
        images, ".xml", lambda image, boxes: voc(escape(image), *((escape(name), *rest) for name, *rest in boxes))
    ),
    "coco": as_coco,
    "yolo": as_yolo,
    "labelme": as_labelme,
    "cvat": as_cvat,
    "label-studio": as_label_studio,
    "createml": as_createml,
    "icdar": as_icdar,
    "via": as_via,
}
# These formats can hold only some names as classes.
FIXED_CLASS_WRITERS = {"kitti": as_kitti, "dota": as_dota, "visdrone": as_visdrone}
TEXT_WRITERS = {
    "csv": lambda images: {"labels/l.csv": table([("file", "text"), *images.items()])},
    "semicolons": lambda images: {"labels/l.csv": table([("文件名", "文本"), *images.items()], ";")},
    "tsv": lambda images: {"labels/l.tsv": table([("file", "text"), *images.items()], "\t")},
    "spaces": lines("{} {}".format),
    "tabs": lines("{}\t{}".format),
    "quoted": lines(lambda image, text: f"{image}, {json.dumps(text, ensure_ascii=False)}"),
    "json-lines": lines(lambda image, text: json.dumps({"filename": image, "text": text})),
}

words = st.text("abZ019 _-.,;'\"&<>#=%猫狗é", min_size=1, max_size=8).map(str.strip).filter(bool)
image_names = st.from_regex(r"[a-z猫][a-z0-9 _#%&\[\].猫]{0,6}[a-z0-9]\.jpg", fullmatch=True)
starts, ends = (st.integers(low * 4, high * 4).map(lambda n: n / 4) for low, high in ((0, 49), (50, SIDE)))
# Numbers have rules of their own, and so has the apostrophe that keeps a spreadsheet from running a cell.
class_words = words.filter(lambda word: not word.isdecimal() and not word.startswith(("'-", "'=")))
boxes = st.lists(st.tuples(class_words, starts, starts, ends, ends), max_size=3)
box_sets = st.dictionaries(image_names, boxes, min_size=1, max_size=4).filter(class_names)


def saved(parent, images, files):
    """The project, and the one file or the folder to choose."""
    project = Project(new_folder(parent)).touch(*(f"images/{image}" for image in images)).add(files)
    return project, next(iter(files)) if len(files) == 1 else "labels"


@pytest.mark.parametrize("name", BOX_WRITERS)
@given(images=box_sets)
def test_random_boxes_read_back(tmp_path, name, images):
    project, labels = saved(tmp_path, images, BOX_WRITERS[name](images))
    scale = SIDE if name in ("yolo", "label-studio") else 1
    assert project.open(labels).labels == {
        image: [
            ("text" if name == "icdar" else label, *(round(value / scale, 4) for value in rest))
            for label, *rest in boxes
        ]
        for image, boxes in images.items()
    }


whole_boxes = st.tuples(st.sampled_from(VISDRONE_CLASSES), *[st.integers(0, 49)] * 2, *[st.integers(50, SIDE)] * 2)


@pytest.mark.parametrize("name", FIXED_CLASS_WRITERS)
@given(images=st.dictionaries(image_names, st.lists(whole_boxes, max_size=3), max_size=4).filter(class_names))
def test_random_boxes_read_back_from_the_formats_of_public_datasets(tmp_path, name, images):
    project, labels = saved(tmp_path, images, FIXED_CLASS_WRITERS[name](images))
    read = project.open(labels)
    assert (read.format, read.labels) == (name, images)


def with_extra_key(value, chance):
    """The JSON value with its keys shuffled, and with "weather" in every object that holds a box's class."""
    if isinstance(value, list):
        return [with_extra_key(item, chance) for item in value]
    if not isinstance(value, dict):
        return value
    items = [(key, with_extra_key(item, chance)) for key, item in value.items()]
    if not {"category_id", "label", "rectanglelabels", "class"}.isdisjoint(value):
        items.append(("weather", "rain"))
    chance.shuffle(items)
    return dict(items)


@pytest.mark.parametrize("name", ["coco", "labelme", "label-studio", "createml", "via"])
@settings(max_examples=15)
@given(images=box_sets, chance=st.randoms(use_true_random=False))
def test_shuffled_keys_change_nothing_and_an_extra_one_is_listed(tmp_path, name, images, chance):
    files = BOX_WRITERS[name](images)
    plain, labels = saved(tmp_path, images, files)
    shuffled, _ = saved(tmp_path, images, {path: with_extra_key(files[path], chance) for path in files})
    read = shuffled.open(labels)
    assert read.labels == plain.open(labels).labels
    assert (plain.open(labels).unused, read.unused) == ({}, {"weather": sum(map(bool, images.values()))})


@pytest.mark.parametrize("name", TEXT_WRITERS)
@given(images=st.dictionaries(image_names, words, min_size=1, max_size=4))
def test_random_texts_read_back(tmp_path, name, images):
    project, labels = saved(tmp_path, images, TEXT_WRITERS[name](images))
    assert project.open(labels, task="ocr").labels == images


SOME_BOXES = {"a.jpg": [("cat", 1, 2, 30, 40), ("狗", 5.5, 6, 70, 80)], "b.jpg": [("cat", 1, 2, 3, 4)]}
SOUND_SETS = {name: writer(SOME_BOXES) for name, writer in BOX_WRITERS.items()}
SOUND_SETS |= {name: writer({"a.jpg": [("car", 1, 2, 30, 40)] * 2}) for name, writer in FIXED_CLASS_WRITERS.items()}
SOUND_SETS |= {"untitled": {"labels/l.csv": "a.jpg,30,20,10,5,cat,up\nb.jpg,31,20,10,5,狗,down\n"}}
SOUND_SETS |= {"numbers": {"labels/l.txt": "a.jpg 5 1 0.5\nb.jpg 7 1 0.25\n"}}
SOUND_SETS |= {f"ocr-{name}": writer({"a.jpg": "two words", "b.jpg": "7"}) for name, writer in TEXT_WRITERS.items()}
SPLINTERS = [
    *(b"", b"null", b"true", b"[]", b"{}", b"[[]]", b'""', b"-1", b"1e999", b"NaN", b"9" * 5000, b"9" * 20, b"0.5"),
    *(
        b'"',
        b",",
        b"\n",
        b"\t",
        b" ",
        b"\0",
        b"\xff",
        b"\xef\xbb\xbf",
        b"\\ud800",
        b"\\u0000",
        b"..",
        b"/",
        "²".encode(),
    ),
]
edits = st.lists(st.tuples(st.integers(0, 400), st.sampled_from(SPLINTERS)), min_size=1, max_size=3)


@pytest.mark.parametrize("name", SOUND_SETS)
@given(edits=edits, which=st.integers(0, 2))
def test_a_damaged_file_gives_only_samples_problems_or_a_refusal(tmp_path, name, edits, which):
    project, labels = saved(tmp_path, SOME_BOXES, SOUND_SETS[name])
    path = project.root / list(SOUND_SETS[name])[which % len(SOUND_SETS[name])]
    tokens = re.findall(rb'"[^"\n]*"|[\w.]+|\W', path.read_bytes())
    for place, splinter in edits:
        tokens[place % len(tokens)] = splinter
    path.write_bytes(b"".join(tokens))
    assert_accounted_for(project, labels)


@pytest.mark.parametrize("name", SOUND_SETS)
@settings(max_examples=25)
@given(flips=st.dictionaries(st.integers(0, 999), st.integers(0, 255), max_size=3), cut=st.integers(1, 600))
def test_cut_or_mutated_bytes_give_only_samples_problems_or_a_refusal(tmp_path, name, flips, cut):
    project, labels = saved(tmp_path, SOME_BOXES, SOUND_SETS[name])
    path = project.root / next(iter(SOUND_SETS[name]))
    data = bytearray(path.read_bytes())
    for place, byte in flips.items():
        data[place % len(data)] = byte
    path.write_bytes(data[:cut])
    assert_accounted_for(project, labels)


def assert_accounted_for(project, labels):
    """Each sample that is not written has a problem that says so, unless the labels are refused as a whole."""
    with suppress(StudioError):
        dataset = project.open(labels).dataset
        skipped = {index for index, resolved in enumerate(dataset) if resolved.status is not Status.WRITTEN}
        assert skipped == {problem.index for problem in label_problems(dataset) if problem.action == "skipped"}


def test_a_cell_of_very_many_digits_costs_only_its_row(project):
    project.touch("images/a.jpg", "images/b.jpg")
    project.add(
        {"boxes.csv": f"image,xmin,ymin,xmax,ymax,class\na.jpg,1,1,9,9,cat\nb.jpg,1,1,9,{'9' * 120_000}x,cat\n"}
    )
    assert list(project.open("boxes.csv").labels) == ["a.jpg"]
