"""What `suggestions` finds in a taught taxonomy with planted faults, and in the same one without.

python -m benchmarks.suggestions CORPORA [--encoder NAME] [--seeds N...] [--corpus NAME]

Four fifths of the documents have their tag. The faults, five of each kind where there are classes
enough: a class is dealt out at random to two tags; two classes share a tag; a class is put in
another area; a class is never tagged.
"""

import argparse
import random
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import topictree
from benchmarks.corpora import Labelled, load
from benchmarks.quality.vectors import vectors_of

KINDS = "merge", "split", "move", "create"
# banking77 has no areas. An intent goes to the first of these whose words its name has.
AREAS = {
    "top-ups": ["top_up", "topping"],
    "exchange": ["exchange", "currenc"],
    "cash": ["cash", "atm", "swallowed"],
    "transfers": ["transfer", "beneficiary", "receiving"],
    "payments": ["payment", "refund", "charge"],
    "identity": ["verify"],
    "cards": ["card", "pin", "contactless"],
    "account": [""],
}


def area_of(document: Labelled) -> str:
    if len(document.labels) > 1:
        return document.labels[0]
    return next(
        area for area, words in AREAS.items() if any(map(document.labels[0].lower().count, words))
    )


class Faults(NamedTuple):
    twins: list[str]
    lumps: dict[str, str]
    """The class whose tag each is given."""
    moves: dict[str, str]
    """The area that each is put in."""
    gaps: list[str]


def plant(areas: dict[str, str], chance: random.Random) -> Faults:
    classes, count = chance.sample(sorted(areas), len(areas)), min(5, len(areas) // 10)
    twins, lumped, hosts, moved, gaps = (classes[at * count :][:count] for at in range(5))
    moves = {it: chance.choice(sorted({*areas.values()} - {areas[it]})) for it in moved}
    return Faults(twins, dict(zip(lumped, hosts, strict=True)), moves, gaps)


def tags_of(
    name: str, areas: dict[str, str], faults: Faults, chance: random.Random, tagged: float
) -> list[str]:
    if name in faults.gaps or chance.random() > tagged:
        return []
    name = faults.lumps.get(name, name)
    twin = " too" if name in faults.twins and chance.random() < 0.5 else ""
    return [faults.moves.get(name, areas[name]), name + twin]


def fault_behind(
    client: topictree.Client,
    it: topictree.results.Suggestion,
    faults: Faults,
    labels: dict[str, str],
    areas: dict[str, str],
) -> str:
    """The planted one that it would mend, if any."""
    name, other = (
        client.topic(topic_id or 1).topic.label for topic_id in (it.topic_id, it.other_id)
    )
    shown = {labels[one.id] for one in it.examples}
    match it.kind:
        case "merge":
            is_right = name.removesuffix(" too") == other.removesuffix(" too")
            return name.removesuffix(" too") * is_right
        case "split":
            both = shown | {labels[one.id] for one in it.other_examples}
            return name * (name in faults.lumps.values() and len(both) > 1)
        case "move":
            return name * (name in faults.moves and areas[name] == other)
    [(commonest, _)] = Counter(labels[one.id] for one in it.examples).most_common(1)
    return commonest * (commonest in faults.gaps)


def learn(
    folder: Path, arguments: argparse.Namespace, seed: int, planted: bool
) -> tuple[topictree.Client, Faults, dict[str, str], dict[str, str]]:
    documents, chance = load(arguments.corpora, arguments.corpus), random.Random(seed)
    areas = {it.labels[-1]: area_of(it) for it in documents}
    faults = plant(areas, chance) if planted else Faults([], {}, {}, [])
    encoder = arguments.encoder
    vectors = vectors_of(arguments.corpora, arguments.corpus, encoder) if encoder else None
    case = arguments.corpus, encoder, seed, planted, arguments.tagged, arguments.documents
    client = topictree.open(folder / f"{'-'.join(map(str, case))}.db")
    if not client.collections():
        client.create_collection(
            themes=False, dimensions=0 if vectors is None else vectors.shape[1]
        )
        client.ingest(
            topictree.Document(
                documents[at].id,
                documents[at].text,
                teach=tags_of(documents[at].labels[-1], areas, faults, chance, arguments.tagged),
                vector=None if vectors is None or not vectors[at].any() else vectors[at],
            )
            for at in chance.sample(range(len(documents)), len(documents))[: arguments.documents]
        )
    return client, faults, {it.id: it.labels[-1] for it in documents}, areas


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--corpus", default="banking77")
    parser.add_argument("--encoder", default="")
    parser.add_argument("--seeds", type=int, nargs="+", default=[7, 8, 9])
    parser.add_argument("--tagged", type=float, default=0.8, help="The share with a tag.")
    parser.add_argument("--documents", type=int, help="Learn only so many.")
    parser.add_argument("--stores", type=Path, help="A folder in which to keep them between runs.")
    parser.add_argument("--show", action="store_true", help="Print each suggestion.")
    arguments = parser.parse_args()
    planted_count, found, stray, unplanted = 0, Counter[str](), Counter[str](), Counter[str]()
    seconds = 0.0
    with tempfile.TemporaryDirectory() as folder:
        for seed in arguments.seeds:
            for planted in True, False:
                client, faults, labels, areas = learn(
                    arguments.stores or Path(folder), arguments, seed, planted
                )
                with client:
                    start = time.process_time()
                    suggestions, mended = client.suggestions(), set()
                    seconds = max(seconds, time.process_time() - start)
                    for it in suggestions:
                        fault = fault_behind(client, it, faults, labels, areas)
                        is_new = bool(fault) and fault not in mended
                        mended.add(fault)
                        (found if is_new else stray if planted else unplanted)[it.kind] += 1
                        if arguments.show:
                            print(
                                seed,
                                "planted" * planted,
                                "found" * is_new,
                                it.description,
                                it.evidence,
                            )
                planted_count += len(faults.gaps)
    print("| Kind | Planted | Found | Others | With nothing planted |\n|---|---|---|---|---|")
    for kind in KINDS:
        print(f"| {kind} | {planted_count} | {found[kind]} | {stray[kind]} | {unplanted[kind]} |")
    print(f"\nThe slowest answer took {seconds:.1f} s of CPU.")


if __name__ == "__main__":
    main()
