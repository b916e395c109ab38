"""Asks a language model a question, through an OpenAI-compatible API."""

import json
from typing import Any

import urllib3

from topictree.cli.replies import without_reasoning
from topictree.text.lines import one_line

_LARGEST_REPLY = 1_000_000  # Bytes. Some models send their reasoning along.
_RETRY = urllib3.Retry(
    total=3,
    connect=0,
    read=0,
    other=0,
    allowed_methods=["POST"],
    status_forcelist=[408, 429, 500, 502, 503, 504],
    backoff_factor=1,
    retry_after_max=60,
    raise_on_status=False,
)


class NoAnswerError(Exception):
    """Says why, in words for the user."""


class LanguageModel:
    def __init__(self, url: str, model: str | None, key: str, timeout: float) -> None:
        """Raises ValueError unless the address and the key can be sent."""
        parts = urllib3.util.parse_url(url)
        if parts.scheme not in ("http", "https") or not parts.host or parts.auth:
            raise ValueError(
                "the address must start with http:// or https://, and hold no password"
            )
        if not (key.isascii() and key.isprintable()):
            raise ValueError("the key has a line break or another character that no key has")
        path = (parts.path or "").rstrip("/").removesuffix("/chat/completions")
        self._url = parts._replace(path=f"{path}/chat/completions").url
        self.address = parts._replace(path=path, query=None).url
        self._model, self._key, self._timeout = model, key, timeout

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
        try:
            with urllib3.request(
                "POST",
                self._url,
                json=request,
                headers={"Authorization": f"Bearer {self._key}"} if self._key else None,
                retries=_RETRY,
                redirect=False,  # The excerpts go only where the user said.
                timeout=self._timeout,
                preload_content=False,
            ) as response:
                body = response.read(_LARGEST_REPLY + 1)
        except urllib3.exceptions.HTTPError as error:
            raise NoAnswerError(f"no reply: {getattr(error, 'reason', error)}") from None
        if response.status != 200:
            said = body.decode(errors="replace")
            said = said.replace(self._key, "…") if self._key else said
            raise NoAnswerError(f"status {response.status} {one_line(said, 200)}".strip())
        if len(body) > _LARGEST_REPLY:
            raise NoAnswerError(f"the reply was longer than {_LARGEST_REPLY:,} bytes")
        try:
            return json.loads(body)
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
