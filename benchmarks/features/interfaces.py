"""Runs the tasks through each interface, on a copy of a store, and gives their CPU seconds."""

import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch
from urllib.request import Request, urlopen

from google.protobuf import json_format
from google.protobuf.message import Message

import topictree
from benchmarks.features.tasks import tasks
from benchmarks.speed.rig import PATIENCE_SECONDS, cpu_seconds
from tests.support.server import ServerProcess
from topictree import v1

INTERFACES = "python", "grpc", "http", "cli"


def measure(interface: str, store: Path, texts: list[str]) -> Iterator[tuple[str, float]]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        copy = shutil.copy(store, folder)
        clocks: list[Callable[[], float]]
        if interface == "python":
            client, clocks = stack.enter_context(topictree.open(copy)), [time.process_time]
        else:
            server = stack.enter_context(ServerProcess(folder, copy))
            client = stack.enter_context(topictree.Client(server.address, timeout=PATIENCE_SECONDS))
            clocks = [partial(cpu_seconds, server.pid), _cpu_of_commands]
        if interface == "http":
            transport = client._operations._caller.transport
            stack.enter_context(patch.object(transport, "call", partial(_post, server)))
        client.get_collection()  # It loads the store.
        for task in tasks(client, texts, folder):
            start = sum(clock() for clock in clocks)
            if interface == "cli":
                _run(task.command, server, folder)
            else:
                task.call()
            yield task.name, sum(clock() for clock in clocks) - start


def _cpu_of_commands() -> float:
    usage = getrusage(RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _run(command: str, server: ServerProcess, folder: Path) -> None:
    words = [sys.executable, "-m", "topictree", *command.split(), "--server", server.address]
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{command[:80]} failed: {done.stderr}")


async def _post(server: ServerProcess, method: str, request: Message, timeout: float) -> Any:
    """Takes the place of the client's gRPC call."""
    body = json_format.MessageToJson(request).encode()
    url = f"http://{server.http_address}/api/{method}"
    with urlopen(Request(url, body, {"Content-Type": "application/json"}), timeout=timeout) as it:
        return json_format.Parse(it.read(), getattr(v1, f"{method}Response")())
