"""Sample ids, by which edits name their samples.

An id is a 64-bit hash of a sample's key, so it stays the same when the labels are parsed again. The key is the image's
name. Where samples share a name, it also has the split, as in `a.jpg@val`. That of a further source's image starts with
the source's name.
"""

from array import array
from collections.abc import Sequence
from typing import TYPE_CHECKING

from xxhash import xxh3_64_intdigest

if TYPE_CHECKING:  # NumPy is imported late, so that the window opens sooner.
    import numpy as np
    from numpy.typing import ArrayLike, NDArray


def id_of(key: str) -> int:
    return xxh3_64_intdigest(key.encode(errors="surrogatepass"))


def key_with_split(name: str, split: str | None) -> str:
    return f"{name}@{split}" if split else name


def without_repeats(ids: "ArrayLike") -> "NDArray[np.uint64]":
    """The distinct ids, sorted. For a million, this is several times quicker than `np.unique`."""
    import numpy as np

    ordered = np.sort(np.asarray(ids, np.uint64))
    is_first = np.ones(len(ordered), bool)
    is_first[1:] = ordered[1:] != ordered[:-1]
    return ordered[is_first]


class SampleIds:
    """The id of each sample of a label set, and the way back from ids to samples.

    A sample answers to its bare name and to its name with its split. So a bare name means all the samples that share it.
    The unlabelled images follow the samples.
    """

    def __init__(
        self, name_ids: "array[int]", split_ids: "array[int]", aliases: Sequence[tuple[int, int]] = ()
    ) -> None:
        """Both have an id for each sample: of its bare name, and of its name with its split. An alias is an id and an index."""
        import numpy as np

        names = np.asarray(name_ids, np.uint64)
        with_splits = np.asarray(split_ids, np.uint64)
        order = np.argsort(names)
        repeats = names[order[1:]] == names[order[:-1]]
        shares_name = np.zeros(len(names), bool)
        shares_name[order[1:][repeats]] = True
        shares_name[order[:-1][repeats]] = True
        self._own_ids = np.where(shares_name, with_splits, names)

        has_second_id = np.flatnonzero(with_splits != names)
        alias_ids, alias_indices = np.array(aliases, np.uint64).reshape(-1, 2).T
        all_ids = np.concatenate([names, with_splits[has_second_id], alias_ids])
        indices = np.concatenate([np.arange(len(names)), has_second_id, alias_indices.astype(np.intp)])
        order = np.argsort(all_ids)
        self._sorted_ids = all_ids[order]
        self._sorted_indices = indices[order].astype(np.int32)

    def of(self, indices: "ArrayLike") -> "NDArray[np.uint64]":
        """The id of each of these samples."""
        return self._own_ids.take(indices)  # type: ignore[arg-type]

    def all_of(self, indices: "ArrayLike") -> "NDArray[np.uint64]":
        """Every id that one of these samples answers to, sorted."""
        import numpy as np

        chosen = np.zeros(len(self._own_ids), bool)
        chosen[np.asarray(indices)] = True
        return self._sorted_ids[chosen[self._sorted_indices]]

    def find(self, ids: "ArrayLike") -> tuple["NDArray[np.int32]", "NDArray[np.intp]"]:
        """The indices of the samples that answer to `ids`, in their order, and how many answer to each id."""
        import numpy as np

        ids = np.asarray(ids, np.uint64)
        starts = self._sorted_ids.searchsorted(ids, "left")
        counts = self._sorted_ids.searchsorted(ids, "right") - starts
        if counts.max(initial=0) <= 1:
            return self._sorted_indices[starts[counts == 1]], counts
        matches_before = np.cumsum(counts) - counts
        places = np.repeat(starts - matches_before, counts) + np.arange(counts.sum())
        return self._sorted_indices[places], counts
