"""Has a Redis write its files anew, so that they lose what was deleted from its memory."""

import logging
import re
import time
from typing import Any

from redis.exceptions import ResponseError

from topictree.store import errors
from topictree.store.redis.link import Link

logger = logging.getLogger("topictree.store")

_BUSY = re.compile("already in progress|child process is active")
_UNFINISHED = ("rdb_bgsave_in_progress", "aof_rewrite_in_progress", "aof_rewrite_scheduled")
_POLL_SECONDS = 0.02


def rewrite(link: Link, key: str) -> None:
    """Of the server that holds the key. What outlasts the timeout ends in the background."""
    deadline = time.monotonic() + link.url.timeout
    with link.primaries(key) as (server,):
        # Even a Redis that never saves by itself may have a file, as from feeding a replica.
        _start(link, server, "BGSAVE", deadline)
        if server.info("persistence").get("aof_enabled"):
            _start(link, server, "BGREWRITEAOF", deadline)
        while time.monotonic() < deadline and any(map(server.info("persistence").get, _UNFINISHED)):
            time.sleep(_POLL_SECONDS)


def _start(link: Link, server: Any, command: str, deadline: float) -> None:
    """A rewrite that is under way copies the older data, and Redis will not queue another."""
    redis = f"the Redis at {link.url.description}"
    while True:
        try:
            server.execute_command(command)
            return
        except ResponseError as error:
            if not _BUSY.search(str(error)):  # Managed services forbid these commands.
                message = "%s refuses %s, so its files keep purged words until it next writes them"
                logger.warning(message, redis, command)
                return
        if time.monotonic() > deadline:
            raise errors.UnavailableError(f"{redis} is busy writing its files: purge again later")
        time.sleep(_POLL_SECONDS)
