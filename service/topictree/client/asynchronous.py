"""The client for asyncio."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any, Self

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


class AsyncClient(Operations):
    """`Client` for asyncio: await its methods, and use `async for` where it gives an iterator.

    Documents may also come from an asynchronous iterable.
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
        super().__init__(_Transport(endpoint), collection, timeout)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


class _Transport:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint

    @cached_property
    def _stubs(self) -> Stubs:
        # A channel belongs to the event loop that makes it, which may not be running yet.
        return Stubs(self._endpoint.connect(grpc.aio))

    async def call(self, method: str, request: Message | Iterator[Message], timeout: float) -> Any:
        try:
            return await self._stubs[method](
                request, timeout=timeout, metadata=self._endpoint.metadata
            )
        except grpc.RpcError as failure:
            raise self._endpoint.explain(failure) from None

    def stream(self, method: str, request: Message | None = None) -> "_Stream":
        return _Stream(self._endpoint, self._stubs[method], request)

    async def serving(self, timeout: float) -> bool:
        return is_serving(await self.call("Check", HEALTH_REQUEST, timeout))

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def close(self) -> None:
        await self._stubs.channel.close()


class _Stream:
    def __init__(self, endpoint: Endpoint, stub: Any, request: Message | None) -> None:
        self._endpoint = endpoint
        self._outbox: asyncio.Queue[Message] = asyncio.Queue()
        self._writer: asyncio.Task[None] | None = None
        if request is None:
            self._call = stub(metadata=endpoint.metadata)
            self._writer = asyncio.create_task(self._write())
        else:
            self._call = stub(request, metadata=endpoint.metadata)

    def send(self, request: Message) -> None:
        self._outbox.put_nowait(request)

    async def receive(self, timeout: float) -> Any:
        try:
            async with asyncio.timeout(timeout):
                response = await self._call.read()
        except TimeoutError:
            raise self._endpoint.silence() from None
        except grpc.RpcError as failure:
            raise self._endpoint.explain(failure) from None
        return response if isinstance(response, Message) else None

    def close(self) -> None:
        if self._writer is not None:
            self._writer.cancel()
        self._call.cancel()

    async def _write(self) -> None:
        # Whatever stops the writing, `receive` meets it too and reports it.
        with suppress(grpc.RpcError, asyncio.InvalidStateError):
            while True:
                await self._call.write(await self._outbox.get())
