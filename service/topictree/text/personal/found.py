"""A piece of personal data in a text."""

from enum import StrEnum
from typing import NamedTuple

SPACE = r"(?:[^\S\r\n]|&nbsp;)"
"""Within a line. Texts are masked as they were sent, so they may be HTML."""
GAP = r"(?:[\s*]|&nbsp;|</?[a-zA-Z][^<>]{0,200}+>)"
"""What may stand between a field's name and its value."""


class Kind(StrEnum):
    CARD = "CARD"
    IBAN = "IBAN"
    EMAIL = "EMAIL"
    PHONE = "PHONE"
    SECRET = "SECRET"


class Found(NamedTuple):
    start: int
    end: int
    kind: Kind
