"""A dataset's labels as they were parsed. They never change; edits are laid over them."""

import os
import sys
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import Struct, field, msgpack
from msgspec.structs import replace
from xxhash import xxh3_64_intdigest

from .added_sources import ImageOrigins
from .errors import StudioError
from .label_details import LabelDetails
from .label_row import LabelRow
from .packed import PackedList
from .problem_list import ProblemList
from .rivals import Tie
from .sample_ids import SampleIds, id_of, key_with_split
from .unused import UnusedField

if TYPE_CHECKING:  # NumPy is imported late, so that the window opens sooner.
    import numpy as np
    from numpy.typing import NDArray

FileStamp = tuple[str, int, int]  # A file's path, size and time of change.


class LabelSet(Struct, frozen=True):
    """Label files or folders of one format that belong together."""

    format: str
    paths: tuple[Path, ...] = ()


class DetectedFormat(Struct, frozen=True):
    """Which labels were read, and how.

    `settings` has the guessed value of each reading option. `better_folder` is an image folder with which more of the
    labels would work. `tie` has the rival readings, if the data does not clearly favour one. `offers` has "masks" and
    "keypoints" if the labels' objects have those, whether the job writes them or not.
    """

    labels: LabelSet
    alternatives: Sequence[LabelSet] = ()
    settings: Mapping[str, Any] = {}
    column_titles: Sequence[str] = ()
    better_folder: str | None = None
    tie: Tie | None = None
    offers: frozenset[str] = frozenset()

    @property
    def is_ambiguous(self) -> bool:
        """Whether the user must choose a reading before anything is written."""
        return self.tie is not None and not self.tie.has_leader

    def require_one_reading(self) -> None:
        """Raises StudioError if the labels are ambiguous."""
        if self.tie and self.is_ambiguous:
            raise self.tie.error()


class LabelSource(Struct, frozen=True):
    """What was read from one source."""

    image_folder: Path
    detected: DetectedFormat
    sample_count: int


class UnreadTable(StudioError):
    """A table whose columns' roles give no labels. `detected` has the columns, so that the user can give them others."""

    detected: DetectedFormat


class EarlierIds(Struct, frozen=True):
    """The ids in earlier records, which stay.

    `retired` classes were left out or merged there, and `renamed` has the new names of the labels' classes there.
    """

    classes: Mapping[str, int] = {}
    retired: Mapping[str, int] = {}
    renamed: Mapping[str, str] = {}
    characters: Mapping[str, int] = {}


class LabelClasses(Struct, frozen=True):
    """What the labels say about classes, before any edit.

    `counts` has the uses of each class as the labels spell it, in the whole of the labels. `own_ids` are the format's.
    `label_map` is the one that the job names, and `nearby_maps` are others that were found, by their paths.
    If there are several sources, `by_source` has the `counts` of each.
    """

    counts: Mapping[str, int] = {}
    own_ids: Mapping[str, int] = {}
    label_map: Mapping[str, int] | None = None
    nearby_maps: Mapping[str, Mapping[str, int]] = {}
    first_id: int = 0
    by_source: Sequence[Mapping[str, int]] = ()
    earlier: EarlierIds = EarlierIds()


class LabelSummary(Struct, frozen=True, gc=False):
    """What an edit depends on in an image's labels: a hash of all that they say, and each box's class as they spell it."""

    digest: int
    box_classes: tuple[str, ...]

    @classmethod
    def of(cls, rows: Sequence[LabelRow]) -> "LabelSummary":
        """Digests are stored with the user's edits, so what goes into one must never change."""
        boxes = [(box.name or "", *map(float, box.corners), row.fractions) for row in rows for box in row.boxes]
        classes = [name for row in rows for name in row.classes]
        texts = [row.text for row in rows if row.text]
        digest = xxh3_64_intdigest(msgpack.encode((boxes, classes, texts)))
        return cls(digest, tuple(sys.intern(box.name or "") for row in rows for box in row.boxes))


class _Summaries(dict[int, LabelSummary]):
    def __reduce__(self) -> tuple[Any, ...]:
        """One thread may send the labels to a child process while another adds a summary."""
        return _Summaries, (self.copy(),)


