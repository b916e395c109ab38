"""The `topictree` command. Results go to standard output, and all else to standard error."""

import io
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import click
from click.exceptions import NoArgsIsHelpError

from topictree.cli.terminal import clean
from topictree.errors import NotWriterError, TopicTreeError

# The module of each command, in the order of the help. Only the one that runs is imported.
_MODULES = {
    "demo": "demo",
    "serve": "serve",
    "ingest": "learning",
    "consume": "consume",
    "delete": "learning",
    "refine": "learning",
    "path": "asking",
    "classify": "asking",
    "search": "search",
    "similar": "asking",
    "export": "export",
    "tree": "topics",
    "themes": "topics",
    "label": "topics",
    "passages": "passages",
    "teach": "steering",
    "evaluate": "routing",
    "topic": "steering",
    "edits": "edits",
    "undo": "edits",
    "suggestions": "suggestions",
    "trends": "changes",
    "report": "report",
    "explain": "explain",
    "alerts": "alerts",
    "watch": "changes",
    "mcp": "mcp",
    "stats": "collections",
    "health": "collections",
    "collection": "collections",
    "snapshot": "snapshots",
    "purge": "snapshots",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        command: click.Command = getattr(
            import_module(f"{__name__}.{_MODULES[cmd_name]}"), cmd_name
        )
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _errors_in_one_line():
            return super().parse_args(ctx, args)

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            _refuse_repeats(command, rest)
        return name, command, rest

    def invoke(self, ctx: click.Context) -> Any:
        with _errors_in_one_line():
            return super().invoke(ctx)


def _refuse_repeats(command: click.Command, args: list[str]) -> None:
    """Of an option that is given twice, click would keep the last value and say nothing."""
    context = click.Context(command, resilient_parsing=True)
    _, rest, given = command.make_parser(context).parse_args(list(args))
    for it, times in Counter(given).items():
        is_single = isinstance(it, click.Option) and (it.secondary_opts or not it.is_flag)
        if is_single and not it.multiple and times > 1:
            raise click.UsageError(f"{it.opts[0]} takes one value, and is given twice.")
    if isinstance(command, click.Group) and rest and rest[0] in command.commands:
        _refuse_repeats(command.commands[rest[0]], rest[1:])


@contextmanager
def _errors_in_one_line() -> Iterator[None]:
    try:
        yield
    except (NoArgsIsHelpError, BrokenPipeError):
        raise  # click prints the help for one, and ends quietly for the other.
    except click.UsageError as error:
        hint = f" See '{error.ctx.command_path} --help'." if error.ctx else ""
        raise click.UsageError(_one_line(error.format_message()) + hint) from None
    except TopicTreeError as error:
        raise click.ClickException(_one_line(error.message + _advice(error))) from None
    except OSError as error:
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        raise click.ClickException(_one_line(message)) from None


def _advice(error: TopicTreeError) -> str:
    if error.message.endswith("connection refused"):
        return ". Start one with 'topictree serve', or work without one by adding --store FILE."
    if isinstance(error, NotWriterError) and error.writer_address:
        return f". Write through it, with --server {error.writer_address}."
    if error.code == "UNAUTHENTICATED":
        return " (set TOPICTREE_TOKEN)"
    return ""


def _one_line(message: str) -> str:
    return clean(" ".join(message.split()))


@click.group(
    cls=_Commands,
    context_settings={
        "auto_envvar_prefix": "TOPICTREE",
        "help_option_names": ["-h", "--help"],
        "max_content_width": 100,
    },
)
@click.version_option(package_name="topictree")
def main() -> None:
    """Sort a stream of documents into a topic tree that is learned as they arrive.

    \b
    To try it on a file of your own, with no server:
      topictree ingest tickets.csv --store tickets.db
      topictree tree --store tickets.db
    """
    if isinstance(sys.stdout, io.TextIOWrapper):  # Whatever the locale: words are in any script.
        sys.stdout.reconfigure(encoding="utf-8")
