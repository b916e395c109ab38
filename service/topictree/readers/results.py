"""What reading gives: records from a format, then rows and problems for the caller."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from topictree.errors import InvalidArgumentError


class ReadError(InvalidArgumentError):
    """The rest of a file cannot be read, or not without a guess."""

    def __init__(self, message: str, fields: Sequence[str] = ()) -> None:
        super().__init__("UNREADABLE_FILE", message)
        self.fields = fields
        """Those that the file has, if it is not known which of them holds the text."""


class Mail(NamedTuple):
    """What tells a message from another that has its Message-ID."""

    message_id: str
    fingerprint: str
    text_start: str

    @property
    def own_id(self) -> str:
        return f"{self.message_id}#{self.fingerprint}"


class Record(NamedTuple):
    """The fields of one row as the file has them, or in their place what is wrong with it."""

    line: int
    fields: dict[str, Any] | str
    time_zone: str | None = None
    """The zone of its time, if the file names one apart from it."""
    numbered: bool = False
    """Whether an id such as 1001.0 is a whole number, as it is in a table with no id like 1.5."""
    mail: Mail | None = None
    id: str = ""
    """For a row that has none of its own, in place of a hash."""


class Note(str):
    """In place of a record's fields: a remark on how the file is read, which is no failure."""


class Cells(list[Any]):
    """The cells of the columns that share a name."""


@dataclass(slots=True)
class Row:
    """One document. Exactly one of `text`, `tokens` and `counts` is set."""

    file: str
    line: int
    id: str = ""
    text: str | None = None
    tokens: list[str] | None = None
    counts: dict[str, int] | None = None
    time: datetime | None = None
    source: str = ""
    metadata: dict[str, str] = field(default_factory=dict)
    vector: Sequence[float] | None = None
    teach: list[str] | None = None
    id_spellings: tuple[str, ...] = ()
    """The ids under which a collection may already hold it, the file's own spelling first."""
    id_is_hash: bool = False
    mail: Mail | None = None
    """Set if its id comes from a message's own."""


@dataclass(frozen=True, slots=True)
class Problem:
    """A row that was left out. The rows after it are still read."""

    file: str
    line: int
    message: str
    id: str = ""

    def __str__(self) -> str:
        id = f", id {self.id[:80]!r}" if self.id else ""
        line = f", line {self.line}" if self.line else ""  # A queue's message has none.
        return f"{self.file}{line}{id}: {self.message}"


def missing_extra(what: str, extra: str) -> ReadError:
    return ReadError(
        f'{what} needs an extra: run pip install ".[{extra}]" in the clone of topictree'
    )
