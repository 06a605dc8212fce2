"""Where the records of a large, sound file start, so that a second query need not read all of it again.

Only queries use this. A record that a query gives is still held against its checksums.
"""

from collections.abc import Iterator

import numpy as np
from xxhash import xxh3_128_hexdigest

from ..images.cache import remember, remembered
from ..model.files import file_state
from ..model.problem import Problem
from ..model.progress import Progress
from ..records.scan import Run, scan
from ..records.stream import Stream

_MIN_FILE_BYTES = 16 << 20


def remembered_scan(stream: Stream, progress: Progress) -> Iterator[Run | Problem]:
    """What `scan` gives. Losing the cache costs only time."""
    if stream.path.stat().st_size < _MIN_FILE_BYTES:
        yield from scan(stream, progress)
        return
    name = f"edges-{xxh3_128_hexdigest(ascii(file_state(stream.path)).encode())}"
    if content := remembered(name):
        yield Run(0, np.frombuffer(content, np.int64))
        return
    found = []
    for finding in scan(stream, progress):
        found.append(finding)
        yield finding
    runs = [run for run in found if isinstance(run, Run)]
    if runs and len(runs) == len(found):
        edges = np.concatenate([runs[0].edges[:1], *(run.edges[1:] for run in runs)]).tobytes()
        remember(name, edges)
