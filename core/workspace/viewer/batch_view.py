"""A batch of arrays from TensorFlow, as samples and images again."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from PIL import Image

from ...model.keypoints import Keypoint, Skeleton
from ...model.language import Text, tr
from ...model.masks import BACKGROUND, IGNORE, StoredMask
from ...model.sample import Box, Label, Sample

# The values of black and of white after each normalization. A standardised image has its own.
_VALUE_RANGES = {None: (0, 255), "unit": (0, 1), "centered": (-0.5, 0.5)}


def _stored_mask(pixels: NDArray[np.uint8]) -> StoredMask:
    height, width = pixels.shape[:2]
    return StoredMask(pixels.tobytes(), (width, height))


def _keypoints(points: NDArray[Any], visibilities: NDArray[Any]) -> tuple[Keypoint, ...]:
    rows = zip(points.tolist(), visibilities.tolist(), strict=True)
    return tuple(Keypoint(x, y, visibility) for (y, x), visibility in rows)


@dataclass(frozen=True, eq=False)
class BatchView:
    """What a model would get. Threads may draw from it.

    `target` is one array, arrays by name for detection, or None if the images come alone. Unless it `has_classes`, its
    numbers are values or the pixels of a second image.
    """

    images: NDArray[Any]
    target: NDArray[Any] | dict[str, NDArray[Any]] | None
    normalize: str | None
    class_names: Mapping[int, str]
    has_classes: bool = True
    skeleton: Skeleton | None = None
    warning: Text | None = None

    @property
    def size(self) -> int:
        """The number of samples."""
        return len(self.images)

    def describe(self) -> str:
        """A line with the shape and type of each array, and one with the warning if there is one."""
        images = self.images
        parts = [
            tr(
                "images {shape} {dtype}, from {low:.3g} to {high:.3g}",
                shape=images.shape,
                dtype=images.dtype,
                low=float(images.min()),
                high=float(images.max()),
            )
        ]
        arrays = self.target if isinstance(self.target, dict) else {"target": self.target}
        for name, array in arrays.items():
            if array is not None:
                dtype = "string" if array.dtype == object else array.dtype
                parts.append(f"{name} {array.shape} {dtype}")
        shapes = "  ·  ".join(parts)
        return f"{shapes}\n{self.warning}" if self.warning else shapes

    def draw(self, index: int, max_side: int) -> Image.Image:
        """An image of the batch, with its normalization undone."""
        return self._draw(self.images[index], max_side)

    def draw_target(self, index: int, max_side: int) -> Image.Image | None:
        """The same for the second image of a pair; None if the target is something else."""
        if isinstance(self.target, np.ndarray) and self.target.ndim == self.images.ndim and not self.has_classes:
            return self._draw(self.target[index], max_side)
        return None

    def sample(self, index: int) -> Sample:
        """The labels that the target holds for an image."""
        if self.target is None:
            return Sample(name="")
        if isinstance(self.target, dict):
            arrays = {name: array[index] for name, array in self.target.items()}
            return Sample(name="", boxes=self._boxes(arrays), fractions=True)
        value = self.target[index]
        if isinstance(value, bytes):
            return Sample(name="", text=value.decode(errors="replace"))
        if self.target.ndim == self.images.ndim:
            return self._masked_sample(value) if self.has_classes else Sample(name="")
        if not self.has_classes:
            return Sample(name="", target=tuple(np.ravel(value).tolist()) or None)
        is_multi_hot = np.ndim(value) > 0
        class_ids = np.flatnonzero(value).tolist() if is_multi_hot else [int(value)]
        return Sample(name="", classes=self._labels(class_id for class_id in class_ids if class_id >= 0))

    def _draw(self, array: NDArray[Any], max_side: int) -> Image.Image:
        values = array.astype(np.float32)
        black, white = _VALUE_RANGES.get(self.normalize) or (values.min(), values.max())
        scale = 255 / ((white - black) or 1)
        pixels = ((values - black) * scale).clip(0, 255).astype(np.uint8)
        is_grey = pixels.shape[-1] == 1
        image = Image.fromarray(pixels[..., 0] if is_grey else pixels[..., :3])
        image.thumbnail((max_side, max_side))
        return image

    def _labels(self, class_ids: Iterable[int]) -> tuple[Label, ...]:
        return tuple(Label(self.class_names.get(class_id), class_id) for class_id in class_ids)

    def _masked_sample(self, mask: NDArray[np.uint8]) -> Sample:
        """The background and the ignored pixels are classes only where they have names."""
        values = np.unique(mask).tolist()
        class_ids = [value for value in values if value in self.class_names or value not in (BACKGROUND, IGNORE)]
        return Sample(name="", mask=_stored_mask(mask), classes=self._labels(class_ids))

    def _boxes(self, arrays: dict[str, NDArray[Any]]) -> tuple[Box, ...]:
        boxes = []
        rows = zip(arrays["boxes"].tolist(), arrays["classes"].tolist(), strict=False)
        for number, ((ymin, xmin, ymax, xmax), class_id) in enumerate(rows):
            if xmax <= xmin:  # It only pads the batch.
                continue
            box = Box(xmin=xmin, ymin=ymin, xmax=xmax, ymax=ymax, name=self.class_names.get(class_id), id=class_id)
            if "masks" in arrays:
                box = replace(box, mask=_stored_mask(arrays["masks"][number]))
            if "keypoints" in arrays:
                box = replace(box, keypoints=_keypoints(arrays["keypoints"][number], arrays["visibility"][number]))
            boxes.append(box)
        return tuple(boxes)
