"""Hashes of a sample's labels, by which two samples are compared without keeping either."""

from array import array

from msgspec import msgpack
from msgspec.structs import replace
from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

from .masks import MaskFile, PaintedMask
from .sample import Sample

UNKNOWN_LABELS = 0
_encode = msgpack.Encoder().encode


def _label_images(sample: Sample) -> list[str]:
    """A digest of each label that is an image."""
    digests = []
    if mask := sample.mask:
        digests.append(mask.digest.hex() if isinstance(mask, MaskFile) else xxh3_64_hexdigest(_encode(mask)))
    if sample.target_image and sample.target_image.info:
        digests.append(sample.target_image.info.digest.hex())
    return digests


def label_hash(sample: Sample) -> int:
    """Equal for samples whose labels say the same, in any order."""
    parts = _label_images(sample)
    parts.append(str(sample.plain_label))
    for label in sample.classes:
        parts.append(label.title)
    for box in sample.boxes:
        parts.append(f"{box.xmin:.1f} {box.ymin:.1f} {box.xmax:.1f} {box.ymax:.1f} {box.title}")
    parts.sort()
    return xxh3_64_intdigest("\0".join(parts).encode())


def label_mark(sample: Sample) -> int:
    """Equal for samples whose records get the same labels, but for their class ids.

    Numbers count as a record stores them, so a sample has the mark of the one that is read back. Marks are stored with the
    records, so what goes into one must never change.
    """
    numbers = array("f", sample.target or ())
    boxes = []
    for box in sample.boxes:
        numbers.extend(sample.normalised(box))
        boxes.append((box.title, bool(box.difficult), bool(box.is_crowd), box.mask, box.keypoints))
    classes = [label.title for label in sample.classes]
    if isinstance(sample.mask, PaintedMask):
        places = {label.id: place for place, label in enumerate(sample.classes)}
        shapes = tuple((shape, places.get(value, value)) for shape, value in sample.mask.shapes)
        sample = replace(sample, mask=PaintedMask(shapes))
    return xxh3_64_intdigest(
        _encode((classes, boxes, numbers.tobytes(), sample.text, sample.meta, _label_images(sample)))
    )
