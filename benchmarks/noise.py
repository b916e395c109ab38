"""How many leaves are led by mentions and stack frames, when these are counted and when not."""

import argparse
import random
from collections import Counter
from pathlib import Path
from statistics import mean

from benchmarks import corpora
from benchmarks.quality.agreement import score
from benchmarks.quality.streams import Item, Run
from topictree.text import Tokenizer
from topictree_core import Document, unpack_bag
from topictree_core.results import ROOT_ID

SEEDS = range(101, 106)
LABEL_WORDS = 3
MOSTLY = 0.8


def holders(bags: list[bytes]) -> Counter[str]:
    return Counter(word for bag in bags for word in unpack_bag(bag))


def measure(items: list[Item], noise: set[str], seed: int) -> list[float]:
    items = random.Random(seed).sample(items, len(items))
    run = Run(items)
    sizes = Counter(leaf for leaf in run.leaves() if leaf != ROOT_ID)
    noisy = [
        size
        for leaf, size in sizes.items()
        if any(it.word in noise for it in run.model.topic_words(leaf, LABEL_WORDS))
    ]
    return [len(sizes), len(noisy), sum(noisy), *(score(run) if items[0].labels else [])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    folder = parser.parse_args().corpora
    print("| Corpus | Noise | Leaves | Led by noise | Their documents | AMI |\n" + "|---" * 6 + "|")
    for name in "hadoop_jira", "corefx_issues":
        documents = corpora.load(folder, name)
        kept, dropped = (
            Tokenizer(keep_noise=keep).bags(it.text for it in documents) for keep in (True, False)
        )
        left = holders(dropped)
        noise = {word for word, n in holders(kept).items() if n - left[word] >= MOSTLY * n}
        for treatment, bags in ("counted", kept), ("left out", dropped):
            items = [
                Item(Document(bag), it.labels) for bag, it in zip(bags, documents, strict=True)
            ]
            runs = [measure(items, noise, seed) for seed in SEEDS]
            leaves, noisy, held, *agreement = map(mean, zip(*runs, strict=True))
            ami = f"{agreement[1]:.3f}" if agreement else ""
            figures = f"{leaves:.0f} | {noisy:.1f} | {held:.0f} | {ami}"
            print(f"| {name} | {treatment} | {figures} |")


if __name__ == "__main__":
    main()
