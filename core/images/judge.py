"""The verdict on an image file's bytes."""

from msgspec.structs import replace
from xxhash import xxh3_128_digest

from ..model.dataset import Verdict
from ..model.files import describe_content
from ..model.job import MAX_PIXELS
from ..model.language import later, tr
from . import jpeg, png
from .limits import Fault, memory_for

digest_of = xxh3_128_digest

_FAULTS = {
    "image-missing": later("The file is gone."),
    "image-unreadable": later("The file cannot be opened."),
    "image-empty": later("The file has 0 bytes."),
    "image-not-picture": later("The file is in no picture format that we know."),
    "image-cut": later("The file ends before the picture does."),
    "image-damaged": later("The picture data is damaged, or ends too early."),
    "image-too-large": later("The picture has more than {limit:,} pixels, or the file more than 1 GiB."),
    "image-crashed": later("Decoding this file ended the worker process twice."),
}
_FLAWS = {
    "cmyk": later("Converted from CMYK to RGB."),
    "untidy": later("Encoded again, because the file breaks its format's rules in a harmless way."),
    "deep": later("Reduced from 16 to 8 bits."),
    "transparent": later("Transparent parts were flattened on white."),
    "animated": later("Converted from {format}; only the first frame is kept."),
    "lossless": later("Converted from {format} to PNG."),
    "lossy": later("Converted from {format} to JPEG."),
}


def _judge_other(data: bytes) -> Verdict:
    from . import pixels

    image = pixels.open_with_pillow(data)
    with memory_for(*image.size):
        pixels.load(image)  # Also in the quick check: these formats have no end marker to trust.
    kind = (image.format or "").lower()
    lossy = kind in ("avif", "heif") or "jpeg" in str(image.info.get("compression"))
    lossy = lossy or (kind == "webp" and b"VP8L" not in data[:4096])
    flaw = "lossy" if lossy else "animated" if getattr(image, "is_animated", False) else "lossless"
    return Verdict(kind, image.width, image.height, pixels.exif_orientation(image), flaw)


def judge(data: bytes, decode: bool = True) -> Verdict:
    """Without `decode`, a JPEG or PNG is judged by its header, checksums and end marker."""
    try:
        if data.startswith(jpeg.SIGNATURE):
            verdict = jpeg.judge_jpeg(data, decode)
        elif data.startswith(png.SIGNATURE):
            verdict = png.judge_png(data, decode)
        else:
            verdict = _judge_other(data) if data else Verdict(fault="image-empty")
    except Fault as fault:
        code = fault.args[0]
        # The head of a file that is no picture stays in the verdict, to say later what it is.
        verdict = Verdict(fault=code, flaw=data[:32].decode("latin-1") if code == "image-not-picture" else "")
    if verdict.orientation > 4:
        verdict = replace(verdict, width=verdict.height, height=verdict.width)
    return replace(verdict, size=len(data), digest=digest_of(data))


def describe_fault(verdict: Verdict) -> str:
    if verdict.fault == "image-not-picture" and (what := describe_content(verdict.flaw.encode("latin-1"))):
        return tr("This is {what}, not a picture.", what=what)
    detail = verdict.flaw if verdict.fault == "image-unreadable" else ""
    return f"{tr(_FAULTS[verdict.fault], limit=MAX_PIXELS)} {detail}".strip()


def describe_flaw(verdict: Verdict) -> str:
    return tr(_FLAWS[verdict.flaw], format=verdict.format.upper())
