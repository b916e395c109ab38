"""Creating, changing and deleting collections, and retention."""

import pytest

from tests.engine.harness import refused
from tests.support.text import planted_documents
from tests.support.waiting import eventually
from topictree import v1


def with_unique_tokens(count, prefix, **options):
    documents = planted_documents(count, prefix=prefix, **options)
    return [it | {"text": f"{it['text']} {prefix}x{n}"} for n, it in enumerate(documents)]


def test_collections_are_apart_listed_in_pages_and_deleted(node, start):
    for count, name in enumerate("cab", 1):
        node.ingest(collection=name, documents=planted_documents(count))
    first = node.engine.list_collections(v1.ListCollectionsRequest(page_size=2))
    rest = node.engine.list_collections(v1.ListCollectionsRequest(page_token=first.next_page_token))
    found = [*first.collections, *rest.collections]
    assert [(it.name, it.statistics.document_count) for it in found] == [
        ("a", 2),
        ("b", 3),
        ("c", 1),
    ]
    with refused("COLLECTION_EXISTS"):
        node.create_collection(collection="a")
    assert node.delete_collection(collection="a").revision == 2
    for ask in node.get_tree, node.delete_collection, start().get_tree:
        with refused("COLLECTION_NOT_FOUND"):
            ask(collection="a")
    assert len(node.engine.list_collections(v1.ListCollectionsRequest()).collections) == 2


def test_a_name_cannot_reach_other_keys_or_files(node):
    for name in "../up", "a}:log", "a b", "*", ".deleted-1", "x" * 65, "a\n":
        with refused("INVALID_NAME"):
            node.ingest(collection=name, documents=planted_documents(1))


@pytest.mark.parametrize(
    "settings",
    [
        {"depth": 7},
        {"granularity": float("nan")},
        {"max_leaves": 0},
        {"preset": "fast"},
        {"language": "klingon"},
        {"excerpt_length": 2001},
        {"stop_words": ["x" * 256]},
    ],
    ids=lambda settings: next(iter(settings)),
)
def test_bad_settings_are_refused_and_create_nothing(reference, settings):
    with refused("INVALID_SETTINGS"):
        reference.create(**settings)
    with refused("COLLECTION_NOT_FOUND"):
        reference.stats()


def test_excerpts_can_be_shortened_or_turned_off(node):
    for length, expected in (0, ""), (12, "comet orbit…"):
        node.collection = f"length{length}"
        node.create(excerpt_length=length).learn([{"id": "a", "text": "comet orbit crater"}])
        assert node.listed()[0].excerpt in (expected, expected.replace(" orbit", ""))


def test_new_stop_words_leave_the_counts_and_ids_and_names_stay(node, start):
    node.learn([*planted_documents(300), {"id": "only", "text": "Orbit orbit"}])
    leaf = max(node.leaves(), key=lambda it: it.document_count).topic_id
    node.set_label(topic_id=leaf, label="mine")
    before, topics = node.stats(), node.topics()
    after = node.update_collection(add_stop_words=["ORBIT", "flour"]).collection
    assert after.settings.stop_words == ["ORBIT", "flour"]
    assert after.statistics.vocabulary_size == before.vocabulary_size - 2
    assert {it for it in topics if topics[it].document_count > 1} <= node.topics().keys()
    assert node.topics()[leaf].label == "mine"
    shown = [*node.get_tree(word_count=100).topics, *node.list_themes(word_count=100).themes]
    assert not {"orbit", "flour"} & {it.word for subject in shown for it in subject.words}
    [emptied] = node.get_documents(ids=["only"]).documents
    assert (emptied.word_count, len(emptied.path)) == (0, 1)
    assert node.learn([{"id": "later", "text": "orbit flour comet"}])[0].word_count == 1
    assert start().digest() == node.digest()


def test_a_bad_update_changes_nothing(node):
    node.learn(5)
    before = node.get_collection()
    with refused("INVALID_SETTINGS", match="granularity"):
        node.update_collection(granularity=0, add_stop_words=["orbit"])
    assert node.get_collection() == before


def test_retention_by_number_is_deleting_the_oldest(node, reference):
    documents = planted_documents(60)
    node.create(retain_documents=40).learn(documents)
    reference.learn(documents[:40])
    for oldest, newest in zip(documents, documents[40:], strict=False):
        reference.delete_documents(ids=[oldest["id"]])
        reference.learn([newest])
    assert (node.ids(), node.digest()) == (reference.ids(), reference.digest())
    assert node.update_collection(retain_documents=5).collection.statistics.document_count == 5
    assert node.ids() == [it["id"] for it in documents[-5:]]


def test_an_endless_stream_keeps_memory_and_vocabulary_flat(reference):
    node = reference.create(retain_documents=300)
    sizes = []
    for window in range(12):
        node.learn(with_unique_tokens(300, f"w{window}", seed=window))
        sizes.append((node.stats(), len(node.download())))
    (early, early_bytes), (late, late_bytes) = sizes[3], sizes[-1]
    assert late.document_count == 300
    assert late.vocabulary_size == early.vocabulary_size < 400
    assert late.memory_bytes < 1.25 * early.memory_bytes
    assert late_bytes < 1.25 * early_bytes


def test_retention_by_age_counts_from_arrival_and_replays_without_a_clock(node, start, pass_time):
    node.create(retain_seconds=1000).learn(with_unique_tokens(30, "old"))
    pass_time(600)
    recent = [it | {"time": {"seconds": 0}} for it in planted_documents(20, prefix="recent")]
    node.learn(recent)
    assert node.stats().document_count == 50
    pass_time(600)
    eventually(lambda: node.ids() == [it["id"] for it in recent])
    assert node.search_word(word="oldx3").document_count == 0
    digest = node.digest()
    node.crash()
    pass_time(10_000)
    assert start().digest() == digest
