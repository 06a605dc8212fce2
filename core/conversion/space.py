"""Refusing an output that the disk has no room for, before any of it is written."""

import shutil

from ..model.errors import StudioError
from ..model.files import show_bytes
from ..model.language import tr_lazy
from ..output.stage import Stage

_SPARE_BYTES = 20_000_000
_BEST_COMPRESSION = 4  # How well the records compress is not known yet, and a guess must not forbid what would fit.


def require_space(stage: Stage, record_bytes: int, may_shrink: bool) -> None:
    needed = (record_bytes // _BEST_COMPRESSION if may_shrink else record_bytes) + _SPARE_BYTES
    free = shutil.disk_usage(stage.folder).free
    if needed > free:
        message = tr_lazy(
            "The records need about {needed}, but only {free} is free.",
            needed=show_bytes(needed),
            free=show_bytes(free),
        )
        raise StudioError(message, "disk-full", stage.destination.output)
