"""Writing for people. Whatever came from a document goes through `clean` on its way here."""

import re
import shutil
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from datetime import datetime

import click

UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
"""Characters that command a terminal, break a line, reorder it or cannot be encoded."""


def clean(text: str) -> str:
    """The text with its unsafe characters spelled out, as in \\x1b."""
    return UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def dim(text: str) -> str:
    return click.style(text, dim=True)


def label(text: str, *, named: bool, bold: bool = False) -> str:
    """A person's name is quoted, which tells it from an automatic label without colour."""
    if named:
        return click.style(f'"{clean(text)}"', fg="cyan", bold=True)
    return click.style(clean(text), bold=True) if bold else clean(text)


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def size(number: int) -> str:
    return f"{number / 1e6:,.1f} MB" if number >= 100_000 else f"{number / 1e3:.1f} kB"


def moment(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M:%S} UTC"


def width(text: str) -> int:
    """The columns that a terminal gives the text."""
    return sum(map(_character_width, click.unstyle(text)))


def _character_width(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def with_words(line: str, words: Iterable[str]) -> str:
    """The line, followed by as many of the words as fit on a terminal."""
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    shown = ""
    for word in words:
        longer = f"{shown or '·'} {clean(word)}"
        if width(f"{line} {longer}") >= room:
            break
        shown = longer
    return f"{line} {dim(shown)}" if shown else line


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> list[str]:
    """Aligned lines, the headings first. A heading that starts with > sets its column right."""
    cells = [[dim(heading.lstrip(">")) for heading in headings], *rows]
    widths = [max(map(width, column)) for column in zip(*cells, strict=True)]

    def pad(cell: str, heading: str, room: int) -> str:
        spaces = " " * (room - width(cell))
        return spaces + cell if heading.startswith(">") else cell + spaces

    return ["  ".join(map(pad, row, headings, widths)).rstrip() for row in cells]


def show(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(line)


def note(message: str) -> None:
    """A line on standard error, in place of any progress bar."""
    erase = "\r\x1b[K" if sys.stderr.isatty() else ""
    click.echo(erase + clean(message), err=True)
