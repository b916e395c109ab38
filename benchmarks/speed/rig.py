"""What the parts share: a Redis, servers on it, the documents, and ways to read a process."""

import copy
import os
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from benchmarks import corpora
from tests.support.redis import RedisServer
from tests.support.server import ServerProcess
from topictree import Client, Document
from topictree.text import Tokenizer
from topictree_core import unpack_bag

PATIENCE_SECONDS = 600
RELEASE = Path(__file__).parents[2] / "build" / "releases" / "0.2.0"


class Row(NamedTuple):
    measure: str
    figure: str
    target: str = ""


class Rig:
    def __init__(
        self, folder: Path, corpora_folder: Path, most: int | None, runs: int, generated: int
    ) -> None:
        """Its documents are 20 Newsgroups'."""
        self._corpora = corpora_folder
        self._take("20ng", most)
        self.runs = runs
        self.generated = generated
        self.redis = RedisServer(folder / "redis", appendfsync="always")
        self._folder = folder
        self._environment: dict[str, str] = {}

    def _take(self, corpus: str, most: int | None) -> None:
        """Tickets come in the order of their dates."""
        labelled = corpora.load(self._corpora, corpus)
        self.labelled = (labelled if corpus == "thunderbird" else corpora.shuffled(labelled, 0))[
            :most
        ]
        self.documents = [Document(document.id, document.text) for document in self.labelled]

    def of(self, corpus: str, most: int | None = None) -> "Rig":
        """The same with other documents."""
        rig = Rig(self._folder, self._corpora, 0, self.runs, self.generated)
        rig.redis = self.redis
        rig._take(corpus, most)
        return rig

    @cached_property
    def released(self) -> "Rig":
        """The same, but its servers are the last release's. The client is still today's."""
        if not (RELEASE / "compiled").exists():
            raise SystemExit("the release is not built: run `make build/releases/0.2.0/compiled`")
        rig = copy.copy(self)
        rig._environment = {"PYTHONPATH": f"{RELEASE / 'core'}:{RELEASE / 'service'}"}
        return rig

    @cached_property
    def bags(self) -> list[bytes]:
        return Tokenizer().bags(document.text for document in self.labelled)

    @cached_property
    def tokens(self) -> list[list[str]]:
        """The very words that topictree's models get, for the peers."""
        bags = map(unpack_bag, self.bags)
        return [[word for word, count in bag.items() for _ in range(count)] for bag in bags]

    def new_store(self) -> str:
        return f"{self.redis.url}?prefix={uuid.uuid4().hex}"

    @contextmanager
    def serving(self, *options: str, **settings: object) -> Iterator[tuple[ServerProcess, Client]]:
        """A new server with an empty collection."""
        server = ServerProcess(
            self._folder / "server", self.new_store(), *options, environment=self._environment
        )
        with server, Client(server.address, timeout=PATIENCE_SECONDS) as client:
            client.create_collection(**settings)
            yield server, client

    def ingest_seconds(self, client: Client) -> float:
        """From the first document sent to the last answer read."""
        start = time.perf_counter()
        refused = sum(bool(result.error) for result in client.ingest_stream(self.documents))
        if refused:
            raise RuntimeError(f"{refused} documents were refused")
        return time.perf_counter() - start

    def rate(self, seconds: float) -> str:
        return f"{seconds:.2f} s, {len(self.documents) / seconds:,.0f} documents/s"


def cpu_seconds(pid: int) -> float:
    return time.clock_gettime(~pid << 3 | 2)  # As Linux numbers the clock of a process.


def resident_bytes(pid: int) -> int:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
