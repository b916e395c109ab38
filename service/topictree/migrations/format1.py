"""Reads snapshot format 1, whose blocks were told apart by position, as sections of version 1.

This file is the whole description of that format. It must not follow today's code: where a section
has changed since, `sections.py` takes it from here. A block of "items" has for each slot a length
in 4 bytes, 0 if the slot is free, and the bytes.
"""

import json
import struct
from collections.abc import Iterator
from typing import Any

import numpy as np

from topictree.v1.stored_pb2 import SnapshotHeader

_Sections = Iterator[tuple[str, dict[str, Any]]]
_BLOCK_SLOTS = 2048
_LENGTH = struct.Struct("<I")

_Layout = list[tuple[Any, ...]]
_ROW: _Layout = [
    ("serial", "<u8"),
    ("content_hash", "<u8"),
    ("time", "<i8"),
    ("arrival_time", "<i8"),
    ("source", "<u4"),
]
_LEARNER: _Layout = [("random", "<u8"), ("now", "<i8"), ("cursor", "<i8"), ("next_id", "<i8")]
_NODE: _Layout = [
    ("id", "<i8"),
    *((name, "<i4") for name in ("parent", "level", "documents", "seats", "changes", "unsettled")),
    ("partner", "<i8"),
    ("merge_cost", "<f8"),
]
_FITS: _Layout = [("count", "<i8"), ("latest", "<f4", (1024,))]
_SCHEDULE: _Layout = [
    *((name, "<i8") for name in ("since_survey", "last_burst_search", "looks_owed")),
    ("haste", "<f8"),
]
_ACCOUNTS: _Layout = [("credit", "<i8"), ("age", "<i8"), ("bins", "<f8", (9, 3))]
_SWEEP: _Layout = [(name, "<i8") for name in ("phase", "cursor", "split_id", "offshoot_id", "bias")]
_THEMES: _Layout = [
    *((name, "<f8") for name in ("alpha", "kappa", "gamma", "strength", "observed", "expected")),
    *((name, "<i8") for name in ("credit", "visits", "spare_ids")),
]


def sections(blocks: Iterator[bytes]) -> _Sections:
    """Checks only the layout. What the sections say is checked by those who load them."""
    header = SnapshotHeader.FromString(_next(blocks))
    numbers = "sampler_version", "sequence", "revision", "time", "create_time", "loss_time"
    fields = {name: getattr(header, name) for name in (*numbers, "entry_hash")}
    yield "collection", {**fields, "settings": header.settings.SerializeToString()}
    yield from _documents(header, blocks)
    yield from _model(blocks)
    for name in "topic_history", "theme_history", "outcomes":
        yield name, {"message": _next(blocks)}
    if next(blocks, None) is not None:
        raise ValueError("it has blocks to spare")


def _documents(header: SnapshotHeader, blocks: Iterator[bytes]) -> _Sections:
    depth = header.settings.depth
    arrival: _Layout = [
        ("topic_ids", "<u4", (depth,)),
        ("probabilities", "<f4", (depth,)),
        ("novelty", "<f4"),
        ("word_count", "<u4"),
    ]
    sizes = {"slots": header.document_slots, "source_slots": header.source_slots}
    yield "documents", {**sizes, "last_serial": header.arrivals}
    for start in range(0, header.source_slots, _BLOCK_SLOTS):
        yield "documents.sources", {"start": start, "names": _next(blocks)}
    for _ in range(0, header.document_slots, _BLOCK_SLOTS):
        columns = _columns(_next(blocks), _ROW) | _columns(_next(blocks), arrival)
        yield "documents.rows", {**columns, "ids": _next(blocks), "details": _next(blocks)}


def _model(blocks: Iterator[bytes]) -> _Sections:
    header = json.loads(_next(blocks))
    settings = dict(header["settings"])
    yield "model.settings", settings
    yield "model.sources", {"names": header["sources"]}
    arrivals = int.from_bytes(_next(blocks), "little")
    yield "corpus", {"arrivals": arrivals, "sequences": np.frombuffer(_next(blocks), "<i8")}
    yield from _table("corpus.words", blocks)
    yield from _table("corpus.documents", blocks, [("source", "<i4")])
    if settings["tree"]:
        yield from _tree(blocks, reshaped=settings["preset"] == "stream")
    if settings["themes"]:
        yield from _learner("themes", blocks)
        yield "themes.state", _struct(_next(blocks), _THEMES)
        yield "themes.ids", {"ids": np.frombuffer(_next(blocks), "<i8")}
        yield from _table("themes.sources", blocks)


def _learner(name: str, blocks: Iterator[bytes], seat: _Layout | None = None) -> _Sections:
    fields = _struct(_next(blocks), _LEARNER)
    yield name, {**fields, "members": np.frombuffer(_next(blocks), "<i4")}
    yield from _table(f"{name}.seats", blocks, seat)
    yield from _table(f"{name}.names", blocks)


def _tree(blocks: Iterator[bytes], reshaped: bool) -> _Sections:
    yield from _learner("tree", blocks, [("path", "<u2", (6,))])
    nodes = _columns(_next(blocks), _NODE)
    yield "tree.nodes", {name: column.tolist() for name, column in nodes.items()}
    yield "tree.leaves", {"leaves": np.frombuffer(_next(blocks), "<i4")}
    yield "tree.fits", _struct(_next(blocks), _FITS)
    if reshaped:
        yield "tree.schedule", _struct(_next(blocks), _SCHEDULE)
        yield "tree.accounts", _struct(_next(blocks), _ACCOUNTS)
        yield "tree.sweep", _struct(_next(blocks), _SWEEP)
        yield "tree.votes", {"votes": np.frombuffer(_next(blocks), "<i4")}
        yield from _table("tree.profiles", blocks)


def _table(name: str, blocks: Iterator[bytes], head: _Layout | None = None) -> _Sections:
    """Blocks of items up to an empty block. Each item may start with a struct, its `head`."""
    while block := _next(blocks):
        yield name, _take_heads(block, head) if head else {"items": block}


def _take_heads(block: bytes, head: _Layout) -> dict[str, Any]:
    size, at = np.dtype(head).itemsize, 0
    heads, items = bytearray(), bytearray()
    while at < len(block):
        (length,) = _LENGTH.unpack_from(block, at)
        at += 4
        if 0 < length <= size or at + length > len(block):
            raise ValueError("an item has a wrong length")
        items += _LENGTH.pack(length and length - size)
        if length:
            heads += block[at : at + size]
            items += block[at + size : at + length]
            at += length
    return {**_columns(bytes(heads), head), "items": bytes(items)}


def _columns(block: bytes, layout: _Layout) -> dict[str, Any]:
    records = np.frombuffer(block, np.dtype(layout))
    return {name: records[name] for name, *_ in layout}


def _struct(block: bytes, layout: _Layout) -> dict[str, Any]:
    if len(block) != np.dtype(layout).itemsize:
        raise ValueError("a block has a wrong length")
    return {name: column[0].tolist() for name, column in _columns(block, layout).items()}


def _next(blocks: Iterator[bytes]) -> bytes:
    if (block := next(blocks, None)) is None:
        raise ValueError("a block is missing")
    return block
