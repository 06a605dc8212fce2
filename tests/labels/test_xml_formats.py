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
        (b"\xff\xd8\xff\xe0\0\0\x81", "not utf-8 text"),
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


BOX = "<bndbox><xmin>10</xmin><ymin>45</ymin><xmax>90</xmax><ymax>55</ymax></bndbox>"
CVAT_BOX = '<box label="cat" source="manual" occluded="{}" xtl="1" ytl="2" xbr="30" ybr="40" z_order="3" {}>{}</box>'


def voc_object(content, before=""):
    return f"<annotation>{before}<object><name>cat</name>{content}</object></annotation>"


def voc_attributes(**values):
    fields = [f"<attribute><name>{name}</name><value>{value}</value></attribute>" for name, value in values.items()]
    return f"<attributes>{''.join(fields)}</attributes>"


@pytest.mark.parametrize(
    "content, unused",
    [
        ("<pose>Unspecified</pose><truncated>0</truncated><occluded>0</occluded><difficult>1</difficult>", []),
        ("<pose>Left</pose><truncated>1</truncated><occluded>1</occluded>", ["pose", "truncated", "occluded"]),
        (f"<part><name>head</name>{BOX}</part>", ["part"]),
        ("<actions><jumping>0</jumping><reading>1</reading></actions>", ["actions"]),
        ("<actions><jumping>0</jumping></actions>", []),
        (voc_attributes(rotation="0.0", plate="B52", parked="False", id="7"), ["plate", "id"]),
        ("<attributes>old, rusty</attributes>", ["attributes"]),
        ("<polygon><x1>1</x1><y1>2</y1></polygon>", ["polygon"]),
        ("<type>bndbox</type>", []),
        ("<type>tabby</type>", ["type"]),
        (BOX, ["bndbox"]),
    ],
)
def test_voc_lists_what_an_object_has_beside_its_box(project, content, unused):
    read = project.read(voc_object(BOX + content), "a.xml")
    assert (read.labels, read.codes, list(read.unused)) == ({"a.jpg": [("cat", 10, 45, 90, 55)]}, [], unused)


def test_unused_voc_fields_are_counted_by_image(project):
    project.touch("images/a.jpg", "images/b.jpg", "images/c.jpg")
    posed = voc_object(f"{BOX}<pose>Left</pose>")
    project.add({"xml/a.xml": posed, "xml/b.xml": voc_object(BOX, "<weather>fog</weather>"), "xml/c.xml": posed})
    assert project.open("xml").unused == {"pose": 2, "weather": 1}


@pytest.mark.parametrize("width, unused", [(90, {}), (100, {"truncated": 1})])
def test_labelimg_lists_nothing_though_it_marks_boxes_at_the_edge_as_truncated(project, width, unused):
    before = f"""<folder>pets</folder><filename>a.jpg</filename><path>C:/pets/a.jpg</path>
        <source><database>Unknown</database></source><segmented>1</segmented><owner><name>Al</name></owner>
        <size><width>{width}</width><height>100</height><depth>3</depth></size>"""
    text = voc_object(f"<pose>Unspecified</pose><truncated>1</truncated>{BOX}", before)
    text = text.replace("<annotation>", '<annotation verified="yes" xmlns:x="urn:x">')
    assert project.read(text, "a.xml").unused == unused


@pytest.mark.parametrize(
    "shape",
    [
        BOX + voc_attributes(rotation="90.0"),
        "<type>robndbox</type><robndbox><cx>50</cx><cy>50</cy><w>80</w><h>10</h><angle>1.570796</angle></robndbox>",
        "<polygon><x1>45</x1><y1>10</y1><x2>55</x2><y2>90</y2></polygon>",
    ],
    ids=["cvat", "rolabelimg", "polygon"],
)
def test_a_turned_voc_box_becomes_the_box_around_it_and_stays_difficult(project, shape):
    read = project.read(voc_object(f"<difficult>1</difficult>{shape}"), "a.xml")
    assert (read.labels, read.codes, read.unused) == ({"a.jpg": [("cat", 45, 10, 55, 90)]}, ["shape-boxed"], {})
    assert read.samples[0].boxes[0].difficult


@pytest.mark.parametrize(
    "shapes, unused",
    [
        (CVAT_BOX.format(0, "", '<attribute name="parked">false</attribute>'), []),
        (CVAT_BOX.format(1, 'group_id="2"', ""), ["occluded", "group_id"]),
        (CVAT_BOX.format(0, "", '<attribute name="plate">B52</attribute>'), ["plate"]),
        (CVAT_BOX.format(0, "", "") + '<tag label="0" source="manual"/>', ["tag"]),
    ],
)
def test_cvat_lists_what_an_image_has_beside_its_boxes(project, shapes, unused):
    text = cvat(shapes, attributes='id="4" subset="default" task_id="9"')
    text = text.replace("<annotations>", "<annotations><version>1.1</version><meta><job><id>1</id></job></meta>")
    read = project.read(text, "annotations.xml")
    assert (read.labels, read.classes, read.codes, list(read.unused)) == ({"a.jpg": [CAT]}, {"cat": 1}, [], unused)


def test_cvat_tags_and_boxes_never_share_the_classes(project):
    box = CVAT_BOX.format(0, "", "")
    text = f'<annotations><image name="a.jpg">{box}</image><image name="b.jpg"><tag label="day"/></image></annotations>'
    boxes = project.read(text, "annotations.xml")
    assert (boxes.labels, boxes.classes, boxes.unused) == ({"a.jpg": [CAT], "b.jpg": []}, {"cat": 1}, {"tag": 1})
    tags = project.read(text, "annotations.xml", task="classification")
    assert (tags.labels, tags.classes, tags.unused) == ({"b.jpg": "day"}, {"day": 0}, {"box": 1})


@pytest.mark.parametrize("folder, prefix", [("images", ""), (".", "images/")])
@pytest.mark.parametrize("subset, split", [("Validation", "validation"), ("Batch 2", "batch_2"), ("default", None)])
def test_one_name_in_two_cvat_subsets_is_two_images(project, folder, prefix, subset, split):
    images = [
        f'<image name="a.jpg" subset="{name}"><tag label="{label}"/></image>'
        for name, label in [("Train", "cat"), (subset, "dog")]
    ]
    project.touch("images/Train/a.jpg", f"images/{subset}/a.jpg")
    project.add({"annotations.xml": f"<annotations>{''.join(images)}</annotations>"})
    read = project.open("annotations.xml", folder)
    assert read.labels == {f"{prefix}Train/a.jpg": "cat", f"{prefix}{subset}/a.jpg": "dog"}
    assert (list(read.splits.values()), read.codes) == (["train", split], [])


def test_a_cvat_subset_never_takes_the_image_of_another(project):
    images = [f'<image name="a.jpg" subset="{name}"><tag label="{name}"/></image>' for name in ("Train", "Test")]
    project.touch("images/Train/a.jpg", "images/Test/a.jpg")
    project.add({"annotations.xml": f"<annotations>{''.join(images)}</annotations>"})
    read = project.open("annotations.xml", "images/Train")
    assert (read.labels, read.codes) == ({"a.jpg": "Train"}, ["image-outside"])
