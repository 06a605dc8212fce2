"""The problems of a dataset that show without opening an image."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from ..dataset import Dataset
from ..model.language import join_texts, tr_lazy
from ..model.problem import Problem
from ..model.problem_list import NO_SAMPLE, ProblemList
from ..model.stale_edits import add_stale_problems


def label_problems(dataset: Dataset) -> ProblemList:
    """Every one of them. This looks at each sample."""
    problems = dataset.labels.problems.copy()
    for resolved in dataset:
        problems.extend(map(dataset.with_whole_path, resolved.problems))
    add_general_problems(problems, dataset)
    return problems


def add_general_problems(problems: ProblemList, dataset: Dataset) -> None:
    """Add the samples that were moved, the images that no label names, and the edits that do not apply."""
    moved = dataset.moved[~dataset.left_out[dataset.moved]]
    problems.add_group("sample-edited", moved, partial(_moved_problem, dataset, moved))
    no_samples = np.full(len(dataset.still_unlabelled), NO_SAMPLE, np.int32)
    problems.add_group("image-unlabelled", no_samples, partial(_unlabelled_problem, dataset))
    if dataset.labels.is_complete:
        problems.extend(dataset.class_table.problems())
        add_stale_problems(problems, dataset.labels, dataset.stale_edits, set(dataset.unmatched_ids))


def _moved_problem(dataset: Dataset, moved: NDArray[np.int32], row: int) -> Problem:
    index = moved.item(row)
    split = dataset.placed.split_of(dataset.image_of(index))
    return dataset.problem(index, "sample-edited", tr_lazy("You moved it to the split “{name}”.", name=split))


def _unlabelled_problem(dataset: Dataset, row: int) -> Problem:
    place = dataset.still_unlabelled.item(row)
    message = tr_lazy("No label names this image.", place=place)  # By its place, a remedy opens the image.
    image = len(dataset.labels) + place
    if dataset.placed.split_of(image) and image not in dataset.placed.by_image:
        message = join_texts(message, tr_lazy("Its edit gives it only a split."))
    return Problem("image-unlabelled", message, image=dataset.labels.unlabelled[place])
