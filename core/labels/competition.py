"""Choosing how a source is read, where it could be read in several ways. Each is tried on the first rows, and scored."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from msgspec.structs import replace

from ..model.errors import StudioError
from ..model.label_row import LabelRow
from ..model.rivals import Rival, Tie
from ..model.sample import Label, Sample
from ..model.stage_options import ReadOptions
from .context import ParseContext, Reading, Source
from .evidence import Trial, score
from .formats import FORMATS
from .image_sizes import ImageSizes
from .object_parts import without_parts
from .sampling import sample_evenly

_CLEAR_LEAD = 3  # In the points of `evidence`. A reading that is this far behind is no rival.
_MIN_LEAD = 1.5  # With less, it is a tie.
_TRIAL_ROWS = 2000
_TRIAL_FILES = 60
_MAX_RIVALS = 4
_IMAGES_SHOWN = 3


class Outcome(NamedTuple):
    """The options of the likeliest reading, which are none if there is only one, and its rivals if it has any."""

    options: Mapping[str, Any] = {}
    tie: Tie | None = None


class _Candidate(NamedTuple):
    reading: Reading
    trial: Trial
    score: float

    def is_clear_of(self, other_score: float) -> bool:
        """Whether a reading with that score is no rival to this one."""
        return self.score - other_score >= _CLEAR_LEAD and not self.reading.needs_consent

    @property
    def labels(self) -> list[object]:
        """What would be written, to tell if two readings differ."""
        return [(row.name, row.classes, row.text, row.target, row.boxes, row.fractions) for row in self.trial.rows]


def choose_reading(context: ParseContext, source: Source, preferred: Mapping[str, Any]) -> Outcome:
    """Let the readings of a source compete. The `preferred` options, which another split took, win if they can apply."""
    readings = list(_readings(context, source))
    chosen = [reading.options for reading in readings if _is_chosen(reading, context.options)]
    if chosen:
        return Outcome(max(chosen, key=len))
    if any(_has_layout_of(reading, preferred) for reading in readings):
        return Outcome(preferred)
    if len(readings) <= 1:
        return Outcome(readings[0].options) if readings else Outcome()

    candidates = _score_readings(context, source, readings)
    if not candidates:  # Reading the source will say why.
        return Outcome()
    best, *rivals = _contenders(candidates)
    # While no image is found, that is what the user must hear of.
    if not rivals or not best.trial.rows_by_image:
        return Outcome(best.reading.options)
    has_leader = best.score - rivals[0].score >= _MIN_LEAD and not best.reading.needs_consent
    return Outcome(best.reading.options, Tie(str(source.path), _as_rivals([best, *rivals]), has_leader))


def _score_readings(context: ParseContext, source: Source, readings: list[Reading]) -> list[_Candidate]:
    """The readings that give any row and could be close to the best, that one first."""
    sizes = ImageSizes.shared(context, source.path)
    candidates: list[_Candidate] = []
    for reading in sorted(readings, key=lambda reading: -reading.support):
        # A trial can only take points away.
        if candidates and candidates[0].is_clear_of(reading.support):
            break
        trial = _try_reading(context, source, reading)
        if trial.rows:
            candidates.append(_Candidate(reading, trial, reading.support + score(trial, sizes)))
            candidates.sort(key=lambda candidate: -candidate.score)
    return candidates


def _readings(context: ParseContext, source: Source) -> Iterator[Reading]:
    """The readings that the job leaves open, in the source's format and in the others that such a file can be in."""
    own_format = FORMATS[source.format]
    if own_format.readings is None:
        return
    for label_format in FORMATS.values():
        is_alike = own_format.file_suffix and label_format.file_suffix == own_format.file_suffix
        if label_format.readings is None or not (label_format is own_format or is_alike):
            continue
        with suppress(StudioError):  # Then it is not in this format, or reading it will say why.
            for reading in label_format.readings(context.for_trial({}), source):
                with_format = reading._replace(options={"format": label_format.name, **reading.options})
                if _is_allowed(with_format, context.options):
                    yield with_format


