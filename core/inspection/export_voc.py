"""Labels as the readers of Pascal VOC take them."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ..labels.splits import split_of_folders
from ..model.sample import Sample
from ..tasks.boxes import round_pixels
from .export_labels import ExportedLabels, LabelFile

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_USUAL_IMAGE_FOLDERS = ("JPEGImages", "images")


def voc_files(labels: ExportedLabels) -> Iterator[LabelFile]:
    """An XML file for each image, in subfolders like the image's. A user's own images also get a list for each split."""
    image_folder = labels.own_images.folder.name if labels.own_images else "images"
    folders = {posixpath.dirname(sample.name) for sample in labels.samples}
    shared_folders = PurePosixPath(posixpath.commonpath(folders)).parts
    # In a dataset's top folder, annotations/ stands for JPEGImages/.
    is_top_folder = labels.own_images and shared_folders and shared_folders[0] in _USUAL_IMAGE_FOLDERS
    prefix = f"{shared_folders[0]}/" if is_top_folder else ""

    def stem_of(sample: Sample) -> str:
        return labels.label_stem(sample.name).removeprefix(prefix)

    for sample in labels.samples:
        yield LabelFile(f"annotations/{stem_of(sample)}.xml", [_document(sample, image_folder)])
    if not labels.own_images:
        return
    splits = labels.splits()
    folders_look_like_splits = any(split_of_folders(folder.split("/")) for folder in folders)
    if any(splits) or folders_look_like_splits:
        xml_folder = PurePosixPath("annotations", *shared_folders[1 if prefix else 0 :])
        for split in splits:
            lines = (f"{stem_of(sample)}\n" for sample in labels.in_split(split))
            yield LabelFile(str(xml_folder.parent / "ImageSets" / "Main" / f"{split or 'train'}.txt"), lines)


def _document(sample: Sample, image_folder: str) -> str:
    """The Object Detection API's reader requires folder, pose and truncated, so the last two have their defaults."""
    image_path = PurePosixPath(image_folder, sample.name)
    root = _with_children(Element("annotation"), folder=image_path.parent, filename=image_path.name)
    _with_children(SubElement(root, "size"), width=sample.width, height=sample.height, depth=3)
    for box in sample.boxes:
        element = SubElement(root, "object")
        _with_children(element, name=box.title, pose="Unspecified", truncated=0, difficult=1 if box.difficult else 0)
        xmin, ymin, xmax, ymax = map(round_pixels, box.corners)
        _with_children(SubElement(element, "bndbox"), xmin=xmin, ymin=ymin, xmax=xmax, ymax=ymax)
    indent(root)
    return tostring(root, "unicode") + "\n"


def _with_children(parent: Element, **texts: object) -> Element:
    for tag, text in texts.items():
        SubElement(parent, tag).text = _NOT_IN_XML.sub("?", str(text))
    return parent
