"""Reading split names out of folder and file names."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

SPLIT_WORDS = {
    "train": "train", "training": "training", "trainval": "trainval", "val": "val", "valid": "valid",
    "validation": "validation", "dev": "dev", "eval": "eval", "test": "test", "testing": "testing",
    "训练": "train", "训练集": "train", "验证": "val", "验证集": "val", "测试": "test", "测试集": "test",
}  # fmt: skip
_WORD = re.compile(f"(?<![a-z])({'|'.join(sorted(SPLIT_WORDS, key=len, reverse=True))})(?![a-z])")


@lru_cache(1000)
def split_name(text: str) -> str | None:
    """Lower case, and fit for a file name."""
    text = text.strip().lower()
    return SPLIT_WORDS.get(text) or re.sub(r"\W+", "_", text).strip("_")[:60] or None


def split_in(name: str) -> str | None:
    """The split word anywhere in a file's name, as in instances_val2017."""
    found = _WORD.search(name.lower())
    return SPLIT_WORDS[found[1]] if found else None


def without_split(name: str) -> str:
    return _WORD.sub("", name.lower())


def split_of_folders(folders: Iterable[str]) -> str | None:
    """The split that one of these folders is named for, as train or val2017."""
    return next(filter(None, (SPLIT_WORDS.get(folder.lower().rstrip("0123456789")) for folder in folders)), None)


def same_split(first: str, second: str) -> bool:
    return first[:3] == second[:3]


def name_after_files(paths: Sequence[Path]) -> list[str]:
    """A different split name for each file: its split word if those tell them apart, else its own or its folder's."""
    ways = (
        [
            split_in(path.stem) or split_of_folders(reversed(path.parts[-3:-1])) or split_name(path.stem)
            for path in paths
        ],
        [split_name(path.stem) for path in paths],
        [split_name(path.parent.name) for path in paths],
    )
    distinct = next((way for way in ways if len(set(filter(None, way))) == len(paths)), None)
    return list(filter(None, distinct or [f"{name or 'split'}_{place}" for place, name in enumerate(ways[1], 1)]))
