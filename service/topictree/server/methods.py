"""What the server needs to know about each call of the API."""

import re
from dataclasses import dataclass
from enum import IntEnum

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.descriptor_pb2 import MethodOptions
from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass

from topictree import errors, v1
from topictree.engine import Limits

_WRITES = ("Ingest", "StreamIngest", "MatchDocuments", "DeleteDocuments", "Refine", "SetLabel")


class Role(IntEnum):
    """What a token allows. Each role includes those before it."""

    READ = 1
    WRITE = 2
    ADMIN = 3


@dataclass(frozen=True)
class Method:
    name: str
    path: str  # As gRPC spells it on the wire.
    engine_name: str
    role: Role
    streams: bool
    request_type: type[Message]
    response_type: type[Message]

    def parse(self, data: bytes) -> Message:
        try:
            return self.request_type.FromString(data)
        except DecodeError as error:
            raise errors.InvalidArgumentError(
                "MALFORMED_REQUEST", f"the request is not a valid {self.request_type.__name__}"
            ) from error


def request_bytes(limits: Limits) -> int:
    """What a port will read, so that the engine refuses a batch that is a little too large."""
    return min(2 * limits.batch_bytes + (2 << 20), 2**31 - 1)


def _role(method: MethodDescriptor) -> Role:
    steers = method.input_type.file.name.endswith("/steering.proto")
    if steers or method.name in _WRITES:
        return Role.WRITE
    pure = method.GetOptions().idempotency_level == MethodOptions.NO_SIDE_EFFECTS
    return Role.READ if pure and method.name != "DownloadSnapshot" else Role.ADMIN


METHODS = {
    method.name: Method(
        name=method.name,
        path=f"/{v1.SERVICE.full_name}/{method.name}",
        engine_name=re.sub(r"\B([A-Z])", r"_\1", method.name).lower(),
        role=_role(method),
        streams=method.client_streaming or method.server_streaming,
        request_type=GetMessageClass(method.input_type),
        response_type=GetMessageClass(method.output_type),
    )
    for method in v1.SERVICE.methods
}
