"""Applies one entry to a state, in a process that may die of it. `deaths.py` runs this.

Its argument is the entry's length, and its input the entry and then a snapshot.
"""

import sys
from functools import partial

from topictree.engine.log import Position, Record
from topictree.engine.snapshots import snapshot_file
from topictree.engine.state import changes
from topictree.store import CHUNK_BYTES
from topictree.v1.stored_pb2 import LogEntry

if __name__ == "__main__":
    read = sys.stdin.buffer.read
    entry = LogEntry.FromString(read(int(sys.argv[1])))
    pieces = iter(partial(read, CHUNK_BYTES), b"")
    state = snapshot_file.load(pieces, "the state", threads=1, trusted=True)
    changes.apply(state, Record(entry, Position()))
