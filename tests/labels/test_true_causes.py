"""Files that are not read, and what the user is told about them."""

import gzip
import io
import json
import pickle
import tarfile
import zipfile

import numpy as np
import pytest
from labels.project import coco, voc

from tfrecord_studio.core.model.errors import StudioError

CAT = ("cat", 1, 2, 30, 40)
ENTITIES = '<!DOCTYPE annotation [<!ENTITY a "cat">]>'
MANY_IMAGES = [{"id": number, "file_name": f"{number:040}.jpg"} for number in range(2000)]
LABELBOX_ROW = {"data_row": {"id": "c1", "external_id": "a.jpg"}, "projects": {"p": {"labels": []}}}


def saved(save):
    buffer = io.BytesIO()
    save(buffer)
    return buffer.getvalue()


def zipped(buffer):
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("labels.csv", "a.jpg,cat\n")


def tarred(buffer):
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        archive.addfile(tarfile.TarInfo("labels.csv"))


NOT_READ = [
    ("list_attr.txt", "2\r\n5_o_Clock_Shadow Bald \r\na.jpg -1  1\r\nb.jpg  1 -1\r\n", "CelebA's list of attributes"),
    ("list_bbox.txt", "1\nimage_id x_1 y_1 width height\na.jpg    9  7 22 31\n", "CelebA's list of boxes"),
    ("marks.txt", "1\nlefteye_x lefteye_y righteye_x righteye_y\na.jpg 6 9  10  11\n", "CelebA's list of landmarks"),
    ("wider.txt", "0--Parade/a.jpg\n1\n4 3 12 14 0 0 0 0 0 0 \nb.jpg\n0\n0 0 0 0 0 0 0 0 0 0 \n", "WIDER FACE"),
    ("label.txt", "# 0--Parade/a.jpg\n4 3 12 14" + " 4.5" * 16 + "\n", "WIDER FACE"),
    ("fold-01.txt", "2002/08/a\n1\n12.583300 8.549500 -1.265839 26.693400 16.781200  1\n", "FDDB"),
    ("gt.txt", "1,1,9,4,9,10,0,7,1\n2,1,9,4,9,10,1,1,0.86\n", "MOT"),
    ("tracks.txt", "1,-1,9.5,4,9,10,0.93,-1,-1,-1\n" * 2, "MOT"),
    ("train.json", [{"joints_vis": [1], "joints": [[1, 2]], "image": "a.jpg", "scale": 1.9}], "MPII"),
    ("export.json", [{"ID": "c1", "Labeled Data": "https://x/a.jpg", "Label": {}, "External ID": "a.jpg"}], "Labelbox"),
    ("export.json", [LABELBOX_ROW], "Labelbox"),
    ("export.ndjson", f"{json.dumps(LABELBOX_ROW)}\n" * 2, "Labelbox"),
    ("p.json", {"images": MANY_IMAGES, "annotations": [{"image_id": 1, "segments_info": []}]}, "COCO panoptic"),
    ("c.json", {"images": MANY_IMAGES, "annotations": [{"image_id": 1, "caption": "A cat"}]}, "COCO captions"),
    ("r.json", [{"image_id": 1, "category_id": 2, "bbox": [1, 2, 3, 4], "score": 0.9}], "model's results"),
    ("v.json", {"assets": {"0d": {"asset": {"name": "a.jpg"}, "regions": []}}}, "VoTT"),
    ("a.jpg.json", {"size": {"height": 4}, "objects": [{"classTitle": "cat"}]}, "Supervisely"),
    ("det.json", [{"name": "a.jpg", "labels": [{"category": "car", "box2d": {"x1": 1}}]}], "BDD100K"),
    ("a_polygons.json", {"imgHeight": 4, "imgWidth": 8, "objects": [{"label": "sky", "polygon": []}]}, "Cityscapes"),
    ("words.xml", "<tagset><image><imageName>a.jpg</imageName></image></tagset>", "ICDAR"),
    ("dlib.xml", '<dataset><annotation/><image file="a.jpg"/></dataset>', "XML other than"),
    ("mpii.mat", b"MATLAB 5.0 MAT-file, Platform: GLNXA64" + bytes(99), "MATLAB"),
    ("y.npy", saved(lambda buffer: np.save(buffer, np.zeros(99))), "NumPy"),
    ("y.npz", saved(lambda buffer: np.savez(buffer, np.zeros(9))), "NumPy"),
    ("y.pkl", pickle.dumps({"a.jpg": "cat"}), "pickle"),
    ("y.h5", b"\x89HDF\r\n\x1a\n" + bytes(99), "HDF5"),
    ("train.parquet", b"PAR1\x15\x04\x15", "Parquet"),
    ("labels.tar", saved(tarred), "archive"),
    ("labels.csv", gzip.compress(b"a.jpg,cat\n"), "archive"),
    ("labels.docx", saved(zipped), "Word"),
    ("labels.pdf", b"%PDF-1.7\n1 0 obj\n", "PDF"),
    ("labels.csv", "<!DOCTYPE html>\n<html><body>Sign in</body></html>", "web page"),
    ("boxes.xml", ENTITIES + voc("a.jpg", ("&a;", 1, 2, 3, 4)), "entities"),
    ("boxes.xml", "<annotations>" + "<a>" * 500, "nesting"),
    ("boxes.xml", voc("a.jpg", CAT)[:-30], "XML cannot be read"),
    ("boxes.json", '{"a.jpg": "cat",', "JSON cannot be read"),
]
each_file_not_read = pytest.mark.parametrize("name, content, words", NOT_READ, ids=[row[2] for row in NOT_READ])


