"""How far a share stands out from what it was, in standard deviations."""

import math
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[np.float64]
CLEAR = 3
"""A score that chance rarely gives."""
_SURGES = 1 / 4  # Of the earlier periods, at most.
_SPREAD = 2  # Standard deviations.


def surprise(
    count: Counts, total: Counts | float, count_before: Counts, total_before: Counts | float
) -> Counts:
    """The signed root of the likelihood-ratio statistic for "the share is what it was".

    It stays near a standard normal at small counts.
    """
    pooled = (count_before + count) / np.maximum(total_before + total, 1)
    statistic = _deviance(count, total, pooled) + _deviance(count_before, total_before, pooled)
    signed: Counts = np.sign(count * total_before - count_before * total) * np.sqrt(statistic)
    return signed


def rising(counts: Counts, totals: Counts) -> tuple[Counts, Counts]:
    """For each row, the count expected in the last period, and the score of the actual one.

    The totals are for all rows, or for each. An earlier period in which a subject surged is no part
    of what is usual for it, or it would hide the next surge and make a fall of the calm after it.
    """
    totals = np.broadcast_to(totals, counts.shape)
    past, past_totals = counts[:, :-1].copy(), totals[:, :-1].copy()
    rows = np.flatnonzero(np.count_nonzero(past_totals, axis=1) > 2)
    for _ in range(math.ceil(_SURGES * past.shape[1]) if len(rows) else 0):
        peak = (past[rows] / np.maximum(past_totals[rows], 1)).argmax(axis=1)
        count, total = past[rows, peak], past_totals[rows, peak]
        past[rows, peak] = past_totals[rows, peak] = 0
        calm = _scores(count, total, past[rows], past_totals[rows]) < CLEAR
        past[rows[calm], peak[calm]] = count[calm]
        past_totals[rows[calm], peak[calm]] = total[calm]
        rows = rows[~calm & (np.count_nonzero(past_totals[rows], axis=1) > 2)]
    latest, total, before = counts[:, -1], totals[:, -1], past_totals.sum(axis=1)
    expected = np.where(before > 0, past.sum(axis=1) / np.maximum(before, 1) * total, latest)
    return expected, _scores(latest, total, past, past_totals)


def _scores(count: Counts, total: Counts, past: Counts, past_totals: Counts) -> Counts:
    """Scaled down for a subject whose share swung by more than chance in the past too."""
    before, total_before = past.sum(axis=1), past_totals.sum(axis=1)
    usual = before / np.maximum(total_before, 1)
    swings = _deviance(past, past_totals, usual[:, None]).sum(axis=1)
    freedom = np.maximum(np.count_nonzero(past_totals, axis=1) - 1, 1)
    by_chance = _SPREAD * np.sqrt(2 * freedom)  # A few periods swing so much with no cause.
    dispersion: Counts = np.sqrt(np.maximum((swings - by_chance) / freedom, 1))
    return surprise(count, total, before, total_before) / dispersion


def beyond_chance(tests: int) -> float:
    """The score that chance gives, to any of so many and in either direction, one time in ten."""
    return max(NormalDist().inv_cdf(1 - 0.05 / max(tests, 1)), CLEAR)


def _deviance(count: Counts, total: Counts | float, rate: Counts) -> Counts:
    """Twice the log of how much likelier a binomial count is at its own rate than at this one."""
    deviance = np.zeros(count.shape)
    for seen, expected in (count, total * rate), (total - count, total * (1 - rate)):
        deviance += 2 * seen * np.log(np.maximum(seen, 1e-12) / np.maximum(expected, 1e-12))
    return np.maximum(deviance, 0)
