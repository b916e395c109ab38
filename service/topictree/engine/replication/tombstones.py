"""Marks that tell a collection that was deleted from one that the store has lost.

A mark is itself a collection, under a name that no caller can use.
"""

from contextlib import suppress

from topictree.engine import times
from topictree.store import ExistsError, MissingError, Store

_PREFIX = ".deleted-"
_KEPT = 100


def _marks(store: Store) -> list[str]:
    return [name for name in store.names() if name.startswith(_PREFIX)]


def mark_deleted(store: Store, incarnation: str) -> None:
    with suppress(ExistsError):
        store.create(f"{_PREFIX}{times.now():020}-{incarnation}", b"")
    for name in _marks(store)[:-_KEPT]:
        with suppress(MissingError):
            store.open(name).delete()


def was_deleted(store: Store, incarnation: str) -> bool:
    return any(name.endswith(incarnation) for name in _marks(store))