def error_of(project, *arguments, **options):
    with pytest.raises(StudioError) as raised:
        project.open(*arguments, **options)
    return raised.value


@each_file_not_read
@pytest.mark.parametrize("how", ["named", "folder named", "beside", "inside", "beside a lone folder"])
def test_a_file_that_is_not_read_gets_its_true_cause(project, how, name, content, words):
    path = {"folder named": "given/", "inside": "images/"}.get(how, "") + name
    project.touch("images/x/a.jpg" if "lone" in how else "images/a.jpg").add({path: content})
    error = error_of(project, {"named": path, "folder named": "given"}.get(how, ()))
    assert (error.problem.code, error.problem.file) == ("labels-unreadable", str(project.root / path))
    assert words in error.problem.message


def test_a_zip_archive_beside_the_images_is_read_only_when_it_is_named(project):
    project.touch("images/a.jpg").add({"labels.zip": saved(zipped)})
    assert "choose it as the labels" in error_of(project).problem.message
    assert project.open("labels.zip").format == "table"


@each_file_not_read
def test_it_is_noted_when_the_class_folders_are_read(project, name, content, words):
    read = project.touch("images/cat/a.jpg", "images/dog/b.jpg").add({name: content}).open()
    assert (read.format, read.codes) == ("folders", ["labels-passed-over"])
    assert name in read.problems[0].describe() and words in read.problems[0].message


@pytest.mark.parametrize("name", ["images.txt", "image_class_labels.txt", "bounding_boxes.txt"])
def test_cubs_lists_are_named_and_its_folders_are_read(project, name):
    project.touch("images/1.Auk/a.jpg", "images/2.Tern/b.jpg")
    project.add({"images.txt": "1 1.Auk/a.jpg\n2 2.Tern/b.jpg\n", "image_class_labels.txt": "1 1\n2 2\n"})
    project.add({"bounding_boxes.txt": "1 6.0 2.0 32.0 30.0\n2 1.0 3.0 15.0 26.0\n"})
    assert "CUB" in str(error_of(project, name))
    read = project.open()
    assert (list(read.classes), read.codes) == (["1.Auk", "2.Tern"], ["labels-passed-over"])
    assert name in read.problems[0].describe()


@pytest.mark.parametrize(
    "name, content",
    [
        ("identity_CelebA.txt", "a.jpg 2880\nb.jpg 2937\n"),
        ("list_attr_celeba.csv", "image_id,Bald,Young\na.jpg,0,1\nb.jpg,1,0\n"),
        ("images.txt", "a.jpg cat\nb.jpg dog\n"),
        ("a.txt", "1,1,30,1,30,20,1,20,1\n"),
        ("a.txt", "# a.jpg\n0 .5 .5 .2 .2\n"),
        ("labels.json", coco([{"bbox": [1, 2, 3, 4], "score": 0.9, "caption": "A cat", "category": 1, "poly2d": []}])),
        ("labels.jsonl", '{"file_name": "a.jpg", "image_id": 1, "text": "x", "caption": "y"}\n' * 2),
    ],
)
def test_files_that_only_resemble_them_are_read(project, name, content):
    assert project.read(content, name).labels["a.jpg"]


