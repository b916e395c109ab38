"""The rule for when to try again."""

import math
import random

from topictree.backoff import Backoff


def test_pauses_double_up_to_the_longest():
    random.seed(0)
    backoff = Backoff(1, 8)
    for usual in 1, 2, 4, 8, 8:
        assert usual / 2 <= backoff.next_pause(math.inf) <= usual


def test_a_wait_that_is_asked_for_is_kept_or_ends_the_tries():
    assert Backoff(1, 8).next_pause(1000, asked=500) == 500
    assert Backoff(1, 8).next_pause(400, asked=500) is None
    assert Backoff(1, 8).next_pause(2) is None
