"""A limit on the size of a dict that is a cache. Reading it is quicker than calling an `lru_cache`."""

from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")

_MAX_ENTRIES = 4096


def remember(cache: dict[K, V], key: K, value: V) -> V:
    """A full cache keeps the entries that it has."""
    if len(cache) < _MAX_ENTRIES:
        cache[key] = value
    return value