class Labels(Struct, frozen=True, eq=False):
    """The rows of the label files, grouped into samples. A sample's index is its place in the labels' order.

    An image's *number* is its sample's index. The numbers of the `unlabelled` images follow, since edits can name those too.
    """

    task: str
    detected: DetectedFormat
    image_folder: Path
    label_folder: str  # The rows' files are relative to it.
    rows: PackedList[LabelRow]
    row_starts: "array[int]"  # Where each sample's rows start, and where the last one's end.
    ids: SampleIds  # By image number.
    has_image: bytes  # For each sample, 1 if its image was found.
    classes: LabelClasses
    details: LabelDetails
    class_samples: Mapping[str, "NDArray[np.int32]"]  # The samples that use each class, as the labels spell it.
    box_count: int
    multi_label: bool  # Whether an image may have several classes.
    rows_add_up: bool  # Whether several rows about an image add to its classes, rather than conflict.
    problems: ProblemList  # Those that are about no single sample.
    unused: Sequence[UnusedField]
    unlabelled: PackedList[str]
    stamps: PackedList[FileStamp]
    start: int  # How many samples the job passes over.
    is_slice: bool  # Whether the job takes only some of the samples.
    slice_of_added: slice  # Its share of the images that edits label, which follow the labels' own samples.
    edited_field: str  # The field of an edit that holds this task's labels.
    is_complete: bool  # False for the first rows of a large set, which are shown while the rest is parsed.
    added: Sequence[LabelSource] = ()  # The further sources, whose samples follow. `detected` is the first's.
    origins: ImageOrigins | None = None  # Only with further sources.
    # Every edit is held against its labels after each new one.
    _summaries: _Summaries = field(default_factory=_Summaries)

    def __len__(self) -> int:
        return len(self.row_starts) - 1

    def __iter__(self) -> Iterator[list[LabelRow]]:
        rows = iter(self.rows)
        for start, end in pairwise(self.row_starts):
            yield list(islice(rows, end - start))

    def __getitem__(self, image: int) -> list[LabelRow]:
        """An image's rows. An unlabelled one has a row with nothing but its name."""
        if image >= len(self):
            return [self.first_row(image)]
        return [self.rows[number] for number in self.row_numbers(image)]

    @property
    def is_whole(self) -> bool:
        """Whether an image that is not among these is in none of the labels."""
        return self.is_complete and not self.is_slice

    @property
    def sources(self) -> list[LabelSource]:
        own_count = len(self) - sum(source.sample_count for source in self.added)
        return [LabelSource(self.image_folder, self.detected, own_count), *self.added]

    def with_earlier_ids(self, earlier: EarlierIds) -> "Labels":
        return replace(self, classes=replace(self.classes, earlier=earlier))

    def summary(self, image: int) -> LabelSummary:
        if image not in self._summaries:
            self._summaries[image] = LabelSummary.of(self[image])
        return self._summaries[image]

    def is_same_set(self, other: "Labels") -> bool:
        """Whether both come from the same files and start at the same sample, however they were parsed."""
        ours = (self.image_folder, self.detected.labels, self.start)
        return ours == (other.image_folder, other.detected.labels, other.start)

    def row_numbers(self, index: int) -> range:
        return range(self.row_starts[index], self.row_starts[index + 1])

    def first_row(self, image: int) -> LabelRow:
        if image >= len(self):
            return LabelRow(name=self.unlabelled[image - len(self)])
        return self.rows[self.row_starts[image]]

    def sample_of_row(self, number: int) -> int:
        return bisect_right(self.row_starts, number) - 1

    def path_of(self, file: str | None) -> str | None:
        """The whole path of a row's file."""
        return os.path.join(self.label_folder, file) if file else None

    def image_path(self, name: str) -> str:
        return self.origins.path_of(name) if self.origins else f"{self.image_folder}/{name}"

    def keys_of(self, ids: Iterable[int]) -> dict[int, str]:
        """The key behind each of these ids, in the labels' order. An id that no sample answers to is passed over."""
        wanted = set(ids)
        if not wanted:
            return {}
        keys = {}
        for index in sorted(self.ids.find(list(wanted))[0].tolist()):
            row = self.first_row(index)
            names = (row.name, self.origins.key_of(row.name)) if self.origins else (row.name,)
            for key in (*names, *(key_with_split(name, row.split) for name in names)):
                if key and id_of(key) in wanted:
                    keys[id_of(key)] = key
        return keys
