"""The check pass: probing every image of a dataset, in workers."""

from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from itertools import islice
from typing import NamedTuple

from ..dataset import Dataset, ResolvedSample
from ..images.cache import Cache, cache_of
from ..images.joined_source import images_of
from ..images.source import ImageSource
from ..model.labels import Labels
from ..model.packed import MANY_ITEMS, PackedList
from ..model.progress import Progress
from ..model.sample import Sample
from ..model.sample_index import SampleIndex
from ..model.stage_options import TransformOptions
from ..model.status import Status
from ..processes.pool import FEW_IMAGES, Workers
from .checked import CheckedDataset, ImageCheck
from .sample import CheckRules
from .unit import CheckResult, CheckUnit, cache_keys, check_unit, new_image_list

_FEW_BYTES = 12_000_000
_UNIT_BYTES = 32_000_000
_MAX_UNIT_IMAGES = 2000
_MIN_UNITS = 8
_LAST_UNITS_SMALLER_BY = 12


class CheckOutcome(NamedTuple):
    """A checked dataset, and its samples as they will be written, worked out once for those who read them all."""

    checked: CheckedDataset
    samples: PackedList[Sample]


def _mean_file_bytes(labels: Labels, images: ImageSource) -> float:
    sizes = []
    for index in range(0, len(labels), len(labels) // FEW_IMAGES + 1):
        if labels.has_image[index]:
            with suppress(OSError):  # The check itself will report it.
                sizes.append(images.stamp(labels.first_row(index).name)[0])
    return sum(sizes) / len(sizes) if sizes else 0


def _unit_sizes(total: int, mean_bytes: float, worker_count: int) -> Iterator[int]:
    """Each unit costs a millisecond or two, so most are large. The last are small, so that the workers end together."""
    largest = min(int(_UNIT_BYTES // (mean_bytes + 1)), _MAX_UNIT_IMAGES, total // _MIN_UNITS)
    smallest = largest // _LAST_UNITS_SMALLER_BY + 1
    left = total
    while left:
        size = max(smallest, min(largest, left // (2 * worker_count)))
        size = min(size, left)
        yield size
        left -= size


def _units(
    dataset: Dataset, blank: CheckUnit, sizes: Iterable[int], cache: Cache, ahead: dict[str, bytes], for_editing: bool
) -> Iterator[CheckUnit]:
    """Copies of `blank`, each with as many of the next samples as `sizes` says, and what is known of their images."""
    all_rows = enumerate(dataset.all_rows())
    has_image = dataset.labels.has_image + b"\1" * len(dataset.added)
    first = 0
    for size in sizes:
        samples = [dataset.merge(index, rows) for index, rows in islice(all_rows, size)]
        if for_editing:
            probed = has_image[first : first + size]
        else:
            left_out = dataset.left_out[first : first + size].tolist()
            probed = bytes(
                not is_left_out and (not resolved.problems or resolved.status is Status.WRITTEN)
                for resolved, is_left_out in zip(samples, left_out, strict=True)
            )
        cached = {} if cache.empty else cache.get([key for resolved in samples for key in cache_keys(resolved.sample)])
        names = [resolved.sample.name for resolved in samples]
        found = {name: ahead.pop(name) for name in names if name in ahead}
        images = blank.images.part(names)
        packed = PackedList(ResolvedSample, samples)
        yield blank._replace(images=images, first=first, samples=packed, probed=probed, cached=cached, ahead=found)
        first += size


def _results(units: Iterator[CheckUnit], workers: Workers) -> Iterator[CheckResult]:
    """The units' results. The samples of a unit that kills its worker are tried one at a time, to find the culprit."""

    def hand_back(unit: CheckUnit) -> CheckResult | CheckUnit:
        return unit

    for outcome in workers.map(check_unit, units, hand_back):
        if isinstance(outcome, CheckResult):
            yield outcome
        elif len(outcome.samples) == 1:
            yield check_unit(outcome._replace(crashed=True))
        else:
            yield from _results(_one_by_one(outcome), workers)


def _one_by_one(unit: CheckUnit) -> Iterator[CheckUnit]:
    for number, probed in enumerate(unit.probed):
        yield unit._replace(first=unit.first + number, samples=unit.samples.take([number]), probed=bytes([probed]))


def check_dataset(
    dataset: Dataset,
    options: TransformOptions,
    workers: Workers,
    progress: Progress,
    *,
    worker_count: int | None = None,
    defers: bool = False,
    for_editing: bool = False,
    ahead: dict[str, bytes] | None = None,
) -> CheckOutcome:
    """Probe the images, and check each sample against its own. Files that an earlier check saw are not decoded again.

    `for_editing` also probes the images that are ruled out, since a later edit may bring them back. With `defers`, a JPEG
    that the writer must decode anyway is not decoded here, so the outcome holds only if writing succeeds. `ahead` is
    what `ProbesAhead` has found, and is used up.
    """
    total = len(dataset)
    images = images_of(dataset.labels)
    mean_bytes = _mean_file_bytes(dataset.labels, images)
    if total > FEW_IMAGES or total * mean_bytes > _FEW_BYTES or worker_count:
        workers.start(worker_count, check_unit.__module__)
    unit_sizes = _unit_sizes(total, mean_bytes, workers.size)
    blank = CheckUnit(
        images=images,
        rules=CheckRules.of(dataset, options),
        decode=options.check == "full",
        defers=defers,
    )
    compressed = for_editing and total > MANY_ITEMS  # Writing takes samples in any order, and so needs them plain.
    samples = PackedList(Sample, compressed=compressed)
    probed_images = new_image_list(compressed=compressed)

    def index_parts(cache: Cache) -> Iterator[SampleIndex]:
        for result in _results(_units(dataset, blank, unit_sizes, cache, ahead or {}, for_editing), workers):
            samples.extend(result.samples)
            probed_images.extend(result.images)
            cache.put(result.to_cache)
            progress.report("check", len(samples), total)
            yield result.sample_index

    with closing(cache_of(images)) as cache:
        progress.report("check", 0, total)
        sample_index = SampleIndex.joined(index_parts(cache))
    image_check = ImageCheck(rules=blank.rules, decoded=blank.decode, images=probed_images, sample_index=sample_index)
    return CheckOutcome(CheckedDataset(dataset, image_check), samples)
