"""topictree's themes alone, driven as the service drives them and reduced to a `Fit`."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from benchmarks.shared.completion import Fit, Tokens
from benchmarks.shared.theme_probe import dense_counts, set_eta
from topictree_core import Settings, pack_bag
from topictree_core.corpus import Corpus
from topictree_core.learner import REFINE_DOCUMENTS, Runner
from topictree_core.themes import Themes


class OwnThemes:
    def __init__(self, settings: Settings, eta: float | None = None) -> None:
        """`eta` replaces each word's pseudo-count under the preset `paper`."""
        self.corpus = Corpus()
        self.themes = Themes(self.corpus, settings)
        self._runner = Runner(self.corpus, [self.themes], 1)
        if eta is not None:
            set_eta(self.themes, eta)

    def stream(self, documents: Sequence[Tokens], sources: Iterable[int] | None = None) -> None:
        for document, source in zip(documents, sources or [0] * len(documents), strict=True):
            self._runner.stage_add(pack_bag(Counter(document)), source)
        self._runner.run()

    def sweep(self, sweeps: int) -> None:
        for _ in range(math.ceil(sweeps * self.corpus.document_count / REFINE_DOCUMENTS)):
            self._runner.stage_refine()
        self._runner.run()

    def fit(self, source: int = 0, unseen: Iterable[str] = ()) -> Fit:
        """Under a symmetric prior, `unseen` adds words that no training document need hold."""
        vocabulary, counts, prior, pseudo_counts = dense_counts(self.themes, source)
        added = sorted(set(unseen) - set(vocabulary))
        smoothed = np.pad(
            counts + pseudo_counts, [(0, 0), (0, len(added))], constant_values=pseudo_counts[0]
        )
        smoothed /= smoothed.sum(axis=1, keepdims=True)
        return Fit(vocabulary + added, smoothed, prior, counts.sum(axis=1) / counts.sum())
