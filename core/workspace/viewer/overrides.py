"""What the user has said about how to read some records, where the viewer would otherwise guess."""

from pathlib import Path

from msgspec import Struct, field

_MAX_REMEMBERED = 100


class Overrides(Struct):
    """The overrides for one set of records. The fields' names are keys of the settings file, a released format.

    `raw_shape` is written as --raw-shape takes it, `keys` has a feature key for each role, and `label_map` is a path.
    """

    raw_shape: str | None = None
    keys: dict[str, str] = field(default_factory=dict)
    label_map: str | None = None


class RememberedOverrides:
    """The overrides for each path. It changes the dictionary that it is given, which has the newest last."""

    def __init__(self, by_path: dict[str, Overrides]) -> None:
        self._by_path = by_path

    def recall(self, path: Path) -> Overrides:
        """The overrides for a path. A label map that has gone is forgotten."""
        overrides = self._by_path.get(str(path), Overrides())
        if overrides.label_map and not Path(overrides.label_map).is_file():
            overrides.label_map = None
        return overrides

    def remember(self, path: Path, overrides: Overrides) -> None:
        """Store the overrides for a path as the newest, and forget the oldest if there are too many."""
        self.forget(path)
        self._by_path[str(path)] = overrides
        for oldest in list(self._by_path)[:-_MAX_REMEMBERED]:
            del self._by_path[oldest]

    def forget(self, path: Path) -> None:
        self._by_path.pop(str(path), None)
