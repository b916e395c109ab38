"""The command that says why a topic rose or fell."""

from collections.abc import Iterator
from typing import Any

import click

from topictree import results
from topictree.cli import measures
from topictree.cli.filters import check_period, examples_option, period_options
from topictree.cli.report_wording import Scope, coverage, title, usual
from topictree.cli.session import WHOLE_NUMBER, Session, in_session, option
from topictree.cli.terminal import clean, count, dim, label


@click.command()
@click.argument("topic_id", metavar="ID", type=WHOLE_NUMBER)
@option("--unsorted", is_flag=True, help="Take only what is in none of the topic's children.")
@period_options
@examples_option
@in_session()
def explain(
    session: Session, topic_id: int, by: results.Interval | None, **same_names: Any
) -> None:
    """Say why a topic rose or fell: by the topics below it, its words, sources and metadata.

    The period is that of a report with the same options. Topic 1 stands for all documents.
    """
    check_period(by, same_names)
    found = session.client.explain(topic_id, by, **same_names)
    name = "All documents" if found.topic_id == 1 and not same_names["unsorted"] else found.label
    asked = (same_names[it] for it in ("time_zone", "source", "metadata"))
    scope = Scope(f"{name} #{found.topic_id}", *asked)
    session.full = True  # An example is of no use without its excerpt.
    session.answer(found, _draw(found, scope) if found.periods else "No documents to count.")


def _draw(found: results.Explanation, scope: Scope) -> Iterator[str]:
    earlier = found.periods[:-1]
    yield label(title(found, scope), named=False, bold=True)
    yield from coverage(found.periods, scope)
    size = count(found.document_count, "document") + clean(scope.narrowing)
    if not any(it.document_count for it in earlier):
        yield f"{size}. There are none just before to compare with: try a shorter period with --by."
        return
    change = found.document_count - round(found.expected_count)
    verdict = f"a {'rise' if change > 0 else 'fall'} of {abs(change):,}"
    is_clear = measures.is_clear(found.score)
    verdict += "" if is_clear or found.causes else ", which is within its usual swings"
    yield f"{size}, {usual(found.expected_count)}: {verdict}." if change else f"{size}, as usual."
    yield _history(found)
    for cause in found.causes:
        heading = click.style(_capital(_name(cause)), bold=True)
        yield from ("", f"{round(cause.part):+7,}  {heading}: {_size(cause)}")
        yield from (f"{'':9}{line}" for line in _evidence(found, cause))
    if found.causes:
        rest = change - sum(round(it.part) for it in found.causes)
        others = f"{count(found.other_count, 'document')}, {usual(found.other_count - rest)}"
        yield from ("", f"{rest:+7,}  Without these: {others}")
    elif is_clear:
        yield from ("", "No topic below it, word, source or metadata value stands out in that.")
        yield from (f"  {dim(clean(it.id))}  {clean(it.excerpt)}" for it in found.examples)
    for shift in found.shifts:
        yield from (
            "",
            f"The mix has changed too. {_shift(found, shift)}",
        )


def _history(found: results.Explanation) -> str:
    """With shares, since a topic can rise against the rest while its number falls."""
    totals = [it.document_count for it in found.periods]
    is_part = found.counts != totals
    *earlier, latest = (
        f"{own:,}" + f" ({own / max(total, 1):.1%})" * is_part
        for own, total in zip(found.counts, totals, strict=True)
    )
    said = f"Period by period: {' → '.join([*earlier, latest])}."
    return said + " Usual is what would keep its share of all documents." * is_part


def _capital(text: str) -> str:
    return text if "=" in text.split()[0] else text[0].upper() + text[1:]


def _size(cause: results.Cause) -> str:
    before = f"after {cause.earlier_count:,} in all the periods before"
    against = before if cause.mix else usual(cause.expected_count)
    return f"{count(cause.document_count, 'document')}, {against}"


def _name(cause: results.Cause) -> str:
    value = clean(cause.value)
    return {
        "topic": f"topic {value} #{cause.topic_id}",
        "word": f'the word "{value}"',
        "source": f"source {value}" if value else "no source",
        "metadata": f"{clean(cause.key)}={value}",
    }[cause.kind]


def _evidence(found: results.Explanation, cause: results.Cause) -> Iterator[str]:
    if cause.mix:
        yield f"A change of mix. {_shift(found, cause)}"
    for example in cause.examples:
        yield f"{dim(clean(example.id))}  {clean(example.excerpt)}"
    if words := [it for it in cause.also if it.kind == "word"]:
        yield "Overlaps with the words " + ", ".join(
            f'"{clean(it.value)}" ({it.part:+,.0f})' for it in words
        )
    for other in cause.also:
        if other.kind != "word":
            yield f"Overlaps with {_name(other)} ({other.part:+,.0f}): {_size(other)}"


def _shift(found: results.Explanation, cause: results.Cause) -> str:
    *earlier, period = found.periods
    before = sum(it.document_count for it in earlier)
    now = f"{cause.total_count:,} of all {count(period.document_count, 'document')}"
    said = f"{_name(cause)} has {now}, and had {cause.earlier_total_count:,} of {before:,} before."
    if cause.total_count * before > cause.earlier_total_count * period.document_count:
        verb, own, total = "is", cause.document_count, cause.total_count
        rest, rest_total = found.document_count - own, period.document_count - total
    else:
        verb, own, total = "was", cause.earlier_count, cause.earlier_total_count
        rest, rest_total = sum(found.counts[:-1]) - own, before - total
    rates = f"{own / total:.1%} of those ({own:,}), and {rest / max(rest_total, 1):.1%} of the rest"
    return f"{_capital(said)} This topic {verb} {rates}."
