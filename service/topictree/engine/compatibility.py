"""Refuses what a newer release has stored, since to leave part of it out would lose data."""

from google.protobuf.message import Message

from topictree.errors import FailedPreconditionError


def newer_format(what: str) -> FailedPreconditionError:
    return FailedPreconditionError(
        "NEWER_FORMAT", f"{what}, which only a newer topictree can read: upgrade this one"
    )


def refuse_unknown_fields(message: Message, what: str) -> None:
    size = message.ByteSize()
    message.DiscardUnknownFields()
    if message.ByteSize() != size:
        raise newer_format(f"{what} has a field")
