"""Each exact move's long-run frequencies match the enumerated posterior; wrong moves' do not."""

import dataclasses
import math
import random
from collections import Counter

import pytest

from benchmarks.shared.tree_chain import Chain, Move
from tests.core.exact.posterior import (
    Case,
    all_levels,
    all_trees,
    canonical,
    log_joint,
    posterior,
)

SYMMETRIC = Case(("aa", "aa", "bb"), alpha=(0.5, 1.2, 1), eta=(1, 0.1, 0.02), gamma=0.7)
UNEVEN = dataclasses.replace(SYMMETRIC, texts=("aa", "a", "bb"), stopping=(1, 1))
CASES = {
    "symmetric": SYMMETRIC,
    "flat": Case(("aaab", "bb", "a", "cc"), alpha=(1, 2), eta=(0.5, 0.1), gamma=2),
    "deep": Case(("a", "a", "b"), alpha=(0.5, 1, 1, 2), eta=(1, 0.5, 0.2, 0.1)),
    "at the limit of leaves": Case(("aa", "ab", "b"), (1, 1, 1), (1, 0.3, 0.2), max_leaves=2),
    "uneven": UNEVEN,
    "uneven and deep": Case(("a", "a", "b"), (0.5, 1, 1, 2), (1, 0.5, 0.2, 0.1), stopping=(0.6, 2)),
    "uneven, at the limit": dataclasses.replace(UNEVEN, max_leaves=2, stopping=(2, 0.7)),
}
SAMPLES = 8000
THINNING = 12
# Pearson's statistic in standard deviations from its mean. Correct moves stay below 3 or so.
LIMIT = 4.5

every_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)


def start(case, seed=1):
    priors = {name: value for name, value in vars(case).items() if name != "texts"}
    return Chain([Counter(text) for text in case.texts], seed=seed, **priors)


def state_of(chain):
    return canonical(chain.paths()), tuple(map(chain.levels, range(len(chain))))


def misfit(chain, step, exact):
    """The worse of two tests: on whole states, and on trees alone, where a small bias adds up."""
    seen = Counter()
    for _ in range(SAMPLES):
        step()
        seen[state_of(chain)] += 1
    assert seen.keys() <= exact.keys()
    return max(pearson(seen, exact, lambda it: it), pearson(seen, exact, lambda it: it[0]))


def pearson(seen, exact, cell_of):
    cells, excess, expected = Counter(), Counter(), Counter()
    for state, chance in exact.items():
        cells[cell_of(state)] += SAMPLES * chance
    for state, chance in exact.items():
        cell = cell_of(state) if cells[cell_of(state)] >= 5 else "rare"
        expected[cell] += SAMPLES * chance
        excess[cell] += seen[state] - SAMPLES * chance
    freedom = max(len(expected) - 1, 1)
    statistic = sum(excess[cell] ** 2 / expected[cell] for cell in expected)
    spread = 2 / (9 * freedom)  # Wilson and Hilferty's cube root makes the statistic normal.
    return ((statistic / freedom) ** (1 / 3) - 1 + spread) / spread**0.5


def whole_posterior(case):
    return posterior(case, all_trees(case), all_levels(case))


@every_case
def test_the_joint_is_the_chain_rule(case):
    chain = start(case)
    for _ in range(50):
        chain.sweep(Move.PRESET)
        expected = log_joint(case, *state_of(chain))
        assert chain.log_joint() == pytest.approx(expected, abs=1e-9)


@every_case
@pytest.mark.parametrize(
    "moves", [Move.PATH | Move.LEVELS, Move.JUMP, Move.PRESET], ids=["gibbs", "jump", "preset"]
)
def test_moves_draw_from_the_posterior(case, moves):
    chain = start(case)
    exact = whole_posterior(case)
    assert misfit(chain, lambda: chain.sweep(moves, THINNING), exact) < LIMIT


@every_case
def test_the_level_step_draws_from_its_conditional(case):
    chain = start(case)
    chain.place(1, chain.paths()[0][-1])
    exact = posterior(case, [state_of(chain)[0]], all_levels(case))
    assert misfit(chain, lambda: chain.sweep(Move.LEVELS, THINNING), exact) < LIMIT


def with_levels(case, levels):
    chain = start(case)
    for document, own in enumerate(levels):
        chain.place(document, chain.paths()[document][-1], own)
    return chain


@every_case
def test_the_path_step_draws_from_its_conditional(case):
    rng, below_root = random.Random(0), range(1, len(case.alpha))
    levels = tuple(bytes(rng.choices(below_root, k=len(terms))) for terms in case.texts)
    chain = with_levels(case, levels)
    exact = posterior(case, all_trees(case), [levels])
    assert misfit(chain, lambda: chain.sweep(Move.PATH, THINNING), exact) < LIMIT


@pytest.mark.parametrize(
    "texts",
    [("a" * 90 + "b" * 60, "a" * 70 + "b" * 85 + "c"), ["".join(map(chr, range(200, 340)))] * 2],
    ids=["many repeats", "products that would overflow"],
)
def test_the_path_step_is_exact_for_long_documents(texts):
    """The prior is set to offset the words exactly, so an error of a fifth of a nat would show."""
    case = Case(texts, alpha=(1, 1), eta=(1, 1e-3))
    levels = tuple(bytes(at % 5 > 0 for at in range(len(text))) for text in texts)
    together, apart = (log_joint(case, tree, levels) for tree in all_trees(case))
    case = dataclasses.replace(case, gamma=math.exp(together - apart))
    exact = posterior(case, all_trees(case), [levels])
    assert list(exact.values()) == pytest.approx([0.5, 0.5])
    chain = with_levels(case, levels)
    assert misfit(chain, lambda: chain.sweep(Move.PATH), exact) < LIMIT


def test_a_jump_that_is_always_accepted_fails():
    chain = start(SYMMETRIC)

    def step():
        for document in [*range(len(chain))] * THINNING:
            chain.reseat(document)

    assert misfit(chain, step, whole_posterior(SYMMETRIC)) > LIMIT


@pytest.mark.parametrize(
    ("case", "fault"),
    [
        (SYMMETRIC, {"gamma": 0.85}),
        (SYMMETRIC, {"eta": (1, 0.4, 0.02)}),
        (UNEVEN, {"stopping": (1, 1.3)}),
    ],
    ids=["gamma", "eta", "stopping"],
)
def test_a_gibbs_step_with_a_wrong_prior_fails(case, fault):
    chain = start(dataclasses.replace(case, **fault))
    exact = whole_posterior(case)
    assert misfit(chain, lambda: chain.sweep(Move.PATH | Move.LEVELS, THINNING), exact) > LIMIT
