"""The masks and keypoints that are read from a label file, on 64x48 images."""

import numpy as np

from tfrecord_studio.core.images.shapes import rasterise

SIZE = (64, 48)


def rectangle(left, top, right, bottom):
    pixels = np.zeros(SIZE[::-1], np.uint8)
    pixels[top:bottom, left:right] = 1
    return pixels


def outline(left, top, right, bottom):
    return [left, top, right, top, right, bottom, left, bottom]


def masks_of(read):
    """The first sample's, whose labels are in pixels."""
    return [rasterise(box.mask, SIZE) for box in read.samples[0].boxes]


def keypoints_of(read):
    """The first sample's, as (x, y, visibility)."""
    return [[(point.x, point.y, point.visibility) for point in box.keypoints] for box in read.samples[0].boxes]


def skeleton_of(read):
    return read.dataset.labels.details.skeleton
