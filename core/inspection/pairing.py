"""Finding the labelled image that a record was made from: by name, by bytes, or by looks."""

from collections import defaultdict
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..checking.check import Checked
from ..checking.pictures import entry_picture
from ..images.judge import digest_of
from ..images.shaping import Shaping
from ..layouts.parsing import differences
from ..model.dataset import Verdict
from ..model.job import Job
from ..model.watch import Watch
from ..recordset.record import Record

Likeness = NDArray[np.float32]
_DRAWN_SIDE = 256
_LIKENESS_SIDE = 16
_SAME_WITHIN_LEVELS = 8  # Other programs resize and compress differently.
_COPIES_WITHIN_LEVELS = 0.05
_GREY_WEIGHTS = np.array([0.299, 0.587, 0.114], np.float32)


def _likeness(image: Image.Image) -> Likeness:
    return np.asarray(image.convert("RGB").resize((_LIKENESS_SIDE,) * 2, Image.Resampling.BOX), np.float32)


def _distances(sources: Likeness, picture: Image.Image, maybe_bgr: bool) -> NDArray[np.float32]:
    """In levels of 255, for each source. A writer may have made the picture grey, or stored it as OpenCV holds it."""
    found = _likeness(picture)
    if picture.mode == "L":
        return np.asarray(np.abs(sources @ _GREY_WEIGHTS - found[..., 0]).mean(axis=(1, 2)))
    orders = (found, found[..., ::-1]) if maybe_bgr else (found,)
    return np.asarray(np.min([np.abs(sources - order).mean(axis=(1, 2, 3)) for order in orders], axis=0))


class Pairing:
    """`ours` says that a manifest vouches for the names, and for how pictures were stored."""

    def __init__(self, job: Job, checked: Checked, ours: bool, watch: Watch) -> None:
        self._job, self._entries, self._ours, self._watch = job, checked.dataset.entries, ours, watch
        self.expected: list[int] = np.flatnonzero(checked.facts["kept"]).tolist()
        self._by_name: dict[str, list[int]] = defaultdict(list)
        self._by_base_name: dict[str, list[int]] = defaultdict(list)
        self._by_digest: dict[bytes, list[int]] = defaultdict(list)
        self._paired: set[int] = set()
        for index in self.expected:
            entry = self._entries[index]
            self._by_name[entry.sample.name].append(index)
            self._by_base_name[entry.sample.name.rpartition("/")[2]].append(index)
            self._by_digest[(entry.verdict or Verdict()).digest].append(index)

    def entry_of(self, record: Record) -> int | None:
        name = record.sample.name.replace("\\", "/")
        found = self._by_name.get(name) or self._by_base_name.get(name.rpartition("/")[2], [])
        if len(found) != 1 and not self._ours:
            same_picture = self._by_digest.get(digest_of(record.stored.data)) or self._alike(record)
            found = [index for index in same_picture if index in found] or same_picture or found

        def unfitness(index: int) -> tuple[bool, bool]:
            return index in self._paired, any(differences(self._entries[index].result, record.sample, by_id=False))

        if not found:
            return None
        self._paired.add(best := min(found, key=unfitness) if len(found) > 1 else found[0])
        return best

    def same_picture(self, record: Record, index: int) -> bool:
        """A record without a picture passes: the audit speaks of that."""
        verdict = self._entries[index].verdict or Verdict()
        if record.stored.form == "absent" or digest_of(record.stored.data) == verdict.digest:
            return True
        if self._ours and Shaping.of(self._job).keeps_bytes(verdict):
            return False
        if not (picture := record.picture(_DRAWN_SIDE)):
            return False
        return bool(_distances(self._source(index)[None], picture, self._maybe_bgr(record))[0] <= _SAME_WITHIN_LEVELS)

    def _maybe_bgr(self, record: Record) -> bool:
        return record.stored.form == "raw" and not self._ours

    def _source(self, index: int) -> Likeness:
        return _likeness(entry_picture(self._job, self._entries[index], _DRAWN_SIDE)[0])

    @cached_property
    def _sources(self) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
        """The likeness and the mean green of each expected image."""
        rows = []
        for index in self.expected:
            rows.append(self._source(index).astype(np.uint8))
            self._watch.report("compare", len(rows), len(self.expected))
        likenesses = np.stack(rows)
        return likenesses, likenesses[..., 1].mean(axis=(1, 2), dtype=np.float32)

    def _alike(self, record: Record) -> list[int]:
        if not self.expected or not (picture := record.picture(_DRAWN_SIDE)):
            return []
        likenesses, greens = self._sources
        # One number, the same in RGB and BGR, rules out most images cheaply.
        near = np.abs(greens - _likeness(picture)[..., 1].mean()) <= _SAME_WITHIN_LEVELS
        places = np.flatnonzero(near | (picture.mode == "L"))
        distances = _distances(likenesses[places].astype(np.float32), picture, self._maybe_bgr(record))
        limit = min(distances.min(initial=255) + _COPIES_WITHIN_LEVELS, _SAME_WITHIN_LEVELS)
        return [self.expected[place] for place in places[distances <= limit]]
