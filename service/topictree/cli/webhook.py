"""Posts messages to a webhook, in the form that Slack and those that copy it accept."""

import asyncio
import html
import re
import time
from collections.abc import Iterable
from urllib.parse import urlsplit

import aiohttp
import click

from topictree.cli import terminal

_ANSWER_SECONDS = 15
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 0.5, 60
_LONGEST_WAIT_SECONDS = 3600  # Of those that a receiver asks for.
_LINE_LENGTH = 500
# Where a space of no width breaks a mention, a channel, an address, an emoji or a Markdown link.
_ACTIVE = re.compile(r"(?<=[@#:.。\]/])(?=\S)")


def message(lines: Iterable[str]) -> dict[str, object]:
    """Receivers differ in the switches that they heed, so the text is made harmless as well."""
    short = (line[:_LINE_LENGTH] for line in map(terminal.clean, lines))
    text = html.escape(_ACTIVE.sub("\u200b", "\n".join(short)), quote=False)
    return {"text": text, "mrkdwn": False, "unfurl_links": False, "unfurl_media": False}


class Webhook:
    """Its address is a secret, so no message shows it."""

    def __init__(self, address: str, patience_seconds: float) -> None:
        try:
            parts = urlsplit(address)
            sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            sound = False
        if not sound:
            raise click.UsageError("--webhook must be an address that starts with https://.")
        self._address = address
        self._patience_seconds = patience_seconds

    def post(self, lines: Iterable[str]) -> None:
        """Tries until the message is taken, refused, or patience runs out."""
        body, pause = message(lines), _FIRST_PAUSE_SECONDS
        deadline = time.monotonic() + self._patience_seconds
        while failure := asyncio.run(self._attempt(body)):
            reason, asked_seconds = failure
            wait = max(pause, min(asked_seconds, _LONGEST_WAIT_SECONDS))
            if time.monotonic() + wait > deadline:
                raise _undelivered(reason)
            terminal.note(f"The webhook {reason}. Trying again in {wait:g} s.")
            time.sleep(wait)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)

    async def _attempt(self, body: dict[str, object]) -> tuple[str, int] | None:
        """For a failure that may pass: what happened, and how long the receiver asks to wait."""
        timeout = aiohttp.ClientTimeout(_ANSWER_SECONDS)
        try:
            async with (
                aiohttp.ClientSession(timeout=timeout, trust_env=True) as session,
                # A redirect would turn the post into a GET, which succeeds and delivers nothing.
                session.post(self._address, json=body, allow_redirects=False) as answer,
            ):
                status, wait = answer.status, answer.headers.get("Retry-After", "")
        except aiohttp.ClientConnectorError as error:
            return f"cannot be reached: {error}", 0  # It names only the host.
        except (aiohttp.ClientError, TimeoutError):
            return "gave no answer", 0
        if status < 300:
            return None
        reason = f"answered {status} {answer.reason or ''}".strip()
        if status < 500 and status not in (408, 429):
            raise _undelivered(reason)
        return reason, int(wait[:9]) if wait.isdecimal() else 0


def _undelivered(reason: str) -> click.ClickException:
    return click.ClickException(terminal.clean(f"The webhook {reason}. The alert was not sent."))
