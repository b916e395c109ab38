"""Listing with filters, searching for a word, and sources."""

import pytest

from tests.engine.harness import refused, topic_ids
from tests.support.text import SUBJECTS, planted, planted_documents
from topictree.engine.queries import listing

STREAM = planted(240)
DOCUMENTS = [
    {
        "id": item.id,
        "text": item.text,
        "time": {"seconds": 1000 - number},
        "source": item.area if number % 10 else "",
        "metadata": {"subject": item.subject, "odd": str(number % 2)},
    }
    for number, item in enumerate(STREAM)
]


def test_each_filter_gives_just_its_documents_in_order_of_arrival(node, monkeypatch):
    monkeypatch.setattr(listing, "_RUN", 16)
    monkeypatch.setattr(listing, "_METADATA_BUDGET", 40)  # So that some pages come short.
    node.learn(DOCUMENTS)
    every = node.listed()
    assert [it.id for it in every] == [item.id for item in STREAM]
    branch, leaf = topic_ids(every[-1])[1:]
    theme = every[-1].themes[0].theme_id
    texts = {item.id: item.text.split() for item in STREAM}
    cases = [
        ({"topic_id": branch}, lambda it: branch in topic_ids(it)),
        ({"topic_id": leaf}, lambda it: leaf in topic_ids(it)),
        (
            {"theme_id": theme},
            lambda it: any(t.theme_id == theme and t.share >= 0.0999 for t in it.themes),
        ),
        ({"source": "food"}, lambda it: it.source == "food"),
        ({"source": ""}, lambda it: not it.source),
        ({"word": "Comet"}, lambda it: "comet" in texts[it.id]),
        (
            {"start_time": {"seconds": 900}, "end_time": {"seconds": 950}},
            lambda it: 900 <= it.time.seconds < 950,
        ),
        (
            {"metadata": {"subject": "tennis", "odd": "1"}, "source": "sport"},
            lambda it: it.metadata == {"subject": "tennis", "odd": "1"},
        ),
    ]
    for filters, passes in cases:
        expected = [it.id for it in every if passes(it)]
        assert expected
        assert node.ids(page_size=7, **filters) == expected, filters
        assert node.ids(page_size=50, newest_first=True, **filters) == expected[::-1], filters
    assert node.ids(source="nowhere") == node.ids(word="unheard") == []


def test_paging_skips_and_repeats_nothing_while_documents_come_and_go(node):
    node.learn(DOCUMENTS[:30])
    first = node.list_documents(page_size=10)
    node.delete_documents(ids=["doc-0", "doc-9", "doc-10"])
    node.learn(DOCUMENTS[30:35])
    rest = node.list_documents(page_token=first.next_page_token)
    assert [it.id for it in rest.documents] == [f"doc-{n}" for n in range(11, 35)]
    with refused("INVALID_PAGE_TOKEN"):
        node.list_documents(page_token="-1")


def test_a_page_of_large_documents_fits_in_a_message(reference):
    reference.learn([{"id": str(n), "metadata": {"note": "x" * 8000}} for n in range(600)])
    assert reference.list_documents(page_size=1000).ByteSize() < 4 << 20
    assert len(reference.ids()) == 600


def test_a_word_is_found_in_the_leaves_that_use_it(node):
    node.learn(DOCUMENTS)
    answer = node.search_word(word="Yeast")
    assert answer.document_count == sum("yeast" in item.text.split() for item in STREAM)
    assert sum(it.document_count for it in answer.topics) == answer.document_count
    best = answer.topics[0]
    assert best.document_count == len(node.ids(topic_id=best.topic_id, word="yeast"))


def test_a_list_is_counted_goes_on_after_a_document_and_can_start_with_the_least_certain(
    reference, monkeypatch
):
    reference.learn(planted_documents(120, length=2) + DOCUMENTS[120:])
    odd = {"metadata": {"odd": "1"}}
    page = reference.list_documents(page_size=3, count=True, after_id="doc-200", **odd)
    assert [it.id for it in page.documents] == ["doc-201", "doc-203", "doc-205"]
    assert (page.document_count, page.count_is_partial) == (20, False)
    assert reference.ids(after_id="doc-2", newest_first=True) == ["doc-1", "doc-0"]
    with refused("DOCUMENT_NOT_FOUND"):
        reference.list_documents(after_id="absent")

    ranked = reference.listed(least_certain_first=True, page_size=70)
    certainty = [it.path[-1].probability for it in ranked]
    assert certainty == pytest.approx(sorted(certainty), abs=1e-5)
    assert certainty[0] < 0.9 and len({it.id for it in ranked}) == len(ranked) == 240
    assert reference.ids(least_certain_first=True, after_id=ranked[4].id)[0] == ranked[5].id

    monkeypatch.setattr(listing, "_RUN", 16)
    monkeypatch.setattr(listing, "_METADATA_BUDGET", 16)
    page = reference.list_documents(count=True, **odd)
    assert (page.document_count, page.count_is_partial) == (20, True)


@pytest.mark.parametrize("by_source", [False, True])
def test_each_source_favours_the_themes_of_its_own_subjects(node, by_source):
    node.create(themes_by_source=by_source).learn(DOCUMENTS)
    first = node.list_sources(page_size=2)
    sources = [*first.sources, *node.list_sources(page_token=first.next_page_token).sources]
    assert [it.source for it in sources] == ["food", "science", "sport"]
    for source in sources:
        assert source.document_count == len(node.ids(source=source.source))
        own = {word for it in STREAM if it.area == source.source for word in SUBJECTS[it.subject]}
        favourite = source.themes[0]
        assert favourite.share > favourite.overall_share
        words = node.get_theme(theme_id=favourite.theme_id, word_count=20).theme.words
        assert own & {it.word for it in words}
        shares = {it.theme_id: it.share for it in node.list_themes(source=source.source).themes}
        assert shares[favourite.theme_id] == favourite.share
    node.delete_documents(ids=node.ids(source="food"))
    assert [it.source for it in node.list_sources().sources] == ["science", "sport"]
    assert not node.list_themes(source="food").themes


def test_a_new_source_is_new_content_only_if_themes_go_by_source(node):
    for by_source, revision in (False, 2), (True, 3):
        node.collection = str(by_source)
        node.create(themes_by_source=by_source)
        node.learn([{"id": "a", "text": "comet", "source": source} for source in ("x", "y")])
        assert (node.stats().revision, node.listed()[0].source) == (revision, "y")
