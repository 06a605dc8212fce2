"""Changing some features of an Example or a SequenceExample, and telling which differ. All else is kept as it is."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from google.protobuf.message import DecodeError
from xxhash import xxh3_64_intdigest

from .example import PAYLOAD_KEY, Feature, SequenceExample, fill_feature, is_empty_example, list_key


def _entries(message: Any) -> Iterator[tuple[str, Any, str]]:
    """Each feature's key as `decode_example` gives it, the map that holds it, and its key there."""
    context = message.context.items
    lists = message.feature_lists.items
    yield from ((key, context, key) for key in list(context))
    yield from ((list_key(key, context), lists, key) for key in list(lists))


def changed_example(
    payload: bytes, replaced: Mapping[str, Feature], renamed: Mapping[str, str] = {}, dropped: Collection[str] = ()
) -> bytes:
    """The payload must be an Example. All keys are those that it has before the change."""
    message = SequenceExample.FromString(payload)
    for key, feature in replaced.items():
        fill_feature(message.context.items[key], feature)
    moved = []
    for key, items, stored_key in list(_entries(message)):
        if key in renamed and key not in dropped:
            moved.append((items, renamed[key], items[stored_key].SerializeToString()))
        if key in renamed or key in dropped:
            del items[stored_key]
    for items, new_key, feature_bytes in moved:  # Only now, so that two keys can swap.
        items[new_key].ParseFromString(feature_bytes)
    changed: bytes = message.SerializeToString(deterministic=True)
    return changed


def feature_digests(payload: bytes) -> dict[str, int]:
    """A hash for each key, which is the same for the same values, however their writer laid them out."""
    try:
        entries = list(_entries(SequenceExample.FromString(payload)))
    except DecodeError:
        entries = []
    if not entries and not is_empty_example(payload):
        return {PAYLOAD_KEY: xxh3_64_intdigest(payload)}
    return {key: xxh3_64_intdigest(items[stored_key].SerializeToString()) for key, items, stored_key in entries}
