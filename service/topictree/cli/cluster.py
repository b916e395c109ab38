"""Shares out documents among Ray's workers, each of which has a frozen model.

The files are read here, so rows and ids are those of any other command, and workers need no disk
in common. Ray runs a batch again if its worker dies.
"""

import logging
import os
import pickle
import secrets
import site
import socket
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, redirect_stdout
from functools import lru_cache
from itertools import count, islice
from pathlib import Path
from typing import Any, TextIO, TypeVar, cast

import click

from topictree import Client, v1
from topictree.cli.ray_option import LOCAL
from topictree.client.batching import BATCH_BYTES, PAUSE
from topictree.client.local import FrozenModel
from topictree.errors import TopicTreeError
from topictree.readers.results import missing_extra

Result = TypeVar("Result")
Work = Callable[[FrozenModel, list[v1.Document]], Iterable[Result]]

_BATCH_DOCUMENTS = 1000
_BATCHES_PER_CORE = 8
_ROUNDS_THAT_REFRESH = 6
_CONNECT_SECONDS = 10


class _OwnOutput:
    """Standard output for this thread alone: one of Ray's prints there when a node dies."""

    def __init__(self) -> None:
        self._output, self._owner = sys.stdout, threading.get_ident()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._output if threading.get_ident() == self._owner else sys.stderr, name)


@contextmanager
def connected(address: str) -> Iterator[None]:
    # With no address to report to, Ray cannot even report that its statistics are off.
    os.environ.update(RAY_USAGE_STATS_ENABLED="0", RAY_USAGE_STATS_REPORT_URL="")
    if address == LOCAL:
        # Read at import. Despite its name, it keeps Ray on loopback under Linux too.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
        # Or any user of this machine could run code in it.
        os.environ.update(RAY_AUTH_MODE="token", RAY_AUTH_TOKEN=secrets.token_hex())
    try:
        import ray.data
    except ModuleNotFoundError:
        raise missing_extra("--ray", "ray") from None
    quiet = {"logging_level": logging.ERROR, "log_to_driver": False}
    try:
        with tempfile.TemporaryDirectory() as home, redirect_stdout(cast(TextIO, _OwnOutput())):
            if address == LOCAL:
                _start_local(Path(home), quiet)
            else:
                _require_listener(address)
                ray.init(address, **quiet)
            logging.getLogger("ray.data").setLevel(logging.CRITICAL)
            ray.data.DataContext.get_current().enable_progress_bars = False
            yield
    except ray.exceptions.RayError as error:
        cause = str(getattr(error, "cause", error)).strip()
        raise click.ClickException(f"Ray could not go on: {cause}") from None
    finally:
        ray.shutdown()


def _start_local(home: Path, options: dict[str, Any]) -> None:
    """Even with its statistics off, Ray asks the clouds' metadata services where it runs.

    It does not if its home has a cluster file, and it is told that there is no TPU.
    """
    import ray

    (home / "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
    own = {"HOME": str(Path.home())}  # Workers get it back, for the encoders' cache.
    os.environ.update(HOME=str(home), PYTHONUSERBASE=site.getuserbase())
    try:
        ray.init(
            LOCAL,
            include_dashboard=False,
            resources={"TPU": 0},
            runtime_env={"env_vars": own},
            **options,
        )
    finally:
        os.environ.update(own)


def _require_listener(address: str) -> None:
    """Ray would try a mistyped address for many minutes."""
    host, _, port = address.rpartition(":")
    try:
        if host:
            socket.create_connection((host.strip("[]"), int(port)), _CONNECT_SECONDS).close()
    except (OSError, OverflowError) as error:
        raise click.ClickException(f"No Ray cluster answers at {address}: {error}") from None


def shared_out(
    work: Work[Result], client: Client, documents: Iterator[Any], *, is_learning: bool = False
) -> Iterator[Result]:
    """The results in order. While the workers have one round, the next is read.

    Rounds start small and double. A collection that `is_learning` is frozen anew for each of the
    first few, so that the workers come to know its repeated passages.
    """
    import ray

    running: Future[list[bytes]] | None = None
    model, size, threads = None, 1, ThreadPoolExecutor(1)
    batches = _batches(documents)
    try:
        for number in count():
            cores = max(1, int(ray.cluster_resources().get("CPU", 0)))
            some = list(islice(batches, size))
            size = min(2 * size, _BATCHES_PER_CORE * cores)
            if some and (model is None or (is_learning and number < _ROUNDS_THAT_REFRESH)):
                model = ray.put(_frozen(client))
            before, running = running, threads.submit(_run, work, model, some) if some else None
            for packed in before.result() if before else ():
                if isinstance(results := pickle.loads(packed), TopicTreeError):
                    raise results
                yield from results
            if not running:
                return
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


def _batches(documents: Iterator[Any]) -> Iterator[bytes]:
    request, size = v1.ClassifyRequest(), 0
    for document in documents:
        if document is not PAUSE:
            request.documents.append(document)
            size += document.ByteSize()
        if len(request.documents) == _BATCH_DOCUMENTS or size >= BATCH_BYTES:
            yield request.SerializeToString()
            request, size = v1.ClassifyRequest(), 0
    if request.documents:
        yield request.SerializeToString()


def _frozen(client: Client) -> FrozenModel:
    with tempfile.TemporaryDirectory() as folder:
        client.save_snapshot(file := Path(folder, "snapshot"))
        return FrozenModel(file)


def _run(work: Work[Any], model: Any, batches: list[bytes]) -> list[bytes]:
    import ray

    def on_worker(row: dict[str, Any]) -> dict[str, Any]:
        documents = list(v1.ClassifyRequest.FromString(row["bytes"]).documents)
        try:
            results: object = list(work(_loaded(model), documents))
        except TopicTreeError as error:
            results = error
        return {"at": row["at"], "bytes": pickle.dumps(results)}

    rows = [{"at": at, "bytes": batch} for at, batch in enumerate(batches)]
    done = ray.data.from_items(rows, override_num_blocks=len(rows)).map(on_worker).take_all()
    return [row["bytes"] for row in sorted(done, key=lambda row: row["at"])]


@lru_cache(1)
def _loaded(model: Any) -> FrozenModel:
    """Once in each worker, which has one core."""
    import ray

    os.environ["LOKY_MAX_CPU_COUNT"] = (
        "1"  # An encoder would start a thread for each of the node's.
    )
    loaded: FrozenModel = ray.get(model)
    return loaded
