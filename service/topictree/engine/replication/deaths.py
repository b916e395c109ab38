"""Recognises an entry that has killed a process on this machine, so that it kills no other.

While an entry is applied, a locked file in the temporary folder bears its hash. One that is there
and not locked was left by a death. That may have had any cause, so the entry is then tried in a
process of its own.
"""

import fcntl
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from itertools import chain
from pathlib import Path

from topictree.engine.log import Record
from topictree.engine.snapshots import snapshot_file
from topictree.engine.state.state import State

_PREFIX = "topictree-applying-"
_RETRY = ".retry"
_MOST_RETRIES = 2  # Of an entry that passes its trial, and still the process dies in it.
_deadly: set[bytes] = set()


class Deaths:
    """Those from before its first question."""

    @cached_property
    def _files(self) -> list[Path]:
        try:
            return list(Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"))
        except OSError:
            return []

    def _traces(self, record: Record) -> list[Path]:
        start = _prefix(record)
        return [it for it in self._files if it.name.startswith(start) and _is_abandoned(it)]

    def is_deadly(self, record: Record, state: State) -> bool:
        """`state` is the one that it would be applied to."""
        key = record.position.entry_hash
        if key not in _deadly and (traces := self._traces(record)):
            retries = sum(it.suffix == _RETRY for it in traces)
            if retries >= _MOST_RETRIES or not _survives_trial(record, state):
                _deadly.add(key)
        return key in _deadly

    @contextmanager
    def watching(self, record: Record) -> Iterator[None]:
        """With no temporary folder to write in, the entry goes unwatched."""
        traces = self._traces(record)
        with ExitStack() as cleanup:
            with suppress(OSError):
                descriptor, path = tempfile.mkstemp(_RETRY if traces else "", _prefix(record))
                cleanup.callback(os.close, descriptor)
                traces.append(Path(path))
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            for trace in traces:
                cleanup.callback(trace.unlink, missing_ok=True)
            yield


def _prefix(record: Record) -> str:
    return f"{_PREFIX}{record.position.entry_hash.hex()}-"


def _is_abandoned(path: Path) -> bool:
    try:
        if path.lstat().st_uid != os.getuid():
            return False
        with path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError:
        return False
    return True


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
