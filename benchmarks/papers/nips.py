"""Figure 5 of Blei et al. (2003): a three-level tree of NIPS abstracts, learned with no stop list.

python -m benchmarks.papers.nips CORPORA [--restarts N] [--sweeps N]

As in the paper, the vocabulary is 1,600 terms, and the restart with the highest joint probability
is shown. The paper gives no priors for this corpus; these are our own.
"""

import argparse
import re
import time
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks import corpora
from benchmarks.shared.tree_chain import Chain, Move

TERMS = 1600
ALPHA = 50, 20, 10
ETA = 1, 1, 1
GAMMA = 1
SHOWN_WORDS = 8
SMALLEST_SHOWN = 20  # Documents.
PUBLISHED = {
    "root": "the of a to and in is for",
    "neuroscience": "neurons visual cells cortex synaptic motion response processing",
    "machine learning": "algorithm learning training method we new problem on",
}


def abstracts(folder: Path) -> list[Counter[str]]:
    texts = [re.findall("[a-z]+", it.text.lower()) for it in corpora.load(folder, "nips_abstracts")]
    kept = dict(Counter(word for text in texts for word in text).most_common(TERMS))
    return [Counter(word for word in text if word in kept) for text in texts]


def learn(documents: list[Counter[str]], sweeps: int, seed: int) -> Chain:
    chain = Chain(documents, alpha=ALPHA, eta=ETA, gamma=GAMMA, seed=seed)
    chain.sweep(Move.PRESET, sweeps)
    return chain


def show(chain: Chain, documents: list[Counter[str]]) -> None:
    sizes: Counter[tuple[int, ...]] = Counter()
    words: dict[tuple[int, ...], Counter[str]] = defaultdict(Counter)
    for document, path in enumerate(chain.paths()):
        sizes.update(path[:end] for end in (1, 2, 3))
        for word, level in zip(documents[document].elements(), chain.levels(document), strict=True):
            words[path[: level + 1]][word] += 1
    levels = Counter(map(len, sizes))
    print(
        f"{levels[2]} branches and {levels[3]} leaves; those of {SMALLEST_SHOWN} documents or more:"
    )
    print("\n| Topic | Documents | Commonest words |\n|---|---|---|")

    def rank(topic: tuple[int, ...]) -> list[tuple[int, int]]:
        return [(-sizes[topic[: level + 1]], it) for level, it in enumerate(topic)]

    for topic in sorted(sizes, key=rank):
        if sizes[topic] >= SMALLEST_SHOWN:
            name = ("root", "**branch**", "leaf")[len(topic) - 1]
            commonest = " ".join(word for word, _ in words[topic].most_common(SHOWN_WORDS))
            print(f"| {name} | {sizes[topic]} | {commonest} |")
    for name, published in PUBLISHED.items():
        print(f"| published: {name} | | {published} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--restarts", type=int, default=3)
    parser.add_argument("--sweeps", type=int, default=500)
    options = parser.parse_args()
    documents = abstracts(options.corpora)
    start = time.process_time()
    chains = (learn(documents, options.sweeps, seed) for seed in range(options.restarts))
    best = max(chains, key=Chain.log_joint)
    print(
        f"{len(documents)} abstracts, {sum(map(Counter.total, documents))} words; the best of "
        f"{options.restarts} restarts of {options.sweeps} sweeps, "
        f"in {time.process_time() - start:.0f} CPU seconds"
    )
    show(best, documents)


if __name__ == "__main__":
    main()
