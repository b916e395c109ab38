"""Kill a server again and again under a client that retries, then repeat the work undisturbed."""

import itertools
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from tests.support.server import ServerProcess
from tests.support.text import planted_documents
from tests.support.waiting import eventually
from topictree import Client

MOMENTS = ("ingest", "snapshot", "restore", "trim", "loading", "ingest", "delete", "refine")


@dataclass(frozen=True)
class Ending:
    answers: list  # What the client was told, call by call.
    documents: list
    digest: str


class _Work:
    """Rounds of every kind of write, which are the same whenever they are run."""

    def __init__(self, client, seed):
        self._client = client
        self._seed = seed
        self._answers = []
        self.rounds = 0
        self.doing = None
        self.seconds = dict.fromkeys(MOMENTS, 0.01)  # How long each kind of call last took.
        self.begun = {moment: threading.Event() for moment in MOMENTS}

    def _do(self, moment, call, *arguments, **options):
        self.doing = moment
        self.begun[moment].set()
        start = time.monotonic()
        answer = call(*arguments, **options)
        self.seconds[moment] = min(time.monotonic() - start, 2 * self.seconds[moment])
        self.doing = None
        return answer

    def _ingest(self, prefix, count):
        documents = planted_documents(count, seed=f"{self._seed} {prefix}", prefix=prefix)
        results = self._do("ingest", self._client.ingest, documents)
        self._answers.append(
            [(one.id, one.status, [step.topic_id for step in one.path]) for one in results]
        )
        return [one.id for one in results]

    def _round(self):
        client, name = self._client, f"round-{self.rounds}"
        ids = self._ingest(name, 300)
        self._answers.append(self._do("delete", client.delete, ids[50:]))
        self._answers.append(self._do("refine", client.refine, 4))
        self._do("snapshot", client.create_snapshot, name)
        self._ingest(f"{name}-undone", 20)
        restore = self._do("restore", client.restore_snapshot, name)
        self._answers.append((restore.document_count, restore.dropped_count, restore.revived_count))
        self._do("trim", client.purge, force=True)
        self.rounds += 1

    def run(self, until):
        while not until():
            self._round()
        documents = [(one.id, one.path, one.themes) for one in self._client.documents()]
        return Ending(self._answers, documents, self._client.stats().digest)


def _kill_while_loading(server, generator):
    server.kill()
    server.launch()
    eventually(lambda: "loading collections" in server.log)
    time.sleep(generator.uniform(0, 0.03))


def _kill_repeatedly(server, work, working, kills, generator):
    hits = Counter()
    for moment in itertools.islice(itertools.cycle(MOMENTS), kills):
        if moment == "loading":
            _kill_while_loading(server, generator)
        else:
            work.begun[moment].clear()
            while not work.begun[moment].wait(0.1):
                if working.done():
                    return hits
            time.sleep(generator.uniform(0, work.seconds[moment]))
        loading = not any("grpc" in record for record in server.records)
        hits["loading" if loading else work.doing or "between calls"] += 1
        server.kill()
        server.start()
    return hits


def crash_and_compare(folder, store, kills, seed):
    """Return how the disturbed and the calm run ended, and what the kills interrupted."""
    with (
        ServerProcess(folder, store, "--snapshot-interval", "0.3") as server,
        Client(server.address, timeout=300) as client,
        ThreadPoolExecutor(1) as pool,
    ):
        client.health()
        enough = threading.Event()
        work = _Work(client.using("disturbed"), seed)
        working = pool.submit(work.run, enough.is_set)
        try:
            hits = _kill_repeatedly(server, work, working, kills, random.Random(seed))
        finally:
            enough.set()
        disturbed = working.result()
        again = _Work(client.using("calm"), seed)
        return disturbed, again.run(lambda: again.rounds == work.rounds), hits
