"""Indexes of made-up samples, for the filters."""

from msgspec.structs import replace

from tfrecord_studio.core.model.problem import Problem
from tfrecord_studio.core.model.problem_list import ProblemList
from tfrecord_studio.core.model.sample import Box, Label, Sample
from tfrecord_studio.core.model.sample_index import IndexEntry, SampleIndex
from tfrecord_studio.core.model.status import status_of
from tfrecord_studio.core.tasks import MEASUREMENTS


def labelled(name, *classes, size=(100, 100), **more):
    return Sample(name=name, classes=tuple(Label(name=one) for one in classes), size=size, **more)


def boxed(name, *classes_and_sides, size=(400, 400), **more):
    """A sample with a square box for each pair of a class and a side."""
    boxes = tuple(Box(xmin=0, ymin=0, xmax=side, ymax=side, name=one) for one, side in classes_and_sides)
    return replace(labelled(name, size=size, **more), boxes=boxes)


def indexed(samples, *causes):
    """The index of these samples and their problems. A cause is a code and the index of a sample, or None."""
    problems = [Problem(code, "", index=index) for code, index in causes]
    entries = [
        IndexEntry(sample=sample, status=status_of(one for one in problems if one.index == index))
        for index, sample in enumerate(samples)
    ]
    return SampleIndex.joined([SampleIndex.of(entries, MEASUREMENTS)]), ProblemList(problems)
