"""Strike two servers during the calls of a client that retries, beside an undisturbed store.

Each call is made on both. It must get the same answer, and leave both servers in the same state.
"""

import random
import re
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import datetime
from pprint import pformat
from unittest import mock

import topictree
from tests.support.forked import ForkedServer
from tests.support.waiting import eventually
from tests.support.workload import SECRET, SETTINGS, Workload
from topictree.client import batching
from topictree.store import LEASE_SECONDS, StoreError, open_store

FAULTS = {
    "writer killed": 7,
    "follower killed": 2,
    "both killed": 3,
    "killed again while loading": 2,
    "writer stopped": 2,
    "writer left dead": 1,
    "writer frozen": 1,
    "Redis killed": 2,
}
_OF_THE_MOMENT = {"snapshot_id", "size_bytes", "deleted_snapshot_count"}
# A repeated call gets the present ones, which retention may have changed.
_NOT_REMEMBERED = {"label", "statistics"}
# Only the server that did a rebuild has its account of people's decisions.
_NOT_REMEMBERED |= {"carried"}
_PATIENCE = 120


def _plain(value, without=frozenset()):
    if hasattr(value, "_asdict"):
        fields = value._asdict().items()
        return {key: _plain(it, without) for key, it in fields if key not in without}
    if isinstance(value, list):
        return [_plain(it, without) for it in value]
    return None if isinstance(value, datetime) else value


def _answer(call, client):
    try:
        return _plain(call.make(client.using(call.collection)), _OF_THE_MOMENT | _NOT_REMEMBERED)
    except topictree.TopicTreeError as error:
        return {"refused": error.reason, "message": error.message}


def _require_same(what, found, expected):
    if found != expected:
        lines = zip(pformat(found).splitlines(), pformat(expected).splitlines(), strict=False)
        one, other = next(((a, b) for a, b in lines if a != b), ("more or less", "this"))
        raise AssertionError(f"{what}: found {one.strip()}, and not {other.strip()}")


def _settled(client, revision=0):
    """Once retention has done its work, which would otherwise race with the next call."""

    def look():
        collection = client.get_collection()
        held = collection.statistics
        done = held.document_count <= collection.settings["retain_documents"]
        return done and held.revision >= revision

    eventually(look)
    stats = client.stats()
    return stats.revision, stats.document_count, stats.digest, stats.warnings


def _contents(client):
    parts = client.documents(), client.tree(), client.themes(), client.passages(), client.edits()
    names = sorted(it.name for it in client.snapshots() if it.name)
    return [*(_plain(list(part)) for part in parts), names]


def _secrets(url, name):
    """Those that the collection's log and snapshots still have."""
    with closing(open_store(url)) as store:
        stored = store.open(name)
        pieces = stored.read(stored.head().first)
        pieces += [stored.get_chunk(snapshot, 0) or b"" for snapshot in stored.manifests()]
    return set(re.findall(SECRET.encode() + b"[b-m]{9}", b"".join(pieces)))


