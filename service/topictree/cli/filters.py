"""The options that pick documents, under the names that the client gives them."""

from collections.abc import Sequence
from typing import Any

import click

from topictree import results
from topictree.cli import terminal
from topictree.cli.session import WHOLE_NUMBER, option, options, parse_time


def _parse_pairs(_context: click.Context, _option: Any, pairs: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter("write it as KEY=VALUE.")
    return dict(pair.split("=", 1) for pair in pairs)


metadata_option = option(
    "--metadata",
    metavar="KEY=VALUE",
    multiple=True,
    callback=_parse_pairs,
    help="Only with this pair. Repeat for more.",
)


def warn_if_unused(
    breakdown: str, groups: Sequence[results.TrendGroup | results.ReportGroup]
) -> None:
    if breakdown.startswith("metadata.") and [it.value for it in groups] == [""]:
        key = breakdown.removeprefix("metadata.")
        terminal.note(f"No document counted has {key!r}: ingest keeps a field only with --metadata")


def _parse_breakdown(_context: click.Context, _option: Any, key: str) -> str:
    return key if key in ("", "source") or key.startswith("metadata.") else f"metadata.{key}"


breakdown_option = option(
    "--breakdown",
    metavar="KEY",
    default="",
    callback=_parse_breakdown,
    help="Count each value apart: of source, or of a metadata key.",
)

filter_options = options(
    [
        option(
            "--topic",
            "topic_id",
            type=WHOLE_NUMBER,
            metavar="ID",
            default=0,
            help="Only in or below this topic.",
        ),
        option(
            "--theme",
            "theme_id",
            type=WHOLE_NUMBER,
            metavar="ID",
            default=0,
            help="Only a tenth or more this.",
        ),
        option(
            "--since",
            "start_time",
            metavar="TIME",
            callback=parse_time,
            help="Only of this time or later.",
        ),
        option(
            "--until",
            "end_time",
            metavar="TIME",
            callback=parse_time,
            help="Only before this time.",
        ),
        option("--source", metavar="NAME", help="Only from this source."),
        metadata_option,
        option("--word", metavar="WORD", default="", help="Only those that use this word."),
    ]
)
