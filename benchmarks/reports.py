"""Draw findings from the reports on real streams, and print them with documents to judge by.

python -m benchmarks.reports CORPORA

As a control, the same documents with their dates shuffled should give almost no finding.
"""

import argparse
import random
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

import topictree
from benchmarks import corpora
from topictree.results import Report, ReportedTopic

MOST_REPORTS, FINDINGS, DOCUMENTS, SHOWN = 100, 20, 8, 110
STREAMS = {
    "airline_tweets": [("2015-02-18T14:00", hours) for hours in (24, 19, 13, 9, 6, 4, 2)],
    "threads_reviews": [("2023-07-06T14:00", hours) for hours in (168, 72, 24, 13, 6, 2)],
    "thunderbird": [("2024-10-15T00:00", 24 * days) for days in (56, 35, 24, 14, 9, 4)],
    "reuters21578": [("1987-03-02T12:00", hours) for hours in (120, 48, 24)],
    "20ng": [("1993-04-05T00:00", hours) for hours in (168, 72, 24)],
    "hadoop_jira": [("2020-07-20T00:00", 24 * days) for days in (150, 75, 42, 21)],
}
"""Periods that the rules were not worked out on: the start of the first, and the hours of each."""


def reports(client: topictree.Client, name: str, last: datetime) -> Iterator[Report]:
    for first, hours in STREAMS[name]:
        start, length = datetime.fromisoformat(first).replace(tzinfo=UTC), timedelta(hours=hours)
        for _ in range(min((last - start) // length + 1, MOST_REPORTS)):
            yield client.report(start_time=start, end_time=start + length, example_count=0)
            start += length


def drawn(found: list[tuple[Report, ReportedTopic]]) -> list[tuple[Report, ReportedTopic]]:
    """A topic comes again, with another period, only if there are too few."""
    firsts = list({finding.topic_id: (report, finding) for report, finding in found[::-1]}.values())
    chance, rest = random.Random(0), [it for it in found if it not in firsts]
    chosen = chance.sample(firsts, min(FINDINGS, len(firsts)))
    return chosen + chance.sample(rest, min(FINDINGS - len(chosen), len(rest)))


def show(client: topictree.Client, report: Report, finding: ReportedTopic) -> None:
    """With documents drawn at random, and not the report's own examples, which are the best."""
    *earlier, period = report.periods
    among = earlier if finding in report.fell else [period]
    listed = client.documents(
        topic_id=0 if finding.word else finding.topic_id,
        unsorted=finding.unsorted and not finding.word,
        word=finding.word and f"counted:{finding.word}",
        start_time=among[0].start_time,
        end_time=among[-1].end_time,
    )
    documents = list(listed)
    size = f"{finding.document_count} against {finding.expected_count:.0f}"
    print(f"\n{period.label}: {finding.headline} ({size})")
    for document in random.Random(0).sample(documents, min(DOCUMENTS, len(documents))):
        print(f"    {document.excerpt[:SHOWN]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--only", choices=STREAMS, nargs="+", default=STREAMS)
    options = parser.parse_args()
    for name in options.only:
        stream = corpora.load(options.corpora, name)
        dates = [it.time for it in stream]
        last = datetime.fromisoformat(str(max(filter(None, dates)))).replace(tzinfo=UTC)
        with tempfile.TemporaryDirectory() as folder, topictree.open(f"{folder}/s.db") as client:
            client.create_collection(seed=103, themes=False)
            # The second time only the dates change, so the tree stays as it is.
            for times in dates, random.Random(0).sample(dates, len(dates)):
                client.ingest(
                    topictree.Document(it.id, it.text, time=time)
                    for it, time in zip(stream, times, strict=True)
                )
                every = list(reports(client, name, last))
                found = [(it, one) for it in every for one in (*it.new, *it.rose, *it.fell)]
                kind = "true" if times is dates else "shuffled"
                print(f"\n{name}, {kind} dates: {len(found)} findings in {len(every)} reports")
                for pair in drawn(found) if times is dates else ():
                    show(client, *pair)


if __name__ == "__main__":
    main()
