"""Raw pixels: drawing them, and working out a shape that the record does not state."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..model.errors import UsageError
from ..model.job import MAX_PIXELS
from ..model.language import tr

DTYPES = ("uint8", "float32", "float64", "uint16", "int32", "int64")
_USUAL_SIDES = (28, 32, 48, 64, 96, 100, 112, 128, 150, 200, 208, 224, 227, 256, 299, 300, 384, 416, 448, 512, 640)
_MAX_ASPECT = 24
_PROBES = 6000


class RawShape(NamedTuple):
    height: int
    width: int
    channels: int = 3
    dtype: str = "uint8"
    bgr: bool = False
    planar: bool = False  # Channel by channel, as in CIFAR and PyTorch.

    @property
    def size(self) -> int:
        return self.height * self.width * self.channels * np.dtype(self.dtype).itemsize

    def __str__(self) -> str:
        extras = [self.dtype] * (self.dtype != "uint8") + ["bgr"] * self.bgr + ["planar"] * self.planar
        return ",".join([f"{self.height}x{self.width}x{self.channels}", *extras])

    @classmethod
    def parse(cls, text: str) -> "RawShape":
        """HxWxC, optionally followed by a type, "bgr" and "planar", with commas."""
        sides, *extras = text.lower().replace(" ", "").split(",")
        found = re.fullmatch(r"([1-9]\d*)[x×*]([1-9]\d*)(?:[x×*]([134]))?", sides)
        if not found or set(extras) - {*DTYPES, "bgr", "planar"} or int(found[1]) * int(found[2]) > MAX_PIXELS:
            raise UsageError(
                tr("{option} takes {form}, not “{typed}”.", option="--raw-shape", form="HxWxC", typed=text)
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
    return Image.fromarray(
        values[..., 0] if shape.channels == 1 else values[..., 2::-1] if shape.bgr else values[..., :3]
    )


def likely_dtype(samples: Sequence[bytes]) -> str:
    """Bytes of a picture, read as wider numbers, are wild; wider numbers that are pixel values are not."""
    for dtype in ("int64", "int32", "float32", "float64"):
        if any(len(data) % np.dtype(dtype).itemsize for data in samples):
            continue
        with np.errstate(all="ignore"):
            values = np.abs(np.concatenate([np.frombuffer(data, dtype)[:1_000_000] for data in samples]).astype(float))
        values = values[values != 0]
        if len(values) and values.max() <= (65535 if dtype[0] == "f" else 255) and np.median(values) > 1e-4:
            # One flat colour repeats every three bytes, and can pass for any type.
            return dtype if dtype[0] == "i" or len(set(samples[0][:4096])) > 1 else "uint8"
    return "uint8"


def _roughness(values: NDArray[Any], shape: RawShape) -> float:
    """How much neighbours differ. In the right shape they are alike across, down, and through the channels."""
    pixel = 1 if shape.planar else shape.channels
    row = shape.width * pixel
    if len(values) <= row + pixel:
        return math.inf
    places = np.random.RandomState(0).randint(0, len(values) - row - pixel, _PROBES)

    def difference(starts: NDArray[Any], step: int) -> float:
        return float(np.abs(values[starts].astype(np.float32) - values[starts + step]).mean())

    roughness = difference(places, pixel) + 2 * difference(places, row)
    if shape.channels == 1 and shape.width % 3 == 0 and difference(places, 3) < difference(places, 1):
        roughness *= 1.5  # Colour triples, read as grey.
    if shape.channels > 1:
        # A grey picture read as colour has smooth channels, but gets rougher with every byte of distance.
        plane = shape.height * shape.width
        if shape.planar:
            roughness *= (
                0.9 if difference(places % (2 * plane), plane) < 0.7 * difference(places % plane, plane // 2) else 1.2
            )
        elif difference(places - places % pixel + pixel - 1, 1) > 1.3 * difference(places - places % pixel, 1):
            roughness *= 0.7  # Channels of one pixel are closer than the next pixel: a pale colour picture.
    return roughness


def _oddness(shape: RawShape) -> float:
    """A factor above 1 for shapes that people use less."""
    aspect = max(shape.width / shape.height, shape.height / shape.width)
    usual = shape.width == shape.height and shape.width in _USUAL_SIDES
    factor = (
        0.7 if usual else 0.85 if aspect == 1 else 1 + 0.04 * math.log2(aspect) + 0.01 * (shape.height > shape.width)
    )
    return factor * {1: 1.03, 3: 1.0, 4: 1.1}[shape.channels] * (1.05 if shape.planar else 1)


def guess_shapes(samples: Sequence[bytes], dtype: str | None = None) -> list[RawShape]:
    """Shapes for pictures of one length, the likeliest first."""
    dtype = dtype or likely_dtype(samples)
    arrays = [np.frombuffer(data, dtype) for data in samples]
    shapes = []
    for channels in (3, 1, 4):
        pixels, rest = divmod(len(arrays[0]), channels)
        for short in range(2, 0 if rest else math.isqrt(pixels) + 1):
            if pixels % short == 0 and pixels // short <= short * _MAX_ASPECT:
                for height, width in {(short, pixels // short), (pixels // short, short)}:
                    shapes.append(RawShape(height, width, channels, dtype))
                    if channels == 3 and height == width:
                        shapes.append(RawShape(height, width, channels, dtype, planar=True))
    with np.errstate(all="ignore"):
        scores = {shape: sum(_roughness(values, shape) for values in arrays) + 1e-6 for shape in shapes}
    return sorted(shapes, key=lambda shape: (scores[shape] * _oddness(shape), shape))


def continues_as(data: bytes, shape: RawShape) -> bool:
    """Whether bytes that are too few for `shape` are its start, rather than a smaller picture."""
    if not 0 < len(data) < shape.size or not data[-1]:
        return False
    if len(data) >= 0.98 * shape.size or len(data) % np.dtype(shape.dtype).itemsize:
        return True
    values = np.frombuffer(data, shape.dtype)
    return all(
        _roughness(values, shape) <= 1.2 * _roughness(values, own) for own in guess_shapes([data], shape.dtype)[:1]
    )


def usual_length(samples: Sequence[bytes]) -> int | None:
    """The length that all of a file's pictures should have; None if they simply differ in size."""
    lengths = Counter(map(len, samples))
    (commonest, count), longest = lengths.most_common(1)[0], max(lengths)
    if count >= 0.8 * len(samples) and count > 1 and (commonest == longest or longest > 1.02 * commonest):
        return commonest
    if count >= 0.5 * len(samples) and commonest == longest and count > 1:
        return longest
    # Digits on black lose whole rows of zeros, every one of them.
    all_stripped = all(data[-1] for data in samples) and any(length % 3 for length in lengths) and len(lengths) > 1
    sizes = sorted(side * side * channels for side in _USUAL_SIDES for channels in (3, 1))
    square = next((size for size in sizes if longest <= size <= longest * (1.15 if all_stripped else 1.002)), None)
    if all_stripped and square:
        return square
    return (square or longest) if min(lengths) >= 0.98 * longest else None
