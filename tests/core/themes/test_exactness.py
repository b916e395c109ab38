"""The preset `paper` must draw from the posterior that enumeration gives."""

from collections import Counter

import numpy as np
import pytest

from benchmarks.shared.theme_probe import set_eta, set_tolerance, split_or_merge
from tests.core.themes.driving import Driver
from tests.core.themes.posterior import likelihood, posterior, relabel

DOCUMENTS = [["a", "a", "b"], ["b", "c"], ["a"]]
ETA = 0.3
SAMPLES = 12_000
DEVIATIONS = 5


def sample(documents, sources, alpha, gamma, tolerance=None, steps=4, splits=0, bias=1):
    """`splits` are further tries to split or merge before each sample."""
    driver = Driver(preset="paper", theme_alpha=alpha, theme_gamma=gamma)
    set_eta(driver.themes, ETA)
    if tolerance is not None:
        set_tolerance(driver.themes, tolerance)
    driver.add(documents, sources)
    driver.refine(20)
    seen, concentrations = Counter(), []
    for _ in range(SAMPLES):
        driver.refine(steps)
        split_or_merge(driver.themes, splits, bias)
        seats, now, source_tables = driver.state()
        tables = relabel((d, table) for d, (_, tables) in enumerate(seats) for table in tables)
        dishes = relabel(dishes[table] for dishes, tables in seats for table in tables)
        seen[tables, dishes, sum(map(len, source_tables))] += 1
        concentrations.append(now)
    return seen, np.array(concentrations)


def misfit(seen, exact):
    """Pearson's chi-squared in standard deviations above its mean, with rare states pooled."""
    assert set(seen) <= set(exact)
    cells = [(seen[key], SAMPLES * p) for key, p in exact.items() if SAMPLES * p >= 10]
    observed, expected = np.array(cells).T
    rest = SAMPLES - expected.sum()
    pooled = (SAMPLES - observed.sum() - rest) ** 2 / max(rest, 10)
    statistic = ((observed - expected) ** 2 / expected).sum() + pooled
    return (statistic - len(cells)) / np.sqrt(2 * len(cells))


@pytest.mark.parametrize("sources", [[0, 0, 0], [1, 1, 2], [1, 0, 1]], ids=["two", "three", "both"])
@pytest.mark.parametrize(("alpha", "gamma"), [(1.5, 0.7), (None, None)], ids=["fixed", "learned"])
def test_samples_follow_the_posterior(sources, alpha, gamma):
    exact, means = posterior(DOCUMENTS, sources, ETA, alpha, gamma)
    seen, concentrations = sample(DOCUMENTS, sources, alpha, gamma)
    assert misfit(seen, exact) < DEVIATIONS
    levels = [0, 1, 2] if any(sources) else [0, 2]
    assert concentrations.mean(axis=0)[levels] == pytest.approx(means[levels], rel=0.06)


def test_a_wrong_move_is_caught():
    """This move does not notice that opening a table changes the top restaurant's total."""
    case = [["a", "a", "b", "c"]], [0]
    exact, _ = posterior(*case, ETA, 1.5, 0.7)
    assert misfit(sample(*case, 1.5, 0.7)[0], exact) < DEVIATIONS
    assert misfit(sample(*case, 1.5, 0.7, tolerance=np.inf)[0], exact) > DEVIATIONS


@pytest.mark.parametrize("sources", [[0, 0, 0], [1, 1, 2], [1, 0, 1]], ids=["two", "three", "both"])
def test_splits_and_merges_keep_the_posterior(sources):
    """So many are tried that they alone decide which tables share a theme."""
    exact, _ = posterior(DOCUMENTS, sources, ETA, 1.5, 0.7)
    assert misfit(sample(DOCUMENTS, sources, 1.5, 0.7, steps=1, splits=40)[0], exact) < DEVIATIONS


def test_a_wrong_split_is_caught():
    """This one thinks a new theme a third likelier than it is."""
    exact, _ = posterior(DOCUMENTS, [0, 0, 0], ETA, 1.5, 0.7)
    seen, _ = sample(DOCUMENTS, [0, 0, 0], 1.5, 0.7, steps=1, splits=40, bias=4 / 3)
    assert misfit(seen, exact) > DEVIATIONS


def test_long_tables_choose_their_dish_exactly():
    """Past 16 words a table's score is built in pieces. A tiny alpha keeps each table whole."""
    first, second = ["a"] * 25 + ["b"] * 15, ["a"] * 12 + ["b"] * 24
    together = likelihood(first + second, ETA, 2)
    apart = likelihood(first, ETA, 2) * likelihood(second, ETA, 2)
    seen, _ = sample([first, second], [0, 0], 0.001, 1, steps=1)
    whole = {max(dishes): n for (tables, dishes, _), n in seen.items() if max(tables) == 1}
    assert 0.1 < together / (together + apart) < 0.9
    assert whole[0] / sum(whole.values()) == pytest.approx(together / (together + apart), abs=0.02)
