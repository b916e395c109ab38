"""The short form of benchmarks/crashes.py."""

from tests.support.crashes import Run

QUICK_FAULTS = *3 * ["writer killed"], "both killed", "killed again while loading", "writer stopped"


def test_faults_change_no_answer_and_no_state(tmp_path, store_url):
    """The run itself compares every answer and state with those of a calm store."""
    with Run(tmp_path, store_url, seed=1).started() as run:
        for fault in QUICK_FAULTS:
            run.suffer(fault)
    assert run.faults.total() == len(QUICK_FAULTS)
    assert run.seen["passages"]
