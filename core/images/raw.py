"""Raw pixels: drawing them, and working out a shape that the record does not state."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..model.errors import UsageError
from ..model.job import MAX_PIXELS
from ..model.language import tr_lazy
from .texture import NO_EVIDENCE, Texture

_VALUE_BYTES = {"uint8": 1, "float32": 4, "float64": 8, "uint16": 2, "int32": 4, "int64": 8}
DTYPES = tuple(_VALUE_BYTES)
_USUAL_SIDES = (28, 32, 48, 64, 96, 100, 112, 128, 150, 200, 208, 224, 227, 256, 299, 300, 384, 416, 448, 512, 640)
_MAX_ASPECT = 24
_IMAGES_FOR_A_GUESS = 6
_SHORTLIST = 6


class RawShape(NamedTuple):
    height: int
    width: int
    channels: int = 3
    dtype: str = "uint8"
    bgr: bool = False
    planar: bool = False  # Channel by channel, as in CIFAR and PyTorch.

    @property
    def size(self) -> int:
        return self.height * self.width * self.channels * _VALUE_BYTES[self.dtype]

    def __str__(self) -> str:
        extras = [self.dtype] * (self.dtype != "uint8") + ["bgr"] * self.bgr + ["planar"] * self.planar
        return ",".join([f"{self.height}x{self.width}x{self.channels}", *extras])

    @property
    def pixel_step(self) -> int:
        """How many values on the pixel to the right lies."""
        return 1 if self.planar else self.channels

    @property
    def row_step(self) -> int:
        return self.width * self.pixel_step

    @classmethod
    def parse(cls, text: str) -> "RawShape":
        """HxWxC, optionally followed by a type, "bgr" and "planar", with commas."""
        sides, *extras = text.lower().replace(" ", "").split(",")
        found = re.fullmatch(r"([1-9]\d*)[x×*]([1-9]\d*)(?:[x×*]([134]))?", sides)
        if not found or set(extras) - {*DTYPES, "bgr", "planar"} or int(found[1]) * int(found[2]) > MAX_PIXELS:
            raise UsageError(
                tr_lazy("{option} takes {form}, not “{typed}”.", option="--raw-shape", form="HxWxC", typed=text)
            )
        dtype = next((extra for extra in extras if extra in DTYPES), "uint8")
        return cls(int(found[1]), int(found[2]), int(found[3] or 1), dtype, "bgr" in extras, "planar" in extras)


def draw_raw(data: bytes, shape: RawShape) -> Image.Image:
    """Missing bytes are black, and values that are no bytes are scaled to be seen."""
    values: NDArray[Any] = np.frombuffer(data[: shape.size].ljust(shape.size, b"\0"), shape.dtype)
    if shape.dtype != "uint8":
        with np.errstate(all="ignore"):
            values = np.nan_to_num(values.astype(np.float32), posinf=0, neginf=0)
            low, high = float(values.min()), float(values.max())
            if low < 0 or high > 255:
                values = (values - low) * (255 / ((high - low) or 1))
            elif high <= 1 and shape.dtype.startswith("float"):
                values = values * 255
            values = values.round().clip(0, 255).astype(np.uint8)
    if shape.planar:
        values = values.reshape(shape.channels, shape.height, shape.width).transpose(1, 2, 0)
    values = values.reshape(shape.height, shape.width, shape.channels)
    if shape.channels == 1:
        return Image.fromarray(values[..., 0])
    return Image.fromarray(values[..., 2::-1] if shape.bgr else values[..., :3])


def likely_dtype(samples: Sequence[bytes]) -> str:
    """Bytes of an image, read as wider numbers, are wild; wider numbers that are pixel values are not."""
    for dtype in ("int64", "int32", "float32", "float64"):
        if any(len(data) % _VALUE_BYTES[dtype] for data in samples):
            continue
        values = np.concatenate([np.frombuffer(data, dtype) for data in samples])
        with np.errstate(all="ignore"):
            values = np.abs(values[:: len(values) // 20_000 | 1].astype(float))
        values = values[values != 0]
        if not len(values) or not values.max() <= (255 if dtype.startswith("int") else 65535):
            continue
        if dtype.startswith("int"):
            return dtype
        # Half of a float64 is noise, and dark or flat bytes make tiny floats or a single one.
        if np.quantile(values, 0.1) > 1e-4 and np.median(values) < 300 and len(set(samples[0][:65536])) > 2:
            return dtype
    return "uint8"


def _oddness(shape: RawShape) -> float:
    """Decides between shapes where the content cannot."""
    if shape.width == shape.height:
        return 0.7 if shape.width in _USUAL_SIDES else 0.8
    return 1 + 0.05 * abs(math.log2(shape.width / shape.height)) + 0.01 * (shape.height > shape.width)


def _shapes_of(values: int, dtype: str) -> Iterator[RawShape]:
    for channels, planar in ((3, False), (1, False), (4, False), (3, True)):
        pixels, rest = divmod(values, channels)
        for short in range(max(2, math.isqrt(pixels // _MAX_ASPECT)), 0 if rest else math.isqrt(pixels) + 1):
            if pixels % short == 0:
                for height, width in dict.fromkeys([(short, pixels // short), (pixels // short, short)]):
                    yield RawShape(height, width, channels, dtype, planar=planar)


def guess_shapes(samples: Sequence[bytes], dtype: str | None = None) -> list[RawShape]:
    """Shapes for images of one length, the likeliest first: in the right one, each row is like the one above."""
    dtype = dtype or likely_dtype(samples)
    texture = Texture(samples, dtype)
    shapes, doubts = list(_shapes_of(texture.length, dtype)), texture.channel_doubts()
    channels, planar = min(doubts, key=doubts.__getitem__)
    pixel = 1 if planar else channels
    roughness = {row: texture.change(row) for row in {shape.row_step for shape in shapes}}
    for row in sorted(roughness, key=roughness.__getitem__)[:_SHORTLIST]:
        # A short row is smooth too, in an image with wide bands. But edges do not repeat after it.
        roughness[row] *= min(1, texture.dip(row, 2 * pixel, pixel) / NO_EVIDENCE) ** 2
    return sorted(
        shapes, key=lambda one: roughness[one.row_step] * doubts[one.channels, one.planar] ** 5 * _oddness(one)
    )


def stated_shape(height: int, width: int, channels: int | None, data: bytes, dtype: str | None) -> RawShape | None:
    """The shape with these sides whose length is nearest to the data's, from above unless that is barely too long."""
    if not 0 < height * width <= MAX_PIXELS:
        return None
    if not dtype and len(data) == height * width * (channels or 3):
        return RawShape(height, width, channels or 3)
    dtypes, counts = [dtype] if dtype else DTYPES, [channels] if channels else (3, 1, 4)
    shapes = [RawShape(height, width, count, kind) for kind in dtypes for count in counts]
    if len(exact := [shape for shape in shapes if shape.size == len(data)]) > 1:  # As RGBA and grey float32 do.
        likely = likely_dtype([data])
        return next((shape for shape in exact if shape.dtype == likely), exact[0])
    usual = [shape for shape in shapes if shape.dtype == (dtype or "uint8")]
    return (
        exact[0]
        if exact
        else min(usual, key=lambda shape: (1.02 * shape.size < len(data), abs(shape.size - len(data))))
    )


