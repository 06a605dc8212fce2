"""The verdict on an image file's bytes."""

from msgspec.structs import replace
from xxhash import xxh3_128_digest

from ..model.files import describe_content
from ..model.image_info import BadImage, ImageInfo, ProbedImage
from ..model.job import MAX_PIXELS
from ..model.language import N_, Text, join_texts, tr_lazy
from . import jpeg, png
from .limits import ImageError, memory_for

digest_of = xxh3_128_digest

_FAULTS = {
    "image-missing": N_("The file is gone."),
    "image-unreadable": N_("The file cannot be opened."),
    "image-empty": N_("The file has 0 bytes."),
    "image-not-picture": N_("The file is in no image format that we know."),
    "image-cut": N_("The file ends before the image does."),
    "image-damaged": N_("The image data is damaged, or ends too early."),
    "image-too-large": N_("The image has more than {limit:,} pixels, or the file more than 1 GiB."),
    "image-crashed": N_("Decoding this file ended the worker process twice."),
}
_FLAWS = {
    "cmyk": N_("Converted from CMYK to RGB."),
    "untidy": N_("Encoded again, because the file breaks its format's rules in a harmless way."),
    "deep": N_("Reduced from 16 to 8 bits."),
    "transparent": N_("Transparent parts were flattened on white."),
    "animated": N_("Converted from {format}; only the first frame is kept."),
    "lossless": N_("Converted from {format} to PNG."),
    "lossy": N_("Converted from {format} to JPEG."),
}


def _probe_other(data: bytes) -> ImageInfo:
    from . import pixels

    image = pixels.open_with_pillow(data)
    with memory_for(*image.size):
        pixels.load(image)  # Also in the quick check: these formats have no end marker to trust.
    kind = (image.format or "").lower()
    lossy = kind in ("avif", "heif") or "jpeg" in str(image.info.get("compression"))
    lossy = lossy or (kind == "webp" and b"VP8L" not in data[:4096])
    flaw = "lossy" if lossy else "animated" if getattr(image, "is_animated", False) else "lossless"
    return ImageInfo(
        format=kind, width=image.width, height=image.height, orientation=pixels.exif_orientation(image), flaw=flaw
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
        code = error.args[0]
        # The head of a file that is no image is kept, to say later what it is.
        return BadImage(code, data[:32].decode("latin-1") if code == "image-not-picture" else "")
    if info.orientation > 4:
        info = replace(info, width=info.height, height=info.width)
    return replace(info, file_bytes=len(data), digest=digest_of(data))


def describe_bad_image(image: BadImage) -> Text:
    if image.code == "image-not-picture" and (what := describe_content(image.detail.encode("latin-1"))):
        return tr_lazy("This is {what}, not an image.", what=what)
    detail = image.detail if image.code == "image-unreadable" else None
    return join_texts(tr_lazy(_FAULTS[image.code], limit=MAX_PIXELS), detail)


def describe_flaw(info: ImageInfo) -> Text:
    return tr_lazy(_FLAWS[info.flaw], format=info.format.upper())
