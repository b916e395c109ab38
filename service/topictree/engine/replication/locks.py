"""The lock between the one thread that changes a state and the many that read it."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager


class TurnLock:
    """Readers and one writer take turns, so that neither can starve the other.

    Readers that waited for a write all go before the next write. A waiting writer shuts out new
    readers only once those that it found have left: until then it must wait anyway, and a slow
    read should not hold up quick ones.
    """

    def __init__(self) -> None:
        self._changed = threading.Condition(threading.Lock())
        self._readers: set[object] = set()
        self._ahead_of_writer: set[object] = set()
        self._waiting: set[object] = set()
        self._writer_present = False
        self._last_write = 0.0
        self.writer_waits_since: float | None = None
        self.last_kept_out = -math.inf
        """When a write last made a reader wait."""

    @property
    def writer_idle_seconds(self) -> float:
        return 0.0 if self._writer_present else time.monotonic() - self._last_write

    @contextmanager
    def reading(self, waiting: bool = True) -> Iterator[bool]:
        """Says whether it is held, as it always is if the caller allows for `waiting`."""
        reader = object()
        try:
            with self._changed:
                if not self._writer_present or self._ahead_of_writer:
                    self._readers.add(reader)
                elif waiting:
                    self.last_kept_out = time.monotonic()
                    self._waiting.add(reader)
                    self._changed.wait_for(lambda: reader in self._readers)
            yield reader in self._readers
        finally:
            with self._changed:
                for group in self._readers, self._ahead_of_writer, self._waiting:
                    group.discard(reader)
                if not self._readers:
                    self._changed.notify_all()

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            with self._changed:
                self._writer_present = True
                self._ahead_of_writer = set(self._readers)
                self.writer_waits_since = time.monotonic()
                self._changed.wait_for(lambda: not self._readers)
                self.writer_waits_since = None
            yield
        finally:
            with self._changed:
                self._last_write, self._writer_present = time.monotonic(), False
                self._readers |= self._waiting
                self._waiting.clear()
                self._changed.notify_all()
