"""The options that every command but `serve` and `demo` takes, and what they open."""

import logging
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, wraps
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

import topictree
from topictree.cli import json_output, terminal

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)
WHOLE_NUMBER = click.IntRange(0, 2**32 - 1)
WHOLE_NUMBER.name = "whole number"


def option(*names: str, **settings: Any) -> Decorator:
    """A click option whose help leaves out a range that is only there for the wire's sake."""
    return click.option(*names, cls=_Option, **settings)


class _Option(click.Option):
    def get_help_extra(self, ctx: click.Context) -> Any:
        extra = super().get_help_extra(ctx)
        extra.pop("range", None)
        return extra


def options(decorators: Sequence[Decorator]) -> Decorator:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def parse_time(
    _context: click.Context, _option: click.Parameter, text: str | None, zone: str = "UTC"
) -> datetime | None:
    from topictree.readers.times import AmbiguousDateError, TimeParser

    try:
        return None if text is None else TimeParser(None, zone).parse(text)
    except (ValueError, AmbiguousDateError):
        raise click.BadParameter("write it as 2024-03-31 or 2024-03-31T14:30+02:00.") from None


mixture_option = option(
    "--mixture", is_flag=True, help="Give up to three paths, each with its share of the words."
)

min_probability_option = option(
    "--min-probability",
    type=click.FloatRange(0, 1),
    default=0.0,
    metavar="P",
    help="Stop each path at the last topic that is at least this probable.",
)


@dataclass
class Session:
    """Where a command works and how it answers. Nothing is opened until `client` is used."""

    server: str
    store: str | None
    collection: str
    json: bool
    full: bool
    connection: dict[str, Any]
    may_create_store: bool
    author: str = ""

    @cached_property
    def client(self) -> "topictree.Client":
        if self.store is None:
            os.environ.setdefault("GRPC_VERBOSITY", "NONE")  # It would log each failed attempt.
            client = topictree.Client(self.server, collection=self.collection, **self.connection)
        elif self.may_create_store or ":/" in self.store or Path(self.store).exists():
            client = topictree.open(self.store, collection=self.collection)
        else:
            raise click.ClickException(f"There is no store at {terminal.clean(self.store)}")
        return click.get_current_context().with_resource(client).acting_as(self.author)

    def answer(self, value: object, lines: Iterable[str] | str) -> None:
        """Print the value for a program, or the lines for a person."""
        if self.json:
            click.echo(json_output.dumps(value, full=self.full))
        else:
            terminal.show([lines] if isinstance(lines, str) else lines)


def _shared(name: str, help: str, **settings: Any) -> Decorator:
    variable = "TOPICTREE_" + name.removeprefix("--").replace("-", "_").upper()
    return option(name, envvar=variable, help=help, **settings)


_SHARED_OPTIONS = (
    _shared(
        "--server", "The server.", metavar="HOST:PORT", default="localhost:7411", show_default=True
    ),
    _shared("--store", "Use this file or Redis directly, with no server.", metavar="URL"),
    _shared(
        "--collection", "The collection.", metavar="NAME", default="default", show_default=True
    ),
    _shared("--json", "Print JSON.", is_flag=True),
    _shared("--full", "Print JSON with every field of the API.", is_flag=True),
    _shared("--token", "The bearer token. TOPICTREE_TOKEN keeps it out of sight."),
    _shared("--tls", "Use TLS, trusting the usual authorities.", is_flag=True),
    _shared("--ca-cert", "Use TLS, trusting this authority.", type=EXISTING_FILE),
    _shared("--client-cert", "A certificate for mutual TLS.", type=EXISTING_FILE),
    _shared("--client-key", "The key of that certificate.", type=EXISTING_FILE),
    _shared(
        "--timeout",
        "How long to wait and retry for each answer.",
        type=click.FloatRange(0, 86_400, min_open=True),
        metavar="SECONDS",
        default=60,
        show_default=True,
    ),
)
_CONNECTION = ("token", "tls", "ca_cert", "client_cert", "client_key", "timeout")


def in_session(*, may_create_store: bool = False, edits: bool = False) -> Decorator:
    """Add the shared options, and give the command a Session in their place."""
    author = _shared(
        "--author", "Who or what makes the edit, as `edits` will show.", default="", metavar="NAME"
    )

    def decorate(command: Command) -> Command:
        @options((author,) * edits + _SHARED_OPTIONS)
        @wraps(command)
        def run(
            server: str, store: str | None, collection: str, json: bool, full: bool, **own: Any
        ) -> None:
            _show_warnings()
            connection = {name: own.pop(name) for name in _CONNECTION}
            store = store if _store_wins() else None
            session = Session(
                server, store, collection, json or full, full, connection, may_create_store
            )
            session.author = own.pop("author", "")
            command(session, **own)

        return run

    return decorate


def _store_wins() -> bool:
    """The command line beats the environment, and in the environment the server beats the store."""
    server, store = map(click.get_current_context().get_parameter_source, ("server", "store"))
    if server == store == ParameterSource.COMMANDLINE:
        raise click.UsageError("Give --server or --store, not both.")
    return store == ParameterSource.COMMANDLINE or server == ParameterSource.DEFAULT


class _Notes(logging.Handler):
    """Prints what the library logs, but not the same line twice in a row."""

    _last = ""

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) != self._last:
            terminal.note(message)
        self._last = message


def _show_warnings() -> None:
    logger, handler = logging.getLogger("topictree"), _Notes()
    logger.addHandler(handler)
    logging.getLogger("topictree.client").setLevel(logging.INFO)
    click.get_current_context().call_on_close(lambda: logger.removeHandler(handler))
