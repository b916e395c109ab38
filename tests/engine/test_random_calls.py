"""A short run of `benchmarks/fuzz.py --calls`, without AddressSanitizer."""

from collections import Counter

from tests.engine.random_calls import run_calls


def test_random_public_calls_are_refused_or_leave_every_copy_the_same(tmp_path):
    counts = sum((run_calls(tmp_path, seed) for seed in range(6)), Counter())
    for edit in "set_label", "teach", "create_topics", "merge_topics", "move_topic", "split_topic":
        assert counts[edit, True] > 0 < counts[edit, False]
    assert counts["restore_snapshot", True]
