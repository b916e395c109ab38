"""What the server needs to know about each call of the API."""

import re
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass

from topictree import errors, v1
from topictree.engine import Limits
from topictree.v1 import options_pb2 as options


class Role(IntEnum):
    """What a token allows. Each role includes those before it."""

    READ = options.ROLE_READ
    WRITE = options.ROLE_WRITE
    ADMIN = options.ROLE_ADMIN


@dataclass(frozen=True)
class Method:
    name: str
    path: str  # As gRPC spells it on the wire.
    engine_name: str
    role: Role
    lane: int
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


def _option(method: Any, option: Any) -> int:
    return int(method.GetOptions().Extensions[option])


METHODS = {
    method.name: Method(
        name=method.name,
        path=f"/{v1.SERVICE.full_name}/{method.name}",
        engine_name=re.sub(r"\B([A-Z])", r"_\1", method.name).lower(),
        role=Role(_option(method, options.role)),
        lane=_option(method, options.lane),
        streams=method.client_streaming or method.server_streaming,
        request_type=GetMessageClass(method.input_type),
        response_type=GetMessageClass(method.output_type),
    )
    for method in v1.SERVICE.methods
}