class Run:
    """`redis` is the store's RedisServer, if that may be killed too. It must fsync every write."""

    def __init__(self, folder, store, seed, redis=None):
        self.faults = Counter()
        self.struck = Counter()
        """The kinds of call that were still unanswered when their fault came."""
        self.seen = Counter()
        self._folder, self._store, self._seed, self._redis = folder, store, seed, redis
        self._random = random.Random(seed)
        self._calm_store = str(folder / "calm.db")
        self._seconds = {}  # How long each kind of call takes.

    @contextmanager
    def started(self):
        with ExitStack() as stack:
            # Or a busy machine would cut batches short, and retention would come in between.
            stack.enter_context(mock.patch.object(batching, "PATIENCE_SECONDS", _PATIENCE))
            self._pool = stack.enter_context(ThreadPoolExecutor(1))
            self._servers = [
                stack.enter_context(
                    ForkedServer(self._folder / name, self._store, "--snapshot-interval", "2")
                )
                for name in ("one", "other")
            ]
            self._clients = [
                stack.enter_context(topictree.Client(server.address, timeout=_PATIENCE))
                for server in self._servers
            ]
            for client in self._clients:
                client.health()  # A client gives up soon on a server that has never answered.
            self._calm = stack.enter_context(topictree.open(self._calm_store))
            self._workload = Workload(self._calm, self._folder, self._seed)
            for call in self._workload.opening():
                self._play(call)
            assert all(it.statistics.document_count for it in self._calm.collections())
            yield self
            self._finish()

    def draw_faults(self, count):
        kinds = [kind for kind in FAULTS if self._redis or kind != "Redis killed"]
        return self._random.choices(kinds, [FAULTS[kind] for kind in kinds], k=count)

    def suffer(self, fault):
        """Sometimes a call goes first, so that there is something to replay."""
        while self._random.random() < 0.3:
            self._play(self._workload.next_call())
        self._play(self._workload.next_call(), fault)
        self.faults[fault] += 1

    def _play(self, call, fault=None):
        name = call.collection
        what = f"seed {self._seed}, fault {self.faults.total()} ({fault}), {call.make!r:.80}"
        start = time.monotonic()
        expected = _answer(call, self._calm)
        self._seconds[call.kind] = time.monotonic() - start
        writer = fault and eventually(lambda: self._writer_of(name))
        answer = self._pool.submit(_answer, call, self._random.choice(self._clients))
        if fault:
            time.sleep(self._random.uniform(0, 1.5) * self._seconds[call.kind])
            self.struck["between calls" if answer.done() else call.kind] += 1
            self._strike(fault, writer, name)
        _require_same(f"{what}: the answer", answer.result(), expected)
        self.seen["calls"] += 1
        self.seen["refusals"] += isinstance(expected, dict) and "refused" in expected
        for one in SETTINGS if fault else [name]:
            state = _settled(self._calm.using(one))
            for client in self._clients:
                _require_same(f"{what}: {one}", _settled(client.using(one), state[0]), state)
        if call.kind == "purge":
            left = eventually(lambda: [_secrets(self._store, name)], ignoring=StoreError)[0]
            _require_same(f"{what}: unpurged", left - _secrets(self._calm_store, name), set())
            self.seen["secrets kept"] += len(left)

    def _writer_of(self, name, servers=None):
        for server, client in zip(self._servers, self._clients, strict=True):
            asked = server in (servers or self._servers)
            if asked and client.using(name).get_collection().statistics.writer:
                return server
        return None

    def _strike(self, fault, writer, name):
        [follower] = (server for server in self._servers if server is not writer)
        down = {"follower killed": [follower], "both killed": [writer, follower]}.get(
            fault, [writer]
        )
        if fault == "writer frozen":
            writer.pause()
            with suppress(AssertionError):  # It may have frozen with SQLite's lock in its hands.
                eventually(lambda: self._writer_of(name, [follower]), seconds=2 * LEASE_SECONDS)
            writer.resume()
            return
        if fault == "Redis killed":
            down = [self._redis]
        if fault == "writer stopped":
            assert writer.stop() == 0, writer.log
        for process in down:
            process.kill()
        if fault == "writer left dead":
            eventually(lambda: self._writer_of(name, [follower]))
        elif fault == "killed again while loading":
            writer.launch()
            eventually(lambda: "loading collections" in writer.log)
            time.sleep(self._random.uniform(0, 0.1))
            writer.kill()
        for process in self._random.sample(down, len(down)):
            process.start()

    def _finish(self):
        """Retention by age cannot be compared step by step, so it comes last."""
        for name in SETTINGS:
            calm = self._calm.using(name)
            self.seen["passages"] += len(calm.passages())
            for client in self._clients:
                found = _contents(client.using(name))
                _require_same(f"seed {self._seed}: {name} at the end", found, _contents(calm))
        aging = self._clients[0].using("aging")
        aging.create_collection(retain_seconds=2)
        aging.ingest(["orbit comet"])
        writer = eventually(lambda: self._writer_of("aging"))
        writer.kill()
        writer.start()
        for client in self._clients:
            aging = client.using("aging")
            eventually(lambda: not aging.stats(min_revision=1).document_count)  # noqa: B023
            eventually(client.health)
        for server in self._servers:
            assert "Traceback" not in server.whole_log, server.whole_log
