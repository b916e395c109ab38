"""How a measure reads: its figures, and the sentences and tables about it."""

import math
import re
from collections.abc import Iterator, Sequence

from topictree import results
from topictree.cli.session import option
from topictree.cli.terminal import count

HEADINGS = ">with a value", ">mean", ">95% interval", ">impact"
_MOST_PARTS, _MOST_PULLS = 10, 3

measure_option = option(
    "--measure",
    metavar="KEY",
    default="",
    help="Rank by impact on this metadata: a number, or a condition such as escalated=yes.",
)


def is_clear(score: float) -> bool:
    """Whether chance would rarely give it, even to one of ten reasons."""
    return abs(score) >= 3


class Wording:
    """All figures of one measure have the same decimals, and differences have one more."""

    def __init__(self, overall: results.MeasureSummary) -> None:
        self.overall = overall
        spread = ((overall.high or 0) - (overall.low or 0)) * math.sqrt(overall.count) / 4
        size = spread or abs(overall.mean or 1)
        self._decimals = 1 if overall.is_share else min(max(2 - round(math.log10(size)), 0), 12)

    def mean(self, value: float | None) -> str:
        if value is None:
            return "·"
        return f"{value:.1%}" if self.overall.is_share else f"{value:z,.{self._decimals}f}"

    def difference(self, value: float) -> str:
        """That of two shares is in percentage points."""
        if self.overall.is_share:
            return f"{100 * value:+z.2f} pt"
        return f"{value:+z,.{self._decimals + 1}f}"

    def interval(self, of: results.Measure | results.MeasureSummary) -> str:
        return "" if of.low is None else f"{self.mean(of.low)} to {self.mean(of.high)}"

    def cells(self, measure: results.Measure | None) -> list[str]:
        """Under HEADINGS."""
        if not (measure and measure.count):
            return ["0", "·", "", ""]
        figures = self.mean(measure.mean), self.interval(measure), self.difference(measure.impact)
        return [f"{measure.count:,}", *figures]

    def summary(self) -> Iterator[str]:
        """The overall mean, and what could not be used."""
        overall = self.overall
        is_unknown = overall.count in (0, overall.missing_count) and not overall.mean
        if overall.missing_count and is_unknown and not overall.unreadable_count:
            yield f"No document has metadata for {overall.name}."
            yield "A key's capitals matter, and ingest keeps a field only with --metadata."
            return
        if overall.count:
            mean, documents = self.mean(overall.mean), count(overall.count, "document")
            interval = f" (95% interval {it})" if (it := self.interval(overall)) else ""
            if overall.is_share:
                yield f"{overall.name} holds for {mean} of {documents}{interval}."
                if not overall.mean and re.search(r"(?<![<>!])=", overall.name):
                    yield "If some should have that value, write it as in the file, capitals too."
            else:
                yield f"The mean of {overall.name} is {mean} over {documents}{interval}."
        if overall.unreadable_count:
            values = ", ".join(map(repr, overall.unreadable_values))
            fault = "cannot be compared" if overall.is_share else "is no number"
            documents = count(overall.unreadable_count, "document")
            yield f"Left out: {documents} whose value {fault}, such as {values}."
            if not (overall.count or overall.is_share):
                condition = f"{overall.name}={overall.unreadable_values[0]}"
                yield f"For the share that has one value, measure {condition!r}."
        if overall.missing_count:
            yield f"{count(overall.missing_count, 'document')} had no value for it."

    def pulls(self, rows: Sequence[tuple[int, str, results.Measure | None]]) -> Iterator[str]:
        """The rows, given by id and label, that move the overall mean most in each direction.

        One whose interval holds the overall mean may do so by chance, and is passed over.
        """
        mean = self.overall.mean or 0
        measured = [
            (topic_id, label, it)
            for topic_id, label, it in rows
            if it and it.low is not None and it.high is not None and not it.low <= mean <= it.high
        ]
        for sign, way in (1, "down"), (-1, "up"):
            ranked = sorted(measured, key=lambda row: -sign * row[2].impact)[:_MOST_PULLS]
            if pulling := [row for row in ranked if sign * row[2].impact > 0]:
                yield f"Pulling it {way} most:"
            for topic_id, label, it in pulling:
                without = self.mean(mean + it.impact)
                own = f"{self.mean(it.mean)} over {count(it.count, 'document')}"
                yield f"  {_numbered(label, topic_id)}: {own}. Without them the whole is {without}."

    def change(self, change: results.MeasureChange) -> str:
        before = f"{self.mean(change.before.mean)} in the periods before"
        if not is_clear(change.score):
            return (
                f"It was {before}. The difference, {self.difference(change.change)}, may be chance."
            )
        parts = change.change, change.from_share, change.from_mean
        whole, by_share, by_mean = map(self.difference, parts)
        return (
            f"It {'rose' if change.change > 0 else 'fell'} from {before}. Of that {whole},"
            f" {by_share} comes from topics having more or fewer documents,"
            f" and {by_mean} from better or worse ones within topics."
        )

    def parts(self, change: results.MeasureChange) -> tuple[list[str], list[list[str]]]:
        """The headings and rows of a table that adds up to the change. The topic comes first."""
        ranked = sorted(change.parts, key=lambda it: -abs(it.from_share + it.from_mean))
        shown, others = ranked[:_MOST_PARTS], ranked[_MOST_PARTS:]

        def split(*parts: results.MeasurePart | results.MeasureChange) -> list[str]:
            sums = sum(it.from_share for it in parts), sum(it.from_mean for it in parts)
            return list(map(self.difference, (*sums, sum(sums))))

        def row(part: results.MeasurePart) -> list[str]:
            shares = (
                part.before.count / change.before.count,
                part.measure.count / self.overall.count,
            )
            means = " → ".join(self.mean(it.mean) for it in (part.before, part.measure))
            name = _numbered(part.label, part.topic_id)
            return [name, " → ".join(f"{it:.1%}" for it in shares), means, *split(part)]

        rows = [row(it) for it in change.parts if it in shown]
        if others:
            rows.append([count(len(others), "other topic"), "", "", *split(*others)])
        means = f"{self.mean(change.before.mean)} → {self.mean(self.overall.mean)}"
        rows.append(["All documents", "", means, *split(change)])
        return ["Topic", "Share", "Mean", "More or fewer", "Better or worse", "Together"], rows


def _numbered(label: str, topic_id: int) -> str:
    """A label that is like another's has its id already."""
    return f"{label.removesuffix(f' #{topic_id}')} #{topic_id}"


def impact_note(overall: results.MeasureSummary | None) -> Iterator[str]:
    if overall and overall.count:
        yield "Impact is how far the overall mean would move without the topic."


def report_sentences(report: results.Report) -> list[str]:
    if not report.measure:
        return []
    wording = Wording(report.measure)
    sentences = list(wording.summary())
    if report.measure_change:
        sentences.insert(1, wording.change(report.measure_change))
    return sentences


def parts_table(report: results.Report) -> tuple[str, list[str], list[list[str]]] | None:
    """Its title, headings and rows, if anything moved."""
    change = report.measure_change
    if not (
        report.measure and change and any(it.from_share or it.from_mean for it in change.parts)
    ):
        return None
    title = f"What moved {report.measure.name}"
    return title, *Wording(report.measure).parts(change)
