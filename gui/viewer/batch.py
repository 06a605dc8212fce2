"""A batch of arrays from TensorFlow as cards, and as a line about their shapes."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...core.model.language import tr
from ...core.model.sample import Box, Label, Sample
from ..widgets.thumbnails import Thumbnail, ThumbnailSource, to_qimage


def describe_batch(images: Any, target: Any) -> str:
    arrays = target if isinstance(target, dict) else {"target": target}
    parts = [
        tr(
            "images {shape} {dtype}, from {low:.3g} to {high:.3g}",
            shape=images.shape,
            dtype=images.dtype,
            low=float(images.min()),
            high=float(images.max()),
        )
    ]
    parts += [
        f"{name} {array.shape} {'string' if array.dtype == object else array.dtype}" for name, array in arrays.items()
    ]
    return "  ·  ".join(parts)


def _sample(target: Any, place: int, names: Mapping[int, str]) -> Sample:
    if isinstance(target, dict):
        pairs = zip(target["boxes"][place].tolist(), target["classes"][place].tolist(), strict=False)
        boxes = (
            Box(xmin=left, ymin=top, xmax=right, ymax=bottom, name=names.get(number), id=number)
            for (top, left, bottom, right), number in pairs
            if right > left
        )
        return Sample(name="", boxes=tuple(boxes), fractions=True)
    if isinstance(value := target[place], bytes):
        return Sample(name="", text=value.decode(errors="replace"))
    ids = np.flatnonzero(value).tolist() if np.ndim(value) else [int(value)]
    return Sample(name="", classes=tuple(Label(names.get(number), number) for number in ids if number >= 0))


def batch_thumbnails(images: Any, target: Any, normalize: str | None, names: Mapping[int, str]) -> ThumbnailSource:
    def thumbnail(place: int, side: int) -> Thumbnail:
        from PIL import Image

        values = images[place].astype(np.float32)
        low, high = {"unit": (0, 1), "centered": (-0.5, 0.5), None: (0, 255)}.get(
            normalize, (values.min(), values.max())
        )
        pixels = ((values - low) * (255 / ((high - low) or 1))).clip(0, 255).astype(np.uint8)
        image = Image.fromarray(pixels[..., 0] if pixels.shape[-1] == 1 else pixels[..., :3])
        image.thumbnail((side, side))
        return Thumbnail(_sample(target, place, names), to_qimage(image))

    return ThumbnailSource(len(images), thumbnail)
