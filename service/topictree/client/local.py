"""The same interface with no server: the engine, or a frozen model, in this process."""

import os
import re
import time
import weakref
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from google.protobuf.message import Message

from topictree import engine, v1
from topictree.client.blocking import Client, blocking, iterating
from topictree.client.operations import Operations
from topictree.client.transport import Stream
from topictree.engine import store_errors
from topictree.errors import FailedPreconditionError, TopicTreeError
from topictree.store import LEASE_SECONDS, open_store

# Long enough for the lease of a process that crashed to run out.
_RETRY_SECONDS = LEASE_SECONDS + 3


def open(store: str | os.PathLike[str], *, collection: str = "default") -> Client:
    """A `Client` whose engine runs in this process, on an SQLite file or the Redis at a URL.

    Close it, or use it in a `with` block, to leave a snapshot and let another process write.
    It belongs to this process: in a forked child its calls fail, and closing it does nothing.
    """
    with store_errors.translated():
        return _LocalClient(engine.Engine(open_store(store)), collection)


class _LocalClient(Client):
    def __init__(self, own_engine: engine.Engine, collection: str) -> None:
        owned = _Owned(own_engine)
        transport = _Transport(owned)
        weakref.finalize(transport, owned.close)
        self._operations = Operations(transport, collection, _RETRY_SECONDS)


class _Owned:
    """An engine that only its own process may use: a fork copies its locks and not its threads."""

    def __init__(self, own_engine: engine.Engine) -> None:
        self._engine = own_engine
        self._process = os.getpid()

    def __getattr__(self, name: str) -> Any:
        self.require_own_process()
        return getattr(self._engine, name)

    def require_own_process(self) -> None:
        if os.getpid() != self._process:
            raise FailedPreconditionError(
                "FORKED",
                "This client was opened before its process was forked. Call topictree.open after"
                " the fork, or give the workers a FrozenModel or the address of a server.",
            )

    def close(self) -> None:
        if os.getpid() == self._process:
            self._engine.close()


class FrozenModel:
    """The models in a snapshot file, which answer and never learn. It can be pickled."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._model = engine.FrozenModel(path)
        self._operations = Operations(_Transport(self._model), "", timeout=0)

    classify = blocking(Operations.classify)
    classify_stream = iterating(Operations.classify_stream)
    tree = blocking(Operations.tree)
    themes = blocking(Operations.themes)


def add_vectors(model: FrozenModel, documents: list[v1.Document]) -> None:
    """For the command line: encodes their texts here, which spares an ingest that work."""
    for document in documents:
        model._model.add_vector(document)


class _Transport:
    """Calls the engine's method of the same name. Nothing can cut such a call short."""

    def __init__(self, target: Any) -> None:
        self._target = target
        self._closed = False

    async def call(self, method: str, request: Message | Iterator[Message], timeout: float) -> Any:
        return self._method(method)(request)

    def stream(self, method: str, request: Message | None = None) -> Stream:
        if method == "StreamIngest":
            return _Batches(self._method("SubmitIngest"), self._require_own_process)
        return _Responses(self._method(method)(request), self._require_own_process)

    async def serving(self, timeout: float) -> bool:
        # With no server, nothing has loaded the collections and met what is wrong with them.
        request = v1.ListCollectionsRequest()
        with suppress(TopicTreeError):
            while token := self._target.list_collections(request).next_page_token:
                request.page_token = token
        return bool(self._target.health().serving)

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    async def close(self) -> None:
        self._closed = True
        self._target.close()

    def _require_own_process(self) -> None:
        # A frozen model has no threads, so a forked child may use it.
        if isinstance(self._target, _Owned):
            self._target.require_own_process()

    def _method(self, name: str) -> Any:
        if self._closed:
            raise ValueError("The client is closed")
        return getattr(self._target, re.sub(r"(?<=.)(?=[A-Z])", "_", name).lower())


class _Responses:
    def __init__(
        self, responses: Generator[Message, None, None], check: Callable[[], None]
    ) -> None:
        self._check = check
        self._responses = responses

    def send(self, request: Message) -> None:
        raise TypeError("This stream takes no further requests")

    async def receive(self, timeout: float) -> Any:
        self._check()
        return next(self._responses, None)

    def close(self) -> None:
        self._responses.close()


class _Batches:
    """The client keeps a few batches in flight, so here each is simply queued behind the last."""

    def __init__(
        self,
        submit: Callable[[Message, Future[Any] | None], Future[Any]],
        check: Callable[[], None],
    ) -> None:
        self._submit = submit
        self._check = check
        self._unanswered: deque[Future[Any]] = deque()

    def send(self, request: Message) -> None:
        self._check()
        try:
            answer = self._submit(request, self._unanswered[-1] if self._unanswered else None)
        except TopicTreeError as error:
            answer = Future()
            answer.set_exception(error)
        self._unanswered.append(answer)

    async def receive(self, timeout: float) -> Any:
        self._check()
        return self._unanswered.popleft().result()

    def close(self) -> None:
        self._unanswered.clear()