def test_naming_the_format_or_the_columns_overrules_a_signature(project):
    text = "1,1,9,4,19,10,1,7,1\n"
    assert project.read(text, "gt.txt", ["1.jpg"], columns=["image", *["ignore"] * 6, "class"]).labels == {"1.jpg": "7"}
    assert project.read(text, "gt.txt", ["gt.jpg"], format="icdar").labels == {"gt.jpg": [("text", 1, 1, 19, 10)]}


@pytest.mark.parametrize("labels", [(), "annotations"])
def test_a_folder_of_refused_xml_keeps_its_cause(project, labels):
    project.touch("images/a.jpg").add({f"annotations/{n}.xml": ENTITIES + voc("a.jpg", CAT) for n in range(3)})
    error = error_of(project, labels)
    assert error.problem.code == "labels-unreadable" and "entities" in str(error)


def test_one_refused_file_is_not_blamed_on_its_image(project):
    project.touch("images/a.jpg", "images/b.jpg")
    project.add({"xml/a.xml": voc("a.jpg", CAT), "xml/2.xml": ENTITIES + voc("b.jpg", CAT)})
    assert project.open("xml").codes == ["row-unreadable"]


@pytest.mark.parametrize("labels", [(), "labels"])
@pytest.mark.parametrize("suffix, text", [("txt", "cat (1, 2) - (3, 4)"), ("txt", "7"), ("json", '{"cat": [1, 2]}')])
def test_a_file_per_image_in_no_format_is_quoted(project, labels, suffix, text):
    project.touch("images/a.jpg", "images/b.jpg", "images/c.jpg", f"labels/a.{suffix}")
    project.add({f"labels/{stem}.{suffix}": f"{text}\n" for stem in "bc"})
    error = error_of(project, labels)
    assert error.problem.code == "labels-unreadable" and f"“{text}”" in str(error)


def test_one_of_those_files_is_not_taken_for_a_list_of_all_images(project):
    project.touch("images/1.jpg", "images/2.jpg").add({"labels/1.txt": "2 cats\n", "labels/2.txt": "1 dog\n"})
    assert "“2 cats”" in str(error_of(project))


def test_a_broken_file_is_noted_when_other_labels_are_read(project):
    project.touch("images/a.jpg").add({"images/a.xml": voc("a.jpg", CAT), "images/b.json": json.dumps(coco([]))[:-9]})
    assert "b.json, line 1: The JSON cannot be read" in project.open().problem("labels-passed-over").describe()


def test_a_file_beside_is_noted_when_labels_inside_are_read(project):
    project.touch("images/a.jpg").add({"images/a.xml": voc("a.jpg", CAT), "export.json": [LABELBOX_ROW]})
    assert "Labelbox" in project.open().problem("labels-passed-over").message


def test_a_neighbours_labels_do_not_hide_the_true_cause(project):
    project.touch("images/a.jpg").add({"other.json": coco([], images=[(1, "z.jpg")]), "export.json": [LABELBOX_ROW]})
    assert "Labelbox" in str(error_of(project))


def test_whatever_is_passed_over_is_named_when_nothing_else_is_read(project):
    project.touch("images/a.jpg").add({"pets.csv": "z.jpg,cat\n", "old.zip": saved(zipped), "README.txt": "Pets\n"})
    assert str(error_of(project)).endswith("Passed over: pets.csv, old.zip.")
    assert "pets.csv" in project.touch("images/cat/b.jpg").open().problem("guess-uncertain").message


def test_files_that_are_no_labels_add_no_note_to_labels_that_are_read(project):
    others = {"images.zip": saved(zipped), "paper.pdf": b"%PDF-1.7", "model.h5": b"\x89HDF", "pom.xml": "<project/>"}
    project.touch("images/cat/a.jpg", "images/dog/b.jpg").add(others | {"meta.json": {"v": 1}, "prices.csv": "cat,2\n"})
    assert project.open().codes == []
    assert project.add({"labels.csv": "a.jpg,x\nb.jpg,y\n"}).open().codes == []
