import numpy as np
import pytest
from labels.project import voc
from PIL import Image
from records.foreign import detection, jpeg, write_records

from making import classified, codes, encoded, photo, write, write_photos
from tfrecord_studio.core import Job, convert, open_records, verify
from tfrecord_studio.core.inspection.compare import compare
from tfrecord_studio.core.model.progress import Progress

HEADER = "filename,class,xmin,ymin,xmax,ymax\n"
BOX_ROWS = "".join(f"{n}.jpg,cat,16,12,32,36\n{n}.jpg,dog,0,0,8,6\n" for n in range(4))
CAT, DOG = (0.25, 0.25, 0.5, 0.75), (0, 0, 0.125, 0.125)


def source(folder, task):
    rows = {
        "classification": "".join(f"{n}.jpg,{'cat' if n < 2 else 'dog'}\n" for n in range(4)),
        "detection": HEADER + BOX_ROWS,
        "ocr": "filename,text\n" + "".join(f"{n}.jpg,word {n}\n" for n in range(4)),
    }
    return write_photos(folder / "images", [f"{n}.jpg" for n in range(4)]), write(folder / "labels.csv", rows[task])


def differences(tmp_path, task, records):
    job = Job(*source(tmp_path, task))
    return list(
        compare(open_records(write_records(tmp_path / "in" / "a.record", records)), job, Progress()).differences
    )


@pytest.mark.parametrize(
    ("task", "options"),
    [
        ("classification", {}),
        ("classification", {"resize": (20, 30), "quality": 40}),
        ("classification", {"layout": "raw", "resize": (16, 16), "fit": "crop"}),
        ("classification", {"split": {"train": 50, "val": 50}, "compression": "gzip"}),
        ("classification", {"start": 1, "count": 2, "compression": "zlib"}),
        ("classification", {"rename_classes": {"cat": "猫"}, "leave_out": ["3.jpg"], "shards": 2}),
        (
            "classification",
            {"rename_keys": {"image/encoded": "a", "image/class/label": "b", "image/filename": "label"}},
        ),
        ("classification", {"layout": "raw", "rename_keys": {"img_raw": "z", "label": "q"}}),
        ("detection", {"resize": (40, 40), "fit": "pad"}),
        ("detection", {"max_side": 32, "drop_classes": ["dog"]}),
        ("detection", {"rename_keys": {"image/object/bbox/xmin": "left", "image/object/class/text": "name"}}),
        ("ocr", {"resize": (100, 32), "pad_text": 12}),
    ],
    ids=str,
)
def test_our_own_output_verifies_whatever_the_options(tmp_path, task, options):
    images, labels = source(tmp_path, task)
    convert(Job(images, labels, tmp_path / "out", **options))
    report = verify(tmp_path / "out", Job(images, labels))
    assert (report.verified, set(codes(report)) - {"left-out", "box-left-out"}) == (True, set())


def test_one_split_verifies_alone_and_the_manifest_remembers_the_labels(tmp_path):
    images, labels = classified(tmp_path)
    convert(Job(images, labels, tmp_path / "out", split={"train": 80, "val": 20}))
    assert verify(tmp_path / "out" / "val-*", Job(images)).verified


def test_changes_to_the_source_of_our_output_are_each_named(tmp_path):
    images, labels = source(tmp_path, "ocr")
    convert(Job(images, labels, tmp_path / "out"))
    write(labels, "filename,text\n0.jpg,word 0\n1.jpg,ward 1\n2.jpg,word 2\n4.jpg,new\n")
    write(images / "2.jpg", encoded(photo(seed=2), quality=90))
    write(images / "4.jpg", jpeg(4))
    report = verify(tmp_path / "out", Job(images, labels))
    assert sorted((one.image, one.code, one.line) for one in report.problems) == [
        ("1.jpg", "record-differs", 3),
        ("2.jpg", "record-differs", 4),
        ("3.jpg", "record-extra", None),
        ("4.jpg", "record-missing", 5),
    ]
    assert not report.verified


def small(n):
    return photo(seed=n).resize((32, 32), Image.Resampling.BILINEAR)


