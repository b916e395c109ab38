"""The language of a search: terms parted by white space, and phrases in quotes."""

import re
from typing import NamedTuple

_QUOTES = '"“”„'
_PASTED_CHARACTERS = 120
_ENDINGS = ".,;:!?。，、；：！？"
# Quotes count only around whole terms, and a phrase may quote in its turn, as pasted errors do.
_TERM = re.compile(
    rf"""[{_QUOTES}]
         (?P<phrase> (?: [^{_QUOTES}]
                       | (?<=[\s=(\[{{]) [{_QUOTES}] [^{_QUOTES}\s] [^{_QUOTES}]*+ [{_QUOTES}] )++ )
         [{_QUOTES}] [{_ENDINGS}]*+ (?!\S)
       | \S+""",
    re.VERBOSE,
)


class Term(NamedTuple):
    text: str
    quoted: bool


def terms(query: str) -> list[Term]:
    """Each once, in order. A term loses the punctuation of a sentence, unless that is all of it."""
    found = (
        Term(" ".join(phrase.split()), quoted=True)
        if (phrase := it["phrase"] or "").strip()
        else Term(it[0].lstrip(_QUOTES).rstrip(_QUOTES + _ENDINGS) or it[0], quoted=False)
        for it in _TERM.finditer(query)
    )
    return list(dict.fromkeys(found))


def is_pasted(query: str) -> bool:
    """Whether it is so long that it would still say what is meant with a value masked."""
    return len(query) >= _PASTED_CHARACTERS
