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
NAMED_AFTER = 3000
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


def slow_changes(folder: Path) -> Iterator[str]:
    """Every theme is named, and then the share of strangers among the news creeps up to a half."""
    yield "| Strangers | Themes | Taken over | Strangers in a named theme | Documents that keep |"
    yield "|---|---|---|---|---|"
    for name in "", "banking77", "stackoverflow_titles":
        runs = [_slow_change(folder, name, seed) for seed in SEEDS]
        themes, taken, joined, kept = zip(*runs, strict=True)
        shares = f"{mean(joined):.0%} | {mean(kept):.0%}"
        yield f"| {name or 'None'} | {sum(themes)} | {sum(taken)} | {shares} |"


def _slow_change(folder: Path, name: str, seed: int) -> tuple[int, int, float, float]:
    model, chance = new_model(seed), random.Random(seed)
    news = [it.bag for it in shuffled(folder, "agnews", seed)]
    slots, later = learn(model, news[:NAMED_AFTER]), news[NAMED_AFTER:]
    before, named = main_themes(model, slots), [it.theme_id for it in model.themes()]
    for theme in named:
        model.name_theme(theme, f"Theme {theme}")
    others = shuffled(folder, name, seed) if name else []
    strange = [bool(others) and 2 * chance.random() < at / len(later) for at in range(len(later))]
    bags = [others.pop().bag if odd else bag for odd, bag in zip(strange, later, strict=True)]
    added = Counter(zip(main_themes(model, learn(model, bags)), strange, strict=True))
    after = main_themes(model, slots)
    taken = sum(added[it, True] > added[it, False] + after.count(it) for it in named)
    joined = sum(added[it, True] for it in named) / max(sum(strange), 1)
    return len(named), taken, joined, mean(a == b for a, b in zip(before, after, strict=True))


def identical_texts(_: Path) -> Iterator[str]:
    counts = []
    for seed in SEEDS:
        model = new_model(seed)
        learn(model, repeated(50_000))
        counts.append(len(model.themes()))
    yield f"Themes of 50,000 identical texts: {counts}"
