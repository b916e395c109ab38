"""The posterior of a tiny corpus under the HDP, by listing every seating of the franchise."""

from collections import Counter, defaultdict
from itertools import product
from math import factorial, prod

import numpy as np

GRID = np.exp(np.linspace(np.log(1e-6), np.log(1e3), 2000))


def partitions(items):
    if not items:
        yield []
        return
    for rest in partitions(items[1:]):
        yield [[items[0]], *rest]
        for at in range(len(rest)):
            yield [*rest[:at], [items[0], *rest[at]], *rest[at + 1 :]]


def rising(x, n):
    return prod(x + i for i in range(n))


def relabel(labels):
    """Numbers the labels in order of first appearance, so that equal partitions are equal."""
    numbers = {}
    return tuple(numbers.setdefault(label, len(numbers)) for label in labels)


class Level:
    """Restaurants that share a concentration: fixed, or summed out under a Gamma(1, rate) prior."""

    def __init__(self, value, rate):
        self.values = GRID if value is None else np.array([value])
        self.prior = self.values * np.exp(-rate * self.values)  # The grid is even in the logarithm.

    def weigh(self, restaurants):
        """The probability of these seatings, and the concentration's mean given them."""
        weights = self.prior.copy()
        for tables in restaurants:
            weights *= prod(self.values * factorial(len(table) - 1) for table in tables)
            weights /= rising(self.values, sum(map(len, tables)))
        return weights.sum(), weights @ self.values / weights.sum()


def likelihood(words, eta, vocabulary):
    counts = Counter(words).values()
    return prod(rising(eta, count) for count in counts) / rising(eta * vocabulary, len(words))


def posterior(documents, sources, eta, alpha, gamma):
    """The probability of each (tokens' tables, tokens' dishes, number of sources' tables), and the
    means of the documents', the sources' and the top's concentrations.

    A table at any level is the list of its customers, and in the end of its tokens.
    """
    levels = Level(alpha, 1), Level(None, 0.1), Level(gamma, 0.1)
    tokens = [[(d, i) for i in range(len(document))] for d, document in enumerate(documents)]
    in_order = [token for document in tokens for token in document]
    vocabulary = len({word for document in documents for word in document})
    weights, means = defaultdict(float), np.zeros(3)
    for seating in product(*map(partitions, tokens)):
        tables_of = defaultdict(list)
        for source, tables in zip(sources, seating, strict=True):
            tables_of[source] += tables
        direct = tables_of.pop(0, [])
        table_of = {t: table[0] for tables in seating for table in tables for t in table}
        low = levels[0].weigh(seating)
        for middle in product(*map(partitions, tables_of.values())):
            customers = direct + [_joined(table) for tables in middle for table in tables]
            mid = levels[1].weigh(middle)
            for top in partitions(customers):
                dishes = [_joined(dish) for dish in top]
                dish_of = {token: dish[0] for dish in dishes for token in dish}
                high = levels[2].weigh([top])
                weight = low[0] * mid[0] * high[0]
                for dish in dishes:
                    weight *= likelihood([documents[d][i] for d, i in dish], eta, vocabulary)
                key = (
                    relabel(map(table_of.get, in_order)),
                    relabel(map(dish_of.get, in_order)),
                    sum(map(len, middle)),
                )
                weights[key] += weight
                means += weight * np.array([low[1], mid[1], high[1]])
    total = sum(weights.values())
    return {key: weight / total for key, weight in weights.items()}, means / total


def _joined(tables):
    return [token for table in tables for token in table]
