"""Lines of text in the form that each chat's webhook takes, where they stay text."""

import html
import json
import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from topictree.cli import terminal

_LINE_LENGTH = 500
_MOST_BYTES = 25_000  # Teams takes about 28,000, and Google Chat 32,000.
# Where a space of no width breaks a mention, a channel, an address, an emoji or a Markdown link.
_ACTIVE = re.compile(r"(?<=[@#:.。\]/])(?=\S)")
_DOMAINS = {
    "chat.googleapis.com": "google-chat",
    "logic.azure.com": "teams",
    "powerautomate.com": "teams",
    "powerplatform.com": "teams",
    "webhook.office.com": "teams",
}


def _broken_after(marks: str, text: str) -> str:
    return text.translate({ord(mark): f"{mark}\u200b" for mark in marks})


def _slack(lines: list[str]) -> object:
    text = html.escape("\n".join(lines), quote=False)
    return {"text": text, "mrkdwn": False, "unfurl_links": False, "unfurl_media": False}


def _google_chat(lines: list[str]) -> object:
    """It refuses unknown fields, and has no switch for its markup but a block of code."""
    return {"text": "\n".join(["```", *(_broken_after("<`", it) for it in lines), "```"])}


def _teams(lines: list[str]) -> object:
    """A TextRun has no Markdown, but it would fill in {{DATE(...)}}."""
    runs = [{"type": "TextRun", "text": _broken_after("<{", it.strip())} for it in lines]
    runs[0]["weight"] = "Bolder"
    card = {
        "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
        "type": "AdaptiveCard",
        "version": "1.2",
        "body": [{"type": "RichTextBlock", "spacing": "Small", "inlines": [it]} for it in runs],
    }
    kind = "application/vnd.microsoft.card.adaptive"
    return {
        "type": "message",
        "attachments": [{"contentType": kind, "contentUrl": None, "content": card}],
    }


FORMS = {"slack": _slack, "google-chat": _google_chat, "teams": _teams}


def form_at(address: str) -> str:
    """Many other chats copy Slack's."""
    host = f".{urlsplit(address).hostname}"
    return next((form for it, form in _DOMAINS.items() if host.endswith(f".{it}")), "slack")


def message(form: str, lines: Iterable[str]) -> object:
    """Receivers differ in the switches that they heed, so the text is made harmless as well."""
    kept = [_ACTIVE.sub("\u200b", terminal.clean(line)[:_LINE_LENGTH]) for line in lines]
    while len(json.dumps(FORMS[form](kept))) > _MOST_BYTES:
        kept[-2:] = ["…"]
    return FORMS[form](kept)
