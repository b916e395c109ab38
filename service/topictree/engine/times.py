"""Moments as the engine keeps them: microseconds since 1970."""

import time

from google.protobuf.timestamp_pb2 import Timestamp

from topictree.errors import InvalidArgumentError

SECOND = 1_000_000
NO_TIME = -(2**63)
# The years 2 to 9997, which leaves calendars room for a time zone and for the end of a period.
EARLIEST = -62_104_060_800 * SECOND
LATEST = 253_339_228_799 * SECOND


def now() -> int:
    return time.time_ns() // 1000


def to_timestamp(moment: int) -> Timestamp:
    return Timestamp(seconds=moment // SECOND, nanos=moment % SECOND * 1000)


def from_timestamp(timestamp: Timestamp) -> int:
    moment = timestamp.seconds * SECOND + timestamp.nanos // 1000
    if not EARLIEST <= moment <= LATEST:
        raise InvalidArgumentError("INVALID_TIME", "a time must lie in the years 2 to 9997")
    return moment
