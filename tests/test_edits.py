"""Edits given as options do what they say, in any combination and with any names."""

import shlex
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from making import codes, posix_shell, tf_records, write, write_photos
from tfrecord_studio.core import Job, UsageError, check, convert, load_job, save_job
from tfrecord_studio.core.cli.job_arguments import job_from
from tfrecord_studio.core.cli.parser import build_parser
from tfrecord_studio.core.model.job_file import command_line

TABLES = {
    "classes": "file,label\na.jpg,cat\nb.jpg,dog\nc.jpg,{third}\n",
    "boxes": "file,class,xmin,ymin,xmax,ymax\na.jpg,cat,1,2,30,40\na.jpg,dog,5,5,9,9\nb.jpg,dog,1,2,30,40\nc.jpg,{third},1,2,30,40\n",
}


def typed(*words):
    return job_from(build_parser().parse_args(["convert", *map(str, words)]))


def classes_by_image(job):
    convert(job)
    return {
        record["image/filename"][0].decode(): record["image/class/text"][0].decode()
        for record in tf_records(job.output)
    }


@pytest.fixture(params=TABLES)
def labelled(request, tmp_path):
    """Makes the job of three images, the last of which has the class `third`."""

    def make(third="cat", **options):
        labels = write(tmp_path / "labels.csv", TABLES[request.param].format(third=third))
        return Job(write_photos(tmp_path / "in", ["a.jpg", "b.jpg", "c.jpg"]), labels, tmp_path / "out", **options)

    return make


@pytest.mark.parametrize(
    ("third", "renamed", "dropped", "given_name"),
    [
        ("cat", {}, "junk", "junk"),
        ("junk", {}, "junk", "junk"),
        ("cat", {"junk": "trash"}, "trash", "junk"),
        ("junk", {"junk": "trash"}, "trash", "junk"),
        ("junk", {"junk": "trash"}, "trash", "trash"),
        ("junk", {"junk": "trash"}, "junk", "trash"),
    ],
)
def test_an_image_that_is_given_a_dropped_class_is_left_out(labelled, third, renamed, dropped, given_name):
    job = labelled(third, rename_classes=renamed, drop_classes=[dropped], relabel={"a.jpg": given_name}, strict=True)
    report = convert(job)
    written = {record["image/filename"][0] for record in tf_records(job.output)}
    assert written == ({b"b.jpg"} if third == "junk" else {b"b.jpg", b"c.jpg"})
    assert set(report.classes) == {"cat", "dog"}
    assert "left-out" in [problem.code for problem in report.problems if problem.image == "a.jpg"]
    assert "wrong-usage" not in codes(report)
    assert codes(report).count("box-left-out") == report.boxes.dropped


def test_a_class_stays_when_another_of_its_name_is_dropped(labelled):
    report = check(labelled("junk", rename_classes={"junk": "dog"}, drop_classes=["junk"], relabel={"a.jpg": "dog"}))
    assert [problem.image for problem in report.problems if problem.code == "left-out"] == ["c.jpg"]


def test_an_edit_of_an_image_that_has_gone_says_what_it_was(labelled):
    report = check(labelled(relabel={"gone.jpg": "owl"}, leave_out=["lost.jpg"]))
    messages = {problem.image: problem.message for problem in report.problems if problem.code == "wrong-usage"}
    assert "cannot be given the class “owl”" in messages["gone.jpg"] and "cannot be left out" in messages["lost.jpg"]
    assert report.written == 3


def test_slices_agree_on_the_id_of_a_class_that_an_edit_adds(labelled):
    job = labelled(relabel={"a.jpg": "emu", "c.jpg": "owl"})
    assert check(replace(job, count=1)).classes == check(replace(job, start=1)).classes == check(job).classes


FOLDERS = {"cat/x=1.jpg": "cat", "cat/x=2.jpg": "cat", "k=a/y.jpg": "k=a", "k=b/z.jpg": "k=b"}


@pytest.fixture
def images(tmp_path):
    return write_photos(tmp_path / "in", FOLDERS)


@pytest.mark.parametrize(
    ("words", "changes"),
    [
        ("--relabel cat/x=1.jpg=dog", {"cat/x=1.jpg": "dog"}),
        ("--relabel cat/x=1.jpg=dog --relabel cat/x=2.jpg=k=a", {"cat/x=1.jpg": "dog", "cat/x=2.jpg": "k=a"}),
        ("--relabel k=a/y.jpg==", {"k=a/y.jpg": "="}),
        (r"--relabel cat/x\=1.jpg=a\=b", {"cat/x=1.jpg": "a=b"}),
        ("--rename-class k=a=owl --rename-class k=b=v=1", {"k=a/y.jpg": "owl", "k=b/z.jpg": "v=1"}),
        ("--rename-class cat=k=c", {"cat/x=1.jpg": "k=c", "cat/x=2.jpg": "k=c"}),
    ],
)
def test_a_pair_is_divided_after_the_name_that_the_labels_have(images, tmp_path, words, changes):
    job = typed(images, "-o", tmp_path / "out", *words.split())
    assert classes_by_image(job) == FOLDERS | changes
    save_job(job, tmp_path / "job.toml")
    assert load_job(tmp_path / "job.toml") == job


def test_a_class_with_an_equals_sign_can_be_given_an_id(images):
    assert check(typed(images, "--class-id", "k=a=7")).classes["k=a"] == 7


def test_a_pair_that_fits_two_classes_is_asked_about(images):
    write_photos(images, ["k/w.jpg"])
    with pytest.raises(UsageError) as raised:
        typed(images, "--rename-class", "k=a=b")
    assert r"'k=a\=b' or 'k\=a=b'" in str(raised.value)


def test_a_pair_that_fits_no_image_is_reported(images):
    report = check(typed(images, "--relabel", "cat/x=9.jpg=dog"))
    assert [problem.image for problem in report.problems if problem.code == "wrong-usage"] == ["cat/x=9.jpg"]


odd_names = st.text("=\\a", min_size=1, max_size=5)


@posix_shell
@given(st.dictionaries(odd_names, odd_names, min_size=1))
def test_a_copied_command_line_keeps_any_names(pairs):
    job = Job(
        "absent",
        output="out",
        relabel=pairs,
        rename_classes=pairs,
        class_ids=dict.fromkeys(pairs, 1),
        rename_keys=pairs,
    )
    assert typed(*shlex.split(command_line(job))[2:]) == job
