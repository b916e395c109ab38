"""Bearer tokens, and what each allows."""

import hashlib
import hmac
import re

from topictree import errors
from topictree.server.methods import Role

_ENTRY = re.compile(r"(read|write|admin):([!-~]+)")


def _digest(token: str) -> bytes:
    """Digests are all as long as each other, so comparing them does not betray a length."""
    return hashlib.sha256(token.encode(errors="replace")).digest()


class Tokens:
    """Read from entries such as `write:SECRET`, set apart by commas or white space.

    A line that starts with # is a comment. With no entries at all, everyone may do everything.
    """

    def __init__(self, text: str = "") -> None:
        entries = re.sub(r"(?m)^\s*#.*", "", text).replace(",", " ").split()
        self._grants: list[tuple[bytes, Role]] = []
        for number, entry in enumerate(entries, 1):
            if not (match := _ENTRY.fullmatch(entry)):
                raise errors.InvalidArgumentError(
                    "INVALID_OPTION",
                    f"token {number} must be read:SECRET, write:SECRET or admin:SECRET, in ASCII",
                )
            self._grants.append((_digest(match[2]), Role[match[1].upper()]))

    def __bool__(self) -> bool:
        return bool(self._grants)

    def require(self, needed: Role, authorization: str) -> None:
        """Raise unless the value of an Authorization header grants the role."""
        if not self._grants:
            return
        scheme, _, token = authorization.partition(" ")
        if scheme.lower() != "bearer":
            raise errors.UnauthenticatedError("TOKEN_MISSING", "this server needs a bearer token")
        offered = _digest(token.strip())
        roles = [role for digest, role in self._grants if hmac.compare_digest(digest, offered)]
        if not roles:
            raise errors.UnauthenticatedError("TOKEN_UNKNOWN", "the server does not know the token")
        if max(roles) < needed:
            raise errors.PermissionDeniedError(
                "ROLE_TOO_LOW",
                f"this call needs a token for {needed.name.lower()},"
                f" and this one is for {max(roles).name.lower()}",
            )
