"""TLS to a Redis. The certificate's authority and name are checked whatever the options."""

import re
import ssl
from functools import lru_cache
from ipaddress import ip_address
from pathlib import Path
from socket import socket

from redis import SSLConnection

from topictree.store.redis.url import Tls

_ADVICE = {
    "IP address mismatch": "give the name in its certificate as the URL's option ssl_server_name",
    "Missing Authority Key Identifier": "add ssl_strict=0 to the URL's options",
    "issuer": "give its authority's file as the URL's option ssl_ca_certs",
}


def connection_class(tls: Tls) -> type[SSLConnection]:
    """redis-py has no option to expect another name than the address that it dials."""

    class Secure(SSLConnection):
        def _wrap_socket_with_ssl(self, sock: socket) -> ssl.SSLSocket:
            files = filter(None, (tls.ca_certs, tls.certfile, tls.keyfile))
            context = _context(tls, tuple(Path(file).stat().st_mtime_ns for file in files))
            name = tls.server_name if _is_address(self.host) else None
            return context.wrap_socket(sock, server_hostname=name or self.host)

    return Secure


def distrust(failure: str) -> str | None:
    """If a failure is that a certificate was not trusted, say why and what to do."""
    if not (found := re.search(r"certificate verify failed[^(]*", failure)):
        return None
    why = found[0].rstrip(". ")
    return "; ".join([why, *(advice for sign, advice in _ADVICE.items() if sign in why)])


@lru_cache(maxsize=8)
def _context(tls: Tls, _versions: tuple[int, ...]) -> ssl.SSLContext:
    """Loading the system's authorities is slow, so it is done again only when a file is renewed."""
    context = ssl.create_default_context()
    if tls.ca_certs:
        context.load_verify_locations(tls.ca_certs)
    if tls.certfile:
        context.load_cert_chain(tls.certfile, tls.keyfile)
    if tls.strict is not None:
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        context.verify_flags |= ssl.VERIFY_X509_STRICT if tls.strict else ssl.VERIFY_DEFAULT
    return context


def _is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True
