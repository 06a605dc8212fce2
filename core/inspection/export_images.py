"""A record's images as the files of an export."""

from typing import NamedTuple

from PIL import Image

from ..images.mask_files import encode_mask
from ..images.masks import class_mask
from ..images.pixels import decode_with_pillow, open_with_pillow
from ..images.render import encode
from ..model.masks import StoredMask
from ..recordset.record import Record

# By Pillow's name for a format, its extensions, the default first. Any other format is its own extension.
_EXTENSIONS = {
    "JPEG": ("jpg", "jpeg", "jpe", "jfif"),
    "MPO": ("jpg", "jpeg"),
    "TIFF": ("tif", "tiff"),
    "JPEG2000": ("jp2",),
}


class ExportedImage(NamedTuple):
    """An image file's content and extension, and its feature's key. It has no content if only labels are exported.

    `is_reduced` says that the file holds less than the raw pixels from which it was drawn.
    """

    data: bytes
    extension: str
    key: str = ""
    is_reduced: bool = False


def _extensions_of(header: Image.Image) -> tuple[str, ...]:
    image_format = header.format or ""
    return _EXTENSIONS.get(image_format, (image_format.lower(),))


def read_images(
    record: Record, stored_extension: str, allowed_extensions: tuple[str, ...] | None
) -> list[ExportedImage]:
    """The images to which a record's labels apply. Boxes do not fit one of another size. Raises ImageError.

    An image keeps `stored_extension` if that tells the truth. It becomes a PNG if its format has no allowed extension.
    """
    sample = record.sample
    images = []
    for key, number in record.image_slots():
        image = record.image_in((key, number))
        data = image.as_file()
        if not data:
            continue
        header = open_with_pillow(data)
        if sample.boxes and key != record.schema.image.image_key and header.size != sample.size:
            continue
        extensions = _extensions_of(header)
        if allowed_extensions:
            extensions = tuple(extension for extension in extensions if extension in allowed_extensions)
        if not extensions:
            data = encode(decode_with_pillow(data).convert("RGB"), "png")
            extensions = ("png",)
        extension = stored_extension if stored_extension.lower() in extensions else extensions[0]
        images.append(ExportedImage(data=data, extension=extension, key=key, is_reduced=image.loses_in_drawing()))
    return images


def read_label_image(record: Record) -> tuple[str, ExportedImage] | None:
    """A record's class mask or target image, with the name of its folder. Raises ImageError."""
    schema = record.schema
    mask = record.sample.mask
    target = record.target_image
    if schema.class_mask and isinstance(mask, StoredMask):
        pixels = class_mask(record.sample) if mask.raw_size else None
        return "masks", _as_file(mask.data if pixels is None else encode_mask(pixels), schema.class_mask.class_mask_key)
    if schema.target_image and target and target.stored.form != "absent":
        file = _as_file(target.as_file(), schema.target_image.target_image_key)
        return "targets", file._replace(is_reduced=target.loses_in_drawing())
    return None


def _as_file(data: bytes, key: str) -> ExportedImage:
    return ExportedImage(data=data, extension=_extensions_of(open_with_pillow(data))[0], key=key)
