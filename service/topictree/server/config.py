"""Where a server listens and whom it lets in."""

import ipaddress
import socket
import ssl
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import grpc

from topictree import errors
from topictree.server.access import Tokens


def _invalid(message: str) -> errors.InvalidArgumentError:
    return errors.InvalidArgumentError("INVALID_OPTION", message)


@dataclass(frozen=True)
class Address:
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> Self:
        host, _, port = text.rpartition(":")
        if not (host and port.isdecimal() and int(port) < 1 << 16):
            raise _invalid(f"{text!r} is not HOST:PORT, such as 127.0.0.1:7411")
        return cls(host.strip("[]"), int(port))

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    def resolve(self) -> list[ipaddress.IPv4Address | ipaddress.IPv6Address]:
        try:
            found = socket.getaddrinfo(self.host, None, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError) as error:
            raise _invalid(f"cannot find the host {self.host!r}") from error
        return [ipaddress.ip_address(place[0]) for *_, place in found]

    def is_loopback(self) -> bool:
        return all(address.is_loopback for address in self.resolve())

    def seen_from_outside(self) -> "Address":
        """Replace "every interface", which nobody can dial, by this machine's name."""
        everywhere = any(address.is_unspecified for address in self.resolve())
        return Address(socket.gethostname(), self.port) if everywhere else self


@dataclass(frozen=True)
class Tls:
    certificate: Path
    key: Path
    client_ca: Path | None = None  # Demand that clients show a certificate signed by this.
    peer_ca: Path | None = None  # What signed the other servers' certificates.
    peer_name: str | None = None  # The name in those, if it is not the address that they advertise.

    def http_context(self) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        try:
            # With no password given, OpenSSL would prompt for that of an encrypted key.
            context.load_cert_chain(self.certificate, self.key, password="")
            if self.client_ca:
                context.load_verify_locations(self.client_ca)
                context.verify_mode = ssl.CERT_REQUIRED
        except OSError as error:
            raise _invalid(
                f"the TLS files must be PEM, with the certificate's own, unencrypted key: {error}"
            ) from error
        return context

    def server_credentials(self) -> grpc.ServerCredentials:
        return grpc.ssl_server_credentials(
            [(self.key.read_bytes(), self.certificate.read_bytes())],
            root_certificates=self.client_ca.read_bytes() if self.client_ca else None,
            require_client_auth=self.client_ca is not None,
        )

    def peer_credentials(self) -> grpc.ChannelCredentials:
        roots = self.peer_ca or self.client_ca
        return grpc.ssl_channel_credentials(
            roots.read_bytes() if roots else None,
            self.key.read_bytes(),
            self.certificate.read_bytes(),
        )


@dataclass(frozen=True)
class ServerConfig:
    store: str
    listen: Address
    http: Address | None
    advertise: Address | None
    tokens: Tokens
    tls: Tls | None
    insecure: bool

    @property
    def exposed(self) -> list[Address]:
        """The addresses that other machines can reach."""
        return [place for place in (self.listen, self.http) if place and not place.is_loopback()]

    def check(self) -> None:
        if self.tls:
            self.tls.http_context()  # gRPC would report bad files as a port that is taken.
        guarded = self.tokens or (self.tls and self.tls.client_ca)
        if self.exposed and not (guarded or self.insecure):
            raise _invalid(
                f"anyone who can reach {self.exposed[0]} could read and delete everything: give"
                " --tokens-file, TOPICTREE_TOKENS or --tls-client-ca, or allow it with --insecure"
            )
