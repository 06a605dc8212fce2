"""The keys that are kept with edits, so that an edit can be named after its image has gone from the labels."""

import time
from collections.abc import Iterator
from itertools import chain, islice

from ....model.edits import SampleEdits
from ....model.labels import Labels

# A million names would take seconds to find and 150 MB to hold. Edits beyond these many are counted rather than named.
_MAX_KEYS = 20_000
_IDS_AT_A_TIME = 100
_SECONDS_AT_A_TIME = 0.02


def _ids_to_name(edits: SampleEdits) -> Iterator[int]:
    """Those that took the most work come first."""
    return islice(chain(edits.changed, edits.relabelled, edits.left_out), _MAX_KEYS)


class SampleKeys:
    """The keys of one dataset's edited samples, as far as they have been found."""

    def __init__(self) -> None:
        self._found: dict[int, str] = {}
        self._missing: list[int] = []

    @property
    def are_complete(self) -> bool:
        return not self._missing

    def want(self, edits: SampleEdits) -> None:
        self._missing = [
            edited for edited in _ids_to_name(edits) if edited not in self._found and edited not in edits.keys
        ]

    def find_some(self, labels: Labels) -> None:
        """Look for the wanted keys for as long as the main loop can spare."""
        deadline = time.monotonic() + _SECONDS_AT_A_TIME
        while self._missing and time.monotonic() < deadline:
            self._found |= labels.keys_of(self._missing[-_IDS_AT_A_TIME:])
            del self._missing[-_IDS_AT_A_TIME:]

    def of(self, edits: SampleEdits) -> dict[int, str]:
        keys = {edited: edits.keys.get(edited) or self._found.get(edited) for edited in _ids_to_name(edits)}
        return {edited: key for edited, key in keys.items() if key}
