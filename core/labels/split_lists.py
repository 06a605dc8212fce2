"""Splits declared as lists of names: train.txt and val.txt, as Darknet and VOC's ImageSets have them."""

from collections.abc import Iterable, Iterator
from pathlib import Path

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
            if path.is_file():
                lists[SPLIT_WORDS[word]] = path
        if lists:
            return lists
    return {}


def with_listed_splits(context: ParseContext, rows: Iterable[LabelRow], lists: dict[str, Path]) -> Iterator[LabelRow]:
    """The rows of a format with a file per image, each put into the split whose list names its file."""
    split_by_stem = _read_split_lists(context, lists)
    for row in rows:
        if split_by_stem and not row.split:
            row.split = split_by_stem.get(Path(row.file or "").stem)
            if not row.split and len(lists) > 1:
                row.note("split-changed", tr_lazy("No split's list names this image, so it goes into train."))
        yield row


def _read_split_lists(context: ParseContext, lists: dict[str, Path]) -> dict[str, str]:
    """The split of each image, by its name without folder and extension. The first list to name an image wins."""
    split_by_stem: dict[str, str] = {}
    for split, path in lists.items():
        for line, text in context.lines(path):
            name = text.strip().replace("\\", "/").rpartition("/")[2]
            stem = name.rpartition(".")[0] if has_image_suffix(name) else name
            first_split = split_by_stem.setdefault(stem, split)
            if split not in (first_split, "trainval"):
                message = tr_lazy(
                    "“{name}” is also listed for {split}, and is written there.", name=name, split=first_split
                )
                context.note("split-leak", message, path, line)
    return split_by_stem
