"""Fixtures for every test: real stores and real servers."""

import itertools
import os
import uuid
from contextlib import ExitStack

import pytest

from tests.support.redis import RedisServer
from tests.support.server import ServerProcess


def pytest_configure():
    # A developer's own server, store or token must never reach a test.
    for name in [name for name in os.environ if name.startswith("TOPICTREE_")]:
        del os.environ[name]
    # Or each of the many servers would spend most of its start compiling its libraries.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@pytest.fixture(scope="session")
def shared_redis(tmp_path_factory):
    """One Redis for the whole run. A test that harms its Redis starts a RedisServer of its own."""
    with RedisServer(tmp_path_factory.mktemp("redis")) as server:
        yield server


@pytest.fixture
def redis_url(shared_redis):
    """An empty store in Redis."""
    return f"{shared_redis.url}?prefix={uuid.uuid4().hex}&timeout=30"


@pytest.fixture
def sqlite_url(tmp_path):
    """An empty store in a file."""
    return str(tmp_path / "store.db")


@pytest.fixture(params=["sqlite", "redis"])
def store_url(request):
    """An empty store of each kind in turn."""
    return request.getfixturevalue(f"{request.param}_url")


@pytest.fixture
def start_server(tmp_path):
    """Start a ServerProcess with start_server(store, *options); it is killed after the test."""
    folders = (tmp_path / f"server-{number}" for number in itertools.count())
    with ExitStack() as stack:
        yield lambda *words, **options: stack.enter_context(
            ServerProcess(next(folders), *words, **options)
        )


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    """One server on SQLite for the whole run. Use a collection of your own on it."""
    folder = tmp_path_factory.mktemp("server")
    with ServerProcess(folder, folder / "store.db") as server:
        yield server
