"""How the records of one file are understood: their keys, class names and raw shape."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from PIL import Image

from ..images.judge import judge
from ..images.limits import Fault
from ..images.pixels import open_with_pillow
from ..images.raw import RawShape, continues_as, draw_raw, guess_shapes, likely_dtype, usual_length
from ..images.render import render, shrunk
from ..images.shaping import Shaping
from ..layouts.keys import Keys, recognise_keys
from ..layouts.parsing import stated_size, to_sample, values_of
from ..layouts.stored import Stored, stored_picture
from ..model.job import MAX_PIXELS
from ..model.sample import Sample
from ..records.example import Features

_PICTURES_FOR_A_GUESS = 6


class Hints(NamedTuple):
    """What the user says, over every guess. `keys` maps a role to a key, or to "" for none."""

    keys: Mapping[str, str] = {}
    names: Mapping[int, str] = {}
    raw_shape: RawShape | None = None


@lru_cache(8)
def _own_guess(data: bytes, dtype: str | None) -> RawShape | None:
    return next(iter(guess_shapes([data], dtype)), None)


def _shape_of(sides: Sequence[int], stored: Stored, channels: int | None) -> RawShape | None:
    """The shape with these sides whose length is nearest to the data's, from above if it is short."""
    height, width = sides
    if not 0 < height * width <= MAX_PIXELS:
        return None
    dtypes = [stored.dtype] if stored.dtype else ["uint8", "float32", "float64", "uint16"]
    shapes = [
        RawShape(height, width, count, dtype) for dtype in dtypes for count in ([channels] if channels else (3, 1, 4))
    ]
    if len(exact := [shape for shape in shapes if shape.size == len(stored.data)]) > 1 or (
        exact and exact[0].dtype != "uint8"
    ):
        dtype = stored.dtype or likely_dtype([stored.data])
        if np.dtype(dtype).itemsize == np.dtype(exact[-1].dtype).itemsize:
            return exact[-1]._replace(dtype=dtype)
    return (
        exact[0]
        if exact
        else min(shapes, key=lambda shape: (shape.size < len(stored.data), abs(shape.size - len(stored.data))))
    )


@dataclass(frozen=True)
class View:
    """`candidates` are the shapes, likeliest first, for raw pixels whose record states none."""

    keys: Keys
    names: Mapping[int, str] = field(default_factory=dict)
    candidates: tuple[RawShape, ...] = ()
    chosen_shape: RawShape | None = None

    @classmethod
    def of(cls, records: Sequence[Features], hints: Hints, renamed: Mapping[str, str] | None = None) -> "View":
        keys = replace(recognise_keys(records, renamed), **hints.keys)
        pictures = [stored_picture(features.get(keys.image)) for features in records]
        if "image" in hints.keys:
            keys = replace(keys, raw=any(stored.form == "raw" for stored in pictures))
        view = cls(keys, hints.names, (), hints.raw_shape)
        shapeless = [
            stored for stored, features in zip(pictures, records, strict=True)
            if keys.raw and stored.form == "raw" and not view.stated_shape(features, stored)
        ]  # fmt: skip
        if not shapeless or not (length := usual_length([stored.data for stored in shapeless])):
            return view
        whole = sorted((stored.data for stored in shapeless if len(stored.data) <= length), key=len, reverse=True)
        samples = [data.ljust(length, b"\0") for data in whole[:_PICTURES_FOR_A_GUESS]]
        return cls(keys, hints.names, tuple(guess_shapes(samples, shapeless[0].dtype)[:24]), hints.raw_shape)

    def stated_shape(self, features: Features, stored: Stored) -> RawShape | None:
        sides = (
            [side for side in stored.dimensions if side > 1] if len(stored.dimensions) > 3 else list(stored.dimensions)
        )
        if len(sides) == 3 and sides[0] in (1, 3) and sides[2] > 4:
            shape = _shape_of(sides[1:], stored, sides[0])
            return shape and shape._replace(planar=True)
        if len(sides) == 2 or (len(sides) == 3 and sides[2] in (1, 3, 4)):
            return _shape_of(sides[:2], stored, math.prod(sides[2:]))
        channels = values_of(features, self.keys.channels, "int64") or values_of(features, self.keys.shape, "int64")[2:]
        return _shape_of(
            stated_size(features, self.keys)[::-1], stored, channels[0] if channels[:1] in ([1], [3], [4]) else None
        )

    def expected_shape(self, features: Features, stored: Stored) -> RawShape | None:
        """The shape that a reader would give these pixels."""
        return self.chosen_shape or self.stated_shape(features, stored) or next(iter(self.candidates), None)

    def drawn_shape(self, features: Features, stored: Stored) -> RawShape | None:
        shape = self.expected_shape(features, stored)
        if shape and (self.chosen_shape or shape.size == len(stored.data) or continues_as(stored.data, shape)):
            return shape
        return _own_guess(stored.data, stored.dtype) or shape

    def stored(self, features: Features, key: str | None = None, number: int = 0) -> Stored:
        feature = features.get(key or self.keys.image)
        stored = stored_picture(feature, number)
        if (key or self.keys.image) != self.keys.image or not feature or stored.form == "absent":
            return stored
        if not self.keys.raw:
            return stored._replace(form="encoded")
        # Pixels may happen to begin like a picture file, or to be letters.
        if feature.kind == "bytes" and (stored.form == "encoded" or stored.wrapper == "base64"):
            plain = Stored("raw", feature.values[0])
            if (shape := self.expected_shape(features, plain)) and shape.size == len(plain.data):
                return plain
        return stored

    def measure(self, features: Features, stored: Stored) -> tuple[str | None, int, int]:
        """The picture's format, width and height, from its header; None, 0, 0 if there is none to read."""
        if stored.form == "raw" and (shape := self.drawn_shape(features, stored)):
            return "raw", shape.width, shape.height
        try:
            image = open_with_pillow(stored.data)
        except Fault:
            return None, 0, 0
        return (image.format or "").lower().replace("mpo", "jpeg"), image.width, image.height

    def sample(self, features: Features, size: tuple[int, int] | None = None) -> Sample:
        size = size or self.measure(features, self.stored(features))[1:]
        return to_sample(features, self.keys, self.names, size if size[0] else None)

    def draw(self, features: Features, stored: Stored, max_side: int | None = None) -> Image.Image:
        """As TensorFlow decodes it: not turned upright, and with alpha dropped. Raises Fault."""
        if stored.form == "raw":
            if not (shape := self.drawn_shape(features, stored)):
                raise Fault("image-not-picture")
            image = draw_raw(stored.data, shape)
            image.thumbnail((max_side or shape.width, max_side or shape.height))
            return image
        verdict = judge(stored.data, decode=False)
        if verdict.fault:
            raise Fault(verdict.fault)
        if verdict.orientation > 4:
            verdict = replace(verdict, width=verdict.height, height=verdict.width)
        placement = shrunk(Shaping().place(verdict.width, verdict.height), max_side)
        return render(stored.data, replace(verdict, orientation=1), placement, background=None)
