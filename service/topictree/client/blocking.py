"""The client for plain Python."""

import copy
import time
from collections.abc import AsyncGenerator, AsyncIterable, Awaitable, Callable, Generator, Iterator
from functools import wraps
from queue import SimpleQueue
from threading import Timer
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

import grpc
from google.protobuf.message import Message

from topictree.client.channel import (
    DEFAULT_ADDRESS,
    DEFAULT_TIMEOUT,
    HEALTH_REQUEST,
    Endpoint,
    File,
    Stubs,
    is_serving,
)
from topictree.client.operations import Operations

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def _finish(awaitable: Awaitable[Result]) -> Result:
    """Run a coroutine to its end in one step. It needs no event loop, and disturbs none."""
    try:
        next(awaitable.__await__())
    except StopIteration as finished:
        return finished.value  # type: ignore[no-any-return]
    raise AssertionError("a blocking transport never suspends")


def _refuse_asynchronous(*arguments: object) -> None:
    if any(isinstance(argument, AsyncIterable) for argument in arguments):
        raise TypeError("Only AsyncClient can wait for an asynchronous iterable")


def blocking(
    method: Callable[Concatenate[Operations, Arguments], Awaitable[Result]],
) -> Callable[Concatenate[Any, Arguments], Result]:
    @wraps(method)
    def call(self: Any, /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        _refuse_asynchronous(*args, *kwargs.values())
        return _finish(method(self._operations, *args, **kwargs))

    return call


def iterating(
    method: Callable[Concatenate[Operations, Arguments], AsyncGenerator[Result, None]],
) -> Callable[Concatenate[Any, Arguments], Generator[Result, None, None]]:
    @wraps(method)
    def iterate(
        self: Any, /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Generator[Result, None, None]:
        _refuse_asynchronous(*args, *kwargs.values())
        items = method(self._operations, *args, **kwargs)
        try:
            while True:
                yield _finish(anext(items))
        except StopAsyncIteration:
            return
        finally:
            _finish(items.aclose())

    return iterate


class Client:
    """A connection to a server, turned to one collection. Threads may share it.

    A call that fails for a passing reason is safely repeated for up to `timeout` seconds, which
    is also how long it waits for an answer; for many documents, that holds for each batch.
    `tls` trusts the usual authorities and `ca_cert` your own. `client_cert` and `client_key` are
    for mutual TLS. All three are paths of PEM files.
    """

    def __init__(
        self,
        address: str = DEFAULT_ADDRESS,
        *,
        collection: str = "default",
        timeout: float = DEFAULT_TIMEOUT,
        token: str | None = None,
        tls: bool = False,
        ca_cert: File | None = None,
        client_cert: File | None = None,
        client_key: File | None = None,
    ) -> None:
        endpoint = Endpoint(address, token, tls, ca_cert, client_cert, client_key)
        self._operations = Operations(_Transport(endpoint), collection, timeout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def using(self, collection: str) -> Self:
        """The same connection, turned to another collection."""
        other = copy.copy(self)
        other._operations = self._operations.using(collection)
        return other

    def acting_as(self, author: str) -> Self:
        """The same connection, whose edits are listed as made by this person or program."""
        other = copy.copy(self)
        other._operations = self._operations.acting_as(author)
        return other

    close = blocking(Operations.close)
    health = blocking(Operations.health)

    ingest = blocking(Operations.ingest)
    ingest_stream = iterating(Operations.ingest_stream)
    delete = blocking(Operations.delete)
    refine = blocking(Operations.refine)

    get = blocking(Operations.get)
    documents = iterating(Operations.documents)
    search_documents = iterating(Operations.search_documents)
    search_summary = blocking(Operations.search_summary)
    changes = iterating(Operations.changes)
    classify = blocking(Operations.classify)
    classify_stream = iterating(Operations.classify_stream)
    similar = blocking(Operations.similar)

    tree = blocking(Operations.tree)
    topic = blocking(Operations.topic)
    themes = blocking(Operations.themes)
    theme = blocking(Operations.theme)
    sources = blocking(Operations.sources)
    passages = blocking(Operations.passages)
    search = blocking(Operations.search)
    label_topic = blocking(Operations.label_topic)
    title_topic = blocking(Operations.title_topic)
    label_theme = blocking(Operations.label_theme)
    trends = blocking(Operations.trends)
    report = blocking(Operations.report)
    explain = blocking(Operations.explain)
    next_alert = blocking(Operations.next_alert)
    watch = iterating(Operations.watch)

    teach = blocking(Operations.teach)
    forget = blocking(Operations.forget)
    create_topic = blocking(Operations.create_topic)
    candidates = blocking(Operations.candidates)
    evaluate = blocking(Operations.evaluate)
    create_topics = blocking(Operations.create_topics)
    merge_topics = blocking(Operations.merge_topics)
    merge_themes = blocking(Operations.merge_themes)
    move_topic = blocking(Operations.move_topic)
    split_topic = blocking(Operations.split_topic)
    open_topic = blocking(Operations.open_topic)
    lock_topic = blocking(Operations.lock_topic)
    unlock_topic = blocking(Operations.unlock_topic)
    edits = blocking(Operations.edits)
    undo = blocking(Operations.undo)
    suggestions = blocking(Operations.suggestions)
    accept_suggestion = blocking(Operations.accept_suggestion)
    dismiss_suggestion = blocking(Operations.dismiss_suggestion)

    create_snapshot = blocking(Operations.create_snapshot)
    snapshots = blocking(Operations.snapshots)
    restore_snapshot = blocking(Operations.restore_snapshot)
    delete_snapshot = blocking(Operations.delete_snapshot)
    save_snapshot = blocking(Operations.save_snapshot)
    load_snapshot = blocking(Operations.load_snapshot)

    create_collection = blocking(Operations.create_collection)
    get_collection = blocking(Operations.get_collection)
    stats = blocking(Operations.stats)
    update_collection = blocking(Operations.update_collection)
    collections = blocking(Operations.collections)
    rebuild = blocking(Operations.rebuild)
    delete_collection = blocking(Operations.delete_collection)
    purge = blocking(Operations.purge)
    accept_data_loss = blocking(Operations.accept_data_loss)


class _Transport:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._stubs = Stubs(endpoint.connect(grpc))

    async def call(self, method: str, request: Message | Iterator[Message], timeout: float) -> Any:
        try:
            return self._stubs[method](request, timeout=timeout, metadata=self._endpoint.metadata)
        except grpc.RpcError as failure:
            raise self._endpoint.explain(failure) from None

    def stream(self, method: str, request: Message | None = None) -> "_Stream":
        return _Stream(self._endpoint, self._stubs[method], request)

    async def serving(self, timeout: float) -> bool:
        return is_serving(await self.call("Check", HEALTH_REQUEST, timeout))

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    async def close(self) -> None:
        self._stubs.channel.close()


class _Stream:
    def __init__(self, endpoint: Endpoint, stub: Any, request: Message | None) -> None:
        self._endpoint = endpoint
        self._outbox: SimpleQueue[Message | None] = SimpleQueue()
        requests = iter(self._outbox.get, None) if request is None else request
        self._call = stub(requests, metadata=endpoint.metadata)

    def send(self, request: Message) -> None:
        self._outbox.put(request)

    async def receive(self, timeout: float) -> Any:
        # gRPC has deadlines only for whole calls, and a stream may rightly last for ever.
        deadline = time.monotonic() + timeout
        alarm = Timer(timeout, self._call.cancel)
        alarm.daemon = True
        alarm.start()
        try:
            return next(self._call, None)
        except grpc.RpcError as failure:
            late = time.monotonic() >= deadline
            raise (self._endpoint.silence() if late else self._endpoint.explain(failure)) from None
        finally:
            alarm.cancel()

    def close(self) -> None:
        self._call.cancel()
        self._outbox.put(None)


def call(client: Client, method: str, **fields: Any) -> Any:
    """For the command line: a call of the API that has no method here."""
    return _finish(client._operations._call(method, **fields))
