"""How the processes on one store tell each other that they live, and what they have changed.

Each keeps one note in the store, its heartbeat, whatever the number of its collections. That is all
the polling that idle collections need. Nothing here guards the log, which is the fence's job: a
note that is missed or false can only delay a follower, or move a lease needlessly.
"""

import json
import math
import secrets
import threading
import time
from typing import NamedTuple

from topictree import store

_POST_SECONDS = store.LEASE_SECONDS / 4
_LISTED_SECONDS = 2 * store.LEASE_SECONDS


class News(NamedTuple):
    changed: set[str]
    """The collections whose log or lease has changed, here or elsewhere."""
    departed: set[str]
    """The sessions whose heartbeats have stopped."""
    incomplete: bool = False
    """Whether anything else may have changed too."""


class Heartbeats:
    """Any thread may announce and ask. One at a time exchanges heartbeats."""

    def __init__(self, home: store.Store) -> None:
        self.session = secrets.token_hex(8)
        self.problem = ""
        self._store = home
        self._lock = threading.Lock()
        self._announced: set[str] = set()
        self._listed: dict[str, tuple[int, float]] = {}  # The beat and time of each name's news.
        self._beat = 0
        self._unposted = False
        self._note: bytes | None = None  # What the store should have of ours.
        self._posted_at = self._read_at = -math.inf
        self._others: dict[str, int] = {}  # The beat last read from each.

    def announce(self, name: str) -> None:
        """The first announcement starts this process's heartbeat. One that only reads has none."""
        with self._lock:
            self._announced.add(name)

    def has(self, session: str) -> bool:
        """Whether that is another process, and alive."""
        return session in self._others

    def exchange(self) -> News:
        now = time.monotonic()
        with self._lock:
            changed, self._announced = self._announced, set()
        note, before = self._next_note(changed, now), self._others
        try:
            notes = self._store.exchange_heartbeats(self.session, note)
        except store.StoreError as error:
            self.problem = str(error)
            if now - self._read_at > store.LEASE_SECONDS:
                self._others = {}
            return News(changed, set())
        # If our own note is not as we left it, the store has gone back or we were long away.
        incomplete = notes.pop(self.session, None) != self._note or bool(self.problem)
        incomplete |= time.monotonic() - self._read_at > store.LEASE_SECONDS
        self._read_at, self.problem = now, ""
        if note:
            self._note, self._posted_at, self._unposted = note, now, False
        others = {}
        for session, text in notes.items():
            theirs, seen = json.loads(text), before.get(session, 0)
            others[session] = theirs["beat"]
            changed.update(name for name, beat in theirs["changed"].items() if beat > seen)
        self._others = others
        return News(changed, before.keys() - others.keys(), incomplete)

    def leave(self) -> None:
        """Post the last news. The note then lapses."""
        if self._announced or self._unposted:
            self.exchange()

    def _next_note(self, changed: set[str], now: float) -> bytes | None:
        self._unposted |= bool(changed)
        if not (self._unposted or (self._note and now - self._posted_at >= _POST_SECONDS)):
            return None
        self._beat += 1
        self._listed = {
            name: news for name, news in self._listed.items() if now - news[1] < _LISTED_SECONDS
        } | dict.fromkeys(changed, (self._beat, now))
        beats = {name: beat for name, (beat, _) in self._listed.items()}
        return json.dumps({"beat": self._beat, "changed": beats}).encode()
