"""The short form of benchmarks/crashes.py."""

from tests.support.crashes import crash_and_compare


def test_kills_lose_nothing_and_double_nothing(tmp_path, store_url):
    disturbed, calm, hits = crash_and_compare(tmp_path, store_url, kills=5, seed=1)
    assert hits.total() == 5
    assert disturbed.documents
    assert disturbed == calm
