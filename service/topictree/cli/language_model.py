"""Asks a language model a question, through an OpenAI-compatible API."""

import json
from itertools import islice
from typing import Any
from urllib.parse import urlsplit

from topictree.cli import posting
from topictree.cli.replies import without_reasoning
from topictree.text.lines import one_line

_LARGEST_REPLY = 1_000_000  # Bytes. Some models send their reasoning along.
_TRIES, _PATIENCE_SECONDS = 4, 300


class NoAnswerError(Exception):
    """Says why, in words for the user."""


class LanguageModel:
    def __init__(self, url: str, model: str | None, key: str, timeout: float) -> None:
        """Raises ValueError unless the address and the key can be sent."""
        if not posting.is_address(url) or "@" in (parts := urlsplit(url)).netloc:
            raise ValueError(
                "the address must start with http:// or https://, and hold no password"
            )
        if not (key.isascii() and key.isprintable()):
            raise ValueError("the key has a line break or another character that no key has")
        path = parts.path.rstrip("/").removesuffix("/chat/completions")
        self.address = parts._replace(path=path, query="").geturl()
        self._receiver = posting.Receiver(
            parts._replace(path=f"{path}/chat/completions").geturl(),
            timeout,
            _LARGEST_REPLY + 1,
            {"Authorization": f"Bearer {key}"} if key else {},
        )
        self._model, self._key = model, key

    def request(self, instructions: str, question: str) -> dict[str, Any]:
        """It sets no length or temperature, since models differ in which they accept."""
        messages = [
            {"role": "system", "content": instructions},
            {"role": "user", "content": question},
        ]
        return ({"model": self._model} if self._model else {}) | {"messages": messages}

    def answer(self, request: dict[str, Any]) -> str:
        """What the model said, without its reasoning."""
        match self._post(request):
            case {"choices": [{"message": {"content": content}}, *_]} if said := _said(content):
                return said
            case {"choices": list()}:
                raise NoAnswerError("the reply was empty")
        raise NoAnswerError("the reply was no chat completion: check the address")

    def _post(self, request: dict[str, Any]) -> object:
        for answer, _ in islice(self._receiver.tries(request, _PATIENCE_SECONDS), _TRIES):
            if not answer.status:  # A model that is at work on it would be paid twice.
                raise NoAnswerError(f"no reply: the model {answer.outcome}")
        if answer.status != 200:
            said = answer.body.decode(errors="replace")
            said = said.replace(self._key, "…") if self._key else said
            raise NoAnswerError(f"status {answer.status} {one_line(said, 200)}".strip())
        if len(answer.body) > _LARGEST_REPLY:
            raise NoAnswerError(f"the reply was longer than {_LARGEST_REPLY:,} bytes")
        try:
            return json.loads(answer.body)
        except (ValueError, RecursionError):
            return None


def _said(content: object) -> str:
    """It is a string, or a list of parts of which some are text."""
    text = ""
    for part in content if isinstance(content, list) else [content]:
        match part:
            case str(more) | {"type": "text" | "output_text", "text": str(more)}:
                text += more
    return without_reasoning(text)
