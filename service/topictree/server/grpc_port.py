"""The gRPC port: every call of the API, health checking and reflection, behind the tokens."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from topictree import errors, v1
from topictree.engine import Limits
from topictree.server.access import Tokens
from topictree.server.config import Address, ServerConfig
from topictree.server.gateway import Gateway
from topictree.server.ingest_stream import IngestStream
from topictree.server.methods import METHODS, Method, Role, request_bytes
from topictree.server.peers import Caller
from topictree.server.status import Context, abort, receive
from topictree.server.streams import Upload, send_stream
from topictree.server.turns import Turns

logger = logging.getLogger("topictree.server")

READS = "reads"  # The health of this "service" stays good while only writes fail.

_HEALTH_SECONDS = 0.1
_CALLS_PER_CONNECTION = 32  # Besides the streams. A client holds further calls back by itself.
_BY_PATH = {method.path: method for method in METHODS.values()}


def _options(limits: Limits) -> list[tuple[str, int]]:
    return [
        ("grpc.so_reuseport", 0),  # Or two servers would silently share a port.
        ("grpc.max_receive_message_length", request_bytes(limits)),
        (
            "grpc.max_concurrent_streams",
            min(limits.open_streams + _CALLS_PER_CONNECTION, 2**31 - 1),
        ),
        # Growing the window to suit the network would let each call buffer tens of megabytes
        # unasked. gRPC still opens it wide for a message that is being read.
        ("grpc.http2.bdp_probe", 0),
        ("grpc.http2.lookahead_bytes", 64 << 10),
        # Free the streams of clients that have vanished, and let clients check on us in turn.
        ("grpc.keepalive_time_ms", 60_000),
        ("grpc.keepalive_permit_without_calls", 1),
        ("grpc.http2.max_pings_without_data", 0),
        ("grpc.http2.min_ping_interval_without_data_ms", 1000),
    ]


class _Guard(grpc.aio.ServerInterceptor):
    """Turns a caller away before its request is read."""

    def __init__(self, tokens: Tokens, count: Callable[[str, str], None]) -> None:
        self._tokens = tokens
        self._count = count

    async def intercept_service(
        self, continuation: Callable[[Any], Awaitable[Any]], handler_call_details: Any
    ) -> Any:
        path = handler_call_details.method
        if not path.startswith(f"/{health.SERVICE_NAME}/"):
            method = _BY_PATH.get(path)
            authorization = dict(handler_call_details.invocation_metadata).get("authorization", "")
            try:
                self._tokens.require(method.role if method else Role.READ, authorization)
            except errors.TopicTreeError as refusal:
                self._count(method.name if method else "other", refusal.code)
                return grpc.stream_stream_rpc_method_handler(partial(_refuse, refusal))
        return await continuation(handler_call_details)


async def _refuse(refusal: errors.TopicTreeError, _: object, context: Context) -> None:
    await abort(context, refusal)


class GrpcPort:
    """Takes the port when it is made, and answers on it once started."""

    _gateway: Gateway

    def __init__(self, config: ServerConfig, limits: Limits) -> None:
        guards = [_Guard(config.tokens, self._count)] if config.tokens else []
        self._server = grpc.aio.server(interceptors=guards, options=_options(limits))
        self._health = health.aio.HealthServicer()
        self._turns: WeakValueDictionary[tuple[str, str], Turns] = WeakValueDictionary()
        self.address = Address(config.listen.host, self._bind(config))

    def _bind(self, config: ServerConfig) -> int:
        place = str(config.listen)
        try:
            if config.tls:
                return self._server.add_secure_port(place, config.tls.server_credentials())
            return self._server.add_insecure_port(place)
        except RuntimeError as error:
            raise errors.FailedPreconditionError(
                "PORT_TAKEN",
                f"cannot listen on {place}: if a server is there already, choose another --listen",
            ) from error

    async def start(self, gateway: Gateway) -> None:
        self._gateway = gateway
        handlers = {name: self._handler(method) for name, method in METHODS.items()}
        self._server.add_generic_rpc_handlers(
            [grpc.method_handlers_generic_handler(v1.SERVICE.full_name, handlers)]
        )
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        services = [v1.SERVICE.full_name, health.SERVICE_NAME, reflection.SERVICE_NAME]
        reflection.enable_server_reflection(services, self._server)
        await self._health.set(READS, health_pb2.HealthCheckResponse.SERVING)
        self._reporter = asyncio.create_task(self._report_health())
        await self._server.start()

    async def stop(self, grace_seconds: float) -> None:
        self._reporter.cancel()
        await self._health.enter_graceful_shutdown()
        await self._server.stop(grace_seconds)

    def _count(self, method: str, code: str) -> None:
        self._gateway.metrics.count(method, code)

    async def _report_health(self) -> None:
        statuses = health_pb2.HealthCheckResponse
        reported = None
        while True:
            found = self._gateway.engine.health()
            if (serving := found.serving) != reported:
                if not serving:
                    logger.warning("writes are failing: %s", "; ".join(found.problems))
                elif reported is not None:
                    logger.info("writes work again")
                reported = serving
                for name in ("", v1.SERVICE.full_name):
                    await self._health.set(
                        name, statuses.SERVING if serving else statuses.NOT_SERVING
                    )
            await asyncio.sleep(_HEALTH_SECONDS)

    def _handler(self, method: Method) -> Any:
        """Messages cross as bytes, so that a malformed one gets a proper refusal.

        To gRPC every request is a stream, since it would read a single one before asking us.
        """
        shape = v1.SERVICE.methods_by_name[method.name]
        kind, answer = {
            (False, False): (grpc.stream_unary_rpc_method_handler, self._unary),
            (False, True): (grpc.stream_stream_rpc_method_handler, self._download),
            (True, False): (grpc.stream_unary_rpc_method_handler, self._upload),
            (True, True): (grpc.stream_stream_rpc_method_handler, self._ingest),
        }[shape.client_streaming, shape.server_streaming]

        async def handle(_: object, context: Context) -> bytes | None:
            try:
                with self._gateway.metrics.observing(method.name):
                    return await answer(method, context)
            except errors.TopicTreeError as refusal:
                await abort(context, refusal)

        return kind(handle)

    async def _request(self, method: Method, context: Context) -> bytes:
        """Read a connection's requests of one kind in turn, so that a flood waits at its sender."""
        key = context.peer(), method.name
        turns = self._turns.get(key) or self._turns.setdefault(key, Turns())
        data = await turns.take(partial(receive, context))
        if data is None:
            raise errors.InvalidArgumentError("MALFORMED_REQUEST", "the call brought no request")
        return data

    async def _unary(self, method: Method, context: Context) -> bytes:
        data = await self._request(method, context)
        request = method.parse(data)
        response = await self._gateway.call(method, request, len(data), Caller.of(context))
        return response.SerializeToString()

    async def _download(self, method: Method, context: Context) -> None:
        await send_stream(self._gateway, method, await self._request(method, context), context)

    async def _upload(self, method: Method, context: Context) -> bytes:
        response = await Upload(self._gateway, method, context).run()
        return response.SerializeToString()

    async def _ingest(self, _: Method, context: Context) -> None:
        await IngestStream(self._gateway, context).run()
