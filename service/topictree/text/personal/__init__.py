"""Masks card numbers, IBANs, e-mail addresses, phone numbers and secrets in a text.

One pass in C finds leads, and only those are looked at. Each look is bounded, or ends where the
next can begin, so any text takes linear time.
"""

import re
from collections.abc import Iterable

from topictree.text.personal import addresses, credentials, numbers
from topictree.text.personal.found import Found, Kind
from topictree.text.personal.leads import Lead, Leads

__all__ = ["Found", "Kind", "find", "masked", "without_masks", "without_personal"]

_LEADS = Leads(credentials.CUES)
_FINDERS = {
    Lead.AT_SIGN: addresses.at_sign,
    Lead.DIGITS: numbers.in_digits,
    Lead.ACCOUNT: numbers.account,
    Lead.CUE: credentials.at_cue,
}
_MASK = re.compile(rf"\[(?:{'|'.join(Kind)})\]")


def find(text: str) -> list[Found]:
    """In order, and none overlaps another."""
    found: list[Found] = []
    for lead, start, end in _LEADS.find(text):
        if found and found[-1].start <= start and end <= found[-1].end:
            continue
        for new in _FINDERS[lead](text, start, end):
            passed = []
            while found and found[-1].end > new.start:
                passed.append(found.pop())
            found += _joined(sorted([new, *passed])) if passed else [new]
    return found


def _joined(ordered: list[Found]) -> list[Found]:
    """Of those that overlap, the longest says what all of it is."""
    joined = ordered[:1]
    for it in ordered[1:]:
        if it.start >= (last := joined[-1]).end:
            joined.append(it)
        else:
            longer = max(last, it, key=lambda one: one.end - one.start)
            joined[-1] = Found(last.start, max(last.end, it.end), longer.kind)
    return joined


def masked(text: str) -> str:
    """With "[CARD]", "[IBAN]", "[EMAIL]", "[PHONE]" or "[SECRET]" in the place of each."""
    pieces, at = [], 0
    for start, end, kind in find(text):
        pieces.append(f"{text[at:start]}[{kind}]")
        at = end
    return "".join([*pieces, text[at:]]) if pieces else text


def without_masks(text: str) -> str:
    """They are no words. No space takes their place, which would cut a link in two."""
    return _MASK.sub("", text) if "[" in text else text


def without_personal(words: Iterable[str]) -> list[str]:
    """Of a caller's own tokens, or of those that were stored with no masking."""
    words = list(words)
    return [word for word in words if not find(word)] if find("\n".join(words)) else words
