"""What the two gRPC transports share: where to connect, how, and what a failure means."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import grpc
from google.rpc import error_details_pb2, status_pb2
from grpc_health.v1 import health_pb2, health_pb2_grpc

from topictree import errors
from topictree.client.transport import CONNECTION_FAILED
from topictree.v1.service_pb2_grpc import TopicTreeServiceStub

File = str | os.PathLike[str]

DEFAULT_ADDRESS = "localhost:7411"
DEFAULT_TIMEOUT = 60.0

# During a call, a connection that is quiet for so long is pinged, and dropped if no answer comes.
_QUIET_MS = 10_000
_PING_TIMEOUT_MS = 10_000

_OPTIONS = (
    ("grpc.max_receive_message_length", -1),
    # gRPC's own back-off grows to two minutes, long after a restarted server is back.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.http2.max_pings_without_data", 0),  # Or the pings stop while a call sends nothing.
)
_CAUSES = {
    "Connection refused": "connection refused",
    "Socket closed": "it hung up, as it does if it wants TLS or a client certificate",
    "WRONG_VERSION_NUMBER": "it does not use TLS",
    "CERTIFICATE_VERIFY_FAILED": "its certificate has expired, or is not from a trusted authority",
    "security handshaker": "a certificate or key is not a valid PEM file",
    "http1.x server": "that is an HTTP port, and not the one for gRPC",
}


@dataclass(frozen=True)
class Endpoint:
    address: str
    token: str | None = field(repr=False)
    tls: bool
    ca_cert: File | None
    client_cert: File | None
    client_key: File | None

    def __post_init__(self) -> None:
        if self.token and not (self.token.isascii() and self.token.strip().isprintable()):
            raise errors.InvalidArgumentError("INVALID_TOKEN", "A token is one line of ASCII")
        if (self.client_cert is None) != (self.client_key is None):
            raise errors.InvalidArgumentError(
                "INVALID_ARGUMENT", "A client certificate and its key are needed together"
            )
        if self.address.startswith(("http://", "https://", "redis://", "rediss://")):
            raise errors.InvalidArgumentError(
                "INVALID_ARGUMENT", f"A server's address is HOST:PORT, such as {DEFAULT_ADDRESS}"
            )

    @property
    def metadata(self) -> tuple[tuple[str, str], ...]:
        return (("authorization", f"Bearer {self.token.strip()}"),) if self.token else ()

    def connect(self, library: Any) -> Any:
        """A channel made by `grpc` or by `grpc.aio`."""
        is_local = self.address.startswith(("localhost:", "127.", "[::1]"))
        options = (
            *_OPTIONS,
            ("grpc.enable_http_proxy", int(not is_local)),
            ("grpc.keepalive_time_ms", _QUIET_MS),
            ("grpc.keepalive_timeout_ms", _PING_TIMEOUT_MS),
            ("grpc.http2.ping_timeout_ms", _PING_TIMEOUT_MS),
        )
        files = self.ca_cert, self.client_key, self.client_cert
        if not (self.tls or any(files)):
            return library.insecure_channel(self.address, options)
        contents = (Path(file).read_bytes() if file else None for file in files)
        credentials = grpc.ssl_channel_credentials(*contents)
        return library.secure_channel(self.address, credentials, options)

    def explain(self, failure: Any) -> errors.TopicTreeError:
        """The typed error for a failed call, whether the server or gRPC itself refused it."""
        code, message = failure.code().name, failure.details() or ""
        if (info := _error_info(failure)) is not None:
            return errors.rebuild(code, info.reason, message, dict(info.metadata))
        if code in ("UNAVAILABLE", "CANCELLED"):  # A server that stops cancels its calls.
            cause = message.rpartition("last error: ")[2]
            cause = next((plain for sign, plain in _CAUSES.items() if sign in cause), cause)
            return errors.UnavailableError(
                CONNECTION_FAILED, f"Cannot reach a server at {self.address}: {cause}"
            )
        if code == "DEADLINE_EXCEEDED":
            return self.silence()
        too_large = code == "RESOURCE_EXHAUSTED" and "larger than max" in message
        return errors.rebuild(code, "BATCH_TOO_LARGE" if too_large else "", message)

    def silence(self) -> errors.TopicTreeError:
        return errors.rebuild("DEADLINE_EXCEEDED", "", f"{self.address} did not answer in time")


class Stubs:
    """The calls of one channel."""

    def __init__(self, channel: Any) -> None:
        self.channel = channel
        self._service = TopicTreeServiceStub(channel)
        self._health: Any = health_pb2_grpc.HealthStub(channel)

    def __getitem__(self, method: str) -> Any:
        return self._health.Check if method == "Check" else getattr(self._service, method)


HEALTH_REQUEST = health_pb2.HealthCheckRequest()


def is_serving(response: Any) -> bool:
    return bool(response.status == health_pb2.HealthCheckResponse.SERVING)


def _error_info(failure: Any) -> Any:
    for key, value in failure.trailing_metadata() or ():
        if key == "grpc-status-details-bin":
            for detail in status_pb2.Status.FromString(value).details:
                if detail.Unpack(info := error_details_pb2.ErrorInfo()):
                    return info
    return None
