"""A server's life: take the ports, serve while the collections load, drain and snapshot."""

import asyncio
import gc
import logging
import signal
import sys
from dataclasses import replace

import uvloop

from topictree import errors
from topictree.engine import Engine, Options
from topictree.server.config import ServerConfig
from topictree.server.gateway import Gateway
from topictree.server.grpc_port import GrpcPort
from topictree.server.http_port import HttpPort, Site
from topictree.server.peers import Peers
from topictree.store import StoreError, UnsuitableError, open_store

logger = logging.getLogger("topictree.server")

_GRACE_SECONDS = 10.0
# A lookup changes threads several times, and at each waits up to this long for the GIL.
_SWITCH_SECONDS = 0.0002
# More than the batches in flight have, so that theirs are freed before the collector walks them.
_YOUNG_OBJECTS = 20_000


def serve(config: ServerConfig, options: Options, site: Site) -> None:
    """Run until SIGTERM or SIGINT. This takes over the process's signals and tunes its threads."""
    config.check()
    if config.exposed and config.tokens and not config.tls:
        logger.warning("tokens and documents cross the network in the clear: give --tls-cert")
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.set_threshold(_YOUNG_OBJECTS)
    uvloop.run(_run(config, options, site))


async def _run(config: ServerConfig, options: Options, site: Site) -> None:
    stop = _stop_on_signals()
    # The ports come before the leases: holding its address is what proves a predecessor dead.
    grpc_port = GrpcPort(config, options.limits)
    http_port = HttpPort(config, config.http, options.encoders or ()) if config.http else None
    address = str(config.advertise or grpc_port.address.seen_from_outside())
    engine = await asyncio.to_thread(_load, config.store, replace(options, address=address))
    gateway = Gateway(engine, options.limits, Peers(config.tls))
    try:
        await grpc_port.start(gateway)
        if http_port:
            await http_port.start(gateway, site, grpc_port.address)
        gc.freeze()  # Or each full collection stalls every call while it walks all the modules.
        _announce(config, grpc_port, http_port)
        await stop.wait()
        logger.info("stopping: finishing the calls in progress, then taking snapshots")
        gateway.draining.set()
        await grpc_port.stop(_GRACE_SECONDS)
        if http_port:
            await http_port.stop()
    finally:
        await gateway.close()
        await asyncio.to_thread(engine.close)
    logger.info("stopped")


def _stop_on_signals() -> asyncio.Event:
    """A second signal ends the process at once, which loses nothing that was acknowledged."""
    stop = asyncio.Event()
    numbers = (signal.SIGTERM, signal.SIGINT)

    def begin() -> None:
        stop.set()
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)

    for number in numbers:
        asyncio.get_running_loop().add_signal_handler(number, begin)
    return stop


def _load(location: str, options: Options) -> Engine:
    try:
        store = open_store(location)
        logger.info("loading collections from %s", store.description)
        return Engine(store, options)
    except UnsuitableError as error:
        raise errors.FailedPreconditionError("STORE_UNSUITABLE", str(error)) from None
    except StoreError as error:
        raise errors.UnavailableError("STORE_UNAVAILABLE", str(error)) from None


def _announce(config: ServerConfig, grpc_port: GrpcPort, http_port: HttpPort | None) -> None:
    message = f"serving gRPC on {grpc_port.address}"
    if http_port:
        scheme = "https" if config.tls else "http"
        message += f", and the explorer on {scheme}://{http_port.address}/"
    fields = {"grpc": str(grpc_port.address), "http": http_port and str(http_port.address)}
    logger.info("%s", message, extra={"fields": fields})
