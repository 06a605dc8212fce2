"""Reading saved labels as a conversion would, and comparing them with what was to be saved."""

import math
from array import array
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ...dataset import resolve
from ...labels.parse import parse_labels
from ...labels.splits import same_split
from ...model.edits import Edits
from ...model.errors import StudioError
from ...model.job import Job
from ...model.label_details import LabelDetails
from ...model.language import tr_lazy
from ...model.packed import PackedList
from ...model.progress import Progress
from ...model.sample import DEFAULT_SPLIT, Box, Sample
from ...model.stage_options import ReadOptions
from .lost_parts import lost_parts
from .samples import stem_key

CLASS_ID = "class id"
_TOLERANCE_PX = 0.002  # Pixels are saved with three decimals,
_TOLERANCE_FRACTION = 1e-7  # and fractions with eight.
_AREA_TOLERANCE = 1e-3


def read_back(
    samples: PackedList[Sample],
    details: LabelDetails,
    image_folder: Path,
    options: Mapping[str, Any],
    progress: Progress,
) -> Counter[str]:
    """For each field that a job with these options does not get back, the number of samples that lose it.

    `details` are those of the `samples`. Raises StudioError if it cannot read the labels, or gets any other images,
    classes, boxes, texts or values.
    """
    labels = parse_labels(ReadOptions.of(Job(image_folder, **options)), progress)
    expected = _Expected(samples.for_random_access())
    lost: Counter[str] = Counter()
    for index, resolved in enumerate(resolve(labels, Edits())):
        progress.report("compare-labels", index + 1, len(labels))
        found = resolved.sample
        faults = [problem for problem in resolved.problems if problem.action == "skipped"]
        has_sound_labels = all(problem.code.startswith("image-") for problem in faults)
        saved = expected.take(found, has_image=bool(labels.has_image[index])) if has_sound_labels else None
        if saved is None:
            raise _difference(found.name)
        lost.update(_lost_fields(saved, found))
        if details:
            lost.update(lost_parts(saved, details, found, labels.details))
    if missing := expected.first_left():
        raise _difference(missing.name)
    return lost


def _difference(name: str) -> StudioError:
    return StudioError(tr_lazy("The label of “{name}” would be read differently.", name=name))


class _Expected:
    """The samples that are yet to be found. They may come in any order, so they are looked up by a hash of their stem.

    Where a label file has no image, its stem is all that tells the name. Otherwise the whole name must be the same.
    """

    def __init__(self, samples: PackedList[Sample]) -> None:
        self._samples = samples
        self._is_found = bytearray(len(samples))
        self._tables: dict[bool, tuple[array[int], array[int]]] = {}

    def take(self, found: Sample, has_image: bool) -> Sample | None:
        """The sample that has the same labels, if one is left. Of several, the one in the same split."""
        hashes, positions = self._table(has_image)
        key = _name_hash(found.name, has_image)
        match = None
        for position in positions[bisect_left(hashes, key) : bisect_right(hashes, key)]:
            if self._is_found[position]:
                continue
            sample = self._samples[position]
            if _have_same_labels(sample, found) and (match is None or sample.split == found.split):
                match = (position, sample)
        if match is None:
            return None
        self._is_found[match[0]] = True
        return match[1]

    def first_left(self) -> Sample | None:
        position = self._is_found.find(0)
        return self._samples[position] if position >= 0 else None

    def _table(self, has_image: bool) -> "tuple[array[int], array[int]]":
        """The sorted hashes, and the sample of each. Unlike a dict, they take only 16 bytes a sample."""
        if has_image not in self._tables:
            hashes = np.fromiter((_name_hash(sample.name, has_image) for sample in self._samples), np.int64)
            order = np.argsort(hashes, kind="stable").astype(np.int64)
            self._tables[has_image] = (array("q", hashes[order].tobytes()), array("q", order.tobytes()))
        return self._tables[has_image]


def _name_hash(name: str, has_image: bool) -> int:
    return hash(name if has_image else stem_key(name))


def _words(sample: Sample) -> list[str]:
    """The text, or the name of each class and box."""
    return [sample.text or "", *(label.title for label in sample.labelled)]


def _as_read(text: str) -> str:
    return text.strip().replace("\r\n", "\n").replace("\r", "\n")


def _have_same_labels(saved: Sample, found: Sample) -> bool:
    if len(saved.boxes) != len(found.boxes) or list(map(_as_read, _words(saved))) != _words(found):
        return False
    if saved.target != found.target:
        return False
    for saved_box, found_box in zip(saved.boxes, found.boxes, strict=True):
        if found.fractions and found_box.mask:  # YOLO has only the polygon. `lost_parts` compares its bounds.
            continue
        corners = saved.normalised(saved_box) if found.fractions else saved_box.corners
        if math.dist(corners, found_box.corners) > (_TOLERANCE_FRACTION if found.fractions else _TOLERANCE_PX):
            return False
    return True


def _lost_fields(saved: Sample, found: Sample) -> set[str]:
    lost = set()
    saved_split = saved.split or DEFAULT_SPLIT
    found_split = found.split or DEFAULT_SPLIT
    if saved_split != found_split:
        is_renamed = found_split != DEFAULT_SPLIT or same_split(saved_split, found_split)
        lost.add("split name" if is_renamed else "split")
    if _words(saved) != _words(found):
        lost.add("outer spaces")
    if [label.id for label in saved.labelled] != [label.id for label in found.labelled]:
        lost.add(CLASS_ID)
    for saved_box, found_box in zip(saved.boxes, found.boxes, strict=True):
        if saved_box.difficult and not found_box.difficult:
            lost.add("difficult")
        if saved_box.is_crowd and not found_box.is_crowd:
            lost.add("is_crowd")
        if saved_box.area and not math.isclose(saved_box.area, _area(found_box, saved_box), rel_tol=_AREA_TOLERANCE):
            lost.add("area")
    return lost


def _area(found: Box, saved: Box) -> float:
    """The area that a reader gets: the stated one, or else that of the box."""
    return (saved.xmax - saved.xmin) * (saved.ymax - saved.ymin) if found.area is None else found.area
