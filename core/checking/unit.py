"""The check as a worker runs it, on a few hundred samples at most."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from msgspec import msgpack
from msgspec.structs import replace

from ..dataset import ResolvedSample
from ..images import jpeg
from ..images.image_file import Stamp
from ..images.limits import ImageError
from ..images.probe import probe_image
from ..images.source import ImageSource, open_images
from ..model.image_info import BadImage, ImageInfo, ProbedImage
from ..model.packed import PackedList
from ..model.sample import Sample
from ..model.sample_index import SampleIndex
from ..model.transform import ResizeOptions
from ..tasks import TASKS
from .sample import CheckRules, check_sample, index_entry

_decode_cached = msgpack.Decoder(tuple[Stamp, ProbedImage]).decode
_MIN_SOURCE_BYTES_PER_PIXEL = 12  # Then the spool takes at most a quarter of the sources' space.


class CheckUnit(NamedTuple):
    """Samples that follow each other from the index `first` on. Only the images of those marked in `probed` are opened.

    `cached` has what earlier checks found, by image name. With a `spool` folder, a JPEG that is to shrink a lot is
    checked by shrinking it, and the result is kept there for the writer. `crashed` says that opening an image killed us.
    """

    images: ImageSource
    rules: CheckRules
    decode: bool
    spool: str | None = None
    first: int = 0
    samples: PackedList[ResolvedSample] = PackedList(ResolvedSample)
    probed: bytes = b""
    cached: Mapping[str, bytes] = {}
    crashed: bool = False


class CheckResult(NamedTuple):
    """A unit's samples as they will be written, their images, their index, and new entries for the cache."""

    samples: PackedList[Sample]
    images: PackedList[ProbedImage | None]
    sample_index: SampleIndex
    to_cache: list[tuple[str, bytes]]


def new_image_list(compressed: bool = False) -> PackedList[ProbedImage | None]:
    return PackedList(ProbedImage | None, compressed=compressed)  # type: ignore[arg-type] # A union is no class.


def _probe_by_shrinking(data: bytes, resizing: ResizeOptions, spool: str) -> ProbedImage:
    """Decoding a large JPEG once, for both the check and the record, halves the work."""
    image = probe_image(data, decode=False)
    if not isinstance(image, ImageInfo) or image.flaw:
        return probe_image(data)
    width, height = resizing.transform(image).size
    if len(data) <= _MIN_SOURCE_BYTES_PER_PIXEL * width * height:
        return probe_image(data)
    from ..images.render import stored_bytes

    try:
        shrunk = stored_bytes(data, image, resizing)
    except ImageError:
        return probe_image(data)
    partial = os.path.join(spool, os.urandom(8).hex())
    with open(partial, "wb") as file:
        file.write(shrunk)
    os.replace(partial, os.path.join(spool, image.digest.hex()))
    return image


def probe_file(unit: CheckUnit, name: str, to_cache: list[tuple[str, bytes]]) -> ProbedImage:
    return _probe(unit, unit.images, name, name, to_cache)


def cache_keys(sample: Sample) -> list[str]:
    """The names under which the cache has the sample's files."""
    return [sample.name, sample.target_image.file.path] if sample.target_image else [sample.name]


def _probe_sample(unit: CheckUnit, sample: Sample, to_cache: list[tuple[str, bytes]]) -> ProbedImage:
    image = probe_file(unit, sample.name, to_cache)
    if sample.target_image is None or isinstance(image, BadImage):
        return image
    file = sample.target_image.file
    target = _probe(unit._replace(spool=None), open_images(Path(file.folder)), file.name, file.path, to_cache)
    return replace(image, target=target)


def _probe(unit: CheckUnit, images: ImageSource, name: str, key: str, to_cache: list[tuple[str, bytes]]) -> ProbedImage:
    if unit.crashed:
        return BadImage("image-crashed")
    try:
        if key in unit.cached:
            cached_stamp, cached_image = _decode_cached(unit.cached[key])
            if cached_stamp == images.stamp(name):
                return cached_image
        data, stamp = images.read(name)
    except FileNotFoundError:
        return BadImage("image-missing")
    except OSError as error:
        return BadImage("image-unreadable", error.strerror or "")
    except ImageError as error:
        return BadImage(error.code)
    if not unit.decode:
        return probe_image(data, decode=False, measure=True)
    if unit.spool and data.startswith(jpeg.SIGNATURE):
        image = _probe_by_shrinking(data, unit.rules.resizing, unit.spool)
    else:
        image = probe_image(data, measure=True)
    to_cache.append((key, msgpack.encode((stamp, image))))
    return image


def check_unit(unit: CheckUnit) -> CheckResult:
    samples = PackedList(Sample)
    images = new_image_list()
    entries = []
    to_cache: list[tuple[str, bytes]] = []
    for number, resolved in enumerate(unit.samples):
        image = _probe_sample(unit, resolved.sample, to_cache) if unit.probed[number] else None
        checked = check_sample(unit.first + number, resolved, image, unit.rules)
        samples.append(checked.sample)
        images.append(image)
        entries.append(index_entry(checked, image))
    return CheckResult(samples, images, SampleIndex.of(entries, TASKS[unit.rules.task].measurements), to_cache)
