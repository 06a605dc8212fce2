"""Where the records of a large, sound file start, so that a second query need not read all of it again.

Only queries use this. Each record that is then read is still held against its checksums.
"""

import os
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from xxhash import xxh3_128, xxh3_128_hexdigest

from ..images.cache import cache_file
from ..model.files import write_whole
from ..model.problem import Problem
from ..model.progress import Progress
from ..records.scan import Run, scan
from ..records.stream import Stream

_MIN_FILE_BYTES = 16 << 20
_DIGEST_BYTES = 16


def remembered_scan(stream: Stream, progress: Progress) -> Iterator[Run | Problem]:
    """What `scan` gives. Losing the cache costs only time."""
    status = stream.path.stat()
    if status.st_size < _MIN_FILE_BYTES:
        yield from scan(stream, progress)
        return
    stamp = (stream.path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    path = cache_file(f"edges-{xxh3_128_hexdigest(ascii(stamp).encode())}")
    content = b""
    with suppress(OSError):
        content = path.read_bytes()
        os.utime(path)
    if content[:_DIGEST_BYTES] == xxh3_128(content[_DIGEST_BYTES:]).digest():
        yield Run(0, np.frombuffer(content, np.int64, offset=_DIGEST_BYTES))
        return
    found = []
    for finding in scan(stream, progress):
        found.append(finding)
        yield finding
    runs = [run for run in found if isinstance(run, Run)]
    if runs and len(runs) == len(found):
        edges = np.concatenate([runs[0].edges[:1], *(run.edges[1:] for run in runs)]).tobytes()
        with suppress(OSError):
            write_whole(path, xxh3_128(edges).digest() + edges)
