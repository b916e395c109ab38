"""Pages and the answers of Watch stay within what a gRPC client takes by default."""

from contextlib import closing

import pytest

from tests.support.text import planted_documents
from topictree.engine import checks

USUAL_LIMIT = 4 << 20


@pytest.fixture
def node(open_node, sqlite_url):
    return open_node(sqlite_url)


def pages(call, **fields):
    found = [call(page_size=1000, **fields)]
    while found[-1].next_page_token:
        found.append(call(page_size=1000, page_token=found[-1].next_page_token, **fields))
    return found


def test_pages_of_heavy_documents_fit_and_so_does_the_lookup_that_the_manual_advises(node):
    ids = [f"{number:0512}" for number in range(300)]
    heavy = {"text": "🛰" * 2000, "source": "s" * 512, "metadata": {"note": "n" * 8000}}
    node.create(excerpt_length=2000).learn([{"id": it, **heavy} for it in ids])
    assert node.get_documents(ids=ids[:100]).ByteSize() < USUAL_LIMIT
    assert node.get_documents(ids=ids).ByteSize() > USUAL_LIMIT
    for call in node.list_documents, node.list_changes:
        found = pages(call)
        assert max(page.ByteSize() for page in found) < USUAL_LIMIT
        assert [it.id for page in found for it in page.documents] == ids


def test_other_pages_and_watches_are_cut_short_and_lose_nothing(node, monkeypatch):
    documents = planted_documents(400)
    for number, document in enumerate(documents):
        document["source"] = f"desk-{number % 7}"
    node.learn(documents)
    node.create_topics(topics=[{"names": [name]} for name in ("Sky", "Bread", "Tennis")])
    revision = node.stats().revision
    [themes], [sources] = pages(node.list_themes), pages(node.list_sources)
    events = node.events(themes=True)

    monkeypatch.setattr(checks, "_PAGE_BYTES", 1)
    assert [it.themes[:] for it in pages(node.list_themes)] == [[it] for it in themes.themes]
    assert [it.sources[:] for it in pages(node.list_sources)] == [[it] for it in sources.sources]
    assert len(themes.themes) > 1 and len(sources.sources) == 7
    with closing(node.watch(after_revision=0, themes=True)) as watch:
        answers = [next(watch)]
        while answers[-1].revision < revision:
            answers.append(next(watch))
    assert [event for answer in answers for event in answer.events] == events
    assert len(answers) == len({event.revision for event in events}) > 1
