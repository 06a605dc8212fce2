"""Every column and field is written, or listed."""

import pytest

from making import run_here, write_photos
from tfrecord_studio.core import check
from tfrecord_studio.core.labels.context import LabelFormat
from tfrecord_studio.core.labels.formats import FORMATS
from tfrecord_studio.core.labels.formats.json_format import JsonFormat
from tfrecord_studio.core.model.label_row import LabelRow
from tfrecord_studio.core.model.sample import Box

PATIENTS = "file,label,patient,note\na.jpg,cat,p1,\nb.jpg,dog,p2,blurred\nc.jpg,dog,,\n"


@pytest.mark.parametrize(
    "text",
    [
        "filename,width,height,class,xmin,ymin,xmax,ymax\na.jpg,64,48,cat,1,2,30,40\n",
        "filename,width,height,depth,class,xmin,ymin,xmax,ymax,difficult\na.jpg,64,48,3,cat,1,2,30,40,1\n",
        ",path,label\n1,a.jpg,cat\n0,b.jpg,dog\n",
        "Unnamed: 0,id,image_id,path,label,,\n0,5,17,a.jpg,cat,,\n1,9,18,b.jpg,dog,,\n",
        "序号,图片名称,标签\n1,a.jpg,cat\n2,b.jpg,dog\n",
        "file,class_id,class_name,split\na.jpg,7,cat,train\nb.jpg,3,dog,val\n",
    ],
)
def test_bookkeeping_is_not_listed(project, text):
    assert project.read(text).unused == {}


@pytest.mark.parametrize(
    "text, options, unused",
    [
        (PATIENTS, {}, {"patient": 2, "note": 1}),
        (PATIENTS, {"start": 1}, {"patient": 1, "note": 1}),
        (PATIENTS, {"columns": ["image", "ignore", "class", "ignore"]}, {"label": 3, "note": 1}),
        ("a.jpg,cat,0.91\nb.jpg,dog,0.5\n", {}, {"column 3": 2}),
        ("file,label,height\na.jpg,cat,180\n", {}, {"height": 1}),
        ("file,label,difficult\na.jpg,cat,1\n", {}, {"difficult": 1}),
        ("file,label,text\na.jpg,cat,x\n", {"task": "ocr"}, {"label": 1}),
        ("file,text,xmin,ymin,xmax,ymax\na.jpg,x,1,1,9,9\nb.jpg,y,1,1,9,9\na.jpg,z,2,2,9,9\n", {}, {"text": 2}),
        ("file,label,bbox\na.jpg,cat,1 1 9 9\n", {"task": "classification"}, {"bbox": 1}),
    ],
)
def test_each_other_column_is_listed_with_the_samples_that_have_it(project, text, options, unused):
    assert project.read(text, **options).unused == unused


def test_boxes_are_unused_when_only_their_classes_are_written(project):
    read = project.read("a.jpg 1,2,30,40,cat\n", "labels.txt", task="classification")
    assert (read.labels, read.unused) == ({"a.jpg": "cat"}, {"boxes": 1})


def test_a_new_reader_gets_its_list_without_asking(project, monkeypatch):
    def read(context, source):
        for item in JsonFormat("Test", "").load(context, source.path, list):
            boxes = [Box(xmin=1, ymin=1, xmax=9, ymax=9, name=shape["kind"]) for shape in item["shapes"]]
            yield LabelRow(name=item["photo"], boxes=tuple(boxes), text=item.get("caption"))

    monkeypatch.setitem(FORMATS, "createml", LabelFormat("createml", sniff=lambda *_: True, read=read))
    items = [
        {
            "id": 1,
            "photo": "a.jpg",
            "weather": "rain",
            "shapes": [{"kind": "cat", "pose": "up"}, {"kind": "cat", "pose": "up"}],
        },
        {"id": 2, "photo": "b.jpg", "weather": "sun", "caption": "none here", "shapes": [{"kind": "dog", "pose": ""}]},
    ]
    assert project.read(items, "labels.json", format="createml").unused == {"weather": 2, "pose": 1, "text": 1}


def test_the_list_is_in_the_json_the_printed_report_and_the_page(project):
    write_photos(project.images, ["a.jpg", "b.jpg", "c.jpg"])
    job = project.add({"labels.csv": PATIENTS.replace("note", "<b>")}).job("labels.csv")
    assert check(job).to_json()["unused"] == [{"name": "patient", "count": 2}, {"name": "<b>", "count": 1}]
    page = project.root / "report.html"
    finished = run_here("check", job.images, "--labels", job.labels[0], "--report", page)
    assert finished.returncode == 0
    assert "Not written: patient (2), <b> (1)" in finished.stdout
    assert "<li>patient (2)</li><li>&lt;b&gt; (1)</li>" in page.read_text("utf-8")
