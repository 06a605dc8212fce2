"""Finding the labelled image that a record was made from: by name, by bytes, or by looks."""

from collections import defaultdict
from functools import cached_property
from typing import cast

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..checking.check import CheckOutcome
from ..checking.preview import draw_sample
from ..images.joined_source import images_of
from ..images.limits import ImageError
from ..images.probe import digest_of
from ..images.targets import draw_target
from ..model.comparison import differences
from ..model.image_info import ImageInfo
from ..model.packed import PackedList
from ..model.progress import Progress
from ..model.sample import Sample
from ..model.source_file import TargetImage
from ..recordset.record import Record

Miniature = NDArray[np.float32]  # An image shrunk to a few RGB pixels, by which images are compared.
_DRAWN_SIDE = 256
_MINIATURE_SIDE = 16
_SAME_WITHIN_LEVELS = 8  # Other programs resize and compress differently.
_COPIES_WITHIN_LEVELS = 0.05
_GREY_WEIGHTS = np.array([0.299, 0.587, 0.114], np.float32)


def _miniature(image: Image.Image) -> Miniature:
    return np.asarray(image.convert("RGB").resize((_MINIATURE_SIDE, _MINIATURE_SIDE), Image.Resampling.BOX), np.float32)


def _distances(sources: Miniature, image: Image.Image, maybe_bgr: bool) -> NDArray[np.float32]:
    """How far an image is from each source, in levels of 255. A writer may have made it grey, or stored it as BGR."""
    found = _miniature(image)
    if image.mode == "L":
        return np.asarray(np.abs(sources @ _GREY_WEIGHTS - found[..., 0]).mean(axis=(1, 2)))
    orders = (found, found[..., ::-1]) if maybe_bgr else (found,)
    return np.asarray(np.min([np.abs(sources - order).mean(axis=(1, 2, 3)) for order in orders], axis=0))


class Pairing:
    """Pairs records with labelled images. `ours` says that a manifest vouches for names and for how images are stored."""

    def __init__(self, outcome: CheckOutcome, ours: bool, progress: Progress) -> None:
        checked = outcome.checked
        self._samples = outcome.samples
        # Every sample that is expected has a usable image.
        self._images = cast(PackedList[ImageInfo], checked.images.for_random_access())
        self._image_source = images_of(checked.dataset.labels)
        self._rules = checked.image_check.rules
        self._ours = ours
        self._progress = progress
        self.expected: list[int] = np.flatnonzero(checked.sample_index.written).tolist()
        self._by_name: dict[str, list[int]] = defaultdict(list)
        self._by_base_name: dict[str, list[int]] = defaultdict(list)
        self._by_digest: dict[bytes, list[int]] = defaultdict(list)
        self._paired: set[int] = set()
        for index in self.expected:
            name = self._samples[index].name
            self._by_name[name].append(index)
            self._by_base_name[name.rpartition("/")[2]].append(index)
            self._by_digest[self._images[index].digest].append(index)

    def entry_of(self, record: Record) -> int | None:
        """The index of the sample that a record was made from, if there is one."""
        name = record.name.replace("\\", "/")
        found = self._by_name.get(name) or self._by_base_name.get(name.rpartition("/")[2], [])
        if len(found) != 1 and not self._ours:
            same_image = self._by_digest.get(digest_of(record.image.stored.data)) or self._alike(record)
            found = [index for index in same_image if index in found] or same_image or found

        def unfitness(index: int) -> tuple[bool, bool]:
            return index in self._paired, any(differences(self._samples[index], record.sample, by_id=False))

        if not found:
            return None
        best = min(found, key=unfitness) if len(found) > 1 else found[0]
        self._paired.add(best)
        return best

    def same_image(self, record: Record, index: int) -> bool:
        """Whether a record holds a sample's image. One without an image passes: the audit speaks of that."""
        info = self._images[index]
        if record.image.stored.form == "absent" or digest_of(record.image.stored.data) == info.digest:
            return True
        if self._ours and self._rules.resizing.keeps_bytes(info):
            return False
        image = record.picture(_DRAWN_SIDE)
        if not image:
            return False
        return bool(_distances(self._source(index)[None], image, self._maybe_bgr(record))[0] <= _SAME_WITHIN_LEVELS)

    def same_target(self, record: Record, target: TargetImage) -> bool:
        """Whether a record holds this checked target image."""
        found = record.target_image
        if found is None or target.info is None or target.transform is None:
            return False
        if digest_of(found.stored.data) == target.info.digest:
            return True
        if self._ours and not target.info.flaw and target.transform.changes_nothing:  # It was stored byte for byte.
            return False
        try:
            image = found.draw(_DRAWN_SIDE)
        except ImageError:
            return False
        source = _miniature(draw_target(target, _DRAWN_SIDE))
        return bool(_distances(source[None], image, self._maybe_bgr(record))[0] <= _SAME_WITHIN_LEVELS)

    def _maybe_bgr(self, record: Record) -> bool:
        return record.image.stored.form == "raw" and not self._ours

    def _source(self, index: int) -> Miniature:
        return _miniature(
            draw_sample(self._image_source, Sample(name=self._samples[index].name), self._rules, _DRAWN_SIDE)[0]
        )

    @cached_property
    def _sources(self) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
        """The miniature and the mean green of each expected image."""
        rows = []
        for index in self.expected:
            rows.append(self._source(index).astype(np.uint8))
            self._progress.report("compare", len(rows), len(self.expected))
        miniatures = np.stack(rows)
        return miniatures, miniatures[..., 1].mean(axis=(1, 2), dtype=np.float32)

    def _alike(self, record: Record) -> list[int]:
        """The indices of the samples whose images look most like the record's."""
        image = record.picture(_DRAWN_SIDE) if self.expected else None
        if not image:
            return []
        miniatures, greens = self._sources
        # One number, the same in RGB and BGR, rules out most images cheaply.
        near = np.abs(greens - _miniature(image)[..., 1].mean()) <= _SAME_WITHIN_LEVELS
        positions = np.flatnonzero(near | (image.mode == "L"))
        distances = _distances(miniatures[positions].astype(np.float32), image, self._maybe_bgr(record))
        limit = min(distances.min(initial=255) + _COPIES_WITHIN_LEVELS, _SAME_WITHIN_LEVELS)
        return [self.expected[position] for position in positions[distances <= limit]]
