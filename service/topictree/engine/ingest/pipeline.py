"""Runs a stream of batches so that the next is being prepared while this one is learned."""

import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import TypeVar

IN_FLIGHT = 3
Request = TypeVar("Request")
Response = TypeVar("Response")


def pipeline(
    requests: Iterable[Request],
    submit: Callable[[Request, Future[Response] | None], Future[Response]],
) -> Generator[Response, None, None]:
    """Another thread reads the requests, since a caller may wait for an answer before the next."""
    pending: SimpleQueue[Future[Response] | BaseException | None] = SimpleQueue()
    room = threading.Semaphore(IN_FLIGHT - 1)
    abandoned = threading.Event()

    def feed() -> None:
        previous = None
        try:
            for request in requests:
                if abandoned.is_set():
                    break
                previous = submit(request, previous)
                pending.put(previous)
                room.acquire()
                if abandoned.is_set():
                    break
        except BaseException as error:
            pending.put(error)
        pending.put(None)

    threading.Thread(target=feed, name="topictree-stream", daemon=True).start()
    try:
        while (item := pending.get()) is not None:
            if isinstance(item, BaseException):
                raise item
            yield item.result()
            room.release()
    finally:
        abandoned.set()
        room.release()
