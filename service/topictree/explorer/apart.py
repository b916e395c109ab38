"""Reads an upload in a process of its own, whose time and memory are not the server's.

A thread would not do: a parser keeps the interpreter's lock, and cannot be stopped.
"""

import asyncio
import os
import pickle
import resource
import sys
from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import suppress
from typing import Any, TypeVar

from topictree.readers import ReadError

MEMORY_BYTES = 1 << 30
PATIENCE_SECONDS = 120
"""For each item."""

_START = f"from {__name__} import _work; _work()"
# Or these libraries would reserve most of the memory that is allowed.
_FRUGAL = {"ARROW_DEFAULT_MEMORY_POOL": "system", "OPENBLAS_NUM_THREADS": "1"}
_TOO_LARGE = f"the file takes more than {MEMORY_BYTES >> 30} GiB to read: use topictree ingest"
_Item = TypeVar("_Item")


async def each(produce: Callable[[], Iterator[_Item]]) -> AsyncGenerator[_Item]:
    """What `produce` gives, which is pickled like the function itself. Closing it ends the work."""
    pipe = asyncio.subprocess.PIPE
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-c", _START), stdin=pipe, stdout=pipe, env=os.environ | _FRUGAL
    )
    assert child.stdin and child.stdout
    try:
        child.stdin.write(pickle.dumps(produce))
        while True:
            async with asyncio.timeout(PATIENCE_SECONDS):
                if not (length := int.from_bytes(await child.stdout.readexactly(8))):
                    return
                refusal, item = pickle.loads(await child.stdout.readexactly(length))
            if refusal:
                raise ReadError(refusal)
            yield item
    except TimeoutError:
        message = f"the file gave no rows for {PATIENCE_SECONDS} seconds: use topictree ingest"
        raise ReadError(message) from None
    except asyncio.IncompleteReadError:
        raise ReadError("the file could not be read here: use topictree ingest") from None
    finally:
        with suppress(ProcessLookupError):
            child.kill()
        await child.communicate()


def _work() -> None:
    os.nice(10)
    if sys.platform == "linux":  # No other system enforces it.
        allowed = resource.getrlimit(resource.RLIMIT_DATA)[0]
        if not 0 <= allowed < MEMORY_BYTES:
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    with suppress(BrokenPipeError, KeyboardInterrupt), open(1, "wb") as out:
        for answer in _answers(pickle.load(sys.stdin.buffer)):
            out.write(len(answer).to_bytes(8) + answer)
            out.flush()
        out.write(bytes(8))


def _answers(produce: Callable[[], Iterator[Any]]) -> Iterator[bytes]:
    try:
        yield from (pickle.dumps(("", item)) for item in produce())
        return
    except ReadError as error:
        refusal = error.message
    except MemoryError:
        refusal = _TOO_LARGE
    yield pickle.dumps((refusal, None))
