"""Posts JSON to another service, and again while its failure may pass."""

import asyncio
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from typing import NamedTuple
from urllib.parse import urlsplit

from topictree.backoff import Backoff

_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 1, 60
_LONGEST_WAIT_SECONDS = 3600  # Of those that a receiver asks for.


class Answer(NamedTuple):
    status: int
    """0 if there was none."""
    outcome: str
    """In words that show no more of the address than its host."""
    body: bytes = b""
    asked_seconds: float = 0


def is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        host = (parts.hostname or "").encode("idna")
        return parts.scheme in ("http", "https") and bool(host) and parts.port != 0
    except ValueError:
        return False


@dataclass(repr=False)
class Receiver:
    url: str
    answer_seconds: float
    body_bytes: int = 0
    """How much of an answer is read."""
    headers: dict[str, str] = field(default_factory=dict)
    uses_proxy: bool = False

    def tries(self, message: object, patience: float) -> Iterator[tuple[Answer, float | None]]:
        """Each answer, with the pause before the next try, or None after the last."""
        backoff = Backoff(_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS)
        while True:
            answer = asyncio.run(self._post(message))
            may_pass = answer.status in (0, 408, 429) or answer.status >= 500
            pause = backoff.next_pause(patience, answer.asked_seconds) if may_pass else None
            yield answer, pause
            if pause is None:
                return
            time.sleep(pause)

    async def _post(self, message: object) -> Answer:
        import aiohttp  # Slow to import, and most commands never need it.

        timeout = aiohttp.ClientTimeout(self.answer_seconds)
        try:
            async with (
                aiohttp.ClientSession(timeout=timeout, trust_env=self.uses_proxy) as session,
                # A redirect would lead where the user did not say, or turn the post into a GET.
                session.post(
                    self.url, json=message, headers=self.headers, allow_redirects=False
                ) as response,
            ):
                body = b""
                while piece := await response.content.read(self.body_bytes - len(body)):
                    body += piece
        except aiohttp.ClientConnectorError as error:
            return Answer(0, f"cannot be reached: {error}")
        except (aiohttp.ClientError, TimeoutError):
            return Answer(0, "gave no answer")
        asked = min(_seconds(response.headers.get("Retry-After", "")), _LONGEST_WAIT_SECONDS)
        outcome = f"answered {response.status} {response.reason or ''}".strip()
        return Answer(response.status, outcome, body, asked)


def _seconds(wait: str) -> float:
    """It is a number of them, or a date."""
    try:
        return (
            int(wait) if wait.isdecimal() else parsedate_to_datetime(wait).timestamp() - time.time()
        )
    except (ValueError, OverflowError):
        return 0
