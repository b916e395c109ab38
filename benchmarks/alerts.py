"""Replay a week of tweets to airlines, and show the alerts that it raises.

python -m benchmarks.alerts CORPORA

The week has one known incident: JetBlue's "fleek" tweet, and the replies to it. As a control, the
same tweets in a random order should raise none.
"""

import argparse
import tempfile
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import topictree
from benchmarks import corpora
from topictree.results import Alert

INCIDENT = "fleek"
TWEETS_BETWEEN_LOOKS = 40


def replay(tweets: list[corpora.Labelled], seed: int) -> Iterator[tuple[int, Alert]]:
    """Each alert, after how many tweets. The collection starts empty."""
    with tempfile.TemporaryDirectory() as folder, topictree.open(f"{folder}/store.db") as client:
        client.create_collection(seed=seed, themes=False)  # They have no bearing on the tree.
        found = client.next_alert()
        for start in range(0, len(tweets), TWEETS_BETWEEN_LOOKS):
            batch = tweets[start : start + TWEETS_BETWEEN_LOOKS]
            client.ingest(topictree.Document(it.id, it.text, time=it.time) for it in batch)
            while not (found := client.next_alert(found.cursor)).caught_up:
                if found.alert:
                    yield start + len(batch), found.alert


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(101, 104))
    arguments = parser.parse_args()
    tweets = corpora.load(arguments.corpora, "airline_tweets")
    first, last = (datetime.fromisoformat(str(it.time)) for it in (tweets[0], tweets[-1]))
    days = (last - first).total_seconds() / 86_400
    rows = []
    for seed in arguments.seeds:
        print(f"Seed {seed}")
        delays, others = [], 0
        for seen, alert in replay(tweets, seed):
            size = f"{alert.document_count} of {alert.arrival_count}"
            words = " ".join(alert.words)
            print(f"  {alert.end_time:%a %H:%M} {alert.kind} [{alert.label}] {size}: {words}")
            if INCIDENT in alert.words:
                delays.append(sum(INCIDENT in it.text.lower() for it in tweets[:seen]))
            else:
                others += 1
        false = sum(1 for _ in replay(corpora.shuffled(tweets, seed), seed))
        raised = ", ".join(map(str, delays)) or "never"
        rows.append(f"| {seed} | {raised} | {others} | {others / days:.1f} | {false} |")
    print("| Seed | Raised after | Other alerts | A day | Shuffled |\n|---|---|---|---|---|")
    print(*rows, sep="\n")


if __name__ == "__main__":
    main()
