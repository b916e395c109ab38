"""Read the URL of a Redis. No error repeats a part of it, as any part might be a password."""

import re
from dataclasses import dataclass, field
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from topictree.store.errors import UnsuitableError

_DEFAULT_PORTS = {"": 6379, "cluster": 6379, "sentinel": 26379}
_TLS_OPTIONS = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile", "ssl_server_name", "ssl_strict")
_SAFETY_OPTIONS = ("replicas", "fsync", "accept_loss")
_OPTIONS = ("db", "prefix", "timeout", *_SAFETY_OPTIONS, "sentinel_password", *_TLS_OPTIONS)


@dataclass(frozen=True)
class Tls:
    ca_certs: str | None
    certfile: str | None
    keyfile: str | None
    server_name: str | None  # Expected of a host that is given or announced as an IP address.
    strict: bool | None  # None leaves it to Python, which is strict from 3.13.


@dataclass(frozen=True)
class RedisUrl:
    description: str  # The URL without credentials and options.
    topology: str  # "", "sentinel" or "cluster"
    hosts: list[tuple[str, int]]
    socket_path: str | None
    master_name: str
    database: int
    tls: Tls | None
    prefix: str
    timeout: float
    replicas: int
    fsync: bool
    accept_loss: bool
    username: str | None
    password: str | None = field(repr=False)
    sentinel_password: str | None = field(repr=False)

    def redact(self, text: str) -> str:
        for secret in filter(None, (self.password, self.sentinel_password)):
            text = text.replace(secret, "***")
        return text


def parse_url(url: str) -> RedisUrl:
    if not re.match(r"(rediss?(\+sentinel|\+cluster)?|unix)://", url, re.IGNORECASE):
        raise UnsuitableError(
            "a store is a file path, or a URL that starts with redis://, rediss://, unix://,"
            " redis+sentinel:// or redis+cluster://"
        )
    try:
        return _parse(url)
    except ValueError:
        raise UnsuitableError(
            "the store's URL is malformed: write redis://[USER:PASSWORD@]HOST[:PORT][/DB],"
            " with any / ? # or @ in the password percent-encoded"
        ) from None


def _parse(url: str) -> RedisUrl:
    scheme, netloc, rest = re.split(r"://([^/?#]*)", url, maxsplit=1)
    credentials, _, places = netloc.rpartition("@")
    username, _, password = credentials.partition(":")
    tail = urlsplit(f"//{rest}")
    if tail.fragment or (places and "@" in tail.path):
        raise ValueError
    transport, _, topology = scheme.lower().partition("+")
    options = _options(tail, transport)
    local = transport == "unix"
    master_name, database = ("", "") if local else _split_path(tail.path, topology)
    parsed = RedisUrl(
        description=f"{scheme}://{places}{tail.path}",
        topology=topology,
        hosts=[] if local else [_host(place, topology) for place in places.split(",")],
        socket_path=unquote(tail.path) if local else None,
        master_name=master_name,
        database=int(options.get("db", database or 0)),
        tls=_tls(options) if transport == "rediss" else None,
        prefix=options.get("prefix", "topictree"),
        timeout=float(options.get("timeout", 3)),
        replicas=int(options.get("replicas", 0)),
        fsync=bool(_switch(options, "fsync")),
        accept_loss=bool(_switch(options, "accept_loss")),
        username=unquote(username) or None,
        password=unquote(password) or None,
        sentinel_password=options.get("sentinel_password"),
    )
    _check(parsed)
    return parsed


def _options(tail: SplitResult, transport: str) -> dict[str, str]:
    # A plus is a space only in a web form, and a password may well have one.
    options = dict(parse_qsl(tail.query.replace("+", "%2B"), keep_blank_values=True))
    if options.keys() - _OPTIONS:
        raise UnsuitableError(f"the options of a store's URL are {', '.join(_OPTIONS)}")
    if transport != "rediss" and options.keys() & _TLS_OPTIONS:
        raise UnsuitableError("the ssl_ options need a URL that starts with rediss")
    return options


def _split_path(path: str, topology: str) -> tuple[str, str]:
    if topology != "sentinel":
        return "", path.strip("/")
    master_name, _, database = path.strip("/").partition("/")
    if not master_name:
        raise UnsuitableError("name the master: redis+sentinel://HOST:PORT,HOST:PORT/NAME")
    return unquote(master_name), database


def _host(place: str, topology: str) -> tuple[str, int]:
    parts = urlsplit(f"//{place}")
    return parts.hostname or "localhost", parts.port or _DEFAULT_PORTS[topology]


def _tls(options: dict[str, str]) -> Tls:
    name = options.get("ssl_server_name")
    if name is not None and not re.fullmatch(r"[\w-]{1,63}(\.[\w-]{1,63})*", name, re.ASCII):
        raise UnsuitableError("the option ssl_server_name is a host's name, with no * or port")
    return Tls(
        ca_certs=options.get("ssl_ca_certs"),
        certfile=options.get("ssl_certfile"),
        keyfile=options.get("ssl_keyfile") or None,
        server_name=name,
        strict=_switch(options, "ssl_strict"),
    )


def _switch(options: dict[str, str], name: str) -> bool | None:
    if options.get(name) not in (None, "0", "1"):
        raise UnsuitableError(f"the option {name} is 0 or 1")
    return options[name] == "1" if name in options else None


def _check(url: RedisUrl) -> None:
    if len(url.hosts) > 1 and not url.topology:
        raise UnsuitableError("several hosts need redis+sentinel:// or redis+cluster://")
    if url.topology == "cluster" and url.database:
        raise UnsuitableError("a Redis Cluster has only database 0")
    if not re.fullmatch(r"[\w.:-]+", url.prefix):
        raise UnsuitableError("the option prefix takes letters, digits and . : _ -")
    if not 0.1 <= url.timeout <= 600 or url.replicas < 0:
        raise UnsuitableError("timeout is from 0.1 to 600 seconds, and replicas is not negative")
