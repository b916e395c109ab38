"""The themes as a model of text: whether they find planted ones, and predict 20 Newsgroups."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.shared import flat_peers, held_out
from benchmarks.shared.completion import Fit, Tokens, perplexity
from benchmarks.shared.own_themes import OwnThemes
from benchmarks.shared.planted_themes import planted_stream
from benchmarks.themes.streams import SEEDS
from topictree_core import Settings

HELD_OUT = 1000
LDA_SIZES = 100, 258
LDA_SWEEPS, HDP_SWEEPS, REFINING_SWEEPS = 200, 50, 10
HEADER = "| Model | Perplexity | Themes | CPU seconds |\n|---|---|---|---|"


def planted_themes(_: Path) -> Iterator[str]:
    found = []
    for seed in SEEDS:
        own = OwnThemes(Settings(seed=seed))
        own.stream(planted_stream(3000, seed))
        found.append(own.fit().topics_over(0.01))
    yield f"Themes over 1% of the words in streams with 12 planted: {found}"


def own_perplexity(folder: Path) -> Iterator[str]:
    training, test = _newsgroups(folder)
    yield HEADER
    for seed in SEEDS:
        own = OwnThemes(Settings(seed=seed))
        own.stream(training)
        yield _row(f"topictree, one pass, seed {seed}", own.fit(), own.themes.seconds, test)
    own.sweep(REFINING_SWEEPS)
    yield _row(f"and then {REFINING_SWEEPS} sweeps", own.fit(), own.themes.seconds, test)


def peers_perplexity(folder: Path) -> Iterator[str]:
    training, test = _newsgroups(folder)
    yield HEADER
    for size in LDA_SIZES:
        yield _row("tomotopy's LDA", *flat_peers.tomotopy_lda(training, size, LDA_SWEEPS), test)
    yield _row("tomotopy's HDP", *flat_peers.tomotopy_hdp(training, HDP_SWEEPS), test)
    yield _row("gensim's online HDP", *flat_peers.gensim_hdp(training), test)


def _newsgroups(folder: Path) -> tuple[list[Tokens], list[list[str]]]:
    return held_out.split(held_out.corpus_words(folder, "20ng"), HELD_OUT)


def _row(name: str, fit: Fit, seconds: float, test: list[list[str]]) -> str:
    return f"| {name} | {perplexity(fit, test):,.0f} | {len(fit.shares)} | {seconds:.1f} |"
