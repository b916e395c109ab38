"""Posts messages to a webhook, in the form that Slack and those that copy it accept."""

import html
import re
from collections.abc import Iterable

import click

from topictree.cli import posting, terminal

_ANSWER_SECONDS = 15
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
        if not posting.is_address(address):
            raise click.UsageError("--webhook must be an address that starts with https://.")
        self._receiver = posting.Receiver(address, _ANSWER_SECONDS, uses_proxy=True)
        self._patience_seconds = patience_seconds

    def post(self, lines: Iterable[str]) -> None:
        """Tries until the message is taken, refused, or patience runs out."""
        for answer, pause in self._receiver.tries(message(lines), self._patience_seconds):
            said = terminal.clean(f"The webhook {answer.outcome}.")
            if pause is not None:
                terminal.note(f"{said} Trying again in {pause:.1f} s.")
            elif not 200 <= answer.status < 300:
                raise click.ClickException(f"{said} The alert was not sent.")
