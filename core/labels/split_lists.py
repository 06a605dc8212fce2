"""Splits declared as lists of names: train.txt and val.txt, as Darknet and VOC's ImageSets have them."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..model import disk
from ..model.label_row import LabelRow
from ..model.language import tr_lazy
from .context import ParseContext
from .listing import has_image_suffix
from .splits import SPLIT_WORDS


def find_split_lists(folders: Iterable[Path]) -> dict[str, Path]:
    """The list of each split, from the first folder that has any."""
    # trainval comes last, to catch only what train and val leave.
    words = [word for word in SPLIT_WORDS if word != "trainval"] + ["trainval"]
    for folder in folders:
        lists = {}
        for word in words:
            path = folder / f"{word}.txt"
            if disk.is_file(path):
                lists[SPLIT_WORDS[word]] = path
        if lists:
            return lists
    return {}


def with_listed_splits(context: ParseContext, rows: Iterable[LabelRow], lists: dict[str, Path]) -> Iterator[LabelRow]:
    """The rows of a format with a file per image, each put into the split whose list names its file."""
    if not lists:
        return iter(rows)
    return _ListedSplits(context, lists).assign(rows)


def listed_stems(context: ParseContext, lists: dict[str, Path]) -> set[str]:
    """Every name in the lists, without its folder and extension."""
    names = (text.strip().replace("\\", "/") for path in lists.values() for _, text in context.lines(path))
    return {_without_image_suffix(name.rpartition("/")[2]) for name in names}


def note_unlisted(row: LabelRow) -> None:
    row.note("split-changed", tr_lazy("No split's list names this image, so it goes into train."))


def note_listed_twice(context: ParseContext, name: str, first_split: str, path: Path, line: int | None) -> None:
    message = tr_lazy("“{name}” is also listed for {split}, and is written there.", name=name, split=first_split)
    context.note("split-leak", message, path, line)


def _without_image_suffix(name: str) -> str:
    return name.rpartition(".")[0] if has_image_suffix(name) else name


class _ListedSplits:
    """The split of each image, by its name without folder and extension. The first list to name an image wins.

    Only where two lists have the same such name do the folders count, since they are often another computer's.
    """

    def __init__(self, context: ParseContext, lists: dict[str, Path]) -> None:
        self._context = context
        self._lists = lists
        self._first_by_stem: dict[str, tuple[str, str]] = {}  # The split, and the name as its list has it.
        self._split_by_image: dict[int, str] = {}  # For images that share their stem.
        for split, path in lists.items():
            for line, text in context.lines(path):
                self._add(split, text.strip().replace("\\", "/"), line)

    def assign(self, rows: Iterable[LabelRow]) -> Iterator[LabelRow]:
        for row in rows:
            if self._first_by_stem and row.file and not row.split:
                row.split = self._split_of(row)
                if not row.split and len(self._lists) > 1:
                    note_unlisted(row)
            yield row

    def _split_of(self, row: LabelRow) -> str | None:
        file = row.file or ""
        if self._split_by_image:
            image = self._context.matcher.find_for_label_file(file, row.name).image
            if image in self._split_by_image:
                return self._split_by_image[image]
        stem = os.path.splitext(os.path.basename(file))[0]
        first = self._first_by_stem.get(stem) or self._first_by_stem.get(_without_image_suffix(stem))  # As a.png.xml.
        return first[0] if first else None

    def _add(self, split: str, name: str, line: int) -> None:
        base_name = name.rpartition("/")[2]
        stem = _without_image_suffix(base_name)
        first_split, first_name = self._first_by_stem.setdefault(stem, (split, name))
        if split in (first_split, "trainval"):
            return
        image = self._find_image(split, name)
        if image >= 0 and image != self._find_image(first_split, first_name):
            first_split = self._split_by_image.setdefault(image, split)
        if split != first_split:
            note_listed_twice(self._context, base_name, first_split, self._lists[split], line)

    def _find_image(self, split: str, name: str) -> int:
        return self._context.matcher.find(name, str(self._lists[split].parent)).image
