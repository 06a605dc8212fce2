"""What only shows across samples: copies, leaks, and class names that look alike."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping

import numpy as np

from ..model.language import tr_lazy
from ..model.problem import Problem
from ..model.sample import Sample
from ..model.sample_index import SampleIndex

_MAX_NAMES_COMPARED = 3000
_RARER_BY = 5


def copy_problems(
    sample_index: SampleIndex, sample_at: Callable[[int], Sample], drop: bool, by_split: bool
) -> Iterator[Problem]:
    """With `drop`, the copies are marked as not kept."""
    copies, originals = sample_index.copies()
    conflicts = sample_index["labels"][copies] != sample_index["labels"][originals]
    leaks = (sample_index["split"][copies] != sample_index["split"][originals]) & by_split
    for place in range(len(copies)):
        index, original = int(copies[place]), sample_at(int(originals[place]))
        copy = sample_at(index)
        found = [
            (
                "left-out" if drop else "image-duplicate",
                tr_lazy("It has the same bytes as “{name}”.", name=original.name),
            )
        ]
        if conflicts[place]:
            message = tr_lazy(
                "The same image is “{ours}” here and “{theirs}” as “{name}”.",
                ours=copy.caption,
                theirs=original.caption,
                name=original.name,
            )
            if copy.caption == original.caption:
                message = tr_lazy("The same image has other boxes as “{name}”.", name=original.name)
            found = [*found[: int(drop)], ("duplicate-conflict", message)]
        if leaks[place] and not drop:
            ours, theirs = copy.split or "train", original.split or "train"
            found.append(
                (
                    "split-leak",
                    tr_lazy(
                        "It is in {ours}, and in {theirs} as “{name}”.", ours=ours, theirs=theirs, name=original.name
                    ),
                )
            )
        for code, message in found:
            yield Problem(code, message, copy.file, copy.line, copy.name, index=index)
    if drop:
        sample_index["kept"][copies] = 0


def similar_classes(counts: Mapping[str, int]) -> Iterator[tuple[str, str]]:
    """Pairs (rarer, commoner) that differ by case or punctuation; or by one slip, if one is much rarer or both long."""
    names = sorted(counts, key=lambda name: (-counts[name], name))
    usual: dict[str, str] = {}
    for name in names:
        plain = re.sub(r"\s|_|(?!^)-|\.$", "", unicodedata.normalize("NFKC", name).casefold())
        if len(plain) > 1 and usual.setdefault(plain, name) != name:  # The letters A and a are two classes.
            yield name, usual[plain]
    words = [name for plain, name in usual.items() if len(plain) > 2 and not re.search(r"\d", plain)][
        :_MAX_NAMES_COMPARED
    ]
    if len(words) > 1:
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        distances = process.cdist(words, words, scorer=OSA.distance, processor=str.casefold, score_cutoff=1)
        for rarer, commoner in np.argwhere(np.tril(distances == 1)).tolist():
            rare, common = words[rarer], words[commoner]
            shuffled = sorted(rare.casefold()) == sorted(common.casefold())
            if (
                shuffled
                or len(rare) > 5
                or (counts[rare] * _RARER_BY <= counts[common] and (len(rare) > 3 or counts[rare] < 3))
            ):
                yield rare, common


def class_problems(sample_index: SampleIndex, labelled: list[str]) -> Iterator[Problem]:
    """`labelled` are the classes whose absence from the records would be a surprise."""
    counts = sample_index.class_counts()
    for rare, common in similar_classes({name: count for name, count in counts.items() if count}):
        message = tr_lazy(
            "“{rare}” ({rare_count:,}) looks like “{common}” ({common_count:,}).",
            rare=rare,
            rare_count=counts[rare],
            common=common,
            common_count=counts[common],
        )
        yield Problem("class-similar", message, index=int(sample_index.with_class(rare)[0]))
    if any(counts.values()):
        for name in labelled:
            if not counts.get(name):
                yield Problem("class-vanished", tr_lazy("Nothing of the class “{name}” will be written.", name=name))
