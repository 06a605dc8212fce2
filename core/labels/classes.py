"""Settling each class's name and id."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from ..model.errors import StudioError, UsageError
from ..model.job import Job
from ..model.label_row import Note
from ..model.language import Text, join_texts, tr_lazy
from ..model.problem import Problem
from ..model.sample import Label
from .label_map import read_label_map
from .listing import files_in

_DIGITS = re.compile(r"[0-9]{1,5}")
_MAX_ODD_SHARE = 0.05
_MAX_SUGGESTIONS = 500


def _likely_match(name: str, known: Mapping[str, int]) -> Text:
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    found = process.extractOne(name, list(known), scorer=OSA.distance, processor=str.casefold, score_cutoff=2)
    return tr_lazy("Did you mean “{name}”?", name=found[0]) if found and found[1] < len(name) else ""


class ClassTable:
    """`labels` gives each spelling its final name and id; `refusals` says why the other spellings have none."""

    def __init__(self, job: Job, counts: Counter[str], own_ids: Mapping[str, int], detection: bool) -> None:
        self._job, self._counts = job, counts
        self.labels: dict[str, Label] = {}
        self.refusals: dict[str, Note] = {}
        spellings = [name for name in counts if not self.is_dropped(name)]
        if job.label_map:
            given = self._from_map(read_label_map(Path(job.label_map), counts), spellings, detection)
        else:
            given = dict(own_ids) or self._from_digits(spellings)
        shift = int(detection and 0 in given.values())  # Id 0 is the background to the Object Detection API.
        self.ids: dict[str, int] = {}
        # A class that keeps its name keeps its id, when another is merged into it.
        for name in sorted(given, key=lambda name: self._renamed(name) != name):
            if not self.is_dropped(name):
                self.ids.setdefault(self._renamed(name), given[name] + shift)
        finals = {
            name: self.labels[name].title if name in self.labels else name
            for name in spellings
            if name not in self.refusals
        }
        added = sorted({*map(self._renamed, finals.values())} - set(self.ids))
        added += sorted({*job.relabel.values()} - {*self.ids, *added})  # Last, so that they renumber nothing.
        first_free = max(given.values()) + shift + 1 if given else int(detection)
        self.ids |= {name: first_free + place for place, name in enumerate(added)}
        self._renumber(detection)
        self.labels = {name: self.label(self._renamed(final)) for name, final in finals.items()}

    def label(self, final_name: str) -> Label:
        return Label(final_name, self.ids[final_name])

    def is_dropped(self, name: str) -> bool:
        return name in self._job.drop_classes or self._renamed(name) in self._job.drop_classes

    def _renamed(self, name: str) -> str:
        return self._job.rename_classes.get(name, name)

    def _from_map(self, ids: dict[str, int], spellings: list[str], detection: bool) -> dict[str, int]:
        if detection and ids.get("background") == 0 and "background" not in spellings and len(ids) > 1:
            del ids["background"]
        by_id = {class_id: name for name, class_id in ids.items()}
        renamed = set(map(self._renamed, ids))
        for name in spellings:
            if name in ids or self._renamed(name) in renamed:
                continue
            if _DIGITS.fullmatch(name) and int(name) in by_id and not any(map(_DIGITS.fullmatch, ids)):
                self.labels[name] = Label(by_id[int(name)])
                if self.is_dropped(by_id[int(name)]):
                    self.refusals[name] = "left-out", tr_lazy("The class “{name}” is left out.", name=by_id[int(name)])
                continue
            message = tr_lazy(
                "“{name}” ({count:use|uses}) is not in the label map.", name=name, count=self._counts[name]
            )
            hint = _likely_match(name, ids) if len(self.refusals) < _MAX_SUGGESTIONS else ""
            self.refusals[name] = "class-unknown", join_texts(message, hint)
        return ids

    def _from_digits(self, spellings: list[str]) -> dict[str, int]:
        """Labels that are numbers are their own ids. Empty if they are not."""
        numbers = [name for name in spellings if _DIGITS.fullmatch(name)]
        others = [name for name in spellings if not _DIGITS.fullmatch(name)]
        odd = [name for name in others if self._renamed(name) == name and name not in self._job.class_ids]
        odd_uses, number_uses = (sum(self._counts[name] for name in names) for names in (odd, numbers))
        if not numbers or odd_uses > max(_MAX_ODD_SHARE * number_uses, number_uses >= 5):
            return {}
        for name in odd:
            self.refusals[name] = "class-odd", tr_lazy("“{name}” is no number, unlike the other labels.", name=name)
        spelt: dict[int, list[str]] = defaultdict(list)
        usual_length = Counter(len(name) for name in numbers).most_common(1)[0][0]
        for name in sorted(numbers, key=lambda name: (-self._counts[name], len(name) != usual_length, name)):
            spelt[int(name)].append(name)
        for usual, *rare in spelt.values():
            for name in rare:
                if self._renamed(name) == name:
                    self.refusals[name] = (
                        "class-odd",
                        tr_lazy("“{name}” and “{usual}” would get the same id.", name=name, usual=usual),
                    )
        return {names[0]: class_id for class_id, names in spelt.items()}

    def _renumber(self, detection: bool) -> None:
        wanted = {name: class_id for name, class_id in self._job.class_ids.items() if name in self.ids}
        if detection and 0 in wanted.values():
            raise UsageError(tr_lazy("Detection ids start at 1, because 0 is the background."))
        self.ids = dict(sorted((self.ids | wanted).items(), key=lambda pair: pair[1]))
        owners: dict[int, str] = {}
        for name, class_id in self.ids.items():
            if (owner := owners.setdefault(class_id, name)) != name:
                message = tr_lazy("“{name}” and “{usual}” would get the same id.", name=name, usual=owner)
                raise UsageError(f"{message} {tr_lazy('To merge them, give them one name.')}")

    def unused_options(self) -> Iterator[Problem]:
        """A misspelt class name in an option must not pass unseen."""
        job = self._job
        known = {*self._counts, *self.ids, *job.rename_classes.values()}
        for name in dict.fromkeys([*job.drop_classes, *job.rename_classes, *job.class_ids]):
            if name not in known:
                yield Problem(
                    "wrong-usage",
                    join_texts(tr_lazy("No label has the class “{name}”.", name=name), _likely_match(name, self.ids)),
                )


def disagreeing_label_maps(ids: Mapping[str, int], folders: set[Path], output: Path | None) -> Iterator[Problem]:
    """A model trained with the ids of an older map would be fed wrong classes."""
    maps = [path for folder in sorted(folders) for path in files_in(folder) if path.suffix == ".pbtxt"]
    if output:
        maps += [output / "label_map.pbtxt", output / "classes.txt", *sorted(output.parent.glob("*.pbtxt"))]
    for path in dict.fromkeys(filter(Path.is_file, maps)):
        try:
            theirs = read_label_map(path, ids)
        except StudioError:  # Graphs and pipelines are .pbtxt files too.
            continue
        if name := next((name for name in ids if theirs.get(name, ids[name]) != ids[name]), None):
            message = tr_lazy(
                "It gives “{name}” the id {theirs}; the records get {ours}.",
                name=name,
                theirs=theirs[name],
                ours=ids[name],
            )
            yield Problem("label-map-differs", message, str(path))
