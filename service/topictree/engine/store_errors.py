"""What a caller is told when the store fails."""

from collections.abc import Iterator
from contextlib import contextmanager

from topictree import errors, store


def not_writer(address: str) -> errors.NotWriterError:
    holder = f"the server at {address}" if address else "another process"
    return errors.NotWriterError(
        "NOT_WRITER", f"the collection is being written by {holder}", {"writer_address": address}
    )


def closed() -> errors.UnavailableError:
    return errors.UnavailableError("CLOSED", "topictree is shutting down")


def deleted(name: str) -> errors.UnavailableError:
    """Worth a retry, which finds the collection missing or made anew."""
    return errors.UnavailableError("COLLECTION_DELETED", f"collection {name!r} was just deleted")


def translate(error: store.StoreError) -> errors.TopicTreeError:
    if isinstance(error, store.LeaseHeldError):
        return not_writer(error.address)
    if isinstance(error, store.FencedError):
        return not_writer("")
    if isinstance(error, store.UnsuitableError):
        return errors.FailedPreconditionError("STORE_UNSUITABLE", str(error))
    reason = "STORE_FULL" if isinstance(error, store.FullError) else "STORE_UNAVAILABLE"
    return errors.UnavailableError(reason, str(error))


@contextmanager
def translated() -> Iterator[None]:
    try:
        yield
    except store.StoreError as error:
        raise translate(error) from error
