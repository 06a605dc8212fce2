"""Counting the pixels of a mask in a record."""

from PIL import Image

from ..model.masks import StoredMask
from ..model.sample import Sample
from .masks import class_mask


def pixel_counts(mask: StoredMask) -> dict[int, int]:
    """How many pixels have each value that occurs. Raises ImageError."""
    pixels = class_mask(Sample(name="", mask=mask))
    assert pixels is not None
    counts = Image.fromarray(pixels).histogram()  # Several times as fast as NumPy's bincount.
    return {value: count for value, count in enumerate(counts) if count}