def both(n, boxes=(CAT, DOG), names=("cat", "dog"), **more):
    return detection(boxes, [{"cat": 1}.get(name, 2) for name in names], names, n, **more)


def nameless(n, box, class_id):
    return detection([box], [class_id], [], n, {"image/filename": None})


FAITHFUL = {
    "no names": ("classification", lambda n: [{"image": jpeg(n), "label": n // 2}]),
    "own numbering": ("classification", lambda n: [{"image": jpeg(n), "label": 7 - n // 2}]),
    "resized raw": ("classification", lambda n: [{"img_raw": small(n).tobytes(), "label": n // 2}]),
    "bgr": ("classification", lambda n: [{"img_raw": np.asarray(small(n))[..., ::-1].tobytes(), "label": n // 2}]),
    "grey": ("classification", lambda n: [{"image": encoded(small(n).convert("L")), "label": n // 2}]),
    "another machine's paths": ("detection", lambda n: [both(n, more={"image/filename": f"C:\\d\\{n}.jpg"})]),
    "boxes in another order": ("detection", lambda n: [both(n, (DOG, CAT), ("dog", "cat"))]),
    "ids only": ("detection", lambda n: [detection((DOG, CAT), [5, 9], [], n)]),
    "no images": ("detection", lambda n: [both(n, more={"image/encoded": b""})]),
    "a record per box": ("detection", lambda n: [both(n, [CAT], ["cat"]), both(n, [DOG], ["dog"])]),
    "a nameless record per box": ("detection", lambda n: [nameless(n, DOG, 1), nameless(n, CAT, 2)]),
    "text": ("ocr", lambda n: [{"image/encoded": jpeg(n), "image/transcript": f"word {n}"}]),
}  # fmt: skip


@pytest.mark.parametrize("name", FAITHFUL)
def test_faithful_foreign_records_have_no_differences(tmp_path, name):
    task, records_of = FAITHFUL[name]
    assert differences(tmp_path, task, [record for n in (2, 0, 3, 1) for record in records_of(n)]) == []


@pytest.mark.parametrize(
    ("last", "expected"),
    [
        ([], ["No record holds"]),
        ([both(3), both(8)], ["No label belongs"]),
        ([both(3), both(3)], ["2 records hold"]),
        ([both(3, more={"image/encoded": jpeg(8)})], ["another image"]),
        ([both(3, names=["dog", "dog"])], ["The class is “dog” (id 2), not “cat”"]),
        ([both(3, [CAT], ["cat"])], ["(0, 0, 8, 6) of “dog” (id 2) is not in the record"]),
        ([both(3, [(0.25, 0.25, 0.55, 0.75), DOG])], ["is (16, 12, 35.2, 36), not (16, 12, 32, 36)"]),
        ([both(3, [(0.6, 0.25, 0.9, 0.75), DOG])], ["is not in the record", "is not in the labels"]),
    ],
    ids=["missing", "extra", "twice", "image", "class", "lost box", "moved box", "box elsewhere"],
)
def test_each_kind_of_difference_is_named(tmp_path, last, expected):
    found = differences(tmp_path, "detection", [both(0), both(1), both(2), *last])
    assert len(found) == len(expected)
    assert all(words in one.problem.message for words, one in zip(expected, found, strict=True))


def test_a_difference_has_the_source_line_beside_the_record(tmp_path):
    records = [{"image": jpeg(n), "label": "cat" if n < 3 else "dog"} for n in range(4)]
    [found] = differences(tmp_path, "classification", records)
    assert (found.source, found.record, found.problem.line, found.problem.index) == ("2.jpg, dog", "cat", 3, 2)


@pytest.mark.parametrize("options", [{}, {"resize": (128, 96)}], ids=str)
@pytest.mark.parametrize("kind", ["csv", "voc"])
def test_a_difference_of_a_box_has_the_line_of_that_box(tmp_path, kind, options):
    def labels(second):
        if kind == "csv":
            return write(tmp_path / "labels.csv", f"{HEADER}0.jpg,cat,16,12,32,36\n\n0.jpg,{second},1,1,8,6\n")
        return write(tmp_path / "voc" / "0.xml", voc("0.jpg", ("cat", 16, 12, 32, 36), (second, 1, 1, 8, 6))).parent

    images = write_photos(tmp_path / "images", ["0.jpg"])
    convert(Job(images, labels("dog"), tmp_path / "out", **options))
    [found] = compare(open_records(tmp_path / "out"), Job(images, labels("cow")), Progress()).differences
    assert found.problem.line == 4
    assert "cow" in found.source and "dog" in found.record
    assert "cat" not in found.source + found.record


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["cat,16,12,32,36", "cat,2,1,9,6", "dog,40,1,50,6"], [(3, "is (1, 1, 8, 6), not (2, 1, 9, 6)")]),
        (["cat,2,1,20,14", "cat,17,12,32,36", "dog,40,1,50,6"], [(2, "is (1, 1, 8, 6)"), (3, "is (16, 12, 32, 36)")]),
        (["cat,16,12,32,36", "cat,1,1,8,6"], [(None, "(40, 1, 50, 6) of “dog” (id 2) is not in the labels")]),
        (["cat,16,12,32,36", "dog,2,1,9,6", "dog,40,1,50,6"], [(3, "not in the record"), (None, "not in the labels")]),
    ],
    ids=["moved", "two moved", "deleted", "moved and renamed"],
)
def test_a_changed_box_never_has_the_line_of_another(tmp_path, rows, expected):
    def labels(rows):
        return write(tmp_path / "labels.csv", HEADER + "".join(f"0.jpg,{row}\n" for row in rows))

    images = write_photos(tmp_path / "images", ["0.jpg"])
    convert(Job(images, labels(["cat,16,12,32,36", "cat,1,1,8,6", "dog,40,1,50,6"]), tmp_path / "out"))
    found = compare(open_records(tmp_path / "out"), Job(images, labels(rows)), Progress()).differences
    assert [one.problem.line for one in found] == [line for line, _ in expected]
    assert all(words in one.problem.message for (_, words), one in zip(expected, found, strict=True))


def test_a_bare_id_that_disagrees_with_the_others_is_a_difference(tmp_path):
    images, labels = classified(tmp_path, 6)
    records = [{"image": jpeg(n), "label": label} for n, label in enumerate([0, 0, 1, 1, 1, 1])]
    report = verify(write_records(tmp_path / "a.record", records), Job(images, labels))
    assert [(one.code, one.image) for one in report.problems] == [("record-differs", "0002.jpg")]


def test_an_overhanging_box_copied_from_the_labels_is_the_audits_business(tmp_path):
    job = Job(
        write_photos(tmp_path / "images", ["0.jpg"]), write(tmp_path / "l.csv", HEADER + "0.jpg,cat,16,12,72,36\n")
    )
    report = verify(write_records(tmp_path / "a.record", [detection([(0.25, 0.25, 1.125, 0.75)])]), job)
    assert (report.verified, codes(report)) == (True, ["box-out-of-range"])


@pytest.mark.parametrize("labels", ["test_labels.csv", "annotations"])
def test_the_raccoon_authors_record_agrees_with_his_labels(corpus, labels):
    folder = corpus / "raccoon"
    comparison = compare(open_records(folder / "test.record"), Job(folder / "images", folder / labels), Progress())
    assert (comparison.matched, list(comparison.differences)) == (40, [])


def test_float_labels_are_compared_with_the_numbers_of_a_table(tmp_path):
    images = write_photos(tmp_path / "images", ["0.jpg", "1.jpg"])
    job = Job(images, write(tmp_path / "labels.csv", "file,label\n0.jpg,0.23\n1.jpg,0.7\n"))
    records = [
        {"image": (images / name).read_bytes(), "filename": name, "label": value}
        for name, value in (("0.jpg", 0.23), ("1.jpg", 0.5))
    ]
    report = verify(write_records(tmp_path / "a.record", records), job)
    assert [problem.image for problem in report.problems if problem.code == "record-differs"] == ["1.jpg"]
