"""A short run of `benchmarks/fuzz.py --calls`, without AddressSanitizer."""

from tests.engine.random_calls import run_calls

EDITS = "create_topics", "merge_topics", "move_topic", "split_topic", "open_topic", "undo"


def test_random_public_calls_are_refused_or_leave_every_copy_the_same(tmp_path):
    """It goes on until each edit has been both accepted and refused."""
    unseen = {(edit, accepted) for edit in EDITS for accepted in (True, False)}
    unseen |= {(call, True) for call in ("set_label", "teach", "restore_snapshot")}
    for seed in range(40):
        unseen -= run_calls(tmp_path, seed).keys()
        if seed >= 5 and not unseen:
            break
    assert not unseen
