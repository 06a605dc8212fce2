"""The doubtful labels that the user has looked at and kept, so that a long review can go on another day.

The file has a line for each, and lines are only ever added, so two windows can share it. A line is a hash of the image's
bytes, the box and the class, and so holds in any dataset.
"""

from functools import cached_property
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from ...model.findings import Suspect
from ...model.folders import data_folder


def _hash_of(suspect: Suspect) -> str:
    return xxh3_64_hexdigest(f"{suspect.key} {suspect.class_name}".encode(errors="replace"))


def _path() -> Path:
    return data_folder() / "kept-labels-1.txt"


class KeptLabels:
    """Its methods raise OSError."""

    @cached_property
    def _hashes(self) -> set[str]:
        return set(_path().read_text("ascii", errors="replace").split()) if _path().exists() else set()

    def __contains__(self, suspect: Suspect) -> bool:
        return _hash_of(suspect) in self._hashes

    def add(self, suspect: Suspect) -> None:
        with _path().open("a", encoding="ascii") as file:
            file.write(f"\n{_hash_of(suspect)}")  # A line that a crash has cut must not spoil this one.
