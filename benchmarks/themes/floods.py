"""What floods and new subjects do to the themes that were there."""

import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import mean

from benchmarks.themes.streams import SEEDS, learn, main_themes, new_model, shuffled
from topictree_core import Model, pack_bag
from topictree_core.sections import Sections

BASE, ADDED = 5000, 2500
AUTO_REPLY = "thank message currently office return monday limited access email urgent contact"
OUTAGE = "outage down server login error broken site cannot access service offline status page help"


def repeated(count: int) -> list[bytes]:
    return [pack_bag(Counter(AUTO_REPLY.split()))] * count


def disturbances(folder: Path, seed: int, news: list[bytes]) -> Iterator[tuple[str, list[bytes]]]:
    chance = random.Random(seed)
    outage = [pack_bag(Counter(chance.sample(OUTAGE.split(), 7))) for _ in range(ADDED)]
    yield "More news", news
    yield "One text repeated", repeated(ADDED)
    yield "A templated flood", outage
    yield "That flood and more news, mixed", chance.sample(outage + news, 2 * ADDED)
    yield "banking77", [it.bag for it in shuffled(folder, "banking77", seed)[:ADDED]]


def disturbed_streams(folder: Path) -> Iterator[str]:
    """A theme is taken over if it is the main one of more strangers than earlier documents."""
    results: dict[str, list[tuple[int, int, int, float]]] = {}
    for seed in SEEDS:
        base, news = new_model(seed), [it.bag for it in shuffled(folder, "agnews", seed)]
        slots, ordinary = learn(base, news[:BASE]), set(news)
        before, old = main_themes(base, slots), {it.theme_id for it in base.themes()}
        for name, bags in disturbances(folder, seed, news[BASE : BASE + ADDED]):
            model = Model.load(Sections(base.save()))
            added = zip(main_themes(model, learn(model, bags)), bags, strict=True)
            strangers = Counter(theme for theme, bag in added if bag not in ordinary)
            after = main_themes(model, slots)
            taken = sum(strangers[it] > after.count(it) for it in old)
            retired = len(old - {it.theme_id for it in model.themes()})
            kept = mean(a == b for a, b in zip(before, after, strict=True))
            results.setdefault(name, []).append((len(old), taken, retired, kept))
    yield "| Then arrives | Themes | Taken over | Retired | Documents that keep their main theme |"
    yield "|---|---|---|---|---|"
    for name, runs in results.items():
        themes, taken, retired, kept = zip(*runs, strict=True)
        yield f"| {name} | {sum(themes)} | {sum(taken)} | {sum(retired)} | {mean(kept):.0%} |"


def identical_texts(_: Path) -> Iterator[str]:
    counts = []
    for seed in SEEDS:
        model = new_model(seed)
        learn(model, repeated(50_000))
        counts.append(len(model.themes()))
    yield f"Themes of 50,000 identical texts: {counts}"
