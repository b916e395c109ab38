"""Waiting for what other processes do, in a way that holds on a loaded machine."""

import socket
import time


def eventually(condition, *, seconds=60, ignoring=()):
    """Poll until `condition()` is true and return it. Errors of the given types mean "not yet"."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            if result := condition():
                return result
        except ignoring as error:
            result = error
        if time.monotonic() > deadline:
            raise AssertionError(f"still {result!r} after {seconds} s")
        time.sleep(0.03)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
