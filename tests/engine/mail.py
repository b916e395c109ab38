"""Planted messages, and the frames that mail puts around them."""

import random

import numpy as np

from tests.support.text import planted

FIRST_NAMES = "Amara", "Bjorn", "Chen", "Dalia", "Emeka", "Farah", "Goran", "Hana"
LAST_NAMES = "Abara", "Brandt", "Costa", "Demir", "Eklund", "Fontaine"

SIGNATURE = (
    "\n\nFleet Manager, Example Removals\nIf you got this privileged mail in error, delete it."
)
FRAMES = {
    "signature": "{text}" + SIGNATURE,
    "changing name": "{text}\n\nKind regards,\n{name}\nExample Pensions, office {number}\n"
    "The value of investments can fall as well as rise.",
    "same line": "{text} Sent by {name} from the Example Library help desk, under reference"
    " LIB-{number}. Our reading room is open on weekdays.",
    "short": "{text}\n\nSent from my tablet",
    "header": "CAUTION: this message came from outside the company. Open no attachment.\n\n{text}",
    "form": "### Support request\nName: {name}\n\n### What happened?\n{half}\n\n"
    "### Anything else?\n{rest}\n\nUrgency: normal",
    "html": "<p>{text}</p><div>Example Removals<br>Registered in Wales<br>Canal Wharf</div>",
    "quoted reply": "{text}\n\nOn 3 May at 10:15, {name} <desk@example.com> wrote:\n"
    "> Thank you for contacting the service centre. Your request has\n"
    "> the number {number}, and an agent will answer within two days.",
    "russian": "{text}\n\nС уважением,\n{name}\nОтдел продаж, компания Пример",
    "chinese": "{text}。本邮件含有保密信息仅供指定收件人使用如果误收请立即删除",
}


def messages(count, length=10, **options):
    return [{"id": it.id, "text": it.text} for it in planted(count, length=length, **options)]


def framed(documents, *frames, seed=0):
    """Each document in one of these frames, at random. "{text}" is none."""
    draw = random.Random(seed).choice

    def frame(text):
        return draw(frames).format(
            text=text,
            half=" ".join(text.split()[:5]),
            rest=" ".join(text.split()[5:]),
            name=f"{draw(FIRST_NAMES)} {draw(LAST_NAMES)}",
            number=draw(range(10_000, 100_000)),
        )

    return [{**it, "text": frame(it["text"])} for it in documents]


def signed(count, **options):
    return framed(messages(count, **options), FRAMES["signature"], FRAMES["same line"], "{text}")


def with_vectors(documents):
    """Each has the sum of a vector for each word, as a table of token vectors would give it."""

    def vector(text):
        return sum(np.random.default_rng(list(it.encode())).normal(size=32) for it in text.split())

    return [{**it, "vector": vector(it["text"]).tolist()} for it in documents]


def word_counts(node):
    return [it.word_count for it in node.listed()]


def wordings(node):
    return [it.text for it in node.list_passages().passages]
