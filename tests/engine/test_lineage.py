"""Lasting ids and names as the tree changes shape, and watching it do so."""

from contextlib import closing

from tests.engine.harness import refused
from tests.support.text import SUBJECTS, planted_documents
from topictree import v1
from topictree.engine.state import history

BORN, SPLIT, MERGED = v1.EVENT_KIND_BORN, v1.EVENT_KIND_SPLIT, v1.EVENT_KIND_MERGED
MOVED, RETIRED, RESET = v1.EVENT_KIND_MOVED, v1.EVENT_KIND_RETIRED, v1.EVENT_KIND_RESET


def squeeze(node):
    """Cap the tree below its size and let it adapt. Returns the revision before that."""
    revision = node.update_collection(max_leaves=3).revision
    node.learn(planted_documents(400, seed=1, prefix="squeezed"))
    return revision


def test_the_events_alone_rebuild_the_tree(node):
    node.learn(400)
    squeeze(node)
    node.delete_documents(ids=node.ids(topic_id=node.leaves()[0].topic_id))
    live, ever = {1}, {1}
    for event in node.events():
        if event.kind in (BORN, SPLIT):
            assert event.topic_id not in ever
            assert event.other_id in live
            live.add(event.topic_id)
            ever.add(event.topic_id)
        elif event.kind in (MERGED, RETIRED):
            live.remove(event.topic_id)
    assert live == node.topics().keys() != ever


def test_an_id_that_was_merged_away_resolves_to_its_successor(node, start):
    node.learn(400)
    leaves = {leaf.topic_id for leaf in node.leaves()}
    revision = squeeze(node)
    assert len(node.leaves()) <= 3
    merges = [it for it in node.events(revision) if it.kind == MERGED and it.topic_id in leaves]
    gone = merges[-1].topic_id
    node.close()
    node = start()
    answer = node.get_topic(topic_id=gone)
    successor = answer.topic.topic_id
    assert gone not in node.topics()
    assert answer.topic == node.topics()[successor]
    assert any((it.kind, it.other_id) == (MERGED, successor) for it in answer.lineage)
    assert node.ids(topic_id=gone) == node.ids(topic_id=successor)
    assert node.set_label(topic_id=gone, label="heir").topic_id == successor


def test_a_topic_that_loses_its_documents_is_gone_for_good(node):
    node.learn(200)
    leaf = node.leaves()[0].topic_id
    while leaf in node.topics():  # Deleting resamples, which may bring it others.
        node.delete_documents(ids=node.ids(topic_id=leaf))
    assert any(it.topic_id == leaf and it.kind in (RETIRED, MERGED) for it in node.events())
    node.learn(200)
    assert leaf not in node.topics()
    with refused("TOPIC_NOT_FOUND"):
        node.get_topic(topic_id=10**6)
    with refused("THEME_NOT_FOUND"):
        node.set_label(theme_id=10**6, label="nothing")


def test_a_named_leaf_stays_whole_with_room_to_split_and_over_a_restart(node, start):
    node.create(depth=2, max_leaves=2).learn(300)
    named, other = (leaf.topic_id for leaf in node.leaves())
    node.set_label(topic_id=named, label="queue")
    held = {it.id for it in node.listed(topic_id=named)}
    revision = node.update_collection(max_leaves=100).revision
    node.refine(steps=100)
    node.crash()
    node = start()
    divided = {it.other_id for it in node.events(revision) if it.kind == SPLIT}
    assert other in divided
    assert [it.topic_id for it in node.topics().values() if it.named] == [named]
    assert held <= {it.id for it in node.listed(topic_id=named)}


def test_a_named_topic_is_not_merged_away(node):
    node.learn(400)
    by_size = sorted(node.leaves(), key=lambda leaf: leaf.document_count)
    smallest = next(leaf.topic_id for leaf in by_size if leaf.document_count > 20)
    node.set_label(topic_id=smallest, label="  keep\nme ")
    squeeze(node)
    assert node.topics()[smallest].label == "keep me"
    last = node.listed(topic_id=smallest)[0].path[-1]
    assert (last.label, last.named) == ("keep me", True)


def test_a_theme_can_be_named(node, start):
    node.learn(200)
    theme = node.list_themes().themes[0]
    assert not theme.named
    node.set_label(theme_id=theme.theme_id, label="mine")
    node.learn(260)
    node.close()
    found = start().get_theme(theme_id=theme.theme_id)
    assert (found.theme.label, found.theme.named) == ("mine", True)
    assert len(found.typical_documents) == 5


def test_a_topic_shows_its_words_its_family_and_typical_documents(node):
    node.learn(400)
    [asked] = node.classify(documents=[{"text": " ".join(SUBJECTS["tennis"])}]).results
    answer = node.get_topic(topic_id=asked.path[-1].topic_id, word_count=4, typical_count=3)
    assert [it.topic_id for it in answer.ancestors] == [it.topic_id for it in asked.path[:-1]]
    assert set(answer.topic.label.replace(",", "").split()) & set(SUBJECTS["tennis"])
    assert len(answer.topic.words) == 4
    assert [it.path[-1].topic_id for it in answer.typical_documents] == [answer.topic.topic_id] * 3
    siblings = node.get_topic(topic_id=answer.topic.parent_id).children
    assert len({it.label for it in siblings}) == len(siblings)
    order = [(it.level, -it.document_count) for it in node.get_tree().topics]
    assert order == sorted(order)


def test_a_watch_that_is_resumed_misses_and_repeats_nothing(node, start):
    def facts(events):
        return [(it.revision, it.kind, it.topic_id, it.theme_id, it.other_id) for it in events]

    node.create()
    seen, revision = [], 0
    for subject in "baking", "tennis", "genetics":
        with closing(node.watch(after_revision=revision, themes=True)) as answers:
            assert not next(answers).events
            node.learn(planted_documents(80, subjects=(subject,), prefix=subject))
            answer = next(answers)
        assert answer.events
        seen, revision = seen + facts(answer.events), answer.revision
        node.close()
        node = start()
    assert seen == facts(node.events(themes=True))
    assert facts(node.events()) == [event for event in seen if event[2]]
    with closing(node.watch()) as answers:
        assert next(answers) == v1.WatchResponse(revision=revision)


def test_a_watch_from_too_long_ago_is_told_where_it_can_start(node, monkeypatch):
    monkeypatch.setattr(history, "MAX_EVENTS", 3)
    node.learn(200)
    with refused("REVISION_TOO_OLD") as caught:
        node.events()
    oldest = int(caught.value.details["oldest_revision"])
    assert oldest == node.stats().oldest_watch_revision
    assert all(event.revision > oldest for event in node.events(oldest))


def test_a_restore_resets_watchers_and_a_deletion_ends_them(node):
    node.learn(20)
    node.create_snapshot(name="early")
    with closing(node.watch()) as answers:
        next(answers)
        node.learn(200)
        revision = node.restore_snapshot(snapshot="early").revision
        assert [(it.kind, it.revision) for it in next(answers).events] == [(RESET, revision)]
        node.delete_collection()
        with refused("COLLECTION_DELETED"):
            next(answers)
