"""Recognises an entry that has killed a process on this machine, so that it kills no other.

While an entry is applied, a locked file in the temporary folder holds its hash. One that is there
and not locked was left by a death. That may have had any cause, so the entry is then tried in a
process of its own.
"""

import fcntl
import os
import subprocess
import sys
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import chain
from pathlib import Path

from topictree.engine.log import Record
from topictree.engine.snapshots import snapshot_file
from topictree.engine.state.state import State

_PREFIX = "topictree-applying-"
_RETRY = b" again"
_NOTE_BYTES = 128
_MOST_RETRIES = 2  # Of an entry that passes its trial, and still the process dies in it.
_deadly: set[bytes] = set()
_blank_files: list["_LockedFile"] = []  # They are used again.


class Deaths:
    """Those from before its first question."""

    @cached_property
    def _notes(self) -> dict[Path, bytes]:
        notes = {}
        with suppress(OSError):
            for path in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
                with suppress(OSError):
                    if note := _abandoned_note(path):
                        notes[path] = note
        return notes

    def _traces(self, record: Record) -> list[Path]:
        start = _note(record)
        return [path for path, note in self._notes.items() if note.startswith(start)]

    def is_deadly(self, record: Record, state: State) -> bool:
        """`state` is the one that it would be applied to."""
        key = record.position.entry_hash
        if key not in _deadly and (traces := self._traces(record)):
            retries = sum(self._notes[it].endswith(_RETRY) for it in traces)
            if retries >= _MOST_RETRIES or not _survives_trial(record, state):
                _deadly.add(key)
        return key in _deadly

    @contextmanager
    def watching(self, record: Record) -> Iterator[None]:
        """With no temporary folder to write in, the entry goes unwatched."""
        traces, file = self._traces(record), None
        with suppress(OSError):
            file = _blank_file()
            file.write(_note(record) + _RETRY * bool(traces))
        try:
            yield
        finally:
            if file:
                with suppress(OSError):
                    file.write(b"")
                    _blank_files.append(file)
            for trace in traces:
                del self._notes[trace]
                trace.unlink(missing_ok=True)


def _note(record: Record) -> bytes:
    return record.position.entry_hash.hex().encode()


def remove_blank_files() -> None:
    _blank_files.clear()


def _blank_file() -> "_LockedFile":
    try:
        return _blank_files.pop()
    except IndexError:
        return _LockedFile()


class _LockedFile:
    def __init__(self) -> None:
        self.descriptor, path = tempfile.mkstemp(prefix=_PREFIX)
        weakref.finalize(self, _remove, self.descriptor, Path(path), os.getpid())
        fcntl.flock(self.descriptor, fcntl.LOCK_EX)

    def write(self, note: bytes) -> None:
        os.pwrite(self.descriptor, note.ljust(_NOTE_BYTES), 0)


def _remove(descriptor: int, path: Path, owner: int) -> None:
    if os.getpid() == owner:
        path.unlink(missing_ok=True)
    os.close(descriptor)


def _abandoned_note(path: Path) -> bytes:
    """Raises OSError if it is in use. One of a process that died between entries is removed."""
    if path.lstat().st_uid != os.getuid():
        return b""
    with path.open("rb") as file:
        fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        note = file.read(_NOTE_BYTES)
    if note.isspace():
        path.unlink()
    return note.strip()


def _survives_trial(record: Record, state: State) -> bool:
    entry = record.entry.SerializeToString()
    with snapshot_file.spool(chain([entry], snapshot_file.save(state))) as file:
        file.seek(0)
        ended = subprocess.run(
            [sys.executable, "-P", "-m", f"{__package__}.trial", str(len(entry))],
            stdin=file,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            capture_output=True,
        )
    return ended.returncode >= 0