def has_rows(data: bytes, dtype: str | None) -> bool:
    """Whether these bytes are an image in some shape, rather than sound, an embedding or noise."""
    if not (shapes := guess_shapes([data], dtype)):
        return False
    return Texture([data], shapes[0].dtype).lines_up(shapes[0].row_step, shapes[0].pixel_step)


def _clearly_better(data: bytes, other: RawShape, usual: RawShape) -> bool:
    texture = Texture([data], usual.dtype)
    return texture.change(other.row_step) < 0.8 * texture.change(usual.row_step) and texture.lines_up(
        other.row_step, other.pixel_step
    )


def upright_or_sideways(data: bytes, shape: RawShape) -> RawShape:
    """Landscape and portrait photographs have the same length."""
    turned = shape._replace(height=shape.width, width=shape.height)
    return turned if turned != shape and _clearly_better(data, turned, shape) else shape


def continues_as(data: bytes, shape: RawShape) -> bool:
    """Whether bytes that are too few for `shape` are its start without the trailing zeros, and no smaller image."""
    if not 0 < len(data) < shape.size or not data[-1]:
        return False
    if len(data) % _VALUE_BYTES[shape.dtype]:
        return True
    return not any(_clearly_better(data, own, shape) for own in guess_shapes([data], shape.dtype)[:1])


def _were_stripped(samples: Sequence[bytes], shape: RawShape) -> bool:
    short = sorted((data for data in samples if len(data) < shape.size), key=len)[-_IMAGES_FOR_A_GUESS:]
    # Whole rows fewer are more likely images of one width and several heights.
    if not any(len(data) % (shape.size // shape.height) for data in short):
        return False
    padded = Texture([data.ljust(shape.size, b"\0") for data in short], shape.dtype)
    return padded.lines_up(shape.row_step, shape.pixel_step) and all(continues_as(data, shape) for data in short)


def _shapes_by_vote(samples: Sequence[bytes], length: int, dtype: str | None) -> list[RawShape]:
    fullest = sorted((data for data in samples if len(data) <= length), key=len)[-_IMAGES_FOR_A_GUESS:]
    padded = [data.ljust(length, b"\0") for data in fullest]
    shapes = guess_shapes(padded, dtype)
    if shapes and shapes[0].width != shapes[0].height:  # It may be a compromise between landscape and portrait.
        votes = Counter(guess_shapes([data], shapes[0].dtype)[0] for data in padded)
        shapes.sort(key=lambda shape: -votes[shape])
    return shapes


def shared_shapes(samples: Sequence[bytes], dtype: str | None = None) -> list[RawShape]:
    """The shapes that all of a file's images may be meant to have; none if they simply differ in size."""
    lengths = Counter(map(len, samples))
    (commonest, count), longest = lengths.most_common(1)[0], max(lengths)
    usual = _shapes_by_vote(samples, commonest, dtype) if 2 * count > len(samples) else []
    if len(lengths) == 1 or (usual and has_rows(next(data for data in samples if len(data) == commonest), dtype)):
        return usual
    # Digits on black lose rows of zeros, every one of them, so that even the longest is short.
    squares = (side * side * channels for side in _USUAL_SIDES for channels in (3, 1))
    fuller = sorted(size for size in squares if longest <= size < 1.5 * longest)
    for length in [longest, *fuller] if lengths[longest] > 1 else [*fuller, longest]:
        if (shapes := _shapes_by_vote(samples, length, dtype)) and _were_stripped(samples, shapes[0]):
            return shapes
    return usual
