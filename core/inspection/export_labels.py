"""What a writer of labels is given, and what it gives back."""

from collections.abc import Container, Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from ..labels.name_index import lookup_key
from ..model.keypoints import NO_KEYPOINT, Keypoint, Skeleton
from ..model.label_details import NO_DETAILS, LabelDetails
from ..model.sample import Box, Sample
from ..tasks.spec import TaskSpec


class OwnImages(NamedTuple):
    """A user's image folder, whose files keep their names and places. So a split cannot be told by its folder.

    `shared_stems` has the `lookup_key` of the names that differ only in their extension or their case.
    """

    folder: Path
    shared_stems: Container[str] = ()


class ExportedLabels(NamedTuple):
    """The labels to write. `samples` can be read many times.

    A sample's name is its image's path under the export's images/, or else in the folder of `own_images`. `first_id` is
    the id from which the classes count, 0 or 1. `one_file` keeps a format from giving each split a file.
    `details` says which masks, keypoints and kept columns to write. Those are in pixels of the sample's own size.
    """

    task: TaskSpec
    samples: Iterable[Sample]
    class_ids: Mapping[str, int]
    first_id: int = 1
    own_images: OwnImages | None = None
    one_file: bool = False
    details: LabelDetails = NO_DETAILS

    def splits(self) -> list[str | None]:
        """The splits in the order in which they first occur."""
        return list(dict.fromkeys(sample.split for sample in self.samples))

    def in_split(self, split: str | None) -> Iterator[Sample]:
        return (sample for sample in self.samples if sample.split == split)

    def label_stem(self, name: str) -> str:
        """An image's name without its extension, unless only that tells its label file from another image's."""
        if self.own_images and lookup_key(name) in self.own_images.shared_stems:
            return name
        stem, dot, extension = name.rpartition(".")
        return stem if dot and "/" not in extension else name


def titles_unlike(names: Iterable[str], taken: Iterable[str], prefix: str) -> list[str]:
    """The user's names for columns or fields. One that the format has `taken` gets the prefix."""
    folded = set(map(str.casefold, taken))
    return [f"{prefix}{name}" if name.casefold() in folded else name for name in names]


def all_keypoints(box: Box, skeleton: Skeleton) -> tuple[Keypoint, ...]:
    """One for each point of the skeleton, as every reader demands, also if the box has fewer."""
    return box.keypoints + (NO_KEYPOINT,) * (len(skeleton.names) - len(box.keypoints))


class LabelFile(NamedTuple):
    """A text file, with its path in the output's folder. A large one is made piece by piece while it is written."""

    path: str
    pieces: Iterable[str]

    def write_into(self, folder: Path) -> None:
        """Raises FileExistsError rather than replace a file."""
        path = folder / self.path
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8", newline="") as file:
            file.writelines(self.pieces)
