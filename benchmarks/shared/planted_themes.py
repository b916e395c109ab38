"""A stream whose themes are known: word "t3w17" is the 17th word of theme 3."""

import numpy as np

THEMES = 12
WORDS_PER_THEME = 60
STRAY_SHARE = 0.05


def planted_stream(count: int, seed: int) -> list[list[str]]:
    """Each document mixes one to three themes, and a few of its words stray from any theme."""
    random = np.random.default_rng(seed)
    zipf = 1 / np.arange(3, WORDS_PER_THEME + 3)
    documents = []
    for _ in range(count):
        length = random.integers(30, 120)
        own = random.choice(THEMES, random.integers(1, 4), replace=False)
        themes = random.choice(own, length, p=random.dirichlet(np.ones(len(own))))
        themes = np.where(
            random.random(length) < STRAY_SHARE, random.integers(THEMES, size=length), themes
        )
        words = random.choice(WORDS_PER_THEME, length, p=zipf / zipf.sum())
        documents.append(
            [f"t{t}w{w}" for t, w in zip(themes.tolist(), words.tolist(), strict=True)]
        )
    return documents