def _is_allowed(reading: Reading, options: ReadOptions) -> bool:
    """Whether a reading agrees with all that the job says."""
    return all(not getattr(options, name) or getattr(options, name) == value for name, value in reading.options.items())


def _is_chosen(reading: Reading, options: ReadOptions) -> bool:
    """Whether the job has all the options of a reading."""
    return all(getattr(options, name) == value for name, value in reading.options.items())


def _has_layout_of(reading: Reading, options: Mapping[str, Any]) -> bool:
    """Whether a reading finds the same things in the same places as these options, whatever it takes them for."""
    return all(reading.options.get(name) == options.get(name) for name in ("format", "columns", "box_format"))


def _try_reading(context: ParseContext, source: Source, reading: Reading) -> Trial:
    trial_context = context.for_trial({**reading.options, "label_pattern": None})
    sampled_source = Source(reading.options["format"], source.path, sample_evenly(source.files, _TRIAL_FILES))
    rows: list[LabelRow] = []
    with suppress(StudioError):  # The rows up to the error still count. If this reading wins, the error is raised then.
        rows.extend(islice(FORMATS[sampled_source.format].rows(trial_context, sampled_source), _TRIAL_ROWS))
    rows_by_image: dict[str, list[LabelRow]] = {}
    for row in rows:
        row.boxes = tuple(map(without_parts, row.boxes))  # Readings are compared and shown by their boxes.
        image = _image_of(context, source, row)
        if image:
            rows_by_image.setdefault(image, []).append(row)
    return Trial(
        rows=rows,
        rows_by_image=rows_by_image,
        has_all_rows=len(rows) < _TRIAL_ROWS and len(source.files) <= _TRIAL_FILES,
        rows_add_up=trial_context.options.multi_label,
    )


def _image_of(context: ParseContext, source: Source, row: LabelRow) -> str | None:
    matcher = context.matcher
    if row.file:
        match = matcher.find_for_label_file(row.file, row.name)
    elif matcher.knows(row.name):
        match = matcher.find(row.name, str(source.path.parent))
    else:
        return None
    return matcher.names[match.image] if match.image >= 0 else None


def _contenders(best_first: list[_Candidate]) -> list[_Candidate]:
    """The best, and those close behind it that would write something else."""
    contenders = best_first[:1]
    for candidate in best_first[1:]:
        is_new = all(candidate.labels != other.labels for other in contenders)
        if is_new and not best_first[0].is_clear_of(candidate.score):
            contenders.append(candidate)
    return contenders[:_MAX_RIVALS]


def _as_rivals(contenders: list[_Candidate]) -> list[Rival]:
    """The contenders, each on the few images about which they disagree most."""
    samples_of_each = [_samples(contender.trial) for contender in contenders]

    def agreement(image: str) -> int:
        return -len({samples.get(image) for samples in samples_of_each})

    images = sorted(samples_of_each[0], key=agreement)[:_IMAGES_SHOWN]
    rivals = []
    for contender, samples in zip(contenders, samples_of_each, strict=True):
        shown = [samples.get(image, Sample(name=image)) for image in images]
        rivals.append(Rival(contender.reading.title, contender.reading.options, shown))
    return rivals


def _samples(trial: Trial) -> dict[str, Sample]:
    samples = {}
    for name, rows in trial.rows_by_image.items():
        class_names = dict.fromkeys(class_name for row in rows for class_name in row.classes)
        samples[name] = Sample(
            name=name,
            classes=tuple(Label(class_name) for class_name in class_names),
            boxes=tuple(replace(box, line=None) for row in rows for box in row.boxes),
            text=rows[0].text,
            target=rows[0].target,
            fractions=any(row.fractions for row in rows),
        )
    return samples
