"""What the tiles of a grid stand for."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from .browsing import Browsing

if TYPE_CHECKING:  # NumPy is imported late, so that the window opens sooner.
    from ...model.sample_index import Indices, SampleIndex


class Tiles(NamedTuple):
    """The tiles on show. A tile's number is a sample's index, or with `objects_of` a row of that index's `classes`.

    With `are_other`, it counts images that are no samples. `shown` has the numbers in their order, or is None for all.
    """

    shown: Indices | None = None
    objects_of: SampleIndex | None = None
    are_other: bool = False

    @classmethod
    def of(cls, browsing: Browsing, sample_count: int) -> Tiles:
        """What `browsing` lets through. It can lag behind an undo, and then knows samples that have gone."""
        shown = browsing.shown
        sample_index = browsing.shown_index
        if sample_index is None:
            return cls()
        if browsing.shows_objects:
            return cls(shown=shown, objects_of=sample_index)
        if shown is not None and len(sample_index) > sample_count:
            shown = shown[shown < sample_count]
        return cls(shown=shown)

    @property
    def are_samples(self) -> bool:
        return self.objects_of is None and not self.are_other

    def tile_at(self, position: int) -> int:
        return position if self.shown is None else int(self.shown[position])

    def place_of(self, tile: int) -> tuple[int, int | None]:
        """The number of a tile's image and, for an object, its place among that image's boxes."""
        if self.objects_of is None:
            return tile, None
        rows = self.objects_of.classes
        sample = int(rows.samples[tile])
        return sample, tile - rows.rows_of(sample).start

    def box_of(self, tile: int) -> tuple[int, int | None]:
        """As `place_of`, but the classes of the whole image, which other people's records may have too, do not count."""
        sample, place = self.place_of(tile)
        if place is None or self.objects_of is None:
            return sample, None
        rows = self.objects_of.classes.rows_of(sample)
        return sample, tile - (rows.stop - self.objects_of.box_count.item(sample))

    def boxes_of(self, tiles: Indices) -> tuple[Indices, Indices]:
        """For objects: the sample of each, and its place among that sample's boxes."""
        assert self.objects_of is not None
        all_samples = self.objects_of.classes.samples
        samples = all_samples[tiles]
        return samples.astype(tiles.dtype), tiles - all_samples.searchsorted(samples)

    def images_of(self, tiles: Indices) -> Indices:
        """The numbers of these tiles' images, each once."""
        import numpy as np

        if self.objects_of is None:
            return tiles
        return np.flatnonzero(np.bincount(self.objects_of.classes.samples[tiles]))

    def samples_in_order(self) -> Indices | None:
        """The indices of the samples on show. Those of objects ascend. None if they are all, in their own order."""
        return None if self.shown is None else self.images_of(self.shown)

    def filtered_samples(self) -> Indices | None:
        """The indices of the samples on show, in ascending order. None if they are all."""
        import numpy as np

        return None if self.shown is None else np.sort(self.images_of(self.shown))
