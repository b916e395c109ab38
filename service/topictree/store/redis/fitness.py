"""Whether a Redis can be trusted with a log: its set-up at the start, and its room from then on.

Managed services allow INFO only outside scripts, and leave out of it whatever they like.
"""

import logging
import re
import time
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

from redis.exceptions import NoPermissionError, ResponseError

from topictree.store import errors
from topictree.store.redis import scripts
from topictree.store.redis.link import Link
from topictree.store.redis.url import RedisUrl

logger = logging.getLogger("topictree.store")

# The rest is kept for the snapshot that must be written before the log can be trimmed.
_LOG_MEMORY_SHARE = 0.75
# Asking before every write would double the round trips of a busy writer.
_FRESH_SECONDS = 0.1


@dataclass
class _Memory:
    """What one server said of its memory, and when."""

    time: float
    evicting: bool
    limit: int
    used: int  # With what has been let in since.

    def refusal(self, size: int, share: float) -> bytes:
        if self.evicting:
            return b"evicting"
        # While a script runs, Redis holds both the request and what is stored of it.
        full = self.used > self.limit * share or self.used + 2 * size > self.limit
        return b"full" if self.limit and full else b""


class Room:
    """Judges writes by a recent look at the memory, and refuses none without a new look."""

    def __init__(self, link: Link) -> None:
        self._link = link
        self._seen: WeakKeyDictionary[Any, _Memory] = WeakKeyDictionary()

    def refusal(
        self, key: str, size: int, *, share: float = _LOG_MEMORY_SHARE, recent: bool = False
    ) -> bytes:
        """The word with which a script must refuse to store `size` bytes, or an empty one."""
        with self._link.primaries(key) as (server,):
            memory = self._seen.get(server) if recent else None
            now = time.monotonic()
            if not memory or now - memory.time > _FRESH_SECONDS or memory.refusal(size, share):
                report = server.info("memory")
                limit, used = report.get("maxmemory", 0), report.get("used_memory", 0)
                memory = self._seen[server] = _Memory(now, _evicts(report), limit, used)
        if not (refusal := memory.refusal(size, share)):
            memory.used += size
        return refusal


def evicting(url: RedisUrl) -> str:
    return (
        f"the Redis at {url.description} may evict any key, which would lose documents silently:"
        " set maxmemory-policy noeviction"
    )


def vet(link: Link) -> None:
    """Raise UnsuitableError if this Redis would fail every write, or lose what it stored."""
    url = link.url
    with link.primaries() as servers:
        reports = [_allowed(url, server, "INFO") or server.info() for server in servers]
    for report in reports:
        _refuse_unsuitable(url, report)
    _try_commands(link)
    if not all("maxmemory_policy" in report for report in reports):
        logger.warning(
            "the Redis at %s does not tell its eviction policy: see that it is not allkeys-*,"
            " which would lose documents",
            url.description,
        )


def _evicts(report: dict[str, Any]) -> bool:
    return str(report.get("maxmemory_policy")).startswith("allkeys")


def _refuse_unsuitable(url: RedisUrl, report: dict[str, Any]) -> None:
    redis = f"the Redis at {url.description}"
    version = tuple(int(part) for part in str(report["redis_version"]).split(".")[:2])
    if report.get("redis_mode", report.get("server_mode")) == "sentinel":
        raise errors.UnsuitableError(f"{redis} is a Sentinel: use redis+sentinel://HOST:PORT/NAME")
    if report.get("cluster_enabled") and url.topology != "cluster":
        raise errors.UnsuitableError(f"{redis} is part of a cluster: use redis+cluster://")
    if version < (7, 0):
        raise errors.UnsuitableError(f"{redis} is too old: topictree needs 7.0 or later")
    if _evicts(report):
        raise errors.UnsuitableError(evicting(url))
    if url.fsync and not (version >= (7, 2) and report.get("aof_enabled")):
        raise errors.UnsuitableError(
            f"fsync=1 needs Redis 7.2 or later with appendonly yes, which {redis} is not;"
            " appendfsync always in its own configuration gives the same safety"
        )
    if not (report.get("aof_enabled") or url.replicas or url.accept_loss):
        raise errors.UnsuitableError(
            f"{redis} reports no append-only file, so a crash of it would lose the collections:"
            " set appendonly yes in Redis. Or add ?replicas=1 to the store's URL if it has a"
            " replica, or ?accept_loss=1 if that loss is acceptable"
        )


def _try_commands(link: Link) -> None:
    url = link.url
    key = link.spare_keys()[0]
    with link.primaries(key) as (server,):
        if refused := _allowed(url, server, "EVAL", scripts.PROBE, 1, key):
            command, reason = (part.decode(errors="replace") for part in refused)
            raise _forbidden(url, f"{command} in a script", reason)
        if url.fsync:
            _allowed(url, server, "WAITAOF", 0, 0, 1)
        elif url.replicas:
            _allowed(url, server, "WAIT", 0, 1)


def _allowed(url: RedisUrl, server: Any, *command: str | int) -> Any:
    """Return a command's answer, or None if what stops it may pass, as a full disk may."""
    try:
        return server.execute_command(*command)
    except ResponseError as error:
        # A state has a code, such as MISCONF, which redis-py leaves in the text or makes a class.
        plain = type(error) is ResponseError and not re.match(r"[A-Z]{4,} ", str(error))
        if plain or isinstance(error, NoPermissionError):
            raise _forbidden(url, str(command[0]), str(error)) from None
        return None


def _forbidden(url: RedisUrl, what: str, reason: str) -> errors.UnsuitableError:
    return errors.UnsuitableError(
        f"the Redis at {url.description} does not allow {what}, which topictree needs."
        f" It says: {url.redact(reason)[:200]}"
    )
