"""The one rule for when to try again: for calls to a server, a webhook and a language model."""

import random
import time


class Backoff:
    """Pauses that double, each cut short at random, so that callers do not return together."""

    def __init__(self, first_seconds: float, longest_seconds: float) -> None:
        self._usual, self._longest = first_seconds, longest_seconds
        self._start = time.monotonic()

    @property
    def waited(self) -> float:
        return time.monotonic() - self._start

    def next_pause(self, patience: float, asked: float = 0) -> float | None:
        """No shorter than the other side `asked`. None if `patience` leaves no time for a try."""
        usual, self._usual = self._usual, min(2 * self._usual, self._longest)
        if self.waited + max(2 * usual, asked) >= patience:
            return None
        return max(random.uniform(usual / 2, usual), asked)
