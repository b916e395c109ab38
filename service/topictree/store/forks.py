"""Keeps a fork from harming SQLite, whose locks belong to a whole process."""

from __future__ import annotations

import os
import threading
from pathlib import Path
from weakref import WeakKeyDictionary

from topictree.store.errors import UnsuitableError

_PATIENCE_SECONDS = 10  # A stuck disk must not stop the program from forking.

# For each open connection's lock, the process that opened it and its file.
_open: WeakKeyDictionary[threading.Lock, tuple[int, os.stat_result]] = WeakKeyDictionary()
_changing = threading.RLock()
_held: list[threading.Lock] = []


def refuse_inherited(file: Path) -> None:
    """SQLite would count on the file locks of the inherited connection, which a child never has."""
    with _changing:
        inherited = [status for process, status in _open.values() if process != os.getpid()]
    if any(file.exists() and os.path.samestat(file.stat(), status) for status in inherited):
        raise UnsuitableError(
            f"{file} was open when this process was forked, so using it here could damage it:"
            " close it before the fork, or start the process with multiprocessing's 'spawn'"
        )


def note_open(turn: threading.Lock, file: Path) -> None:
    """`turn` is held whenever the connection is in use."""
    with _changing:
        _open[turn] = os.getpid(), file.stat()


def note_closed(turn: threading.Lock) -> None:
    with _changing:
        _open.pop(turn, None)


def _pause() -> None:
    """A thread that was inside SQLite would leave its mutexes locked for ever in the child."""
    _changing.acquire()
    for turn in list(_open):
        if turn.acquire(timeout=_PATIENCE_SECONDS):
            _held.append(turn)


def _resume() -> None:
    while _held:
        _held.pop().release()
    _changing.release()


os.register_at_fork(before=_pause, after_in_parent=_resume, after_in_child=_resume)
