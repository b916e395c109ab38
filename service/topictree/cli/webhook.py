"""Posts to a webhook until it takes the message, and says why if it does not."""

import re
from urllib.parse import unquote

import click

from topictree.cli import posting, terminal

_ANSWER_SECONDS = 15
_BODY_BYTES, _SHOWN_LENGTH = 8192, 200
_SHORTEST_SECRET = 6


class Webhook:
    """Its address is a secret, so no message shows it."""

    def __init__(self, address: str, patience_seconds: float, option: str) -> None:
        if not posting.is_address(address):
            raise click.UsageError(
                f"A webhook in {option} is an address that starts with https://."
            )
        self._receiver = posting.Receiver(address, _ANSWER_SECONDS, _BODY_BYTES, uses_proxy=True)
        self._patience_seconds = patience_seconds
        parts = re.findall(r"[\w%.~-]+", f"{address} {unquote(address)}")
        self._secrets = sorted((it for it in parts if len(it) >= _SHORTEST_SECRET), key=len)[::-1]

    def send(self, message: object) -> None:
        """Tries until the message is taken, refused, or patience runs out."""
        for answer, pause in self._receiver.tries(message, self._patience_seconds):
            if pause is not None:
                terminal.note(f"{self._said(answer)} Trying again in {pause:.1f} s.")
            elif not 200 <= answer.status < 300:
                raise click.ClickException(f"{self._said(answer)} The next run sends it again.")

    def _said(self, answer: posting.Answer) -> str:
        body = " ".join(answer.body.decode(errors="replace").split())
        for secret in self._secrets:  # A page of errors often repeats the address.
            body = body.replace(secret, "***")
        start = body[:_SHOWN_LENGTH] + "…" * (len(body) > _SHOWN_LENGTH)
        return terminal.clean(f"The webhook {answer.outcome}{f': {start}' * bool(start)}.")
