"""The check as a worker runs it, on a few hundred entries at most."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from msgspec import msgpack

from ..images.limits import ImageError
from ..images.probe import describe_bad_image, describe_flaw, probe_image
from ..images.source import reachable, read_image, stamp_of
from ..model.causes import CAUSES
from ..model.dataset import Entry
from ..model.image_info import BadImage, ImageInfo, ProbedImage
from ..model.language import Text, tr_lazy
from ..model.packed import PackedList
from ..model.problem import Problem
from ..model.sample_index import SampleIndex
from ..model.transform import ResizeOptions
from .boxes import fit_boxes

_decode_known = msgpack.Decoder(tuple[tuple[int, int, int], ProbedImage]).decode


class Rules(NamedTuple):
    """With a `spool` folder, a JPEG that is to shrink a lot is checked by shrinking it, and the result kept there."""

    images: str
    decode: bool
    resize_options: ResizeOptions
    stored_frame: bool
    charset: frozenset[str] | None
    max_text_length: int | None
    spool: str | None


class CheckUnit(NamedTuple):
    rules: Rules
    first: int
    entries: PackedList[Entry]
    known: Mapping[str, bytes]
    crashed: bool = False


class CheckResult(NamedTuple):
    entries: PackedList[Entry]
    sample_index: SampleIndex
    problems: list[Problem]
    learnt: list[tuple[str, bytes]]


def _judge_and_spool(data: bytes, rules: Rules, spool: str) -> ProbedImage:
    info = probe_image(data, decode=False)
    if isinstance(info, ImageInfo) and info.format == "jpeg" and not info.flaw:
        width, height = rules.resize_options.transform(info).size
        if 12 * width * height < len(data):  # Then the spool takes at most a quarter of the sources' space.
            from ..images.render import stored_bytes

            try:
                image = stored_bytes(data, info, rules.resize_options)
            except ImageError:
                return probe_image(data)
            partial = os.path.join(spool, os.urandom(8).hex())
            with open(partial, "wb") as file:
                file.write(image)
            os.replace(partial, os.path.join(spool, info.digest.hex()))
            return info
    return probe_image(data)


def _verdict(unit: CheckUnit, name: str, result: CheckResult) -> ProbedImage:
    rules = unit.rules
    path = f"{rules.images}/{name}"
    try:
        if name in unit.known:
            stamp, known = _decode_known(unit.known[name])
            if stamp == stamp_of(os.stat(reachable(path))):
                return known
        data, stamp = read_image(path)
    except FileNotFoundError:
        return BadImage("image-missing")
    except OSError as error:
        return BadImage("image-unreadable", error.strerror or "")
    except ImageError as fault:
        return BadImage(fault.args[0])
    if not rules.decode:
        return probe_image(data, decode=False)
    info = _judge_and_spool(data, rules, rules.spool) if rules.spool else probe_image(data)
    result.learnt.append((name, msgpack.encode((stamp, info))))
    return info


def _checked(entry: Entry, info: ProbedImage, rules: Rules, index: int, problems: list[Problem]) -> Entry:
    sample, skipped = entry.sample, False

    def report(code: str, message: Text, line: int | None = None) -> None:
        nonlocal skipped
        problems.append(Problem(code, message, sample.file, line or sample.line, sample.name, index=index))
        skipped |= CAUSES[code].action == "skipped"

    if isinstance(info, BadImage):
        report(info.code, describe_bad_image(info))
        return Entry(sample, False, True, info, declared_size=entry.declared_size)
    transform = rules.resize_options.transform(info)
    labelled_size = (info.width, info.height)[:: -1 if rules.stored_frame and info.orientation > 4 else 1]
    if entry.declared_size and entry.declared_size != labelled_size:
        declared, real = "{}×{}".format(*entry.declared_size), "{}×{}".format(*labelled_size)
        report(
            "size-differs",
            tr_lazy("The labels say {declared}; the image's own {real} is used.", declared=declared, real=real),
        )
    boxes = fit_boxes(sample, transform, rules.stored_frame, report) if sample.boxes else ()
    if sample.boxes and not boxes:
        report("boxes-lost", tr_lazy("None of its boxes is left."))
    if sample.text and rules.charset and (strange := set(sample.text) - rules.charset):
        report(
            "text-unfit", tr_lazy("“{characters}” is not in the character set.", characters="".join(sorted(strange)))
        )
    elif sample.text and rules.max_text_length and len(sample.text) > rules.max_text_length:
        report(
            "text-unfit",
            tr_lazy(
                "The text has {count} characters, over {limit}.", count=len(sample.text), limit=rules.max_text_length
            ),
        )
    if info.flaw and not skipped:
        report("image-converted", describe_flaw(info))
    if info.orientation != 1 and not skipped:
        report(
            "image-turned", tr_lazy("Stored upright (EXIF orientation {orientation}).", orientation=info.orientation)
        )
    return Entry(sample, False, skipped, info, boxes, *transform.size, entry.declared_size)


def check_unit(unit: CheckUnit) -> CheckResult:
    result = CheckResult(PackedList(Entry), SampleIndex(), [], [])
    for index, entry in enumerate(unit.entries, unit.first):
        if not entry.ruled_out:
            info = BadImage("image-crashed") if unit.crashed else _verdict(unit, entry.sample.name, result)
            entry = _checked(entry, info, unit.rules, index, result.problems)
        result.entries.append(entry)
        result.sample_index.add(
            entry.result,
            not entry.skipped,
            *((entry.info.digest, entry.info.file_bytes) if isinstance(entry.info, ImageInfo) else (b"", 0)),
        )
    return result
