"""Progress on standard error: a bar on a terminal, and otherwise a line now and then."""

import sys
import time
from collections.abc import Callable
from typing import Self

import click

_BAR_WIDTH = 24
_BAR_SECONDS = 0.1
_LOG_SECONDS = 5.0


class Progress:
    def __init__(self, fraction_done: Callable[[int], float | None]) -> None:
        """`fraction_done` is given the documents so far."""
        self.documents = 0
        self._fraction_done = fraction_done
        self._on_terminal = sys.stderr.isatty()
        self._interval = _BAR_SECONDS if self._on_terminal else _LOG_SECONDS
        self._start = self._last_shown = time.monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._on_terminal:
            click.echo("\r\x1b[K", err=True, nl=False)

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._start

    def advance(self, documents: int = 1) -> None:
        self.documents += documents
        if (now := time.monotonic()) - self._last_shown >= self._interval:
            self._last_shown = now
            self._show()

    def _show(self) -> None:
        line = f"{self.documents:,} documents, {self.documents / self.seconds:,.0f} a second"
        if (done := self._fraction_done(self.documents)) is not None:
            filled = round(_BAR_WIDTH * min(done, 1))
            bar = "█" * filled + "░" * (_BAR_WIDTH - filled) + " " if self._on_terminal else ""
            line = f"{bar}{min(done, 1):4.0%}  {line}"
        if self._on_terminal:
            click.echo(f"\r{line}\x1b[K", err=True, nl=False)
        else:
            click.echo(line, err=True)
