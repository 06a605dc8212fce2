"""The check as a worker runs it, on a few hundred entries at most."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from msgspec import msgpack

from ..images.judge import describe_fault, describe_flaw, judge
from ..images.limits import Fault
from ..images.shaping import Shaping
from ..images.source import reachable, read_image, stamp_of
from ..model.causes import CAUSES
from ..model.dataset import Entry, Verdict
from ..model.facts import Facts
from ..model.language import tr
from ..model.packed import Packed
from ..model.problem import Problem
from .boxes import fit_boxes

_decode_known = msgpack.Decoder(tuple[tuple[int, int, int], Verdict]).decode


class Rules(NamedTuple):
    """With a `spool` folder, a JPEG that is to shrink a lot is checked by shrinking it, and the result kept there."""

    images: str
    decode: bool
    shaping: Shaping
    stored_frame: bool
    charset: frozenset[str] | None
    max_text_length: int | None
    spool: str | None


class CheckUnit(NamedTuple):
    rules: Rules
    first: int
    entries: Packed[Entry]
    known: Mapping[str, bytes]
    crashed: bool = False


class CheckResult(NamedTuple):
    entries: Packed[Entry]
    facts: Facts
    problems: list[Problem]
    learnt: list[tuple[str, bytes]]


def _judge_and_spool(data: bytes, rules: Rules, spool: str) -> Verdict:
    verdict = judge(data, decode=False)
    if verdict.format == "jpeg" and not verdict.flaw:
        width, height = rules.shaping.place(verdict.width, verdict.height)[:2]
        if 12 * width * height < len(data):  # Then the spool takes at most a quarter of the sources' space.
            from ..images.render import stored_bytes

            try:
                picture = stored_bytes(data, verdict, rules.shaping)
            except Fault:
                return judge(data)
            partial = os.path.join(spool, os.urandom(8).hex())
            with open(partial, "wb") as file:
                file.write(picture)
            os.replace(partial, os.path.join(spool, verdict.digest.hex()))
            return verdict
    return judge(data)


def _verdict(unit: CheckUnit, name: str, result: CheckResult) -> Verdict:
    rules = unit.rules
    path = f"{rules.images}/{name}"
    try:
        if name in unit.known:
            stamp, verdict = _decode_known(unit.known[name])
            if stamp == stamp_of(os.stat(reachable(path))):
                return verdict
        data, stamp = read_image(path)
    except FileNotFoundError:
        return Verdict(fault="image-missing")
    except OSError as error:
        return Verdict(fault="image-unreadable", flaw=error.strerror or "")
    except Fault as fault:
        return Verdict(fault=fault.args[0])
    if not rules.decode:
        return judge(data, decode=False)
    verdict = _judge_and_spool(data, rules, rules.spool) if rules.spool else judge(data)
    result.learnt.append((name, msgpack.encode((stamp, verdict))))
    return verdict


def _checked(entry: Entry, verdict: Verdict, rules: Rules, index: int, problems: list[Problem]) -> Entry:
    sample, skipped = entry.sample, False

    def report(code: str, message: str, line: int | None = None) -> None:
        nonlocal skipped
        problems.append(Problem(code, message, sample.file, line or sample.line, sample.name, index=index))
        skipped |= CAUSES[code].action == "skipped"

    if verdict.fault:
        report(verdict.fault, describe_fault(verdict))
        return Entry(sample, False, True, verdict)
    placement = rules.shaping.place(verdict.width, verdict.height)
    labelled_size = (verdict.width, verdict.height)[:: -1 if rules.stored_frame and verdict.orientation > 4 else 1]
    if sample.width and (sample.width, sample.height) != labelled_size:
        declared, real = f"{max(0, sample.width)}×{max(0, sample.height)}", "{}×{}".format(*labelled_size)
        report(
            "size-differs",
            tr("The labels say {declared}; the image's own {real} is used.", declared=declared, real=real),
        )
    boxes = fit_boxes(sample, verdict, placement, rules.stored_frame, report) if sample.boxes else ()
    if sample.boxes and not boxes:
        report("boxes-lost", tr("None of its boxes is left."))
    if sample.text and rules.charset and (strange := set(sample.text) - rules.charset):
        report("text-unfit", tr("“{characters}” is not in the character set.", characters="".join(sorted(strange))))
    elif sample.text and rules.max_text_length and len(sample.text) > rules.max_text_length:
        report(
            "text-unfit",
            tr("The text has {count} characters, over {limit}.", count=len(sample.text), limit=rules.max_text_length),
        )
    if verdict.flaw and not skipped:
        report("image-converted", describe_flaw(verdict))
    if verdict.orientation != 1 and not skipped:
        report("image-turned", tr("Stored upright (EXIF orientation {orientation}).", orientation=verdict.orientation))
    return Entry(sample, False, skipped, verdict, boxes, placement.width, placement.height)


def check_unit(unit: CheckUnit) -> CheckResult:
    result = CheckResult(Packed(Entry), Facts(), [], [])
    for index, entry in enumerate(unit.entries, unit.first):
        verdict = Verdict()
        if not entry.ruled_out:
            verdict = Verdict(fault="image-crashed") if unit.crashed else _verdict(unit, entry.sample.name, result)
            entry = _checked(entry, verdict, unit.rules, index, result.problems)
        result.entries.append(entry)
        result.facts.add(entry.result, not entry.skipped, verdict.digest, verdict.size)
    return result
