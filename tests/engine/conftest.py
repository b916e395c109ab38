import pytest

from tests.engine.harness import Node
from topictree.engine import times


@pytest.fixture
def open_node():
    """open_node(url, **options) gives an engine that is closed after the test."""
    nodes = []

    def open_one(url, **options):
        nodes.append(Node(url, **options))
        return nodes[-1]

    yield open_one
    for node in reversed(nodes):
        node.close()


@pytest.fixture
def start(store_url, open_node):
    """start(**options) opens one more engine on this test's store."""
    return lambda **options: open_node(store_url, **options)


@pytest.fixture
def node(start):
    return start()


@pytest.fixture
def reference(tmp_path, open_node):
    """An engine on a store of its own, to compare with."""
    return open_node(str(tmp_path / "reference.db"))


@pytest.fixture
def pass_time(monkeypatch):
    """pass_time(seconds) puts the engines' clock forward."""

    def forward(seconds):
        before = times.now
        monkeypatch.setattr(times, "now", lambda: before() + seconds * times.SECOND)

    return forward
