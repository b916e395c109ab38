"""Passing writes on to the server that holds a collection's lease."""

from collections.abc import AsyncIterator, Awaitable
from dataclasses import dataclass
from typing import Any

import grpc
from google.protobuf.message import Message

from topictree import errors
from topictree.server.config import Tls
from topictree.server.methods import Method
from topictree.server.status import Context, refusal_in

_FORWARDED = "topictree-forwarded"
_CHANNELS_KEPT = 64
_CHANNEL_OPTIONS = (
    ("grpc.max_receive_message_length", -1),
    ("grpc.enable_http_proxy", 0),
    # Give up on a frozen writer at about the time that its lease lapses.
    ("grpc.keepalive_time_ms", 2000),
    ("grpc.keepalive_timeout_ms", 3000),
    ("grpc.http2.ping_timeout_ms", 3000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.min_reconnect_backoff_ms", 3000),  # Despite its name, the time allowed to connect.
    # Find a restarted writer at once: by default the wait grows to two minutes.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
)


@dataclass(frozen=True)
class Caller:
    """What goes along with a call when it is passed on."""

    authorization: str
    context: "Context | None" = None  # None for a call that came over HTTP.
    forwarded: bool = False

    @classmethod
    def of(cls, context: Context) -> "Caller":
        metadata = dict(tuple(context.invocation_metadata() or ()))
        return cls(str(metadata.get("authorization", "")), context, _FORWARDED in metadata)

    def may_go_on(self, refusal: errors.NotWriterError) -> bool:
        """One hop at most, so that two servers cannot pass a write back and forth."""
        return bool(refusal.writer_address) and not self.forwarded

    def call_options(self) -> dict[str, Any]:
        metadata = [(_FORWARDED, "1")]
        if self.authorization:
            metadata.append(("authorization", self.authorization))
        timeout = self.context.time_remaining() if self.context else None
        return {"metadata": metadata, "timeout": timeout}


class Peers:
    def __init__(self, tls: Tls | None) -> None:
        self._tls = tls
        self._channels: dict[str, grpc.aio.Channel] = {}  # The least recently used comes first.

    async def call(self, address: str, method: Method, request: Message, caller: Caller) -> Message:
        send: Any = (await self._channel(address)).unary_unary(method.path, None, None)
        call = send(request.SerializeToString(), **caller.call_options())
        return await _answer(address, method, call)

    async def upload(
        self, address: str, method: Method, pieces: AsyncIterator[bytes], caller: Caller
    ) -> Message:
        send: Any = (await self._channel(address)).stream_unary(method.path, None, None)
        return await _answer(address, method, send(pieces, **caller.call_options()))

    async def close(self) -> None:
        for channel in self._channels.values():
            await channel.close(None)

    async def _channel(self, address: str) -> grpc.aio.Channel:
        channel = self._channels.pop(address, None) or self._connect(address)
        self._channels[address] = channel
        if len(self._channels) > _CHANNELS_KEPT:
            await self._channels.pop(next(iter(self._channels))).close(None)
        return channel

    def _connect(self, address: str) -> grpc.aio.Channel:
        if self._tls is None:
            return grpc.aio.insecure_channel(address, _CHANNEL_OPTIONS)
        name = self._tls.peer_name
        naming = [("grpc.default_authority", name)] if name else []
        return grpc.aio.secure_channel(
            address, self._tls.peer_credentials(), [*_CHANNEL_OPTIONS, *naming]
        )


async def _answer(address: str, method: Method, call: Awaitable[bytes]) -> Message:
    try:
        return method.response_type.FromString(await call)
    except grpc.aio.AioRpcError as failure:
        raise refusal_in(failure) or errors.UnavailableError(
            "WRITER_UNREACHABLE",
            f"cannot pass the write on to the writer at {address}: {failure.details()}",
        ) from failure
