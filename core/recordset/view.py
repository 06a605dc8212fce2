"""How the records of one file are understood: their keys, class names and raw shape."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from msgspec.structs import replace
from PIL import Image

from ..images.limits import ImageError
from ..images.pixels import open_with_pillow
from ..images.probe import probe_image
from ..images.raw import (
    RawShape,
    continues_as,
    draw_raw,
    guess_shapes,
    shared_shapes,
    stated_shape,
    upright_or_sideways,
)
from ..images.render import render
from ..layouts.keys import Keys, recognise_keys
from ..layouts.parsing import stated_size, to_sample, values_of
from ..layouts.stored import Stored, stored_image
from ..model.image_info import BadImage
from ..model.sample import Sample
from ..model.transform import ResizeOptions
from ..records.example import Features

_MAX_CANDIDATES = 24


class SchemaOverrides(NamedTuple):
    """What the user says, over every guess. `keys` maps a role to a key, or to "" for none."""

    keys: Mapping[str, str] = {}
    names: Mapping[int, str] = {}
    raw_shape: RawShape | None = None


@lru_cache(8)
def _own_guess(data: bytes, dtype: str | None) -> RawShape | None:
    return next(iter(guess_shapes([data], dtype)), None)


def _tensor_shape(stored: Stored) -> RawShape | None:
    """None unless the tensor's dimensions are those of one image."""
    sides = [side for side in stored.dimensions if side > 1 or len(stored.dimensions) < 4]
    if len(sides) == 3 and sides[0] in (1, 3) and sides[2] > 4:
        shape = stated_shape(sides[1], sides[2], sides[0], stored.data, stored.dtype)
        return shape and shape._replace(planar=True)
    if len(sides) == 2 or (len(sides) == 3 and sides[2] in (1, 3, 4)):
        return stated_shape(sides[0], sides[1], math.prod(sides[2:]), stored.data, stored.dtype)
    return None


@dataclass(frozen=True)
class View:
    """`candidates` are the shapes, likeliest first, for raw pixels whose record states none.

    `seen_keys` are all the keys of the file's first records.
    """

    keys: Keys
    names: Mapping[int, str] = field(default_factory=dict)
    candidates: tuple[RawShape, ...] = ()
    chosen_shape: RawShape | None = None
    seen_keys: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, records: Sequence[Features], overrides: SchemaOverrides, renamed: Mapping[str, str] | None = None
    ) -> "View":
        keys, seen = recognise_keys(records, renamed, overrides.keys), tuple(sorted(set().union(*records)))
        view = cls(keys, overrides.names, (), overrides.raw_shape, seen)
        shapeless = [
            stored
            for features in (records if keys.raw else ())
            if (stored := view.stored(features)).form == "raw" and not view.stated_shape(features, stored)
        ]
        shapes = shared_shapes([stored.data for stored in shapeless], shapeless[0].dtype) if shapeless else []
        return cls(keys, overrides.names, tuple(shapes[:_MAX_CANDIDATES]), overrides.raw_shape, seen)

    def stated_shape(self, features: Features, stored: Stored) -> RawShape | None:
        if stored.dimensions and (shape := _tensor_shape(stored)):
            return shape
        width, height = stated_size(features, self.keys)
        stated = values_of(features, self.keys.channels, "int64") or values_of(features, self.keys.shape, "int64")[2:]
        channels = stated[0] if stated and stated[0] in (1, 3, 4) else None
        return stated_shape(height, width, channels, stored.data, stored.dtype)

    def expected_shape(self, features: Features, stored: Stored) -> RawShape | None:
        """The shape that a reader would give these pixels."""
        return self.chosen_shape or self.stated_shape(features, stored) or next(iter(self.candidates), None)

    def drawn_shape(self, features: Features, stored: Stored) -> RawShape | None:
        """The expected shape, unless these pixels plainly have another."""
        shape = self.expected_shape(features, stored)
        if self.chosen_shape:
            return shape
        if shape and shape.size == len(stored.data):
            return upright_or_sideways(stored.data, shape) if self._is_guess(shape) else shape
        return self.stripped_from(features, stored) or _own_guess(stored.data, stored.dtype) or shape

    def stripped_from(self, features: Features, stored: Stored) -> RawShape | None:
        """The expected shape, if these pixels are too few for it only because they lost their trailing zeros."""
        shape, data = self.expected_shape(features, stored), stored.data
        if not (shape and continues_as(data, shape)):
            return None
        # Whole rows short of a mere guess is a lower image, unless a black bar at the top tells of one below.
        is_lower = self._is_guess(shape) and not len(data) % (shape.size // shape.height) and data[0]
        return None if is_lower else shape

    def _is_guess(self, shape: RawShape) -> bool:
        return not self.chosen_shape and shape in self.candidates[:1]

    def stored(self, features: Features, key: str | None = None, number: int = 0) -> Stored:
        key = key or self.keys.image
        stored = stored_image(feature := features.get(key), number)
        if key != self.keys.image or not feature or stored.form == "absent":
            return stored
        if not self.keys.raw:
            return stored if stored.form == "encoded" else stored._replace(form="encoded")
        # Pixels may happen to begin like an image file, or to be letters.
        if feature.kind == "bytes" and (stored.form == "encoded" or stored.wrapper == "base64"):
            plain = Stored("raw", feature.values[min(number, len(feature.values) - 1)])
            if self._fits(features, plain) and not (stored.form == "raw" and self._fits(features, stored)):
                return plain
        return stored

    def _fits(self, features: Features, stored: Stored) -> bool:
        shape = self.expected_shape(features, stored)
        return shape is not None and shape.size == len(stored.data)

    def measure(self, features: Features, stored: Stored) -> tuple[str | None, int, int]:
        """The image's format, width and height, from its header; None, 0, 0 if there is none to read."""
        if stored.form == "raw" and (shape := self.drawn_shape(features, stored)):
            return "raw", shape.width, shape.height
        try:
            image = open_with_pillow(stored.data)
        except ImageError:
            return None, 0, 0
        return (image.format or "").lower().replace("mpo", "jpeg"), image.width, image.height

    def sample(self, features: Features, size: tuple[int, int] | None = None) -> Sample:
        size = size or self.measure(features, self.stored(features))[1:]
        return to_sample(features, self.keys, self.names, size if size[0] else None)

    def draw(self, features: Features, stored: Stored, max_side: int | None = None) -> Image.Image:
        """As TensorFlow decodes it: not turned upright, and with alpha dropped. Raises ImageError."""
        if stored.form == "raw":
            if not (shape := self.drawn_shape(features, stored)):
                raise ImageError("image-not-picture")
            image = draw_raw(stored.data, shape)
            image.thumbnail((max_side or shape.width, max_side or shape.height))
            return image
        info = probe_image(stored.data, decode=False)
        if isinstance(info, BadImage):
            raise ImageError(info.code)
        width, height = info.stored_size
        info = replace(info, width=width, height=height, orientation=1)
        return render(stored.data, info, ResizeOptions().transform(info).for_thumbnail(max_side), background=None)
