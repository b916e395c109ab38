"""How well a document's largest theme agrees with its label, on short texts."""

from collections.abc import Iterator
from pathlib import Path
from statistics import mean

from sklearn.metrics import adjusted_mutual_info_score

from benchmarks.themes.streams import SEEDS, learn, main_themes, new_model, shuffled

CORPORA = "stackoverflow_titles", "banking77", "thucnews_zh", "agnews"


def agreement(folder: Path) -> Iterator[str]:
    yield "| Corpus | AMI | Themes |\n|---|---|---|"
    for name in CORPORA:
        scores, sizes = [], []
        for seed in SEEDS:
            model, texts = new_model(seed), shuffled(folder, name, seed)
            found = main_themes(model, learn(model, (it.bag for it in texts)))
            scores.append(adjusted_mutual_info_score([it.label for it in texts], found))
            sizes.append(len(model.themes()))
        spread = f"{min(scores):.3f} to {max(scores):.3f}"
        yield f"| {name} | {mean(scores):.3f} ({spread}) | {mean(sizes):.0f} |"
