"""Raw pixels: drawing them, and working out a shape that the record does not state."""

from .common_shape import shared_shapes
from .guess import continues_as, guess_shapes, has_rows, stated_shape, upright_or_sideways
from .shape import RawShape, draw_raw

__all__ = [
    "RawShape",
    "continues_as",
    "draw_raw",
    "guess_shapes",
    "has_rows",
    "shared_shapes",
    "stated_shape",
    "upright_or_sideways",
]
