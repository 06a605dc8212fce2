"""The name of each image in a dataset with several sources."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count, permutations
from pathlib import Path

from ..model.added_sources import ImageOrigins, Origin
from ..model.disk import are_nested, folder_name, real_path
from ..model.files import printable
from ..model.labels import Labels
from ..model.sample_ids import id_of


def _sample_names(labels: Labels) -> Iterator[str]:
    return (labels.first_row(index).name for index in range(len(labels)))


def _own_unlabelled(parts: Sequence[Labels]) -> list[list[str]]:
    """Each source's unlabelled images. Where folders overlap, one that another source has is not among them."""
    folders = [Path(real_path(part.image_folder)) for part in parts]
    unlabelled = [list(part.unlabelled) for part in parts]
    for ours, theirs in permutations(range(len(parts)), 2):
        if are_nested(folders[ours], folders[theirs]):
            names = [*_sample_names(parts[theirs]), *(unlabelled[theirs] if theirs < ours else ())]
            paths = {f"{folders[theirs].as_posix()}/{name}" for name in names}
            unlabelled[ours] = [name for name in unlabelled[ours] if f"{folders[ours].as_posix()}/{name}" not in paths]
    return unlabelled


class JoinedNames:
    """A name that an earlier source has gets its own source's folder name in front.

    The earlier source keeps it, so that adding a source renames nothing that was written or edited before.
    """

    def __init__(self, parts: Sequence[Labels]) -> None:
        self.unlabelled: list[str] = []
        self._origins: list[Origin] = []
        self._numbers_by_id: dict[int, int] = {}
        self._taken: set[int] = set()
        self._new_names: list[dict[str, str]] = []
        for part, unlabelled in zip(parts, _own_unlabelled(parts), strict=True):
            self._add(part.image_folder, {*_sample_names(part), *unlabelled} - {""})
            self.unlabelled += [self._new_names[-1].get(name, name) for name in unlabelled]

    @property
    def origins(self) -> ImageOrigins:
        return ImageOrigins.of(self._origins, self._numbers_by_id)

    def of(self, source: int, name: str) -> str:
        return self._new_names[source].get(name, name)

    def _add(self, folder: Path, names: set[str]) -> None:
        clashing = {name for name in names if id_of(name) in self._taken}
        self._taken.update(map(id_of, names))
        prefix = self._free_prefix(folder, names) if self._origins else ""
        self._taken.update(id_of(prefix + name) for name in names)
        self._new_names.append({name: prefix + name for name in clashing})
        self._list(Origin(folder, prefix, is_prefixed=False), names - clashing)
        self._list(Origin(folder, prefix, is_prefixed=True), self._new_names[-1].values())

    def _free_prefix(self, folder: Path, names: set[str]) -> str:
        own_name = printable(folder_name(folder))
        prefixes = (f"{own_name}-{number}/" if number > 1 else f"{own_name}/" for number in count(1))
        return next(prefix for prefix in prefixes if self._taken.isdisjoint(id_of(prefix + name) for name in names))

    def _list(self, origin: Origin, names: Iterable[str]) -> None:
        if self._origins:  # The first is the origin of every name that is not listed.
            self._numbers_by_id |= dict.fromkeys(map(id_of, names), len(self._origins))
        self._origins.append(origin)
