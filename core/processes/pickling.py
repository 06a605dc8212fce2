"""Pickling objects that another thread is using."""

import pickle
from functools import cache, cached_property
from typing import IO, Any


@cache
def _has_cached_properties(kind: type) -> bool:
    # Copies, because another thread that pickles the first object of a class adds `__slotnames__` to that class.
    namespaces = [vars(base).copy() for base in kind.__mro__]
    return any(isinstance(member, cached_property) for namespace in namespaces for member in namespace.values())


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """Reading a cached property adds an attribute, and pickle fails on a dict that grows. So it gets a copy."""
        kind: type = type(value)
        if not _has_cached_properties(kind):
            return NotImplemented
        attributes = vars(value)
        parts = value.__reduce_ex__(pickle.HIGHEST_PROTOCOL)
        return tuple(attributes.copy() if part is attributes else part for part in parts)


def send(value: object, pipe: IO[bytes]) -> None:
    _Pickler(pipe, pickle.HIGHEST_PROTOCOL).dump(value)
    pipe.flush()
