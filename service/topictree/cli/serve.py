"""`topictree serve`."""

import os
import re
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from topictree import server
from topictree.encoders import BUILT_IN
from topictree.engine import Limits, Options
from topictree.explorer import site

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
HTTP_OFFSET = 1000
_LIMITS = asdict(Limits())


def _option(name: str, **settings: Any) -> Callable[[Any], Any]:
    variable = "TOPICTREE_" + name.removeprefix("--").replace("-", "_").upper()
    return click.option(name, envvar=variable, show_envvar=True, show_default=True, **settings)


@click.command(
    epilog="\b\nLimits:\n" + "\n".join(f"  {name}={value}" for name, value in _LIMITS.items())
)
@_option("--store", default="./topictree.db", metavar="URL", help="An SQLite file or a Redis URL.")
@_option("--listen", default="127.0.0.1:7411", metavar="HOST:PORT", help="Where to serve gRPC.")
@_option(
    "--http",
    metavar="HOST:PORT|off",
    help=f"Where to serve the explorer and metrics; by default, {HTTP_OFFSET} ports above gRPC.",
)
@_option(
    "--snapshot-interval",
    type=click.FloatRange(0, min_open=True),
    default=Options().snapshot_interval,
    metavar="SECONDS",
    help="Time between snapshots of a collection that is changing.",
)
@_option(
    "--collections",
    multiple=True,
    metavar="PATTERN",
    help="Serve only collections with such names, as in 'eu-*'. May be repeated.",
)
@_option(
    "--encoders",
    multiple=True,
    default=BUILT_IN,
    metavar="NAME|FOLDER|none",
    help="The only encoders that collections may use. May be repeated.",
)
@_option("--limit", multiple=True, metavar="NAME=NUMBER", help="Change a limit. May be repeated.")
@_option(
    "--threads",
    type=click.IntRange(1),
    metavar="N",
    help="The most threads for a batch. Learning uses up to two; an encoder, every core.",
)
@_option(
    "--advertise",
    metavar="HOST:PORT",
    help="Where other servers reach this one, if that is not what --listen says.",
)
@_option(
    "--tokens-file",
    type=_FILE,
    help="Lines of read:SECRET, write:SECRET or admin:SECRET. TOPICTREE_TOKENS can hold them too.",
)
@_option("--tls-cert", type=_FILE, help="This server's certificate chain, for TLS on both ports.")
@_option("--tls-key", type=_FILE, help="The key of that certificate.")
@_option("--tls-client-ca", type=_FILE, help="Let in only clients whose certificate this signed.")
@_option(
    "--tls-peer-ca",
    type=_FILE,
    help="What signed the other servers' certificates; by default, the client CA.",
)
@_option("--tls-peer-name", help="The name in their certificates, if not the one they advertise.")
@_option("--insecure", is_flag=True, help="Listen beyond loopback with no tokens or client CA.")
@_option("--log-format", type=click.Choice(["text", "json"]), default="text", help="How to log.")
def serve(
    store: str,
    listen: str,
    http: str | None,
    snapshot_interval: float,
    collections: tuple[str, ...],
    encoders: tuple[str, ...],
    limit: tuple[str, ...],
    threads: int | None,
    advertise: str | None,
    tokens_file: Path | None,
    insecure: bool,
    log_format: str,
    **tls: Any,
) -> None:
    """Run the server until it is sent SIGTERM or Ctrl-C."""
    grpc_address = server.Address.parse(listen)
    config = server.ServerConfig(
        store=store,
        listen=grpc_address,
        http=_http_address(http, grpc_address),
        advertise=server.Address.parse(advertise) if advertise else None,
        tokens=_tokens(tokens_file),
        tls=_tls(**tls),
        insecure=insecure,
    )
    options = Options(
        limits=Limits(**dict(map(_limit, limit))),
        collections=collections,
        snapshot_interval=snapshot_interval,
        threads=min(threads or Options.threads, Options.threads),
        encoder_threads=threads,
        encoders=tuple(name for name in encoders if name != "none"),
    )
    server.configure_logging(as_json=log_format == "json")
    server.serve(config, options, site.create_app)


def _http_address(choice: str | None, grpc: server.Address) -> server.Address | None:
    if choice is not None:
        return None if choice == "off" else server.Address.parse(choice)
    port = grpc.port + HTTP_OFFSET
    return server.Address(grpc.host, port if grpc.port and port < 1 << 16 else 0)


def _tokens(file: Path | None) -> server.Tokens:
    """A source that is named but empty is an accident, and must not leave the server open."""
    sources = {}
    if "TOPICTREE_TOKENS" in os.environ:
        sources["TOPICTREE_TOKENS"] = os.environ["TOPICTREE_TOKENS"]
    if file:
        sources[str(file)] = file.read_text(encoding="utf-8-sig", errors="replace")
    for name, text in sources.items():
        if not server.Tokens(text):
            raise click.UsageError(f"{name} holds no tokens")
    return server.Tokens("\n".join(sources.values()))


def _tls(
    tls_cert: Path | None,
    tls_key: Path | None,
    tls_client_ca: Path | None,
    tls_peer_ca: Path | None,
    tls_peer_name: str | None,
) -> server.Tls | None:
    if tls_cert and tls_key:
        return server.Tls(tls_cert, tls_key, tls_client_ca, tls_peer_ca, tls_peer_name)
    if any((tls_cert, tls_key, tls_client_ca, tls_peer_ca, tls_peer_name)):
        raise click.UsageError("TLS needs both --tls-cert and --tls-key")
    return None


def _limit(setting: str) -> tuple[str, int]:
    match = re.fullmatch(r"([\w-]+)=([1-9][0-9]{0,17})", setting)
    if not match or (name := match[1].replace("-", "_")) not in _LIMITS:
        raise click.UsageError(
            f"--limit takes NAME=NUMBER, above 0, and the names are {', '.join(_LIMITS)}"
        )
    return name, int(match[2])
