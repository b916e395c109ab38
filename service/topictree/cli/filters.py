"""The options that pick documents, under the names that the client gives them."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any, get_args

import click

from topictree import results
from topictree.cli import terminal
from topictree.cli.session import WHOLE_NUMBER, option, options, parse_time
from topictree.client.conditions import conditions
from topictree.errors import InvalidArgumentError


def _check_conditions(_context: click.Context, _option: Any, texts: tuple[str, ...]) -> Any:
    try:
        found = conditions(texts)
    except InvalidArgumentError as error:
        raise click.BadParameter(error.message) from None
    for it in found:
        if it.operator == "=" and (slip := re.fullmatch(r"([<=>]) ?(-?\d[\d.-]*)", it.value)):
            meant = f"{it.key}{slip[1].strip('=')}={slip[2]}"
            terminal.note(f"Looking for the very text {it.value!r}. To compare, write {meant!r}")
    return texts


metadata_option = option(
    "--metadata",
    metavar="KEY=VALUE",
    multiple=True,
    callback=_check_conditions,
    help="Only with this value; also != < <= > >=. A key given twice means either value.",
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
examples_option = option(
    "--examples",
    "example_count",
    type=click.IntRange(0, 100),
    default=3,
    show_default=True,
    metavar="N",
    help="How many documents to quote for each finding.",
)


def _in_zone(context: click.Context, given: click.Parameter, text: str | None) -> datetime | None:
    return parse_time(context, given, text, context.params["time_zone"])


period_options = options(
    [
        option(
            "--by",
            type=click.Choice(get_args(results.Interval)),
            help="The period; by default, week.",
        ),
        option("--finished", is_flag=True, help="Leave out a last period that is not whole."),
        option(
            "--since",
            "start_time",
            metavar="TIME",
            callback=_in_zone,
            help="Sum up from this time.",
        ),
        option(
            "--until", "end_time", metavar="TIME", callback=_in_zone, help="Count only before this."
        ),
        option(
            "--time-zone",
            metavar="ZONE",
            default="UTC",
            is_eager=True,
            help="Of periods and of these times, as Europe/Paris.",
        ),
        option("--source", metavar="NAME", help="Count only this source."),
        metadata_option,
    ]
)
"""Which period to compare with those before it, and which documents to count."""


def check_period(by: results.Interval | None, given: dict[str, Any]) -> None:
    if given["start_time"] and (by or given["finished"]):
        raise click.UsageError("--since cannot be combined with --by or --finished.")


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
            "--unsorted",
            is_flag=True,
            help="Only those in no topic, or with --topic in none of its children.",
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
        option("--word", metavar="QUERY", default="", help="Only those with all these words."),
    ]
)
