"""The classes of the records that are rewritten, and what becomes of each."""

from collections.abc import Iterable, Mapping

from ..model.errors import UsageError
from ..model.language import tr_lazy
from ..model.rewriting import Rewriting
from ..model.sample import Label

_MAX_CLASSES_NAMED = 30


class ClassChanges:
    """`found` has each class of the records with its id. A class without a name has its id as its title.

    No class loses its id, unless it is merged into another. `ids` has the named classes as they will be.
    """

    def __init__(self, found: Iterable[Label], options: Rewriting) -> None:
        self._before: dict[str, Label] = {}
        for label in found:
            self._before.setdefault(label.title, label)
        self._dropped = set(map(self._title_for, options.drop_classes))
        self._renamed = {self._title_for(old): new for old, new in options.rename_classes.items()}
        self._after = {
            title: label for title, label in self._before.items() if title not in (*self._dropped, *self._renamed)
        }
        self.merges = False
        for old, new in self._renamed.items():
            if old not in self._dropped:
                self.merges |= new in self._after
                self._after.setdefault(new, _relabelled(self._before[old], new))
        edited_names = {name for edits in options.label_edits.values() for name in edits.values() if name}
        for name in sorted(edited_names - self._before.keys() - self._after.keys()):
            taken = [label.id for label in (*self._before.values(), *self._after.values()) if label.id is not None]
            self._after[name] = _relabelled(Label(None, max(taken) + 1 if taken else None), name)

    @property
    def ids(self) -> dict[str, int]:
        named = {label.name: label.id for label in self._after.values() if label.name and label.id is not None}
        return dict(sorted(named.items(), key=lambda pair: pair[1]))

    def new_labels(self, labels: Iterable[Label], edits: Mapping[int, str | None]) -> list[Label | None]:
        """For a record's labels, each as it will be, or None. `edits` name classes as they are before any renaming."""
        new_labels: list[Label | None] = []
        for place, label in enumerate(labels):
            title = edits.get(place, label.title)
            if title is None or title in self._dropped:
                new_labels.append(None)
            elif title == label.title and title not in self._renamed:
                new_labels.append(label)
            else:
                new_labels.append(self._after[self._renamed.get(title, title)])
        return new_labels

    def _title_for(self, typed: str) -> str:
        """A class can be named by its id too. Raises UsageError."""
        if typed in self._before:
            return typed
        for title, label in self._before.items():
            if str(label.id) == typed:
                return title
        if not self._before:
            raise UsageError(tr_lazy("These records have no classes."))
        listed = ", ".join(list(self._before)[:_MAX_CLASSES_NAMED]) + ", …" * (len(self._before) > _MAX_CLASSES_NAMED)
        raise UsageError(tr_lazy("The records have no class “{name}”, only {classes}.", name=typed, classes=listed))


def _relabelled(label: Label, title: str) -> Label:
    """A class that has only a number can be given another."""
    if label.name is None and label.id is not None and title.isascii() and title.isdigit():
        return Label(None, int(title))
    return Label(title, label.id)
