"""A sample's masks as one translucent layer to lay over its image, with a legend."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from PIL import Image

from ..images.limits import ImageError
from ..images.masks import class_mask, object_mask
from ..images.shapes import Mask
from ..model.colours import PALETTE, ClassColours, LegendEntry
from ..model.errors import StudioError
from ..model.geometry import Size
from ..model.language import tr
from ..model.masks import BACKGROUND, IGNORE, ClassMask, ObjectMask, PaintedMask, Polygons, StoredMask
from ..model.sample import Sample

# A layer's pixels are places in this table of "#aarrggbb". Edges are opaque, so that neighbours of one class are told apart.
COLOUR_TABLE = (
    "#00000000",
    "#90ffffff",
    "#90000000",
    *(f"#80{colour[1:]}" for colour in PALETTE),
    *(f"#ff{colour[1:]}" for colour in PALETTE),
)
_CLEAR, _LIGHT_STRIPE, _DARK_STRIPE, _FIRST_FILL = range(4)
_FILL_TO_EDGE = len(PALETTE)
# Class 0 stays clear, unless its name says that it is something, such as the sky.
_BACKGROUND_TITLES = ("0", "background", "bg", "背景")
_SIDE_PER_EDGE_PX = 700
_STRIPES_PER_SIDE = 110
_MIN_STRIPE_PX = 2
_MAX_OBJECTS = IGNORE - 1  # Each has a number in one mask.
_MIN_EXACT_SCALE = 0.5


Part = tuple[slice, slice]  # Rows and columns.


class MaskLayer(NamedTuple):
    """`pixels` is None if there is nothing to draw. `hint` says why, if a mask could not be read."""

    pixels: Mask | None = None
    legend: tuple[LegendEntry, ...] = ()
    hint: str = ""


def paint_masks(sample: Sample, size: Size, colours: ClassColours, part: Part = np.s_[:, :]) -> MaskLayer:
    """The class mask, or else the objects' masks, for a part of the sample's image at this size."""
    try:
        values = class_mask(_scaled_for(sample, size), size) if _has_place(sample.mask, sample) else None
        if values is None:
            return MaskLayer(_paint_objects(sample, size, colours, part))
    except (ImageError, StudioError, OSError):  # The check or the audit says what is wrong with it.
        return MaskLayer(hint=tr("Mask cannot be read"))
    return _paint_classes(values[part], sample, colours)


def _has_place(mask: ClassMask | ObjectMask | None, sample: Sample) -> bool:
    """Whether there is a mask, and it is known where on the image it lies. For one that does not fit, it is not."""
    return isinstance(mask, StoredMask) or (mask is not None and sample.transform is not None)


def _scaled_for(sample: Sample, size: Size) -> Sample:
    """The sample with its polygons drawn smaller, if it is shown much smaller. That spares painting a whole photo for each."""
    transform = sample.transform
    if transform is None or not isinstance(sample.mask, PaintedMask):
        return sample
    thumbnail = transform.for_thumbnail(max(size))
    scale = max(thumbnail.scale_x, thumbnail.scale_y)
    polygons = [(shape, value) for shape, value in sample.mask.shapes if isinstance(shape, Polygons)]
    if scale >= _MIN_EXACT_SCALE or len(polygons) < len(sample.mask.shapes):
        return sample

    def scaled(shape: Polygons) -> Polygons:
        return Polygons(tuple(tuple(number * scale for number in outline) for outline in shape.outlines))

    width, height = (max(1, round(side * scale)) for side in transform.source_size)
    mask = PaintedMask(tuple((scaled(shape), value) for shape, value in polygons))
    return replace(sample, mask=mask, transform=replace(thumbnail, source_size=(width, height)))


def _fill_of(colour: str) -> int:
    return _FIRST_FILL + PALETTE.index(colour)


def _edges(values: NDArray[Any]) -> NDArray[np.bool_]:
    """The pixels that lie near one of another value."""
    step = 1 + max(values.shape) // _SIDE_PER_EDGE_PX
    edges = np.zeros(values.shape, np.bool_)
    for lines, edge_lines in ((values, edges), (values.T, edges.T)):
        differs = lines[step:] != lines[:-step]
        edge_lines[step:] |= differs
        edge_lines[:-step] |= differs
    return edges


def _stripes(height: int, width: int) -> Mask:
    """Diagonal stripes, which no class has."""
    stripe_px = max(_MIN_STRIPE_PX, max(height, width) // _STRIPES_PER_SIDE)
    line = np.where(np.arange(height + width - 1) // stripe_px % 2, _DARK_STRIPE, _LIGHT_STRIPE).astype(np.uint8)
    return np.lib.stride_tricks.sliding_window_view(line, width)


def _legend(values: Mask, sample: Sample, colours: ClassColours) -> Iterator[tuple[int, LegendEntry]]:
    """Each value with its entry, also that of a class which is too small to be seen at this size."""
    counts = Image.fromarray(values).histogram()
    present = {value for value, count in enumerate(counts) if count}
    titles = {label.id: label.title for label in sample.classes if label.id in range(len(counts))}
    if not present - {BACKGROUND, IGNORE} <= titles.keys():  # Those classes are the whole image's.
        titles = {}
    for value, count in enumerate(counts):
        title = titles.get(value)
        share = count / values.size
        if not count and title is None:
            continue
        if value == IGNORE and title is None:  # In masks of black and white, it is a class.
            yield value, LegendEntry(tr("Ignored"), share, is_ignored=True)
        elif value == BACKGROUND and (title is None or title.strip("_").lower() in _BACKGROUND_TITLES):
            yield value, LegendEntry(title or tr("Background"), share)
        else:
            yield value, LegendEntry(title or str(value), share, colours.of(title or str(value), value))


def _paint_classes(values: Mask, sample: Sample, colours: ClassColours) -> MaskLayer:
    legend = dict(_legend(values, sample, colours))
    fills = np.full(IGNORE + 1, _CLEAR, np.uint8)
    for value, entry in legend.items():
        if entry.colour:
            fills[value] = _fill_of(entry.colour)
    pixels = fills[values]
    pixels[_edges(values) & (pixels != _CLEAR)] += _FILL_TO_EDGE
    if any(entry.is_ignored for entry in legend.values()):
        np.copyto(pixels, _stripes(*values.shape), where=values == IGNORE)
    return MaskLayer(pixels, tuple(legend.values()))


def _paint_objects(sample: Sample, size: Size, colours: ClassColours, part: Part) -> Mask | None:
    """Later objects cover earlier ones."""
    masked = [(box, box.mask) for box in sample.boxes[:_MAX_OBJECTS] if box.mask and _has_place(box.mask, sample)]
    if not masked:
        return None
    owners = np.zeros(size[::-1], np.uint8)[part]
    shapes = []
    for number, (_, mask) in enumerate(masked, 1):
        if isinstance(mask, StoredMask):
            np.copyto(owners, number, where=object_mask(mask, sample, size)[part].view(np.bool_))
        else:
            shapes.append((mask, number))
    # Painted as one class mask, shapes are turned and resized once, and not one by one.
    painted = replace(sample, mask=PaintedMask(tuple(shapes)) if shapes else None)
    if (numbers := class_mask(_scaled_for(painted, size), size)) is not None:
        np.copyto(owners, numbers[part], where=numbers[part] != IGNORE)
    fills = np.array([_CLEAR, *(_fill_of(colours.of(box.title, box.id)) for box, _ in masked)], np.uint8)
    pixels: Mask = fills[owners]
    pixels[_edges(owners) & (pixels != _CLEAR)] += _FILL_TO_EDGE
    return pixels
