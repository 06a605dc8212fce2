"""The shape of raw pixels, and drawing them in it."""

import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ...model.errors import UsageError, wrong_option_value
from ...model.job import MAX_PIXELS
from ...model.language import tr_lazy, typed_or_shown

# The bytes that one value takes, by its type. The commonest type comes first.
VALUE_BYTES = {"uint8": 1, "float32": 4, "float64": 8, "uint16": 2, "int16": 2, "float16": 2, "int32": 4, "int64": 8}
_RGBA_CHANNELS = 4
_FLOAT16_ERROR = 5e-4  # Of a value from 0 to 1.
_FLOAT32_ERROR = 1e-6
_DIMENSIONS = re.compile(r"(?P<height>[1-9]\d*)[x×*](?P<width>[1-9]\d*)(?:[x×*](?P<channels>[134]))?")
_MODIFIER = re.compile("|".join([*VALUE_BYTES, "bgr", "planar", r"slices=[1-9]\d{0,8}", "axis=[0-3]"]))


class RawShape(NamedTuple):
    """How an image lies in bytes that have no header.

    A volume is several such images, its `slices`. `slice_axis` is the place of their axis among the image's three.
    """

    height: int
    width: int
    channels: int = 3
    dtype: str = "uint8"
    bgr: bool = False
    planar: bool = False  # Channel by channel, as in CIFAR and PyTorch.
    slices: int = 1
    slice_axis: int = 0

    @property
    def size(self) -> int:
        """The image's length in bytes."""
        return self.slices * self.height * self.width * self.channels * VALUE_BYTES[self.dtype]

    @property
    def pixel_step(self) -> int:
        """The distance to the pixel on the right, in values."""
        return 1 if self.planar else self.channels

    @property
    def row_step(self) -> int:
        """The distance to the pixel below, in values."""
        return self.width * self.pixel_step

    def with_channels(self, channels: int) -> "RawShape":
        return self._replace(channels=channels, planar=self.planar and channels > 1)

    def __str__(self) -> str:
        parts = [f"{self.height}x{self.width}x{self.channels}"]
        if self.dtype != "uint8":
            parts.append(self.dtype)
        if self.bgr:
            parts.append("bgr")
        if self.planar:
            parts.append("planar")
        if self.slices > 1:
            parts.append(f"slices={self.slices}")
        if self.slice_axis:
            parts.append(f"axis={self.slice_axis}")
        return ",".join(parts)

    @classmethod
    def parse(cls, text: str) -> "RawShape":
        """Read HxWxC, optionally followed by a type, bgr, planar, slices=N and axis=N, with commas. Raises UsageError."""
        dimensions, *modifiers = text.lower().replace(" ", "").split(",")
        match = _DIMENSIONS.fullmatch(dimensions)
        if not match or not all(map(_MODIFIER.fullmatch, modifiers)):
            raise _wrong_shape(text)
        numbers = dict(modifier.split("=") for modifier in modifiers if "=" in modifier)
        shape = cls(
            height=int(match["height"]),
            width=int(match["width"]),
            channels=int(match["channels"] or 1),
            dtype=next((modifier for modifier in modifiers if modifier in VALUE_BYTES), "uint8"),
            bgr="bgr" in modifiers,
            planar="planar" in modifiers,
            slices=int(numbers.get("slices", 1)),
            slice_axis=int(numbers.get("axis", 0)),
        )
        if shape.slices * shape.height * shape.width > MAX_PIXELS:
            raise _wrong_shape(text)
        return shape


def _wrong_shape(text: str) -> UsageError:
    option = typed_or_shown("--raw-shape", tr_lazy("“{title}”", title=tr_lazy("Raw shape")))
    form = typed_or_shown("HxWxC", tr_lazy("a height, a width and channels, such as 227x227x3"))
    return wrong_option_value(option, form, text)


def _scale_to_uint8(values: NDArray[Any]) -> NDArray[np.uint8]:
    """Bring values into 0 to 255. Those that lie there already are kept, except floats from 0 to 1."""
    is_float = values.dtype.kind == "f"
    with np.errstate(all="ignore"):
        values = np.nan_to_num(values.astype(np.float32), posinf=0, neginf=0)
        low = float(values.min())
        high = float(values.max())
        if low < 0 or high > 255:
            spread = (high - low) or 1
            values = (values - low) * (255 / spread)
        elif high <= 1 and is_float:
            values = values * 255
        return values.round().clip(0, 255).astype(np.uint8)


def _middle_slice(data: bytes, shape: RawShape) -> NDArray[Any]:
    """The values of an image, or of a volume's middle slice, with the channels last."""
    padded = data[: shape.size].ljust(shape.size, b"\0")
    sides = [shape.height, shape.width]
    sides.insert(0 if shape.planar else 2, shape.channels)
    sides.insert(shape.slice_axis, shape.slices)
    volume = np.frombuffer(padded, shape.dtype).reshape(sides)
    values: NDArray[Any] = np.moveaxis(volume, shape.slice_axis, 0)[shape.slices // 2]
    return values.transpose(1, 2, 0) if shape.planar else values


def is_drawn_whole(data: bytes, shape: RawShape) -> bool:
    """Whether `draw_raw` keeps all that the pixels say. Floats may be 8-bit values, or those divided by 255."""
    if shape.slices > 1 or len(data) > shape.size:
        return False
    if shape.dtype == "uint8" and shape.channels < _RGBA_CHANNELS:
        return True
    values = _middle_slice(data, shape)
    drawn = _scale_to_uint8(values)
    if shape.channels == _RGBA_CHANNELS and drawn[..., -1].min() < 255:
        return False
    tolerance = _FLOAT16_ERROR if shape.dtype == "float16" else _FLOAT32_ERROR
    return np.array_equal(values, drawn) or np.allclose(values, drawn / 255, rtol=0, atol=tolerance)


def draw_raw(data: bytes, shape: RawShape) -> Image.Image:
    """Raw pixels as a grey or RGB image, and a volume as its middle slice.

    Missing bytes are black, and wider values are scaled to be seen.
    """
    values = _middle_slice(data, shape)
    if shape.dtype != "uint8":
        values = _scale_to_uint8(values)
    if shape.channels == 1:
        return Image.fromarray(values[..., 0])
    return Image.fromarray(values[..., 2::-1] if shape.bgr else values[..., :3])
