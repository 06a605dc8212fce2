"""What a search for bad data has found.

Everything here is by image number, which no edit changes: a record's index, or an image's number in a dataset's labels.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from msgspec import Struct

from .language import tr
from .problem import Problem

if TYPE_CHECKING:  # NumPy is imported late, so that the window opens sooner.
    import numpy as np
    from numpy.typing import NDArray

NEAR_DUPLICATES = "near-duplicates"
QUALITY = "quality"
WRONG_LABELS = "wrong-labels"
FLAW_CODES = ("image-blurry", "image-dark", "image-bright", "image-blank", "image-tiny")
MODEL_NAME = "facebook/dinov2-small"
MODEL_BYTES = 88_249_960


class NearDuplicates(NamedTuple):
    """For each image, the lowest number in its group, which is mostly its own, and a number that is highest for the best."""

    groups: NDArray[np.int64]
    merits: NDArray[np.int64]


class Flaws(NamedTuple):
    """A row for each flaw, sorted by image. `codes` are numbers of problem codes, and `values` what was measured."""

    images: NDArray[np.int32]
    codes: NDArray[np.uint8]
    values: NDArray[np.float32]


class Likeness(NamedTuple):
    """Images, the most alike first. For boxes, `places` has each one's place among those of its image that are written."""

    images: NDArray[np.int32]
    places: NDArray[np.int32] | None


class Suspect(Struct, frozen=True, kw_only=True, gc=False):
    """A label whose class is in doubt, and the class that fits better. `score` is from 0 to 1, and higher is worse.

    `image` is the image's name, and `box` the box's index in its labels, or None for the class of the whole image.
    The other fields are ours: the image's `number`, and a `key` that stays the same for as long as the image's bytes and the
    box do.
    """

    image: str
    box: int | None
    class_name: str
    suggestion: str
    score: float
    number: int
    key: str

    def describe(self) -> str:
        """One line that says which label it is, and which class fits better."""
        place = self.image if self.box is None else tr("{image}, box {box}", image=self.image, box=self.box)
        return tr(
            "{place} is “{name}”, and looks like “{suggestion}” ({score:.2f}).",
            place=place,
            name=self.class_name,
            suggestion=self.suggestion,
            score=self.score,
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "image": self.image,
            "box": self.box,
            "class": self.class_name,
            "suggestion": self.suggestion,
            "score": self.score,
        }


@dataclass(frozen=True, eq=False)
class Findings:
    """The result of each kind of search, or None if it was not asked for or could not be made.

    `suspects` has the worst first. `problems` say what could not be searched, and why.
    """

    near_duplicates: NearDuplicates | None = None
    flaws: Flaws | None = None
    suspects: Sequence[Suspect] | None = None
    problems: tuple[Problem, ...] = ()

    @property
    def kinds(self) -> list[str]:
        """The kinds that have a result."""
        results = {NEAR_DUPLICATES: self.near_duplicates, QUALITY: self.flaws, WRONG_LABELS: self.suspects}
        return [kind for kind, result in results.items() if result is not None]

    def with_problems(self, *problems: Problem) -> Findings:
        """An image that two searches could not draw is listed once."""
        return replace(self, problems=tuple(dict.fromkeys((*self.problems, *problems))))


NO_FINDINGS = Findings()
