"""What a search has child processes do. Imports are late, so that the window opens fast."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from ...model.findings import Findings, Likeness
from ...model.progress import Progress
from ...model.stage_options import FindOptions

if TYPE_CHECKING:
    from ...checking.checked import CheckedDataset
    from ...findings.source import Source
    from ...model.sample_index import SampleIndex
    from ...recordset.record_set import RecordSet

# A `partial` of one of the next two functions, which only the child calls.
OpenSource = Callable[[], "Source"]


def dataset_source(checked: CheckedDataset) -> Source:
    from ...findings.dataset_source import DatasetSource

    return DatasetSource(checked)


def record_source(record_set: RecordSet, sample_index: SampleIndex) -> Source:
    from ...findings.record_source import RecordSource

    return RecordSource(record_set, sample_index)


def search(open_source: OpenSource, options: FindOptions, progress: Progress) -> Findings:
    from ...findings.search import find_bad_data

    return find_bad_data(open_source(), options, progress)


def likeness(
    open_source: OpenSource, image: int, place: int | None, model: Path | None, progress: Progress
) -> Likeness:
    from ...findings.likeness import likeness_to

    return likeness_to(open_source(), image, place, model, progress)
