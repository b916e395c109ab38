"""How far a share stands out from what it was, in standard deviations."""

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[np.float64]


def surprise(
    count: Counts, total: Counts | float, count_before: Counts, total_before: Counts | float
) -> Counts:
    """The signed root of the likelihood-ratio statistic for "the share is what it was".

    It stays near a standard normal at small counts.
    """
    pooled = (count_before + count) / (total_before + total)
    statistic = _deviance(count, total, pooled) + _deviance(count_before, total_before, pooled)
    signed: Counts = np.sign(count * total_before - count_before * total) * np.sqrt(statistic)
    return signed


def rising(counts: Counts, totals: Counts) -> tuple[Counts, Counts]:
    """For each row, the count expected in the last period, and the score of the actual one.

    The score is scaled down for a subject whose share swung by more than chance in the earlier
    periods too.
    """
    latest, total = counts[:, -1], totals[-1]
    past, past_totals = counts[:, :-1][:, totals[:-1] > 0], totals[:-1][totals[:-1] > 0]
    if not len(past_totals):
        return latest, np.zeros(len(counts))
    before, total_before = past.sum(axis=1), past_totals.sum()
    usual = before / total_before
    swings = _deviance(past, past_totals, usual[:, None]).sum(axis=1)
    dispersion = np.maximum(swings / max(len(past_totals) - 1, 1), 1)
    return usual * total, surprise(latest, total, before, total_before) / np.sqrt(dispersion)


def _deviance(count: Counts, total: Counts | float, rate: Counts) -> Counts:
    """Twice the log of how much likelier a binomial count is at its own rate than at this one."""
    deviance = np.zeros(count.shape)
    for seen, expected in (count, total * rate), (total - count, total * (1 - rate)):
        deviance += 2 * seen * np.log(np.maximum(seen, 1e-12) / np.maximum(expected, 1e-12))
    return np.maximum(deviance, 0)
