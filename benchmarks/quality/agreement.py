"""How well the tree agrees with each corpus's own labels: top-level NMI / leaf AMI."""

from collections.abc import Iterator

from benchmarks.quality import covering, peers
from benchmarks.quality.scores import Result, agreement, means, npmi
from benchmarks.quality.streams import Row, Run, Shelf

NAMES = (*covering.NAMES, "bbc")


def score(run: Run) -> list[float]:
    return agreement(Result(run.branches(), run.leaves(), []), run.items)


def on_each_corpus(shelf: Shelf) -> Iterator[Row]:
    yield "Corpus", "Top-level NMI / leaf AMI", "Leaves"
    for name in NAMES if shelf.encoder else (*NAMES, "thucnews_zh"):
        runs = [Run(shelf.shuffled(name, seed), seed=seed) for seed in shelf.seeds]
        yield name, means(list(map(score, runs))), means([[len(it.leaf_sizes())] for it in runs], 0)


def of_peers(shelf: Shelf) -> Iterator[Row]:
    yield "Corpus", "Peer", "NMI / AMI", "Leaves", "NPMI"
    for name in NAMES:
        items = shelf.shuffled(name, shelf.seeds[0])
        fits = {eta: peers.hlda(items, eta) for eta in peers.HLDA_ETAS}
        eta = max(fits, key=lambda eta: sum(agreement(fits[eta], items)))
        results = {f"tomotopy hLDA, eta {eta}": fits[eta], "k-means": peers.k_means(items, 0)}
        for peer, it in results.items():
            scores = means([agreement(it, items)])
            yield name, peer, scores, str(len(it.words)), f"{npmi(it, items):.2f}"
