"""Splits declared as lists of names: train.txt and val.txt, as Darknet and VOC's ImageSets have them."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from ..model.language import tr_lazy
from .context import ParseContext, Row
from .listing import has_image_suffix
from .splits import SPLIT_WORDS


def lists_in(folders: Iterable[Path]) -> dict[str, Path]:
    """From the first folder that has any. trainval comes last, to catch only what train and val leave."""
    for folder in folders:
        words = sorted(SPLIT_WORDS, key=lambda word: word == "trainval")
        if lists := {SPLIT_WORDS[word]: path for word in words if (path := folder / f"{word}.txt").is_file()}:
            return lists
    return {}


def with_listed_splits(context: ParseContext, rows: Iterable[Row], lists: dict[str, Path]) -> Iterator[Row]:
    splits: dict[str, str] = {}
    for split, path in lists.items():
        for line, text in context.lines(path):
            name = text.strip().replace("\\", "/").rpartition("/")[2]
            first = splits.setdefault(name.rpartition(".")[0] if has_image_suffix(name) else name, split)
            if first != split != "trainval":
                message = tr_lazy("“{name}” is also listed for {split}, and is written there.", name=name, split=first)
                context.note("split-leak", message, path, line)
    for row in rows:
        if splits and not row.split:
            row.split = splits.get(Path(row.file or "").stem)
            if not row.split and len(lists) > 1:
                row.note("split-changed", tr_lazy("No split's list names this image, so it goes into train."))
        yield row
