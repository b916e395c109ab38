"""The HTTP port: JSON calls, metrics, probes and a site, under the TLS and tokens of gRPC."""

import asyncio
import errno
import ipaddress
import socket
from collections.abc import Callable, Container, Sequence

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware
from google.protobuf.message import Message
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from topictree import errors
from topictree.server import json_calls, openapi
from topictree.server.config import Address, ServerConfig
from topictree.server.gateway import Gateway
from topictree.server.methods import METHODS, Role
from topictree.server.peers import Caller

Site = Callable[["HttpPort"], web.Application]


class HttpPort:
    """Takes the port when it is made, and answers on it once started."""

    _gateway: Gateway

    def __init__(self, config: ServerConfig, place: Address, encoders: Sequence[str]) -> None:
        self._config = config
        self.encoders = encoders
        try:
            self._sockets = _bind(place)
        except OSError as error:
            raise errors.FailedPreconditionError(
                "PORT_TAKEN", f"cannot listen on {place}: choose another --http, or --http off"
            ) from error
        self.address = Address(place.host, self._sockets[0].getsockname()[1])

    async def start(self, gateway: Gateway, site: Site, grpc_address: Address) -> None:
        self._gateway = gateway
        self._grpc_address = grpc_address
        self._grpc_is_everywhere = grpc_address.seen_from_outside() != grpc_address
        self._bodies = json_calls.Bodies(gateway.limits)
        app = site(self)
        app.middlewares.append(json_calls.guard)
        app.router.add_post("/api/{name}", self._answer)
        app.router.add_get("/openapi.json", _describe)
        routes = {"/metrics": self._metrics, "/healthz": self._health, "/readyz": self._readiness}
        app.add_routes(web.get(path, handler) for path, handler in routes.items())
        if not (self._config.tokens or self._config.tls):
            # On a network, scrapers and probes come by names that this server cannot know.
            exempt = () if self.address.is_loopback() else routes
            app.middlewares.insert(0, self._own_names_only(exempt))
        self._runner = web.AppRunner(
            app, access_log=None, shutdown_timeout=5, handler_cancellation=True
        )
        await self._runner.setup()
        context = self._config.tls.http_context() if self._config.tls else None
        for bound in self._sockets:
            await web.SockSite(self._runner, bound, ssl_context=context).start()

    async def stop(self) -> None:
        await self._runner.cleanup()

    def _own_names_only(self, exempt_paths: Container[str]) -> Middleware:
        """Keep out a web page that has pointed its own domain name at this machine."""
        places = filter(None, (self.address, self._config.advertise))
        names = {"localhost", *(place.host.lower() for place in places)}

        @web.middleware
        async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
            if request.path not in exempt_paths and not _is_addressed_to(names, request):
                raise web.HTTPForbidden(
                    text="Without tokens, this port answers only to localhost, an IP address"
                    " or the name in --advertise."
                )
            return await handler(request)

        return check

    def permit(self, request: web.Request, name: str) -> None:
        self._config.tokens.require(METHODS[name].role, request.headers.get("Authorization", ""))

    async def call(self, request: web.Request, name: str, message: Message) -> Message:
        with self._gateway.metrics.observing(name):
            self.permit(request, name)
            return await self._pass_on(request, name, message)

    async def _answer(self, request: web.Request) -> web.Response:
        method = json_calls.method_named(request.match_info["name"])
        with self._gateway.metrics.observing(method.name):
            self.permit(request, method.name)  # A stranger's body is never read.
            message = await self._bodies.read(request, method)
            return await json_calls.response_of(await self._pass_on(request, method.name, message))

    async def _pass_on(self, request: web.Request, name: str, message: Message) -> Message:
        caller = Caller(request.headers.get("Authorization", "") if self._config.tokens else "")
        return await self._gateway.call(METHODS[name], message, message.ByteSize(), caller)

    def client_options(self, request: web.Request) -> str:
        place = self._grpc_address
        if self._grpc_is_everywhere:
            place = Address(_host(request) or place.host, place.port)
        tls, token = " --tls" * bool(self._config.tls), " --token TOKEN" * bool(self._config.tokens)
        return f"--server {place}{tls}{token}"

    async def _metrics(self, request: web.Request) -> web.Response:
        try:
            self._config.tokens.require(Role.READ, request.headers.get("Authorization", ""))
        except errors.TopicTreeError as refusal:
            headers = {"WWW-Authenticate": "Bearer"}
            return web.Response(status=401, text=refusal.message, headers=headers)
        body = generate_latest(self._gateway.metrics.registry)
        return web.Response(body=body, headers={"Content-Type": CONTENT_TYPE_LATEST})

    async def _health(self, _: web.Request) -> web.Response:
        """Open to all, so it does not say what is wrong."""
        return _probe(self._gateway.engine.health().serving)

    async def _readiness(self, _: web.Request) -> web.Response:
        """Reads outlive the store, so its failure must not take every server out of service."""
        return _probe(not self._gateway.draining.is_set())


def _bind(place: Address) -> list[socket.socket]:
    """Take what gRPC takes: each address of a name, and both families for "every interface".

    They do not listen yet, or a probe that only connects would find a loading server up.
    """
    hosts = [str(host) for host in place.resolve()]
    if {"0.0.0.0", "::"} & set(hosts):
        hosts = ["::" if socket.has_dualstack_ipv6() else "0.0.0.0"]
    sockets: list[socket.socket] = []
    for host in dict.fromkeys(hosts):
        try:
            sockets.append(_socket(host, sockets[0].getsockname()[1] if sockets else place.port))
        except OSError as error:
            # localhost may stand for ::1 on a machine that has no IPv6.
            if error.errno not in (errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT):
                raise
    if not sockets:
        raise OSError(f"{place.host} is not an address of this machine")
    return sockets


def _socket(host: str, port: int) -> socket.socket:
    bound = socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET)
    bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    if host == "::":
        bound.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0)
    try:
        bound.bind((host, port))
    except OSError:
        bound.close()
        raise
    return bound


async def _describe(_: web.Request) -> web.Response:
    """Open to all, since it is the same on every server."""
    return web.json_response(text=await asyncio.to_thread(openapi.description))


def _probe(good: bool) -> web.Response:
    return web.Response(status=200 if good else 503, text="SERVING\n" if good else "NOT_SERVING\n")


def _host(request: web.Request) -> str:
    try:
        return request.url.host or ""
    except ValueError:
        return ""


def _is_addressed_to(names: set[str], request: web.Request) -> bool:
    """Nobody can point an IP address elsewhere, so any will do."""
    host = _host(request)
    try:
        return host in names or bool(ipaddress.ip_address(host))
    except ValueError:
        return False
