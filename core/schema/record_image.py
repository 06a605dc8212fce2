"""One image of a record: its bytes, the shape of its raw pixels, its size, and drawing it."""

import math
from functools import lru_cache
from typing import NamedTuple

from msgspec.structs import replace
from PIL import Image

from ..images.limits import ImageError
from ..images.pixels import open_with_pillow
from ..images.probe import probe_image
from ..images.raw import RawShape, continues_as, draw_raw, guess_shapes, stated_shape, upright_or_sideways
from ..images.render import render
from ..model.image_info import BadImage
from ..model.sample import Size
from ..model.transform import ResizeOptions
from ..records.example import Features
from .schema import Schema
from .stored import StoredImage, stored_image

_MAX_CHANNELS = 4


class ImageHeader(NamedTuple):
    """An image's format, such as jpeg or raw, and its size as it is stored."""

    format: str
    size: Size


@lru_cache(8)
def _guess_shape(data: bytes, dtype: str | None) -> RawShape | None:
    return next(iter(guess_shapes([data], dtype)), None)


def _tensor_shape(stored: StoredImage) -> RawShape | None:
    """None unless the tensor's dimensions are those of one image."""
    sides = [side for side in stored.dimensions if side > 1 or len(stored.dimensions) < 4]
    if len(sides) == 3 and sides[0] in (1, 3) and sides[2] > _MAX_CHANNELS:
        shape = stated_shape(sides[1], sides[2], sides[0], stored.data, stored.dtype)
        return shape and shape._replace(planar=True)
    if len(sides) == 2 or (len(sides) == 3 and sides[2] in (1, 3, 4)):
        return stated_shape(sides[0], sides[1], math.prod(sides[2:]), stored.data, stored.dtype)
    return None


class RecordImage:
    """A record's main image, or the one under `key` at position `number`. `stored` has its bytes."""

    __slots__ = ("_features", "_schema", "stored")

    def __init__(self, schema: Schema, features: Features, key: str | None = None, number: int = 0) -> None:
        self._schema = schema
        self._features = features
        main = schema.image
        key = key or main.image_key
        feature = features.get(key)
        self.stored = stored = stored_image(feature, number)
        if key != main.image_key or feature is None or stored.form == "absent":
            return
        if not main.raw:
            if stored.form != "encoded":  # In a file of image files, this is a broken one.
                self.stored = stored._replace(form="encoded")
        elif feature.kind == "bytes" and (stored.form == "encoded" or stored.wrapper == "base64"):
            # Pixels may happen to begin like an image file, or to be letters.
            plain = StoredImage("raw", feature.values[min(number, len(feature.values) - 1)])
            if self._fills_its_shape(plain) and not (stored.form == "raw" and self._fills_its_shape(stored)):
                self.stored = plain

    def header(self) -> ImageHeader | None:
        """The format and size, found without decoding; None if there are none to read."""
        if self.stored.form == "raw" and (shape := self.drawn_shape()):
            return ImageHeader("raw", (shape.width, shape.height))
        try:
            image = open_with_pillow(self.stored.data)
        except ImageError:
            return None
        return ImageHeader((image.format or "").lower().replace("mpo", "jpeg"), image.size)

    def draw(self, max_side: int | None = None) -> Image.Image:
        """The image as TensorFlow decodes it: not turned upright, and with alpha dropped. Raises ImageError."""
        data = self.stored.data
        if self.stored.form == "raw":
            shape = self.drawn_shape()
            if shape is None:
                raise ImageError("image-not-picture")
            image = draw_raw(data, shape)
            image.thumbnail((max_side or shape.width, max_side or shape.height))
            return image
        info = probe_image(data, decode=False)
        if isinstance(info, BadImage):
            raise ImageError(info.code)
        width, height = info.stored_size
        info = replace(info, width=width, height=height, orientation=1)
        return render(data, info, ResizeOptions().transform(info).for_thumbnail(max_side), background=None)

    def stated_shape(self) -> RawShape | None:
        """The shape that the tensor or the record states for raw pixels."""
        return self._stated_shape(self.stored)

    def expected_shape(self) -> RawShape | None:
        """The shape that a reader would give raw pixels."""
        return self._expected_shape(self.stored)

    def drawn_shape(self) -> RawShape | None:
        """The expected shape, unless these pixels plainly have another."""
        data = self.stored.data
        shape = self._expected_shape(self.stored)
        if self._schema.chosen_shape:
            return shape
        if shape and shape.size == len(data):
            return upright_or_sideways(data, shape) if self._is_guess(shape) else shape
        return self.shape_before_stripping() or _guess_shape(data, self.stored.dtype) or shape

    def shape_before_stripping(self) -> RawShape | None:
        """The expected shape, if these pixels are too few for it only because they lost their trailing zeros."""
        data = self.stored.data
        shape = self._expected_shape(self.stored)
        if not (shape and continues_as(data, shape)):
            return None
        # Whole rows short of a mere guess is a lower image, unless a black bar at the top tells of one below.
        row_bytes = shape.size // shape.height
        is_lower = self._is_guess(shape) and len(data) % row_bytes == 0 and data[0] != 0
        return None if is_lower else shape

    def _stated_shape(self, stored: StoredImage) -> RawShape | None:
        if stored.dimensions and (shape := _tensor_shape(stored)):
            return shape
        field = self._schema.shape
        width, height = field.stated_size(self._features) or (0, 0)
        return stated_shape(height, width, field.stated_channels(self._features), stored.data, stored.dtype)

    def _expected_shape(self, stored: StoredImage) -> RawShape | None:
        schema = self._schema
        return schema.chosen_shape or self._stated_shape(stored) or next(iter(schema.guessed_shapes), None)

    def _fills_its_shape(self, stored: StoredImage) -> bool:
        shape = self._expected_shape(stored)
        return shape is not None and shape.size == len(stored.data)

    def _is_guess(self, shape: RawShape) -> bool:
        return not self._schema.chosen_shape and shape in self._schema.guessed_shapes[:1]
