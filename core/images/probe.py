"""Finding out what an image file holds, and wording what is wrong with it."""

from msgspec.structs import replace
from xxhash import xxh3_128_digest

from ..model.files import describe_content
from ..model.image_info import BadImage, ImageInfo, ProbedImage
from ..model.job import MAX_PIXELS
from ..model.language import N_, Text, join_texts, tr_lazy
from . import jpeg, png
from .limits import ImageError, memory_for

digest_of = xxh3_128_digest

_KEPT_HEAD_BYTES = 32
_WEBP_HEADER_BYTES = 4096
_BAD_IMAGE_MESSAGES = {
    "image-missing": N_("The file is gone."),
    "image-unreadable": N_("The file cannot be opened."),
    "image-empty": N_("The file has 0 bytes."),
    "image-not-picture": N_("The file is in no image format that we know."),
    "image-cut": N_("The file ends before the image does."),
    "image-damaged": N_("The image data is damaged, or ends too early."),
    "image-too-large": N_("The image has more than {limit:,} pixels, or the file more than 1 GiB."),
    "image-crashed": N_("Decoding this file ended the worker process twice."),
}
_FLAW_MESSAGES = {
    "cmyk": N_("Converted from CMYK to RGB."),
    "untidy": N_("Encoded again, because the file breaks its format's rules in a harmless way."),
    "deep": N_("Reduced from 16 to 8 bits."),
    "transparent": N_("Transparent parts were flattened on white."),
    "animated": N_("Converted from {format}; only the first frame is kept."),
    "lossless": N_("Converted from {format} to PNG."),
    "lossy": N_("Converted from {format} to JPEG."),
}


def _is_lossy(image_format: str, compression: object, data: bytes) -> bool:
    if image_format == "webp":
        return b"VP8L" not in data[:_WEBP_HEADER_BYTES]  # The chunk that holds lossless data.
    return image_format in ("avif", "heif") or "jpeg" in str(compression)


def _probe_other(data: bytes) -> ImageInfo:
    """Probe a file that is neither a JPEG nor a PNG. Its flaw says how it must be converted. Raises ImageError."""
    from . import pixels

    image = pixels.open_with_pillow(data)
    with memory_for(*image.size):
        pixels.load(image)  # Also in the quick check: these formats have no end marker to trust.
    image_format = (image.format or "").lower()
    if _is_lossy(image_format, image.info.get("compression"), data):
        flaw = "lossy"
    elif getattr(image, "is_animated", False):
        flaw = "animated"
    else:
        flaw = "lossless"
    return ImageInfo(
        format=image_format,
        width=image.width,
        height=image.height,
        orientation=pixels.exif_orientation(image),
        flaw=flaw,
    )


def probe_image(data: bytes, decode: bool = True) -> ProbedImage:
    """What an image file holds. Without `decode`, only the header, checksums and end marker of a JPEG or PNG count."""
    if not data:
        return BadImage("image-empty")
    try:
        if data.startswith(jpeg.SIGNATURE):
            info = jpeg.probe_jpeg(data, decode)
        elif data.startswith(png.SIGNATURE):
            info = png.probe_png(data, decode)
        else:
            info = _probe_other(data)
    except ImageError as error:
        if error.code == "image-not-picture":  # Its head is kept, to say later what it is.
            return BadImage(error.code, data[:_KEPT_HEAD_BYTES].decode("latin-1"))
        return BadImage(error.code)
    if info.orientation > 4:  # Turning it upright swaps the sides.
        info = replace(info, width=info.height, height=info.width)
    return replace(info, file_bytes=len(data), digest=digest_of(data))


def describe_bad_image(image: BadImage) -> Text:
    """Why the file cannot be used."""
    if image.code == "image-not-picture":
        content = describe_content(image.detail.encode("latin-1"))
        if content:
            return tr_lazy("This is {what}, not an image.", what=content)
    message = tr_lazy(_BAD_IMAGE_MESSAGES[image.code], limit=MAX_PIXELS)
    system_reason = image.detail if image.code == "image-unreadable" else None
    return join_texts(message, system_reason)


def describe_flaw(info: ImageInfo) -> Text:
    """What is done to an image that cannot be stored as it is."""
    return tr_lazy(_FLAW_MESSAGES[info.flaw], format=info.format.upper())
