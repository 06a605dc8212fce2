"""Edits are an overlay: applying them step by step gives what a fresh check of the edited job gives."""

import pickle
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from making import write, write_photos
from tfrecord_studio.core import Job, UsageError
from tfrecord_studio.core.checking.check import check_dataset
from tfrecord_studio.core.checking.recheck import Recheck
from tfrecord_studio.core.dataset import resolve
from tfrecord_studio.core.labels.parse import parse_labels
from tfrecord_studio.core.model.edits import Edits
from tfrecord_studio.core.model.progress import Progress
from tfrecord_studio.core.model.stage_options import ReadOptions, TransformOptions
from tfrecord_studio.core.processes.pool import Workers

NAMES = [f"{letter}.jpg" for letter in "abcdefg"]
CLASSES = ["cat", "dog", "fox", "owl"]
# d is missing, e is damaged, f is a copy of a, and the rest have blank, conflicting or impossible labels.
TABLES = {
    "classes": "file,label\na.jpg,cat\nb.jpg,dog\nb.jpg,fox\nc.jpg,\nd.jpg,cat\ne.jpg,dog\nf.jpg,dog\ng.jpg,fox\n",
    "boxes": "file,class,xmin,ymin,xmax,ymax\na.jpg,cat,1,2,30,40\na.jpg,dog,1,2,30,40\nb.jpg,fox,5,5,90,40\n"
    "c.jpg,dog,100,100,120,120\nd.jpg,cat,1,2,3,4\ne.jpg,cat,1,2,9,9\nf.jpg,cat,1,2,30,40\ng.jpg,fox,3,3,20,20\n",
}
names = st.sampled_from([*NAMES, "unknown.jpg"])
classes = st.sampled_from(CLASSES)
edit_options = st.fixed_dictionaries(
    {
        "leave_out": st.lists(names, max_size=3, unique=True),
        "relabel": st.dictionaries(names, classes, max_size=3),
        "drop_classes": st.lists(classes, max_size=2, unique=True),
        "rename_classes": st.dictionaries(classes, classes, max_size=2),
        "class_ids": st.dictionaries(classes, st.integers(1, 9), max_size=1),
        "drop_duplicates": st.booleans(),
    }
)


@pytest.fixture(scope="module", params=TABLES)
def job(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("edited")
    images = write_photos(folder / "images", NAMES)
    (images / "d.jpg").unlink()
    write(images / "e.jpg", (images / "e.jpg").read_bytes()[:400])
    write(images / "f.jpg", (images / "a.jpg").read_bytes())
    return Job(images, write(folder / "labels.csv", TABLES[request.param]))


@pytest.fixture(scope="module")
def workers():
    with Workers(Progress()) as started:
        yield started


def checked_afresh(job, dataset, workers):
    options = TransformOptions.of(job)
    return check_dataset(dataset, options, workers, Progress(), worker_count=1, for_editing=True).checked


def all_about(checked):
    index = checked.sample_index
    samples = [checked[number] for number in range(len(checked))]
    problems = [(problem.code, problem.image, problem.message) for problem in checked.problems]
    return samples, problems, index.status.tolist(), dict(index.class_counts), checked.dataset.classes


@given(steps=st.lists(edit_options, min_size=1, max_size=4))
def test_following_edits_gives_what_a_fresh_check_gives(job, workers, steps):
    labels = parse_labels(ReadOptions.of(job), Progress())
    frozen = pickle.dumps(labels.rows)
    followed = checked_afresh(job, resolve(labels, Edits()), workers)
    unedited = all_about(followed)
    for options in steps:
        try:
            dataset = resolve(labels, Edits.of(replace(job, **options)))
        except UsageError:  # An id for a class that is not written.
            continue
        followed = Recheck(followed, dataset).advance(seconds=60)
        assert all_about(followed) == all_about(checked_afresh(job, dataset, workers))
    undone = Recheck(followed, resolve(labels, Edits())).advance(seconds=60)
    assert all_about(undone) == unedited
    assert pickle.dumps(labels.rows) == frozen
