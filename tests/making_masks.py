"""Small inputs with masks and keypoints, and TensorFlow as the judge of what we store of them."""

import json

import numpy as np
from PIL import Image

from making import encoded, write, write_photos

CLASS_MASK = "image/segmentation/class/encoded"
OBJECT_MASK = "image/object/mask"
JOINTS = ["nose", "left_hand", "right_hand"]


def blocks(width=64, height=48, values=(1, 2)):
    """A mask with no symmetry: the first value at the top left, the second at the bottom right, and 0 between."""
    mask = np.zeros((height, width), np.uint8)
    mask[: height // 2, : width // 4] = values[0]
    mask[3 * height // 4 :, width // 2 :] = values[-1]
    return mask


def mask_png(mask, palette=False):
    image = Image.fromarray(mask)
    if palette:
        image.putpalette(np.random.default_rng(0).bytes(768))
    return encoded(image, "PNG")


def masked(folder, count=3, palette=False):
    """An image folder and a mask folder, whose masks are `blocks`."""
    for number in range(count):
        write(folder / "masks" / f"{number}.png", mask_png(blocks(), palette))
    return write_photos(folder / "images", [f"{number}.jpg" for number in range(count)]), folder / "masks"


def coco_object(left, top, right, bottom, category=1, **fields):
    """An annotation of the first image, whose polygon is its box."""
    return {
        "image_id": 1,
        "category_id": category,
        "bbox": [left, top, right - left, bottom - top],
        "segmentation": [[left, top, right, top, right, bottom, left, bottom]],
        **fields,
    }


def write_coco(path, annotations, names=("0.jpg",), size=(64, 48), classes=("cat", "dog")):
    """A COCO file whose images and classes count from 1. Every class has the JOINTS."""
    images = [{"id": n, "file_name": name, "width": size[0], "height": size[1]} for n, name in enumerate(names, 1)]
    joints = {"keypoints": JOINTS, "skeleton": [[1, 2], [1, 3]]}
    categories = [{"id": n, "name": name, **joints} for n, name in enumerate(classes, 1)]
    numbered = [{"id": n, **annotation} for n, annotation in enumerate(annotations, 1)]
    return write(path, json.dumps({"images": images, "annotations": numbered, "categories": categories}))


def tf_mask(data):
    """A stored mask's rows, decoded as the Model Garden and DeepLab do."""
    import tensorflow as tf

    return tf.io.decode_png(data, channels=1).numpy()[..., 0]


def tf_class_mask(record):
    return tf_mask(record[CLASS_MASK][0])


def tf_object_masks(record):
    return [tf_mask(data) for data in record[OBJECT_MASK]]
