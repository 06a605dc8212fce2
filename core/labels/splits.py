"""Reading split names out of folder and file names."""

import re
import string
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

# The words that name a split, each with the name that the split gets.
SPLIT_WORDS = {
    "train": "train", "training": "training", "trainval": "trainval", "val": "val", "valid": "valid",
    "validation": "validation", "dev": "dev", "eval": "eval", "test": "test", "testing": "testing",
    "训练": "train", "训练集": "train", "验证": "val", "验证集": "val", "测试": "test", "测试集": "test",
}  # fmt: skip
_LONGEST_WORDS_FIRST = "|".join(sorted(SPLIT_WORDS, key=len, reverse=True))
_SPLIT_WORD = re.compile(f"(?<![a-z])({_LONGEST_WORDS_FIRST})(?![a-z])")
_SPELLINGS = (("train", "training"), ("val", "valid", "validation"), ("test", "testing"))
_MAX_NAME_CHARACTERS = 60


@lru_cache(1000)
def split_name(text: str) -> str | None:
    """Any text as a split's name: in lower case, and fit for a file name. None if nothing is left of it."""
    text = text.strip().lower()
    if text in SPLIT_WORDS:
        return SPLIT_WORDS[text]
    safe_name = re.sub(r"\W+", "_", text).strip("_")
    return safe_name[:_MAX_NAME_CHARACTERS] or None


def split_in(name: str) -> str | None:
    """The split named anywhere in a file's name, as in instances_val2017."""
    match = _SPLIT_WORD.search(name.lower())
    return SPLIT_WORDS[match[1]] if match else None


def without_split(name: str) -> str:
    """The name in lower case and without its split words, which is the same for all splits of a set."""
    return _SPLIT_WORD.sub("", name.lower())


def split_of_folders(folders: Iterable[str]) -> str | None:
    """The split of the first of these folders that is named for one, as train or val2017."""
    for folder in folders:
        word = folder.lower().removesuffix(".zip").rstrip(string.digits)
        if word in SPLIT_WORDS:
            return SPLIT_WORDS[word]
    return None


def split_of_file(path: Path) -> str | None:
    """The split named in a file's name, or else by its folder or the one above."""
    two_folders = path.parts[-3:-1]
    return split_in(path.stem) or split_of_folders(reversed(two_folders))


def same_split(first: str, second: str) -> bool:
    """Whether two names mean one split, as val and validation do."""
    return first[:3] == second[:3]


@lru_cache(1000)
def as_spelled_in(known: frozenset[str], name: str) -> str:
    """The known name of the same split, as val is for Roboflow's valid. Without one, it is the name itself."""
    spellings = next((group for group in _SPELLINGS if name in group), ())
    return name if name in known else next((other for other in spellings if other in known), name)


def name_after_files(paths: Sequence[Path]) -> list[str]:
    """A different split name for each file: its split word if those tell them apart, else its own name or its folder's."""
    by_split_word = [split_of_file(path) or split_name(path.stem) for path in paths]
    by_file_name = [split_name(path.stem) for path in paths]
    by_folder_name = [split_name(path.parent.name) for path in paths]
    for candidates in (by_split_word, by_file_name, by_folder_name):
        names = [name for name in candidates if name]
        if len(set(names)) == len(paths):
            return names
    return [f"{name or 'split'}_{number}" for number, name in enumerate(by_file_name, 1)]
