"""Real Redis servers on private ports: alone, under Sentinel, or as a Cluster."""

import os
import shutil
from contextlib import ExitStack, contextmanager
from pathlib import Path

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from tests.support.process import Process
from tests.support.waiting import eventually, free_port


class RedisServer(Process):
    """Settings are Redis's own, with underscores: RedisServer(folder, appendfsync="always")."""

    def __init__(self, folder, *, sentinel_lines=(), **settings):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        super().__init__(self.folder / "redis.log")
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"
        self.client = redis.Redis(
            "127.0.0.1",
            self.port,
            password=settings.get("requirepass"),
            protocol=2,
            retry=Retry(NoBackoff(), 0),
            socket_timeout=30,
        )
        defaults = {"appendonly": "yes", "save": '""', "repl_diskless_sync_delay": 0}
        settings = {"bind": "127.0.0.1", "port": self.port, **defaults, **settings}
        lines = [f"{name.replace('_', '-')} {value}" for name, value in settings.items()]
        (self.folder / "redis.conf").write_text("\n".join([*lines, *sentinel_lines, ""]))
        self._mode = ["--sentinel"] if sentinel_lines else []

    def start(self, *arguments):
        program = shutil.which(os.environ.get("REDIS_SERVER", "redis-server"))
        if program is None:
            raise RuntimeError("the tests need redis-server on the path; `make test` installs it")
        self.spawn([program, self.folder.absolute() / "redis.conf", *self._mode, *arguments])
        eventually(self._answers, ignoring=redis.ConnectionError)

    def command_count(self):
        """So far, with those inside scripts."""
        return self.client.info("stats")["total_commands_processed"]

    def _answers(self):
        self.require_running()
        return self.client.ping()


@contextmanager
def replicated_redis(folder):
    """Yield a primary and its replica, once that has acknowledged a write."""
    with (
        RedisServer(folder / "primary") as primary,
        RedisServer(folder / "replica", replicaof=f"127.0.0.1 {primary.port}") as replica,
    ):
        eventually(lambda: primary.client.set("probe", 1) and primary.client.wait(1, 100))
        yield primary, replica


@contextmanager
def sentinel_redis(folder):
    """Yield the URL of a Sentinel that is ready to fail over, with its primary and replica."""
    with replicated_redis(folder) as (primary, replica):
        lines = [
            f"sentinel monitor trees 127.0.0.1 {primary.port} 1",
            "sentinel down-after-milliseconds trees 1000",
            "sentinel failover-timeout trees 3000",
        ]
        with RedisServer(folder / "sentinel", sentinel_lines=lines, appendonly="no") as sentinel:
            eventually(
                lambda: any(
                    known["master-link-status"] == "ok"
                    for known in sentinel.client.sentinel_slaves("trees")
                )
            )
            yield f"redis+sentinel://127.0.0.1:{sentinel.port}/trees", primary, replica


@contextmanager
def cluster_redis(folder):
    """Yield the URL of a Cluster of three primaries, and those."""
    with ExitStack() as stack:
        buses = [free_port() for _ in range(3)]
        nodes = [
            stack.enter_context(
                RedisServer(folder / f"node-{bus}", cluster_enabled="yes", cluster_port=bus)
            )
            for bus in buses
        ]
        for number, node in enumerate(nodes):
            command = node.client.execute_command
            command("CLUSTER ADDSLOTSRANGE", number * 16384 // 3, (number + 1) * 16384 // 3 - 1)
            command("CLUSTER SET-CONFIG-EPOCH", number + 1)
            for other, bus in zip(nodes[:number], buses, strict=False):
                command("CLUSTER MEET", "127.0.0.1", other.port, bus)
        eventually(lambda: all(map(in_working_cluster, nodes)))
        yield "redis+cluster://" + ",".join(f"127.0.0.1:{node.port}" for node in nodes), nodes


def in_working_cluster(node):
    return node.client.execute_command("CLUSTER INFO")["cluster_state"] == "ok"
