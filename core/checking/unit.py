"""The check as a worker runs it, on two thousand samples at most."""

from collections.abc import Iterable, Mapping
from itertools import count, repeat
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from ..dataset import ResolvedSample
from ..images import jpeg
from ..images.cache import cache_entry, decode_cache_entry
from ..images.limits import ImageError
from ..images.probe import probe_image
from ..images.source import ImageSource, open_images
from ..model.image_info import BadImage, ImageInfo, ProbedImage
from ..model.packed import PackedList
from ..model.sample import Sample
from ..model.sample_index import SampleIndex
from ..model.status import Status
from ..tasks import TASKS
from .sample import CheckRules, check_sample, index_entry


class CheckUnit(NamedTuple):
    """Samples that follow each other from the index `first` on. Only the images of those marked in `probed` are opened.

    `cached` has what earlier checks found, by image name, and `ahead` what this one has found already. With `defers`, a
    JPEG that the writer must decode anyway is left for it to find damaged. `crashed` says that opening an image killed us.
    """

    images: ImageSource
    rules: CheckRules
    decode: bool
    defers: bool = False
    first: int = 0
    samples: PackedList[ResolvedSample] = PackedList(ResolvedSample)
    probed: bytes = b""
    cached: Mapping[str, bytes] = {}
    ahead: Mapping[str, bytes] = {}
    crashed: bool = False


class CheckResult(NamedTuple):
    """A unit's samples as they will be written, their images, their index, and new entries for the cache."""

    samples: PackedList[Sample]
    images: PackedList[ProbedImage | None]
    sample_index: SampleIndex
    to_cache: list[tuple[str, bytes]]


def new_image_list(
    images: Iterable[ProbedImage | None] = (), compressed: bool = False
) -> PackedList[ProbedImage | None]:
    return PackedList(ProbedImage | None, images, compressed)  # type: ignore[arg-type] # A union is no class.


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
    target = _probe(unit._replace(defers=False), open_images(Path(file.folder)), file.name, file.path, to_cache)
    return replace(image, target=target)


def _probe(unit: CheckUnit, images: ImageSource, name: str, key: str, to_cache: list[tuple[str, bytes]]) -> ProbedImage:
    if unit.crashed:
        return BadImage("image-crashed")
    if key in unit.ahead:
        to_cache.append((key, unit.ahead[key]))
        return decode_cache_entry(unit.ahead[key])[1]
    try:
        if key in unit.cached:
            cached_stamp, cached_image = decode_cache_entry(unit.cached[key])
            if cached_stamp == images.stamp(name):
                return cached_image
        file = images.read(name)
    except FileNotFoundError:
        return BadImage("image-missing")
    except OSError as error:
        return BadImage("image-unreadable", error.strerror or "")
    except ImageError as error:
        return BadImage(error.code)
    data = file.data
    if not unit.decode:
        return probe_image(data, decode=False, measure=True)
    if unit.defers and data.startswith(jpeg.SIGNATURE):
        image = probe_image(data, decode=False)
        if isinstance(image, ImageInfo) and not image.flaw and not unit.rules.resizing.keeps_bytes(image):
            return image
    image = probe_image(data, measure=True)
    to_cache.append((key, cache_entry(file.stamp, image)))
    return image


def check_unit(unit: CheckUnit) -> CheckResult:
    to_cache: list[tuple[str, bytes]] = []
    resolved = list(unit.samples)
    # Step by step for all samples, since decoding an image drives the other steps out of the processor's caches.
    images = [
        _probe_sample(unit, one.sample, to_cache) if is_probed else None
        for one, is_probed in zip(resolved, unit.probed, strict=True)
    ]
    checked = list(map(check_sample, count(unit.first), resolved, images, repeat(unit.rules)))
    entries = list(map(index_entry, checked, images))
    if unit.defers and any(entry.digest and entry.status is not Status.WRITTEN for entry in entries):
        return check_unit(unit._replace(defers=False))  # The writer will never see that image.
    return CheckResult(
        samples=PackedList(Sample, (one.sample for one in checked)),
        images=new_image_list(images),
        sample_index=SampleIndex.of(entries, TASKS[unit.rules.task].measurements),
        to_cache=to_cache,
    )
