"""Reads documents from the files that people have, one at a time and in flat memory.

A format module cuts a file into records of named fields; `rows` makes documents of those.
"""

from topictree.readers.ids import MessageIds
from topictree.readers.options import DATE_ORDERS, FORMATS, ReadOptions
from topictree.readers.reader import Reader
from topictree.readers.results import Problem, ReadError, Row

__all__ = [
    "DATE_ORDERS",
    "FORMATS",
    "MessageIds",
    "Problem",
    "ReadError",
    "ReadOptions",
    "Reader",
    "Row",
]
