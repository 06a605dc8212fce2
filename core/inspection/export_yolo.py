"""Labels as Ultralytics reads them."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle

from ..model.keypoints import Skeleton
from ..model.label_details import LabelDetails
from ..model.masks import Polygons, Rle
from ..model.sample import Box, Sample
from .export_labels import ExportedLabels, LabelFile, all_keypoints
from .export_outline import outline_of

MAX_YOLO_CLASS_ID = 100_000  # Every lower id needs a name too.
YOLO_IMAGE_EXTENSIONS = ("bmp", "jpeg", "jpg", "png", "tif", "tiff", "webp")
# The splits that go under each key of data.yaml.
_SPLITS_BY_KEY = {
    "train": ("train", "training", "trainval"),
    "val": ("val", "valid", "validation", "dev", "eval"),
    "test": ("test", "testing"),
}
_ABOUT_OWN_IMAGES = (
    "No image is in this folder. To train with Ultralytics, link or copy the images to where the lists name them."
)


def held_by_yolo(details: LabelDetails) -> LabelDetails:
    """A line has either a box with keypoints, or a polygon."""
    return LabelDetails(skeleton=details.skeleton) if details.skeleton else LabelDetails(masks=details.masks)


def yolo_files(labels: ExportedLabels) -> Iterator[LabelFile]:
    """A text file for each image, data.yaml and classes.txt. A class's number is its id, counted from 0.

    An export has a folder for each split. A user's own images get a list for each, whose paths lead into our folder:
    beside the images themselves, Ultralytics would find the old labels.
    """
    numbers = {name: class_id - labels.first_id for name, class_id in labels.class_ids.items()}
    for sample in labels.samples:
        lines = [_line(sample, box, numbers[box.title], labels.details) for box in sample.boxes]
        before, _, after = _image_path(labels.label_stem(sample.name)).rpartition("/images/")
        yield LabelFile(f"{before}/labels/{after}.txt", lines)
    places = {}
    for split in sorted(labels.splits(), key=str):
        if labels.own_images:
            places[split] = f"{split or 'train'}.txt"
            yield LabelFile(places[split], (f"{_image_path(sample.name)}\n" for sample in labels.in_split(split)))
        else:
            places[split] = f"images/{split}" if split else "images"
    names = _names_without_gaps(numbers)
    heading = f"# {_ABOUT_OWN_IMAGES}\n" if labels.own_images else ""
    yield LabelFile("data.yaml", [heading, _data_yaml(places, names, labels.details.skeleton)])
    yield LabelFile("classes.txt", [" ".join(name.splitlines()) + "\n" for name in names])


def _image_path(name: str) -> str:
    """An image's path from data.yaml. Ultralytics finds its label file by replacing the last folder called images."""
    path = f"./{name}"
    return path if "/images/" in path else f"./images/{name}"


def _line(sample: Sample, box: Box, class_number: int, details: LabelDetails) -> str:
    if details.masks:
        words = _fractions(sample, _outline(sample, box))
    else:
        left, top, right, bottom = sample.normalised(box)
        centre_and_size = ((left + right) / 2, (top + bottom) / 2, right - left, bottom - top)
        words = [f"{value:.8f}" for value in centre_and_size]
    for point in all_keypoints(box, details.skeleton) if details.skeleton else ():
        words += [*_fractions(sample, (point.x, point.y)), str(point.visibility)]
    return f"{class_number} {' '.join(words)}\n"


def _outline(sample: Sample, box: Box) -> Sequence[float]:
    """Ultralytics takes no box among polygons, so an object without a pixel gets its rectangle."""
    outline = outline_of(box.mask) if isinstance(box.mask, Polygons | Rle) else []
    return outline or Polygons.of_rectangle(box.corners).outlines[0]


def _fractions(sample: Sample, coordinates: Sequence[float]) -> list[str]:
    """x, y, x, y and so on, inside the image. Ultralytics passes over an image with a point outside."""
    return [f"{min(max(0, value / side), 1):.8f}" for value, side in zip(coordinates, cycle(sample.extent))]


def _names_without_gaps(numbers: dict[str, int]) -> list[str]:
    """A name for each number from 0 to the highest, since Ultralytics takes neither a gap nor an empty list."""
    names = [f"class_{number}" for number in range(max(numbers.values(), default=0) + 1)]
    names = [f"{name}_unused" if name in numbers else name for name in names]
    for name, number in numbers.items():
        names[number] = name
    return names


def _data_yaml(places: Mapping[str | None, str], names: list[str], skeleton: Skeleton | None) -> str:
    """`places` has each split's folder or list. There is no `path`, so that they are found from the file itself."""
    import yaml

    places_by_key, comments = _places_by_key(places)
    entries = {key: paths[0] if len(paths) == 1 else list(paths) for key, paths in places_by_key.items()}
    document = yaml.safe_dump({**entries, "nc": len(names), "names": names}, allow_unicode=True, sort_keys=False)
    if skeleton:
        pose = _pose_entries(skeleton, len(names))
        document += yaml.safe_dump(pose, allow_unicode=True, sort_keys=False, default_flow_style=None)
    return "".join(f"# {comment}\n" for comment in comments) + document


def _pose_entries(skeleton: Skeleton, class_count: int) -> dict[str, object]:
    entries: dict[str, object] = {"kpt_shape": [len(skeleton.names), 3]}
    if skeleton.flip:
        entries["flip_idx"] = list(skeleton.flip)
    entries["kpt_names"] = {number: list(skeleton.names) for number in range(class_count)}
    return entries


def _places_by_key(places: Mapping[str | None, str]) -> tuple[dict[str, list[str]], list[str]]:
    """The places under each key, and what a reader should know about them. `train` and `val` are required."""
    by_key = {key: [places[name] for name in names if name in places] for key, names in _SPLITS_BY_KEY.items()}
    others = [place for place in places.values() if not any(place in listed for listed in by_key.values())]
    comments = []
    if len(places) == 1:
        by_key["train"] = list(places.values())
    elif not by_key["train"]:
        by_key["train"] = others
    elif others:
        comments.append(f"Ultralytics has no key for {', '.join(others)}.")
    by_key["val"] = by_key["val"] or by_key["train"] or by_key["test"]
    if by_key["val"] == by_key["train"]:
        comments.append("train and val are the same images, so validation scores will be too good.")
    if not by_key["test"]:
        del by_key["test"]
    return by_key, comments
