"""A folder of images and label files, and what is read from it in a form that is short to compare."""

import json

from making import write, write_photos
from tfrecord_studio.core import Job, check
from tfrecord_studio.core.checking.label_problems import label_problems
from tfrecord_studio.core.dataset import resolve
from tfrecord_studio.core.labels.parse import parse_labels
from tfrecord_studio.core.model.edits import Edits
from tfrecord_studio.core.model.progress import Progress
from tfrecord_studio.core.model.stage_options import ReadOptions
from tfrecord_studio.core.model.status import Status


def label_of(sample, task):
    if task == "detection":
        return [(box.name, *(round(value, 4) for value in box.corners)) for box in sample.boxes]
    return sample.text if task == "ocr" else "+".join(label.name for label in sample.classes)


class Read:
    """`labels` and `splits` are by image, of those not skipped. `codes` leaves out the unlabelled images."""

    def __init__(self, job):
        labels = parse_labels(ReadOptions.of(job), Progress(), output=job.output)
        self.dataset = dataset = resolve(labels, Edits.of(job))
        self.task, self.classes, self.detected = labels.task, dataset.classes, labels.detected
        self.format = labels.detected.labels.format
        self.samples = [resolved.sample for resolved in dataset if resolved.status is Status.WRITTEN]
        self.labels = {sample.name: label_of(sample, self.task) for sample in self.samples}
        self.splits = {sample.name: sample.split for sample in self.samples}
        self.problems = [problem for problem in label_problems(dataset) if problem.code != "image-unlabelled"]
        self.codes = sorted(problem.code for problem in self.problems)
        self.unused = dict(labels.unused)

    def problem(self, code):
        return next(problem for problem in self.problems if problem.code == code)


class Project:
    def __init__(self, root):
        self.root, self.images = root, root / "images"

    def add(self, files, encoding="utf-8"):
        """Lists and dicts are saved as JSON."""
        for name, content in files.items():
            text = content if isinstance(content, str | bytes) else json.dumps(content, ensure_ascii=False)
            write(self.root / name, text, encoding)
        return self

    def touch(self, *names):
        """Reading labels opens no image, so empty files will do."""
        return self.add(dict.fromkeys(names, b""))

    def job(self, labels, images="images", **options):
        names = [labels] if isinstance(labels, str) else labels
        return Job(self.root / images, [self.root / name for name in names], **options)

    def open(self, labels=(), images="images", **options):
        return Read(self.job(labels, images, **options))

    def read(self, content, name="labels.csv", images=("a.jpg", "b.jpg", "c.jpg"), **options):
        self.touch(*(f"images/{image}" for image in images))
        return self.add({name: content}).open(name, **options)

    def check(self, content, name="labels.csv", images=("a.jpg", "b.jpg", "c.jpg"), **options):
        """With real 64x48 images."""
        write_photos(self.images, images)
        return check(self.add({name: content}).job(name, **options))


def voc(filename, *objects, size=(64, 48)):
    box = "<bndbox><xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax></bndbox>"
    parts = [f"<object><name>{name}</name>{box.format(*corners)}</object>\n" for name, *corners in objects]
    declared = "<size><width>{}</width><height>{}</height></size>".format(*size)
    return f"<annotation>\n<filename>{filename}</filename>{declared}\n{''.join(parts)}</annotation>\n"


def coco(annotations, categories=((1, "cat"),), images=((1, "a.jpg"),)):
    return {
        "images": [{"id": number, "file_name": name, "width": 64, "height": 48} for number, name in images],
        "annotations": [{"image_id": images[0][0], "category_id": categories[0][0]} | one for one in annotations],
        "categories": [{"id": number, "name": name} for number, name in categories],
    }
