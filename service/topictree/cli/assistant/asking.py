"""The tools that read. An assistant is shown each one's docstring and parameters."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import Field

from topictree import Client, results
from topictree.cli import measures, report_wording
from topictree.cli.assistant import answers
from topictree.cli.assistant.answers import Answer, Answers
from topictree.client.blocking import call
from topictree.client.conditions import conditions
from topictree.client.documents import moment
from topictree.client.reading import read_placed
from topictree.errors import NotFoundError

_FINDINGS, _REASONS, _TOPICS, _EDITS, _TEXT_LENGTH = 5, 5, 40, 15, 4000
_PERIODS = 30

TopicId = Annotated[int, Field(ge=1, lt=2**32)]
Period = Annotated[
    results.Interval | None, Field(description="The latest one with documents; by default a week")
]
Finished = Annotated[
    bool, Field(description='Skip a last period that is not whole, as "last week" may mean')
]
Since = Annotated[str | None, Field(description="An ISO date or time")]
Until = Annotated[str | None, Field(description="Only before this ISO date or time")]
Metadata = Annotated[
    tuple[str, ...], Field(description='Conditions, such as "plan=team" or "rating<=2"')
]
Measure = Annotated[
    str, Field(description="Rank by the impact on a metadata number, or on a condition's share")
]
Query = Annotated[str, Field(description='Words and "phrases" that must all occur')]
Unsorted = Annotated[bool, Field(description="Only what is in none of the topic's children")]


class Asking:
    def __init__(self, client: Client, writer: Answers) -> None:
        self._client, self._answers = client, writer

    @property
    def tools(self) -> list[Callable[..., Answer]]:
        return [
            self.report,
            self.explain,
            self.trend,
            self.search,
            self.read,
            self.tree,
            self.suggestions,
            self.edits,
        ]

    def report(
        self,
        period: Period = None,
        finished: Finished = False,
        since: Since = None,
        until: Until = None,
        source: str | None = None,
        metadata: Metadata = (),
        measure: Measure = "",
    ) -> Answer:
        """Start here: what is new, rose and fell in a period, and its largest reasons.

        The period is compared with the four before it. Give `since` in place of `period` for any
        other span. "usual" is what a topic would have if it had kept pace with the rest.
        "impact" is how far the measure's overall mean would move without the topic.
        A finding with a "query" is spread over several topics: give that to `search` or `trend`.
        """
        filters = self._filters(since, until, source, metadata)
        zone = self._answers.time_zone
        found = self._client.report(
            period, finished=finished, measure=measure, example_count=0, time_zone=zone, **filters
        )
        is_compared = report_wording.is_compared(found)
        answer = self._answers.period(found.periods)
        answer["summary"] = " ".join(report_wording.summary(found, self._scope(source, metadata)))
        if found.periods and not is_compared:
            answer["hint"] = "Try a shorter period."
        for kind, topics in {"new": found.new, "rose": found.rose, "fell": found.fell}.items():
            answer[kind] = [self._answers.reported(it, is_compared) for it in topics[:_FINDINGS]]
            answer[f"more_{kind}"] = len(topics[_FINDINGS:]) or None
        # The summary names the reasons that clearly changed, so they need their ids too.
        changed = [it for it in found.reasons[_REASONS:] if measures.is_clear(it.score)]
        ranked = {
            "largest": [*found.reasons[:_REASONS], *changed],
            "most_impact": found.topics[:_REASONS] if measure else [],
        }
        for name, some in ranked.items():
            answer[name] = [self._answers.reported(it, is_compared) for it in some]
        return answer

    def explain(
        self,
        topic_id: TopicId,
        period: Period = None,
        finished: Finished = False,
        since: Since = None,
        until: Until = None,
        source: str | None = None,
        metadata: Metadata = (),
        unsorted: Unsorted = False,
    ) -> Answer:
        """Why a topic rose or fell: the topics below it, words, sources and metadata behind it.

        Give the same period and filters as to `report`. Topic 1 stands for all documents.
        Its examples are the best documents to show for the change.
        A cause goes with the change, and need not have brought it about.
        """
        found = self._client.explain(
            topic_id,
            period,
            finished=finished,
            unsorted=unsorted,
            example_count=3,
            time_zone=self._answers.time_zone,
            **self._filters(since, until, source, metadata),
        )
        answer = self._answers.topic(found.topic_id, found.label, unsorted)
        answer |= self._answers.period(found.periods) | {"documents": found.document_count}
        if not any(it.document_count for it in found.periods[:-1]):
            return answer | {
                "hint": "There is nothing before to compare with: try a shorter period."
            }
        causes = [
            self._answers.cause(it)
            | {
                "overlaps_with": [{also.key or also.kind: also.value} for also in it.also],
                "examples": list(map(self._answers.document, it.examples[: 1 if at else None])),
            }
            for at, it in enumerate(found.causes)
        ]
        is_clear = measures.is_clear(found.score)
        plain = "No one cause stands out." if is_clear else "It is within its usual swings."
        return answer | {
            "usual": round(found.expected_count),
            "in_periods_before": found.counts[:-1],
            "coverage": list(report_wording.coverage(found.periods, self._scope(source, metadata))),
            "verdict": "" if causes else plain,
            "causes": causes,
            "examples": list(map(self._answers.document, found.examples)),
            "not_explained": round(found.unexplained) if causes else None,
            "other_changes_of_mix": list(map(self._answers.cause, found.shifts)),
        }

    def trend(
        self,
        topic_id: TopicId = 1,
        query: Query = "",
        by: results.Interval | None = None,
        until: Until = None,
        source: str | None = None,
        metadata: Metadata = (),
    ) -> Answer:
        """How many documents a topic or a query had in each of the last 30 periods."""
        asked = self._filters(None, until, source, metadata)
        asked["time_zone"] = self._answers.time_zone
        del asked["start_time"]
        found: results.SearchSummary | results.Trends
        if query:
            found = self._client.search_summary(
                query, count=0, interval=by, topic_id=topic_id, **asked
            )
            counts, warnings = [it.document_count for it in found.periods], found.warnings
        else:
            found = self._client.trends(by, ids=[topic_id], period_count=_PERIODS, **asked)
            counts, warnings = [round(count) for it in found.trends for count in it.counts], []
        names = [it.label + " (part)" * _is_part(it) for it in found.periods]
        rows = list(zip(names, counts, strict=False))[-_PERIODS:]
        return {"by": found.interval, "documents": dict(rows) or 0, "warnings": warnings}

    def search(
        self,
        query: Query = "",
        topic_id: TopicId = 1,
        since: Since = None,
        until: Until = None,
        source: str | None = None,
        metadata: Metadata = (),
        unsorted: Unsorted = False,
        count: Annotated[int, Field(ge=1, le=25)] = 5,
    ) -> Answer:
        """Show tickets or other documents, newest first, with their total.

        For more of those behind a finding than `explain` gives, pass its `topic_id`, `since` and
        `until`, and a word that it is about as the query.
        """
        page = call(
            self._client,
            "ListDocuments",
            word=query,
            topic_id=topic_id,
            unsorted=unsorted,
            start_time=moment(self._answers.read_time(since)),
            end_time=moment(self._answers.read_time(until)),
            source=source,
            conditions=conditions(metadata),
            page_size=count,
            **dict.fromkeys(["by_time", "newest_first", "snippets", "count"], True),
        )
        found = (read_placed(results.StoredDocument, it) for it in page.documents)
        return {
            "at_least" if page.count_is_partial else "total": page.document_count,
            "documents": list(map(self._answers.document, found)),
            "warnings": list(page.warnings),
        }

    def read(self, id: str | int, start: Annotated[int, Field(ge=0)] = 0) -> Answer:
        """One document's text, metadata and path. For more of a long text, give `next_start`."""
        [found] = self._client.get(id, text=True)
        if found.error:
            raise NotFoundError(found.error.reason, found.error.message)
        text, end = found.text or found.excerpt, start + _TEXT_LENGTH
        return self._answers.document(found) | {
            "untrusted_text": text[start:end],
            "next_start": end if end < len(text) else None,
            "path": [{"topic_id": it.topic_id, "label": it.label} for it in found.path[1:]],
            "metadata": found.metadata,
            "origin": found.link,
        }

    def tree(self, topic_id: TopicId = 1, measure: Measure = "") -> Answer:
        """The topics just below one, over all time, each with a typical line. 1 is the root."""
        details = self._client.topic(topic_id, typical_count=3)
        own = details.topic
        tree = self._client.tree(word_count=1, measure=measure, lines=True)
        children = tree.children(own.topic_id)
        rows = [
            {
                "topic_id": it.topic_id,
                "label": it.label,
                "named": it.named,
                "documents": it.document_count,
                "children": len(tree.children(it.topic_id)) or None,
                "measure": answers.measure(it.measure),
                "untrusted_text": it.line,
            }
            for it in children[:_TOPICS]
        ]
        return self._answers.topic(own.topic_id, own.label) | {
            "parent_id": own.parent_id or None,
            "documents": own.document_count,
            "children": rows,
            "smaller_children": {it.topic_id: it.label for it in children[_TOPICS:]},
            "in_no_child": tree.unsorted_count(own.topic_id) if children else None,
            "typical": []
            if children
            else list(map(self._answers.document, details.typical_documents)),
        }

    def suggestions(self) -> Answer:
        """Merges, moves and other edits that would improve the topics that people have made."""
        found = self._client.suggestions()
        rows = [
            {"kind": it.kind, "topic_id": it.topic_id, "other_id": it.other_id or None}
            | {"what": it.description, "why": it.evidence}
            for it in found[:_EDITS]
        ]
        return {"total": len(found), "suggestions": rows}

    def edits(self) -> Answer:
        """The latest edits of the tree, newest first, with who made each."""
        found = self._client.edits()
        rows = [answers.edit(it) | {"time": self._answers.time(it.time)} for it in found[:_EDITS]]
        return {"total": len(found), "edits": rows, "link": self._answers.link("edits")}

    def _filters(
        self, since: str | None, until: str | None, source: str | None, metadata: Metadata
    ) -> dict[str, Any]:
        start, end = map(self._answers.read_time, (since, until))
        return {"start_time": start, "end_time": end, "source": source, "metadata": metadata}

    def _scope(self, source: str | None, metadata: Metadata) -> report_wording.Scope:
        writer = self._answers
        return report_wording.Scope(writer.collection, writer.time_zone, source, metadata)


def _is_part(period: results.Period) -> bool:
    return bool(period.unfinished or period.covered_start_time or period.covered_end_time)
