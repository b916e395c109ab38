"""What stands around an "@": an e-mail address, or the password in a link."""

import re
from collections.abc import Iterator

from topictree.text.personal.found import Found, Kind

_LONGEST = 200
# Not all of \w, since a script with no spaces would give a whole sentence to an address.
_LETTER = r"a-zA-Z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u024f\u0370-\u052f"
_DOMAIN = re.compile(rf"(?:[{_LETTER}0-9-]{{1,63}}+\.){{1,8}}[{_LETTER}]{{2,24}}+(?![0-9_(])")
# These two read the text before the sign backwards.
_MAILBOX = re.compile(rf"[{_LETTER}0-9_+-](?:[{_LETTER}0-9_.+'’-]{{0,62}}[{_LETTER}0-9_])?")
_LOGIN = re.compile(r"(?:(?P<password>[^\s/:]++):)?[^\s/:]*+//:")
_NO_ADDRESS = re.compile(r"git@.*|.*\.(?:png|jpe?g|gif|svg|webp|js|css|java|service)")


def at_sign(text: str, start: int, end: int) -> Iterator[Found]:
    before = text[max(start - _LONGEST, 0) : start][::-1]
    if text[start] == "@" and (login := _LOGIN.match(before)):
        if (password := login["password"]) and password[-1] not in "[{<$*":  # No placeholder.
            yield Found(start - len(password), start, Kind.SECRET)
    elif (mailbox := _MAILBOX.match(before)) and (domain := _DOMAIN.match(text, end)):
        start, end = start - mailbox.end(), domain.end()
        if not _NO_ADDRESS.fullmatch(text, start, end):
            yield Found(start, end, Kind.EMAIL)
