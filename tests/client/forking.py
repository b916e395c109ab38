"""A script that forks with stores open. It takes a folder and a Redis's URL."""

import os
import signal
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

import topictree
from topictree.errors import FailedPreconditionError

folder, redis_url = Path(sys.argv[1]), sys.argv[2]
TEXT = "orbit telescope planet comet"


@contextmanager
def fork():
    """Yield whether this is the child, which then leaves as a script does, by its exit handlers."""
    if child := os.fork():
        yield False
        assert os.waitpid(child, 0)[1] == 0
    else:
        signal.alarm(60)
        yield True
        sys.exit()


with topictree.open(folder / "closed.db") as closed:
    closed.ingest(TEXT)
    closed.save_snapshot(folder / "snapshot")
frozen = topictree.FrozenModel(folder / "snapshot")
parent = topictree.open(folder / "open.db")
stream = parent.ingest_stream({"id": number, "text": TEXT} for number in range(2000))
next(stream)

with fork() as in_child:
    if in_child:
        for call in parent.tree, parent.health, lambda: parent.ingest(TEXT), lambda: list(stream):
            with pytest.raises(FailedPreconditionError, match="forked"):
                call()
        with pytest.raises(FailedPreconditionError, match="open when this process was forked"):
            topictree.open(folder / "open.db")
        parent.close()
        assert frozen.classify(TEXT)[0].error is None
        for store in folder / "closed.db", folder / "new.db", redis_url:
            with topictree.open(store) as own:
                assert own.ingest({"id": "child", "text": TEXT})[0].status == "added"

assert len(list(stream)) == 1999
parent.close()
with topictree.open(folder / "open.db") as parent, topictree.open(folder / "closed.db") as closed:
    assert (parent.stats().document_count, closed.stats().document_count) == (2000, 2)
