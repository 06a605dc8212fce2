"""samples.msgpack: which image each record of an output was made from. This is a released format: see `tests/fixtures`.

It spares a later conversion the reading of the records, and it knows an image by its file even if that was resized. It goes
into an output that has a base. For any other it goes into the cache, since a released job must write the same files as before.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from msgspec import Struct, msgpack
from numpy.typing import NDArray
from xxhash import xxh3_128_hexdigest

from ..model.errors import DECODE_ERRORS
from ..model.files import checked_content, with_checksum

SAMPLE_LIST_NAME = "samples.msgpack"
_VERSION = 1


class SampleList(Struct, frozen=True, kw_only=True):
    """The records, with the shards sorted by name. The hashes and marks are the SampleIndex's, of eight little-endian bytes each.

    `shards` has the digests that the manifest gives.
    `retired_ids` are those of classes that were left out or merged, which no other class may get.
    """

    version: int = _VERSION
    shards: list[str] = []
    shares: dict[str, float] = {}
    retired_ids: dict[str, int] = {}
    names: list[str]
    image_hashes: bytes
    label_marks: bytes


def cached_name(shard_digests: Iterable[str]) -> str:
    return f"samples-{_VERSION}-{xxh3_128_hexdigest(' '.join(shard_digests).encode())}"


def as_bytes(hashes: NDArray[Any] | Iterable[int]) -> bytes:
    return np.asarray(hashes, "<u8").tobytes()


def encode_sample_list(samples: SampleList) -> bytes:
    content = msgpack.encode(samples)
    del samples  # Its names take twice the memory of these bytes, which are about to be copied.
    return with_checksum(content)


def decode_sample_list(stored: bytes) -> SampleList | None:
    """None if it is damaged, or of a newer version."""
    try:
        samples = msgpack.decode(checked_content(stored) or b"", type=SampleList)
    except DECODE_ERRORS:
        return None
    return samples if samples.version == _VERSION else None
