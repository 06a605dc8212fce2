import pytest
from labels.project import voc

from tfrecord_studio.core.model.errors import StudioError

CAT = ("cat", 1, 2, 30, 40)


def cvat(*shapes, attributes=""):
    return f'<annotations>\n<image name="a.jpg" width="64" height="48" {attributes}>{"".join(shapes)}</image></annotations>'


def test_voc_is_read_by_tag_with_fractions_and_without_parts(project):
    text = """<annotation><object>
        <part><name>head</name><bndbox><xmin>5</xmin><ymin>5</ymin><xmax>6</xmax><ymax>6</ymax></bndbox></part>
        <bndbox><ymax>40</ymax><xmax> 83.9 </xmax><ymin>2</ymin><xmin>1</xmin></bndbox>
        <name>R&amp;D</name><difficult>1</difficult>
    </object></annotation>"""
    read = project.read(text, "a.xml")
    assert (read.labels, read.samples[0].boxes[0].difficult) == ({"a.jpg": [("R&D", 1, 2, 83.9, 40)]}, True)


def test_voc_with_no_object_is_an_image_with_no_boxes(project):
    assert project.read(voc("a.jpg"), "a.xml").labels == {"a.jpg": []}


def test_a_voc_polygon_becomes_its_box(project):
    points = "".join(f"<pt><x>{x}</x><y>{y}</y></pt>" for x, y in [(1, 9), (30, 2), (8, 40)])
    read = project.read(
        f"<annotation><object><name>cat</name><polygon>{points}</polygon></object></annotation>", "a.xml"
    )
    assert (read.labels, read.codes) == ({"a.jpg": [CAT]}, ["shape-boxed"])


@pytest.mark.parametrize(
    "broken, words",
    [
        (voc("7.jpg", CAT)[:-30], "XML cannot be read"),
        ("", "XML cannot be read"),
        (b"\xff\xd8\xff\xe0\0\0\x81", ""),
        ("<html></html>", "not Pascal VOC"),
        (voc("7.jpg", CAT, ("cat", 1, 2, "x", 4)), "“x” is not a number"),
        (voc("7.jpg", CAT).replace("ymax", "ymay"), "“ymax” is missing"),
        ('<!DOCTYPE annotation [<!ENTITY a "cat">]>' + voc("7.jpg", ("&a;", 1, 2, 3, 4)), "entities"),
        ('<!DOCTYPE annotation [<!ENTITY a SYSTEM "0.xml">]>' + voc("7.jpg", ("&a;", 1, 2, 3, 4)), "entities"),
        ("<annotation>" + "<a>" * 5000, "nesting"),
    ],
    ids=range(9),
)
def test_one_bad_xml_among_many_skips_one_image(project, broken, words):
    project.touch(*(f"images/{n}.jpg" for n in range(50)))
    read = project.add({f"xml/{n}.xml": voc(f"{n}.jpg", CAT) for n in range(50)} | {"xml/7.xml": broken}).open("xml")
    assert (len(read.labels), read.codes, read.problems[0].image) == (49, ["row-unreadable"], "7.jpg")
    assert read.problems[0].file == str(project.root / "xml/7.xml")
    assert words in read.problems[0].message


def test_voc_image_sets_give_the_splits(project):
    lists = {"train": "a\n", "val": "b\n", "trainval": "a\nb\n"}
    project.touch("voc/JPEGImages/a.jpg", "voc/JPEGImages/b.jpg")
    project.add({f"voc/ImageSets/Main/{split}.txt": text for split, text in lists.items()})
    read = project.add({f"voc/Annotations/{stem}.xml": voc(f"{stem}.jpg", CAT) for stem in "ab"}).open(images="voc")
    assert (read.splits, read.codes) == ({"JPEGImages/a.jpg": "train", "JPEGImages/b.jpg": "val"}, [])


@pytest.mark.parametrize(
    "shape, corners, codes",
    [
        ('box xtl="1" ytl="2" xbr="30" ybr="40"', (1, 2, 30, 40), []),
        ('box xtl="10" ytl="10" xbr="30" ybr="20" rotation="90"', (15, 5, 25, 25), ["shape-boxed"]),
        ('polygon points="1,9;30,2;8,40"', (1, 2, 30, 40), ["shape-boxed"]),
        ('ellipse cx="20" cy="20" rx="10" ry="5"', (10, 15, 30, 25), ["shape-boxed"]),
        ('ellipse cx="20" cy="20" rx="5" ry="5" rotation="45"', (15, 15, 25, 25), ["shape-boxed"]),
        ('mask left="1" top="2" width="29" height="38"', (1, 2, 30, 40), ["shape-boxed"]),
        ('polyline points="1,9;30,2"', None, ["boxes-lost", "shape-ignored"]),
    ],
)
def test_cvat_shapes_become_boxes_or_are_left_out(project, shape, corners, codes):
    read = project.read(cvat(f'<{shape} label="cat"/>'), "annotations.xml")
    assert (read.labels, read.codes) == ({"a.jpg": [("cat", *corners)]} if corners else {}, codes)


def test_cvat_tags_are_classes_and_subsets_are_splits(project):
    read = project.read(cvat('<tag label="cat"/><tag label="dog"/>', attributes='subset="Train"'), "annotations.xml")
    assert (read.task, read.labels, read.splits) == ("classification", {"a.jpg": "cat+dog"}, {"a.jpg": "train"})


def test_cvat_tags_beside_boxes_serve_either_task(project):
    text = cvat('<tag label="day"/><box label="cat" xtl="1" ytl="2" xbr="30" ybr="40"/>')
    assert project.read(text, "annotations.xml").labels == {"a.jpg": [CAT]}
    assert project.read(text, "annotations.xml", task="classification").labels == {"a.jpg": "day"}


def test_cvat_video_tracks_are_refused_with_the_remedy(project):
    with pytest.raises(StudioError, match="CVAT for images"):
        project.read('<annotations><track id="0"/></annotations>', "annotations.xml")
