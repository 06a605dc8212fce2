"""One image of a record: its bytes, the shape of its raw pixels, its size, and drawing it."""

from typing import NamedTuple

from msgspec.structs import replace
from PIL import Image

from ..images.dimensions import dimensions_of
from ..images.limits import ImageError
from ..images.pixels import open_with_pillow
from ..images.probe import probe_image
from ..images.raw import (
    VALUE_BYTES,
    RawShape,
    StatedPixels,
    continues_as,
    draw_raw,
    guess_shape,
    is_drawn_whole,
    upright_or_sideways,
    with_other_channels,
)
from ..images.render import encode, render
from ..layouts.field import text_of
from ..layouts.stored import StoredImage, stored_image
from ..model.geometry import Size
from ..model.image_info import BadImage
from ..model.transform import ResizeOptions
from ..records.example import Features
from .schema import Schema


class ImageHeader(NamedTuple):
    """An image's format, such as jpeg or raw, and its size as it is stored."""

    format: str
    size: Size


class RecordImage:
    """A record's main image, or the one under `key` at position `number`. `stored` has its bytes."""

    __slots__ = ("_expected", "_features", "_pixel_type", "_schema", "stored")

    def __init__(self, schema: Schema, features: Features, key: str | None = None, number: int = 0) -> None:
        self._schema = schema
        self._features = features
        main = schema.image
        key = key or main.image_key
        self._pixel_type = schema.pixel_type if key == main.image_key else None
        self._expected: RawShape | None = None
        feature = features.get(key) if key else None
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
            pixels = self.stated_pixels()
            if pixels and shape.size == len(data) and not self._schema.chosen_shape:
                shape = pixels.shape_to_draw(shape)
            image = draw_raw(data, shape)
            image.thumbnail((max_side or shape.width, max_side or shape.height))
            return image
        info = probe_image(data, decode=False)
        if isinstance(info, BadImage):
            raise ImageError(info.code)
        width, height = info.stored_size
        info = replace(info, width=width, height=height, orientation=1)
        return render(data, info, ResizeOptions().transform(info).for_thumbnail(max_side), background=None)

    def as_file(self) -> bytes:
        """An encoded image byte for byte, and raw pixels as a PNG. Raises ImageError."""
        return encode(self.draw(), "png") if self.stored.form == "raw" else self.stored.data

    def loses_in_drawing(self) -> bool:
        """Whether these are raw pixels that hold more than a grey or RGB image of 8 bits can."""
        shape = self.drawn_shape() if self.stored.form == "raw" else None
        return shape is not None and not is_drawn_whole(self.stored.data, shape)

    def stated_pixels(self) -> StatedPixels | None:
        """Raw pixels with the dimensions that their tensor or their record states, if it does."""
        return self._stated_pixels(self.stored)

    def stated_shape(self) -> RawShape | None:
        """The shape that the tensor or the record states for raw pixels."""
        return self._stated_shape(self.stored)

    def expected_shape(self) -> RawShape | None:
        """The shape that a reader would give raw pixels. It has the channels and the type that the file's others have."""
        self._expected = self._expected or self._expected_shape(self.stored)
        return self._expected

    def drawn_shape(self) -> RawShape | None:
        """The expected shape, unless these pixels plainly have another."""
        data = self.stored.data
        shape = self.expected_shape()
        if self._schema.chosen_shape:
            return shape
        if shape and shape.size == len(data):
            return upright_or_sideways(data, shape) if self._is_guess(shape) else shape
        if explained := self.shape_before_stripping() or self.shape_with_other_channels():
            return explained
        stated = self.stated_shape()
        if stated and (stated.size == len(data) or stated.slices > 1):
            return stated
        return guess_shape(data, self.stored.dtype) or shape

    def shape_with_other_channels(self) -> RawShape | None:
        """The shape of pixels that do not fill the expected one because of their channels, as grey ones among RGB."""
        shape = self.expected_shape()
        stated = self.stated_shape()
        if shape is None or shape.size == len(self.stored.data):
            return None
        if stated and stated.size == len(self.stored.data) and stated.channels == shape.channels:
            return None  # Only their type differs.
        return with_other_channels(self.stored.data, shape)

    def shape_before_stripping(self) -> RawShape | None:
        """The expected shape, if these pixels are too few for it only because they lost their trailing zeros."""
        data = self.stored.data
        shape = self.expected_shape()
        if not (shape and continues_as(data, shape)):
            return None
        # Whole rows short of a mere guess is a lower image, unless a black bar at the top tells of one below.
        row_bytes = shape.size // shape.height
        is_lower = self._is_guess(shape) and len(data) % row_bytes == 0 and data[0] != 0
        return None if is_lower else shape

    def _stated_pixels(self, stored: StoredImage) -> StatedPixels | None:
        if stored.dimensions and (dimensions := dimensions_of(stored.dimensions)):
            return StatedPixels(stored.data, dimensions._replace(channels=dimensions.channels or 1), stored.dtype)
        field = self._schema.shape
        dimensions = field.stated_dimensions(self._features)
        if dimensions is None:
            return None
        named_dtype = text_of(self._features, field.dtype_key) if field.dtype_key else None
        dtype = stored.dtype or (named_dtype if named_dtype in VALUE_BYTES else None)
        return StatedPixels(stored.data, dimensions, dtype)

    def _stated_shape(self, stored: StoredImage) -> RawShape | None:
        pixels = self._stated_pixels(stored)
        return pixels.shape(self._pixel_type) if pixels else None

    def _expected_shape(self, stored: StoredImage) -> RawShape | None:
        schema = self._schema
        if schema.chosen_shape:
            return schema.chosen_shape
        stated = self._stated_shape(stored)
        if stated is None:
            return next(iter(schema.guessed_shapes), None)
        usual = self._pixel_type
        if usual is None or usual == (stated.channels, stated.dtype):
            return stated
        as_usual = stated.with_channels(usual.channels)._replace(dtype=usual.dtype)
        # A type that takes as many bytes, and that the record itself names, is no matter of length.
        return stated if as_usual.size == stated.size == len(stored.data) else as_usual

    def _fills_its_shape(self, stored: StoredImage) -> bool:
        shape = self._expected_shape(stored)
        return shape is not None and shape.size == len(stored.data)

    def _is_guess(self, shape: RawShape) -> bool:
        return not self._schema.chosen_shape and shape in self._schema.guessed_shapes[:1]
