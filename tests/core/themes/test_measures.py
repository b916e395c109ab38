"""What the papers' experiments measure with, against sums that are small enough to list."""

from itertools import product

import numpy as np
import pytest

from benchmarks.shared.completion import Fit, whole_perplexity
from benchmarks.shared.theme_probe import log_joint, set_eta
from tests.core.themes.driving import Driver
from tests.core.themes.posterior import posterior, relabel, rising


def test_particles_give_a_document_its_probability():
    topics = np.array([[0.7, 0.2, 0.1], [0.1, 0.1, 0.8], [0.2, 0.6, 0.2]])
    prior, words = np.array([0.4, 0.05, 0.1]), [0, 2, 2, 1, 2, 0]
    exact = sum(
        topics[chosen, words].prod()
        * np.prod([rising(prior[k], chosen.count(k)) for k in range(3)])
        for chosen in product(range(3), repeat=len(words))
    ) / rising(prior.sum(), len(words))
    fit, document = Fit("abc", topics, prior, prior), ["abc"[word] for word in words]
    assert whole_perplexity(fit, [document] * 10) == pytest.approx(exact ** (-1 / 6), rel=0.005)


def test_the_joint_is_proportional_to_the_posterior():
    documents = [["a", "a", "b"], ["b", "c"]]
    exact, _ = posterior(documents, [0, 0], 0.3, 1.5, 0.7)
    driver = Driver(preset="paper", theme_alpha=1.5, theme_gamma=0.7)
    set_eta(driver.themes, 0.3)
    driver.add(documents)
    evidences = {}
    for _ in range(50):
        driver.refine()
        seats = driver.state()[0]
        tables = relabel((d, table) for d, (_, tables) in enumerate(seats) for table in tables)
        dishes = relabel(dishes[table] for dishes, tables in seats for table in tables)
        evidences[tables, dishes] = log_joint(driver.themes) - np.log(exact[tables, dishes, 0])
    assert len(evidences) > 10
    assert np.ptp(list(evidences.values())) < 1e-6
