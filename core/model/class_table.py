"""The final name and id of each class."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping

from .earlier_ids import with_earlier_ids
from .edits import ClassEdits
from .errors import UsageError
from .label_row import Note
from .labels import LabelClasses
from .language import Text, join_texts, tr_lazy
from .masks import IGNORE
from .problem import Problem
from .sample import Label

_NUMBER = re.compile(r"[0-9]{1,5}")
_MAX_ODD_SHARE = 0.05
_MIN_NUMBERS_FOR_ONE_ODD = 5
_MAX_SUGGESTIONS = 500


def _suggestion(name: str, known: Collection[str]) -> Text | None:
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    found = process.extractOne(name, list(known), scorer=OSA.distance, processor=str.casefold, score_cutoff=2)
    if found and found[1] < len(name):
        return tr_lazy("Did you mean “{name}”?", name=found[0])
    return None


def _same_id(name: str, other: str) -> Text:
    return tr_lazy("“{name}” and “{usual}” would get the same id.", name=name, usual=other)


class ClassTable:
    """What becomes of each class that the labels name, once the edits are applied.

    A *spelling* is a class as the labels spell it. `labels` gives a spelling its final name and id, and `refusals` says why
    it has none. A spelling in neither was dropped. `ids` has every final name, in the order of the ids.

    `edited_labels` is for the spellings in edits, which are never refused; None means dropped. `new_names` are the classes that
    only edits have.
    """

    def __init__(
        self, classes: LabelClasses, edits: ClassEdits, added: Collection[str], edited: Collection[str], first_id: int
    ) -> None:
        """`added` are the final names that samples were relabelled with, and `edited` the spellings in their edits.

        Raises UsageError for ids that cannot be.
        """
        self.refusals: dict[str, Note] = {}
        self.ids: dict[str, int] = {}
        self._classes = classes
        self._edits = edits
        self._first_id = first_id
        self._names_of_numbers: dict[str, str] = {}

        spellings = [name for name in classes.counts if not self._edits.drops(name)]
        if classes.label_map is not None:
            given_ids = self._ids_from_map(dict(classes.label_map), spellings)
        else:
            given_ids = dict(classes.own_ids) or self._ids_from_numbers(spellings)
        self._numbers_are_ids = bool(given_ids) and all(
            _NUMBER.fullmatch(name) and int(name) == class_id for name, class_id in given_ids.items()
        )
        final_names = {
            name: self._renamed(self._names_of_numbers.get(name, name))
            for name in spellings
            if name not in self.refusals
        }
        edited_names = {name: final_names.get(name) or self._edited_name(name) for name in edited}
        self.new_names = self._assign_ids(
            given_ids, self._in_order(final_names), {*added, *filter(None, edited_names.values())}
        )
        if classes.earlier.classes:
            # A label map, or being a number, says what a class's id is to be. Any other id only gives an order.
            fixed = {name for name in self.ids if classes.label_map is not None or _NUMBER.fullmatch(name)}
            fixed &= set(map(self._renamed, given_ids))
            self.ids = with_earlier_ids(self.ids, classes.earlier, edits, fixed, first_id)
        self._apply_chosen_ids()
        self.labels = {name: self.label(final_name) for name, final_name in final_names.items()}
        self.edited_labels = {name: self.label(final) if final else None for name, final in edited_names.items()}

    def label(self, final_name: str) -> Label:
        return Label(final_name, self.ids[final_name])

    def spelling_of(self, final_name: str) -> str:
        """How an edit must spell a class to get this name, and to follow the class when that is renamed again."""
        if final_name in self._classes.counts and self._renamed(final_name) == final_name:
            return final_name
        renamed = (old for old, new in self._edits.renamed.items() if new == final_name and not self._edits.drops(old))
        return next(renamed, final_name)

    @property
    def only_in_edits(self) -> set[str]:
        """The spellings and final names that would be unknown without the edits of single samples."""
        return {name for name in (*self.edited_labels, *self.new_names) if not self._is_in_labels(name)}

    def is_spelling(self, name: str) -> bool:
        """Whether the labels, their list of classes or an edit has a class of this spelling."""
        return name in self.edited_labels or self._is_in_labels(name)

    def _is_in_labels(self, name: str) -> bool:
        classes = self._classes
        return bool(classes.counts.get(name)) or name in classes.own_ids or name in (classes.label_map or ())

    def differing_edited(self, other: "ClassTable") -> set[str]:
        """The spellings in edits that the other table names otherwise, or drops otherwise."""
        ours, theirs = (
            {name: label and label.name for name, label in table.edited_labels.items()} for table in (self, other)
        )
        return {name for name in ours.keys() & theirs.keys() if ours[name] != theirs[name]}

    def differing_spellings(self, other: "ClassTable") -> list[str]:
        """The spellings that the other table names otherwise, or refuses or drops otherwise. Of an id, it counts only
        whether a mask can hold it.
        """

        def outcome(table: ClassTable, spelling: str) -> tuple[str | None, bool] | Note | None:
            label = table.labels.get(spelling)
            return (label.name, (label.id or 0) < IGNORE) if label else table.refusals.get(spelling)

        return [name for name in self._classes.counts if outcome(self, name) != outcome(other, name)]

    def problems(self) -> Iterator[Problem]:
        """Edits that name no class, and label maps nearby whose ids differ."""
        edits = self._edits
        known = {*self._classes.counts, *self.edited_labels, *self.ids, *edits.renamed.values()}
        known |= self._classes.earlier.classes.keys()
        for name in dict.fromkeys([*edits.dropped, *edits.renamed, *edits.ids]):
            if name not in known:
                unknown = tr_lazy("No label has the class “{name}”.", name=name)
                yield Problem("wrong-usage", join_texts(unknown, _suggestion(name, self.ids)))
        yield from self._map_overruled()
        # A model that was trained with the ids of an older map would be fed wrong classes.
        for path, theirs in self._classes.nearby_maps.items():
            for name, class_id in self.ids.items():
                if theirs.get(name, class_id) != class_id:
                    message = tr_lazy(
                        "It gives “{name}” the id {theirs}; the records get {ours}.",
                        name=name,
                        theirs=theirs[name],
                        ours=class_id,
                    )
                    yield Problem("label-map-differs", message, file=path)
                    break

    def _map_overruled(self) -> Iterator[Problem]:
        """The job's own label map yields to earlier records."""
        label_map = self._classes.label_map or {}
        shift = self._first_id if 0 in label_map.values() and "background" not in label_map else 0
        for name in self._classes.earlier.classes.keys() & label_map.keys() & self.ids.keys():
            if label_map[name] + shift != self.ids[name] and name not in self._edits.ids:
                yield Problem("earlier-kept", tr_lazy("The classes keep their earlier ids, and not the label map's."))
                return

    def _renamed(self, name: str) -> str:
        return self._edits.renamed.get(name, name)

    def _edited_name(self, spelling: str) -> str | None:
        """The final name of a class that an edit spells, and no usable label does. None if it is left out."""
        if self._edits.drops(spelling) or self.refusals.get(spelling, ("", ""))[0] == "left-out":
            return None
        name = self._renamed(spelling)
        if not self._edits.is_new_name_of_dropped(name):
            return name
        kept = (other for other in self._classes.counts if not self._edits.drops(other))
        return name if name in map(self._renamed, kept) else None

    def _ids_from_map(self, ids: dict[str, int], spellings: list[str]) -> dict[str, int]:
        """The label map's ids. A spelling that is not in it is refused, unless it is the number of a class there."""
        if self._first_id and ids.get("background") == 0 and "background" not in spellings and len(ids) > 1:
            del ids["background"]
        names_are_numbers = any(map(_NUMBER.fullmatch, ids))
        names_by_id = {} if names_are_numbers else {class_id: name for name, class_id in ids.items()}
        final_names = set(map(self._renamed, ids))
        for spelling in spellings:
            if spelling in ids or self._renamed(spelling) in final_names:
                continue
            name = names_by_id.get(int(spelling)) if _NUMBER.fullmatch(spelling) else None
            if name is None:
                self.refusals[spelling] = ("class-unknown", self._not_in_map(spelling, ids))
            elif self._edits.drops(name):
                self.refusals[spelling] = ("left-out", tr_lazy("The class “{name}” is left out.", name=name))
            else:
                self._names_of_numbers[spelling] = name
        return ids

    def _not_in_map(self, spelling: str, ids: Mapping[str, int]) -> Text:
        count = self._classes.counts[spelling]
        message = tr_lazy("“{name}” ({count:use|uses}) is not in the label map.", name=spelling, count=count)
        if len(self.refusals) >= _MAX_SUGGESTIONS:
            return message
        return join_texts(message, _suggestion(spelling, ids))

    def _ids_from_numbers(self, spellings: list[str]) -> dict[str, int]:
        """Labels that are numbers are their own ids, and a few others among them are refused. Empty if they are not."""
        counts = self._classes.counts
        numbers = [name for name in spellings if _NUMBER.fullmatch(name)]
        words = [name for name in spellings if not _NUMBER.fullmatch(name)]
        odd = [name for name in words if self._renamed(name) == name and name not in self._edits.ids]
        number_uses = sum(counts[name] for name in numbers)
        odd_uses_allowed = max(_MAX_ODD_SHARE * number_uses, 1 if number_uses >= _MIN_NUMBERS_FOR_ONE_ODD else 0)
        if not numbers or sum(counts[name] for name in odd) > odd_uses_allowed:
            return {}
        for name in odd:
            self.refusals[name] = ("class-odd", tr_lazy("“{name}” is no number, unlike the other labels.", name=name))

        # Of 2 and 002, the commoner spelling gets the id.
        common_length = Counter(map(len, numbers)).most_common(1)[0][0]
        spellings_by_id: dict[int, list[str]] = defaultdict(list)
        for name in sorted(numbers, key=lambda name: (-counts[name], len(name) != common_length, name)):
            spellings_by_id[int(name)].append(name)
        for commonest, *rarer in spellings_by_id.values():
            for name in rarer:
                if self._renamed(name) == name:
                    self.refusals[name] = ("class-odd", _same_id(name, commonest))
        return {names[0]: class_id for class_id, names in spellings_by_id.items()}

    def _in_order(self, final_names: Mapping[str, str]) -> list[str]:
        """Sorted, and source by source, so that adding a source renumbers nothing."""
        ordered: dict[str, None] = {}
        for counts in self._classes.by_source or [self._classes.counts]:
            ordered |= dict.fromkeys(sorted(final_names[name] for name in counts if name in final_names))
        return list(ordered)

    def _assign_ids(self, given_ids: Mapping[str, int], final_names: list[str], edited: set[str]) -> list[str]:
        """Returns those of the `edited` names that are new. They come last, so that they renumber nothing."""
        shift = self._first_id if 0 in given_ids.values() else 0
        # A class that keeps its name keeps its id when another is merged into it, so those come first.
        for name in sorted(given_ids, key=lambda name: self._renamed(name) != name):
            if not self._edits.drops(name):
                self.ids.setdefault(self._renamed(name), given_ids[name] + shift)
        label_names = [name for name in final_names if name not in self.ids]
        new_names = sorted(edited.difference(self.ids, label_names))
        next_id = max(given_ids.values()) + shift + 1 if given_ids else self._first_id
        own_numbers = self._own_numbers(new_names, shift, range(next_id, next_id + len(label_names)))
        self.ids |= own_numbers
        # An id that was chosen for a new class is passed over, even if the labels have gained a class since.
        chosen = self._edits.ids
        taken = {chosen[name] for name in new_names if name in chosen} | set(own_numbers.values())
        passed_over = set()
        for names in (label_names, [name for name in new_names if name not in own_numbers]):
            for name in names:
                if name in chosen and chosen[name] in passed_over:  # It has had its turn, and must leave no gap.
                    self.ids[name] = chosen[name]
                    continue
                while next_id in taken and name not in chosen:
                    passed_over.add(next_id)
                    next_id += 1
                self.ids[name] = next_id
                next_id += 1
            taken |= {class_id for name, class_id in chosen.items() if name in self.ids}
        return new_names

    def _own_numbers(self, new_names: list[str], shift: int, reserved: range) -> dict[str, int]:
        """Where labels are their own ids, so is a number that only edits have, unless another class has that id."""
        numbers = filter(_NUMBER.fullmatch, new_names) if self._numbers_are_ids else ()
        chosen = self._edits.ids
        used = {*self.ids.values(), *reserved, *chosen.values()}
        ids = {}
        for name in numbers:
            class_id = int(name) + shift
            is_free = class_id >= self._first_id and class_id not in used and name not in chosen
            if is_free or chosen.get(name) == class_id:
                ids[name] = class_id
                used.add(class_id)
        return ids

    def _apply_chosen_ids(self) -> None:
        chosen = {name: class_id for name, class_id in self._edits.ids.items() if name in self.ids}
        if any(class_id < self._first_id for class_id in chosen.values()):
            raise UsageError(tr_lazy("Detection ids start at 1, because 0 is the background."))
        self.ids = dict(sorted((self.ids | chosen).items(), key=lambda pair: pair[1]))
        names_by_id: dict[int, str] = {}
        for name, class_id in self.ids.items():
            first_name = names_by_id.setdefault(class_id, name)
            if first_name != name:
                raise UsageError(join_texts(_same_id(name, first_name), tr_lazy("To merge them, give them one name.")))
