"""Reads documents from the files that people have, one at a time and in flat memory.

A format module cuts a file into records of named fields; `rows` makes documents of those.
"""

from topictree.readers.options import DATE_ORDERS, FORMATS, SAME_ID, ReadOptions
from topictree.readers.reader import Reader
from topictree.readers.results import Problem, ReadError, Row
from topictree.readers.same_id import SharedIds

__all__ = [
    "DATE_ORDERS",
    "FORMATS",
    "SAME_ID",
    "Problem",
    "ReadError",
    "ReadOptions",
    "Reader",
    "Row",
    "SharedIds",
]
