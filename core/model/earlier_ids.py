"""Giving classes and characters the ids that they have in earlier records."""

from collections.abc import Collection, Iterable, Mapping
from itertools import count

from .edits import ClassEdits
from .errors import UsageError
from .labels import EarlierIds
from .language import tr_lazy


def _inherited(earlier: EarlierIds, names: Collection[str], edits: ClassEdits) -> dict[str, int]:
    """The earlier ids by today's names. A class that has gone stays listed, unless it is left out or merged."""
    ids = {name: class_id for name, class_id in {**earlier.retired, **earlier.classes}.items() if name in names}
    for name, class_id in earlier.classes.items():
        spellings = [name, *(old for old, new in earlier.renamed.items() if new == name)]
        if name in ids or any(map(edits.drops, spellings)):
            continue
        new_names = (edits.renamed.get(spelling, spelling) for spelling in spellings)
        ids.setdefault(next((new for new in new_names if new in names), name), class_id)
    return ids


def with_earlier_ids(
    own: Mapping[str, int], earlier: EarlierIds, edits: ClassEdits, fixed: Collection[str], first_id: int
) -> dict[str, int]:
    """The classes that would get their `own` ids, and those that have gone, with the earlier ids. New classes get the next.

    A `fixed` new class keeps its own id if that has never been used. Raises UsageError.
    """
    ids = _inherited(earlier, own.keys(), edits)
    if min(ids.values(), default=first_id) < first_id:
        message = tr_lazy("The earlier records[[ (--base)]] number their classes from 0, which is the background here.")
        raise UsageError(message)
    used = {*earlier.classes.values(), *earlier.retired.values()}
    new_names = sorted(own.keys() - ids.keys(), key=own.__getitem__)
    chosen = {name: edits.ids[name] for name in new_names if name in edits.ids}
    taken = used | set(edits.ids.values())
    ids |= {name: own[name] for name in new_names if name in fixed and own[name] not in taken} | chosen
    taken |= set(ids.values())
    next_ids = (class_id for class_id in count(max(used) + 1) if class_id not in taken)
    return ids | dict(zip([name for name in new_names if name not in ids], next_ids, strict=False))


def retired_ids(earlier: EarlierIds, classes: Mapping[str, int]) -> dict[str, int]:
    """The earlier classes that are not among these, and whose ids no other has taken over."""
    in_use = set(classes.values())
    known = {**earlier.retired, **earlier.classes}
    return {name: class_id for name, class_id in known.items() if name not in classes and class_id not in in_use}


def grown_charset(earlier: EarlierIds, characters: Iterable[str]) -> dict[str, int]:
    """The earlier characters, and then the new ones in sorted order."""
    new = sorted(set(characters) - earlier.characters.keys())
    return {**earlier.characters, **dict(zip(new, count(max(earlier.characters.values(), default=-1) + 1)))}
