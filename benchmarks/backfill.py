"""Back-fills paths with Ray Data from a frozen model, and checks them against Classify.

A server learns half of 20 Newsgroups. Its snapshot is shipped to the workers of a local Ray, which
place every document. Ray is no dependency of topictree, so install it first:

    pip install "ray[data]"
    python -m benchmarks.backfill CORPORA
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import topictree
from benchmarks import corpora
from tests.support.server import ServerProcess
from topictree.results import Classification

WORKERS = 2


def columns(answers: list[Classification]) -> dict[str, list[Any]]:
    return {
        "id": [answer.id for answer in answers],
        "path": [" ".join(str(step.topic_id) for step in answer.path) for answer in answers],
        "probability": [answer.probability for answer in answers],
    }


class Placer:
    """Ray makes one in each worker, so the model is unpickled once there."""

    def __init__(self, model: topictree.FrozenModel) -> None:
        self._model = model

    def __call__(self, batch: dict[str, Any]) -> dict[str, list[Any]]:
        documents = map(topictree.Document, batch["id"], batch["text"])
        return columns(self._model.classify(documents, path_count=1))


def keep_ray_to_itself(home: Path) -> None:
    """Before Ray is imported, tell it to stay on loopback and to report nothing."""
    # With no cluster file in its home, Ray asks the clouds' metadata services where it runs.
    (home / "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
    os.environ["HOME"] = str(home)
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # Despite its name, on Linux too.


def backfill(snapshot: Path, documents: list[dict[str, str]]) -> tuple[list[Any], float]:
    """The rows, in any order, and the seconds that they took, the workers' start included."""
    import ray

    with ray.init(address="local", num_cpus=WORKERS, include_dashboard=False):
        start = time.perf_counter()
        placed = ray.data.from_items(documents).map_batches(
            Placer,
            fn_constructor_args=[topictree.FrozenModel(snapshot)],
            compute=ray.data.ActorPoolStrategy(size=WORKERS),
            batch_size=1000,
        )
        return placed.take_all(), time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", type=Path, help="the folder that holds 20ng.jsonl.gz")
    stream = corpora.shuffled(corpora.load(parser.parse_args().corpora, "20ng"), seed=0)
    documents = [{"id": document.id, "text": document.text} for document in stream]
    with tempfile.TemporaryDirectory() as folder:
        snapshot = Path(folder, "snapshot")
        with (
            ServerProcess(folder, Path(folder, "store.db")) as server,
            topictree.Client(server.address) as client,
        ):
            client.ingest(documents[: len(documents) // 2])
            client.save_snapshot(snapshot)
            expected = columns(client.classify(documents, path_count=1))
        keep_ray_to_itself(Path(folder))
        rows, seconds = backfill(snapshot, documents)
    found = {tuple(row[name] for name in expected) for row in rows}
    agreeing = len(found.intersection(zip(*expected.values(), strict=True)))
    print(f"Ray Data placed {len(rows):,} documents on {WORKERS} workers in {seconds:.1f} s")
    print(f"{agreeing:,} of {len(documents):,} have the path and probability that Classify gives")
    sys.exit(not agreeing == len(rows) == len(documents))


if __name__ == "__main__":
    main()
