"""A quick form of the paper's bars experiment."""

from benchmarks.papers import bars


def test_the_bars_hierarchy_is_recovered():
    planted = bars.corpus(seed=0)
    assert not bars.is_recovered(bars.learn(planted, sweeps=0, search=False), planted)
    assert bars.is_recovered(bars.learn(planted, sweeps=200), planted)
