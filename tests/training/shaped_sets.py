"""Tiny sets with masks, keypoints, values and target images, whose images show what their labels say."""

import numpy as np
from making_masks import coco_object, mask_png, write_coco
from PIL import Image

from making import encoded, write
from tfrecord_studio.core import Job, convert

SIZES = [(40, 32), (48, 24), (32, 40)]  # Width, height.
LEVEL = 100  # An image's red is its mask times this.
# Left, top, right and bottom of each class's object. The first image has none, and the second only the first.
OBJECTS = {1: (2, 2, 12, 10), 2: (18, 12, 30, 22)}


def png(pixels):
    return encoded(Image.fromarray(pixels), "PNG")


def classes_of(number):
    return list(OBJECTS)[:number]


def mask_of(number):
    width, height = SIZES[number % 3]
    mask = np.zeros((height, width), np.uint8)
    for class_id in classes_of(number):
        left, top, right, bottom = OBJECTS[class_id]
        mask[top:bottom, left:right] = class_id
    return mask


def joints_of(class_id):
    """The x, y and visibility of the nose, the left hand and the right hand. The second class has no nose."""
    left, top, right, bottom = OBJECTS[class_id]
    nose = (left + 4.5, top + 0.5, 2) if class_id == 1 else (0, 0, 0)
    return [nose, (right - 0.5, bottom - 0.5, 2), (left + 0.5, bottom - 2.5, 1)]


def image_of(number):
    """Green is 60 at a nose, 120 at a left hand and 180 at a right hand."""
    mask = mask_of(number)
    pixels = np.dstack([mask * LEVEL, np.zeros_like(mask), np.full_like(mask, 50)])
    for class_id in classes_of(number):
        for place, (x, y, visibility) in enumerate(joints_of(class_id), 1):
            if visibility:
                pixels[int(y), int(x), 1] = 60 * place
    return pixels


def enlarged(pixels):
    return pixels.repeat(2, 0).repeat(2, 1)


def _coco(folder):
    annotations = [
        coco_object(*OBJECTS[class_id], class_id, image_id=number + 1, keypoints=[*sum(joints_of(class_id), ())])
        for number in range(3)
        for class_id in classes_of(number)
    ]
    return write_coco(folder / "coco.json", annotations, [f"{number}.png" for number in range(3)], size=(0, 0))


def _folder_of(make):
    def write_files(folder):
        for number in range(3):
            write(folder / "targets" / f"{number}.png", make(number))
        return folder / "targets"

    return write_files


def _values(folder):
    return write(folder / "values.csv", "filename,a,b,site\n0.png,0.5,-1,x\n1.png,1.5,-2,\n2.png,2.5,-3,y\n")


# Each writes the labels, and has the options that they are converted with.
SHAPED = {
    "class masks": (_folder_of(lambda number: mask_png(mask_of(number), palette=True)), {"task": "segmentation"}),
    "painted masks": (_coco, {"task": "segmentation"}),
    "objects": (_coco, {"masks": True, "keypoints": True}),
    "pairs": (_folder_of(lambda number: png(enlarged(image_of(number)))), {"task": "pairs"}),
    "values": (_values, {"target_columns": ["a", "b"], "keep_columns": ["site"]}),
    "unlabelled": (lambda folder: None, {"task": "unlabelled"}),
}


def convert_shaped(folder, name):
    for number in range(3):
        write(folder / "images" / f"{number}.png", png(image_of(number)))
    write_labels, options = SHAPED[name]
    convert(Job(folder / "images", write_labels(folder), folder / "records", shuffle=False, **options))
    return folder / "records"
