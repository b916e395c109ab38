"""One suite for the three clients: each fixture gives every kind in turn."""

import asyncio
import inspect
import uuid
from contextlib import ExitStack, contextmanager

import pytest

import topictree
from tests.client.corpus import DOCUMENTS


class Awaited:
    """An AsyncClient that can be called like a Client."""

    def __init__(self, client, runner):
        self._client, self._runner = client, runner

    def using(self, collection):
        return Awaited(self._client.using(collection), self._runner)

    def __getattr__(self, name):
        method = getattr(self._client, name)
        finish = self._iterate if inspect.isasyncgenfunction(method) else self._finish
        return lambda *arguments, **options: finish(method(*arguments, **options))

    def _finish(self, awaitable):
        # Runner.run would print the whole result to itself while it restores a signal handler.
        return self._runner.get_loop().run_until_complete(awaitable)

    def _iterate(self, items):
        try:
            while (item := self._finish(anext(items, None))) is not None:
                yield item
        finally:
            self._finish(items.aclose())


@contextmanager
def _connected(kind, address, **options):
    if kind == "Client":
        with topictree.Client(address, **options) as client:
            yield client
        return
    with asyncio.Runner() as runner:
        client = Awaited(topictree.AsyncClient(address, **options), runner)
        try:
            yield client
        finally:
            client.close()


@pytest.fixture(params=["Client", "AsyncClient"])
def connect(request):
    """Make a client of a server with connect(address, **options)."""
    with ExitStack() as stack:
        yield lambda *words, **options: stack.enter_context(
            _connected(request.param, *words, **options)
        )


@pytest.fixture(scope="module", params=["Client", "AsyncClient", "open"])
def connection(request, shared_server, tmp_path_factory):
    if request.param == "open":
        opened = topictree.open(tmp_path_factory.mktemp("store") / "store.db")
    else:
        opened = _connected(request.param, shared_server.address)
    with opened as client:
        yield client


@contextmanager
def _fresh_collection(connection):
    client = connection.using(uuid.uuid4().hex)
    yield client
    try:
        client.delete_collection()
    except topictree.errors.NotFoundError:
        return


@pytest.fixture
def client(connection):
    """Turned to a collection that does not exist yet."""
    with _fresh_collection(connection) as client:
        yield client


@pytest.fixture(scope="module")
def learned(connection):
    """Turned to a collection that holds DOCUMENTS. Tests only ask it."""
    with _fresh_collection(connection) as client:
        client.ingest(DOCUMENTS)
        yield client
