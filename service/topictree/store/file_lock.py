"""Lets one connection at a time write an SQLite file, in all the processes that have it open.

Before 3.51.3, SQLite can damage a file when one connection commits while another copies the journal
into it. Its own locks allow that, so every commit and checkpoint is made under this one.
"""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from topictree.store.errors import UnavailableError

_POLL_SECONDS = 0.001


@contextmanager
def locked(store: Path, seconds: float) -> Iterator[None]:
    """The lock has a file of its own, since closing the store's would drop SQLite's locks on it."""
    try:
        lock = os.open(f"{store}-lock", os.O_RDONLY | os.O_CREAT, 0o666)
    except OSError as error:
        raise UnavailableError(f"cannot open {store}-lock: {error.strerror}") from error
    try:
        deadline = time.monotonic() + seconds
        while not _take(lock):  # Not for ever, since its holder may be frozen.
            if time.monotonic() > deadline:
                raise UnavailableError(f"another process keeps {store} locked")
            time.sleep(_POLL_SECONDS)
        yield
    finally:
        os.close(lock)


def _take(lock: int) -> bool:
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
