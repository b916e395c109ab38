"""How a store can fail. No message ever holds a password."""


class StoreError(Exception):
    """The base of every failure of a store."""


class UnsuitableError(StoreError):
    """The address or set-up of the store cannot work, and trying again will not help."""


class UnavailableError(StoreError):
    """The store did not answer. A write may have landed, and repeating it is safe."""


class FullError(UnavailableError):
    """The store has no room. Trimming the log or deleting a snapshot may make some."""


class ExistsError(StoreError):
    """A collection of that name exists already."""


class MissingError(StoreError):
    """The collection, or this incarnation of it, is not in the store."""


class LeaseHeldError(StoreError):
    """Another writer is alive. Its address is empty if it serves no one."""

    def __init__(self, address: str) -> None:
        super().__init__(f"the collection is being written by {address or 'another process'}")
        self.address = address


class FencedError(StoreError):
    """The lease has passed to another writer, or was released. Nothing was written."""

    def __init__(self) -> None:
        super().__init__("this process is no longer the collection's writer")


class OutOfSequenceError(StoreError):
    """An append would leave a gap or contradict the log. Nothing was written."""

    def __init__(self, last: int) -> None:
        super().__init__(f"the entries do not continue the log, which ends at {last}")
        self.last = last


class TrimmedError(StoreError):
    """The entries that were asked for have been trimmed away."""

    def __init__(self, first: int) -> None:
        super().__init__(f"the log now starts at entry {first}")
        self.first = first
