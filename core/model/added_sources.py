"""A job's further sources, and in which source each image of the joined dataset is."""

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

from .disk import folder_name
from .errors import StudioError
from .language import join_texts, tr_lazy
from .sample_ids import id_of

# A source as a job holds it: its `images`, its `labels`, and those of its own options that are set.
AddedSource = Mapping[str, Any]

# The options that each source has for itself.
OWN_OPTIONS = (
    "format", "encoding", "separator", "header_line", "sheet", "columns", "box_format", "box_units", "stored_frame",
    "label_pattern", "label_map", "rename_classes", "start", "count",
)  # fmt: skip
# With these, a source follows the job unless it has a value of its own.
INHERITED_OPTIONS = ("multi_label", "target_columns", "group_column")
# These say what the records hold, and so are the same for all sources.
SHARED_OPTIONS = ("task", "layout", "masks", "keypoints", "keep_columns")


class SourceError(StudioError):
    """A further source cannot be used. `number` is its place among those that were added, from 0."""

    number = 0

    @classmethod
    def of(cls, error: StudioError, number: int, folder: Path) -> Self:
        problem = error.problem
        opening = tr_lazy("In the added source “{name}”:", name=folder_name(folder))
        has_flags = "--" in problem.message
        advice = tr_lazy("[[Its reading options go into a job file, under “add”.||]]") if has_flags else None
        wrapped = cls(join_texts(opening, problem.unworded, advice), problem.code, problem.file, problem.line)
        wrapped.number = number
        return wrapped


class Origin(NamedTuple):
    """A source's image folder, and the `prefix` that stands for the source.

    Keys always start with that, so that an edit stays with its image when sources come and go. A name does only if it
    `is_prefixed`, because an earlier source has that name too.
    """

    folder: Path
    prefix: str
    is_prefixed: bool


class ImageOrigins(NamedTuple):
    """The origin of each image name. Any name whose id is not among the sorted `ids` has the first."""

    origins: tuple[Origin, ...]
    ids: "array[int]"
    numbers: "array[int]"  # For each id, the place of its origin.

    @classmethod
    def of(cls, origins: Iterable[Origin], numbers_by_id: Mapping[int, int]) -> "ImageOrigins":
        ids = sorted(numbers_by_id)
        return cls(tuple(origins), array("Q", ids), array("H", map(numbers_by_id.__getitem__, ids)))

    def find(self, name: str) -> tuple[int, str]:
        """The place of an image's origin, and the image's name in that folder."""
        name_id = id_of(name)
        place = bisect_left(self.ids, name_id)
        number = self.numbers[place] if place < len(self.ids) and self.ids[place] == name_id else 0
        origin = self.origins[number]
        return number, name.removeprefix(origin.prefix) if origin.is_prefixed else name

    def key_of(self, name: str) -> str:
        number, own_name = self.find(name)
        return self.origins[number].prefix + own_name

    def path_of(self, name: str) -> str:
        number, own_name = self.find(name)
        return f"{self.origins[number].folder}/{own_name}"
