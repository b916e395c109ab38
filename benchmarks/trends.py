"""Stream the Reuters newswire of 1987, and show what stood out on each day.

python -m benchmarks.trends CORPORA

As a control, the same documents with their dates shuffled should have almost nothing rising.
"""

import argparse
import random
import tempfile
from pathlib import Path

import topictree
from benchmarks import corpora
from topictree.results import Trend

FEWEST_STORIES = 50
DAYS_OF_HISTORY = 5
SHOWN = 10


def daily_trends(client: topictree.Client) -> list[tuple[str, Trend]]:
    """Each leaf's score on each busy day, from that day and the days before it."""
    periods = client.trends(interval="day", period_count=366).periods
    busy = [period for period in periods if period.document_count >= FEWEST_STORIES]
    return [
        (day.label, trend)
        for day in busy[DAYS_OF_HISTORY:]
        for trend in client.trends(interval="day", period_count=366, end_time=day.end_time).trends
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    stories = corpora.load(parser.parse_args().corpora, "reuters21578")
    dates = [story.time for story in stories]
    found = []
    with tempfile.TemporaryDirectory() as folder, topictree.open(f"{folder}/store.db") as client:
        for times in dates, random.Random(0).sample(dates, len(dates)):
            # The second time only the dates change, so the tree stays as it is.
            client.ingest(
                topictree.Document(story.id, story.text, time=time)
                for story, time in zip(stories, times, strict=True)
            )
            found.append(daily_trends(client))
    print("| Day | Leaf | Stories | Expected | Score |\n|---|---|---|---|---|")
    for day, trend in sorted(found[0], key=lambda pair: -pair[1].score)[:SHOWN]:
        counts = f"{trend.counts[-1]:.0f} | {trend.expected_count:.1f}"
        print(f"| {day} | {trend.label} | {counts} | {trend.score:.1f} |")
    for name, pairs in zip(("true", "shuffled"), found, strict=True):
        rising = sum(trend.score > 3 for _, trend in pairs)
        print(f"With {name} dates, {rising} of {len(pairs):,} scores are above 3.")


if __name__ == "__main__":
    main()
