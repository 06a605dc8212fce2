"""What both kinds of report say of a search for bad data."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ..model.findings import NO_FINDINGS, Findings, Suspect
from .near_copies import NearCopies


@dataclass(kw_only=True)
class SearchReport:
    """`near_duplicates` and `suspects` are None unless they were searched for."""

    _findings: Findings = field(default=NO_FINDINGS, repr=False)
    _near_copies: NearCopies | None = field(default=None, repr=False)

    @property
    def near_duplicates(self) -> list[list[str]] | None:
        """The names of the images in each group, the largest image first."""
        return self._near_copies.names() if self._near_copies else None

    @property
    def suspects(self) -> Sequence[Suspect] | None:
        """The most doubtful tenth of the labels, the worst first."""
        return self._findings.suspects

    def _search_json(self) -> dict[str, Any]:
        values: dict[str, Any] = {}
        if self._near_copies:
            values["near_duplicates"] = self.near_duplicates
        if self.suspects is not None:
            values["suspects"] = [suspect.to_json() for suspect in self.suspects]
        return values
