"""Routing by taught topics: its cues, its measured accuracy, and a new topic's documents."""

import random

import numpy as np
import pytest

from tests.engine.harness import refused, topic_ids
from tests.engine.steering import documents, labels, named, subject_of
from tests.support.text import SUBJECTS
from topictree_core.sections import Sections
from topictree_core.tree.teaching.teaching import LESSON

OPENINGS = {"Howto": "How do I", "Complaint": "Why did you"}
COMETS = {"names": ["Sky"], "examples": ["A comet in orbit past the planet, by telescope"]}


@pytest.fixture
def node(reference):
    return reference.create(themes=False, ignore_passages=False)


def requests(count, prefix, taught=True):
    """Nothing but their stop words tells the two kinds apart."""
    chance, kinds = random.Random(prefix), list(OPENINGS) * count
    return [
        {
            "id": f"{kind}/{prefix}{number}",
            "text": f"{OPENINGS[kind]} {' '.join(chance.sample(SUBJECTS['baking'], 3))}",
            "teach": [kind] * taught,
        }
        for number, kind in enumerate(kinds[:count])
    ]


def share_right(placed):
    return np.mean([labels(it)[:1] == [subject_of(it)] for it in placed])


def copy_of(node):
    name = f"{node.collection}-copy"
    node.upload(node.download(), collection=name)
    return node.get_collection(collection=name, digest=True).collection.statistics.digest


def test_stop_words_route_questions_arrivals_and_documents_from_before(node):
    node.learn(requests(60, "before", taught=False))
    assert node.refine(if_taught=True).steps == 0
    node.learn(requests(200, "taught"))
    assert node.refine(if_taught=True).steps > 0
    assert node.refine(if_taught=True).steps == 0
    later = requests(60, "later", taught=False)
    assert share_right(node.listed()[:60]) > 0.95
    assert share_right(node.classify(documents=later).results) > 0.95
    assert share_right(node.learn(later)) > 0.95
    node.delete_documents(ids=[it["id"] for it in later[:30] + requests(30, "taught")])
    assert copy_of(node) == node.digest()


def test_tags_sort_the_earlier_documents_with_no_refining_in_any_batches(reference):
    earlier, digests = documents(800), set()
    tagged = documents(60, ["subject"]) + documents(60, ["subject"], prefix="new", seed=1)
    for batch in 500, 7:
        reference.collection = f"by{batch}"
        node = reference.create(themes=False)
        node.learn(earlier)
        for some in tagged[:60], tagged[60:]:  # Sent again with tags, and then new.
            node.learn(some, batch)
            assert share_right(node.listed()) > 0.9
        digests.add(node.digest())
    assert len(digests) == 1


def saved(node, name):
    with node.engine._registry.find(node.collection).replica.reading() as state:
        return [it for it in state.model.save_tree() if it.name == name]


def test_cues_keep_nothing_of_what_was_masked_deleted_or_cut(reference):
    def cues_after(name, *texts, **update):
        reference.collection = name
        node = reference.create(themes=False)
        node.learn([{"id": f"{at}", "text": it, "teach": ["A"]} for at, it in enumerate(texts)])
        node.delete_documents(ids=["1"])
        if update:
            node.update_collection(**update)
        assert copy_of(node) == node.digest()
        return saved(node, "tree.cues")

    plain = cues_after("plain", "why pay ann@example.com", "the parcel")
    assert cues_after("masked", "why pay not.me@example.com", "how is my parcel?") == plain
    assert cues_after("other", "how pay ann@example.com", "the parcel") != plain
    why, how = (cues_after(it, f"{it} pay", "a fee", text_length=0) for it in ("why", "how"))
    assert why == how


def test_lessons_from_before_cues_route_by_them_from_the_first_tag(node):
    """As those of an earlier release do."""
    sent = requests(300, "old", taught=False)
    node.learn(sent)
    made = node.create_topics(topics=[{"names": [it]} for it in OPENINGS])
    for kind, topic_id in zip(OPENINGS, made.topic_ids, strict=True):
        node.teach(ids=[it["id"] for it in sent if kind in it["id"]], topic_id=topic_id)
    node.learn(requests(1, "taught"))
    assert share_right(node.classify(documents=requests(100, "later", False)).results) > 0.95


def test_a_mended_tag_has_its_new_topic_studied_again(node):
    """Its lessons had pulled against the mistake. Left so, they would now draw strangers."""
    sent = documents(1000, ["subject"], length=1)
    mistake = next(it for it in sent if it["teach"] == ["tennis"])
    mistake["teach"] = ["baking"]
    node.learn(sent)

    def lessons():
        return Sections(saved(node, "tree.lessons")).require("tree.lessons").records(LESSON)

    before = lessons()
    node.teach(ids=[mistake["id"]], topic_id=named(node)["tennis"].topic_id)
    after = lessons()
    [topic] = after["topic"][before["topic"] != after["topic"]]
    assert np.count_nonzero((before != after) & (before["topic"] == topic)) > 6


def test_the_accuracy_is_that_of_later_documents_and_asking_changes_nothing(node):
    node.learn(documents(1500, ["subject"], length=2))
    digest, found = node.digest(), node.evaluate(precision=0.97)
    later = node.classify(documents=documents(2000, length=2, seed=1)).results
    assert 0.7 < found.accuracy < 0.95
    assert found.accuracy == pytest.approx(share_right(later), abs=0.03)
    sure = [it for it in later if it.path[:2][-1].probability >= found.threshold.min_probability]
    assert share_right(sure) > 0.95
    assert len(sure) / len(later) == pytest.approx(found.threshold.routed, abs=0.05)
    assert sum(it.tag_count for it in found.categories) == found.examined_count == 1500
    hits = sum(it.recall * it.tag_count for it in found.categories)
    assert hits == pytest.approx(1500 * found.accuracy)
    worst = found.confusions[0]
    assert {subject_of(it) for it in worst.examples} == {worst.tag} != {worst.placed}
    assert (found.too_few, node.digest()) == (False, digest)
    with refused("INVALID_PROBABILITY"):
        node.evaluate(precision=95)


def test_untagged_documents_do_not_give_a_tag_away(node):
    """Each tagged document has words of its own, which only its untagged copies share."""
    words = [" ".join(f"w{it}{end}" for end in "abc") for it in range(60)]
    tagged = [{"id": it, "text": it, "teach": ["ab"[at % 2]]} for at, it in enumerate(words)]
    node.update_collection(taught_only=True)
    node.learn(tagged + [{"id": f"{it}{n}", "text": it} for it in words for n in range(4)])
    found = node.evaluate()
    assert found.accuracy < 0.7
    assert found.too_few
    assert not found.HasField("threshold")


def test_spoiled_tags_are_listed_until_they_are_mended(node):
    sent = documents(600, ["subject"])
    spoiled = [it for it in sent[::10] if it["teach"] != ["tennis"]]
    for it in spoiled:
        it["teach"] = ["tennis"]
    node.learn(sent)
    doubtful = node.evaluate(page_size=100).doubtful
    listed = {it.document.id for it in doubtful}
    assert listed <= {it["id"] for it in spoiled}
    assert len(listed) > 0.8 * len(spoiled)
    assert all(it.placed == subject_of(it.document) for it in doubtful)
    assert not node.evaluate(topic_id=named(node)["baking"].topic_id).doubtful
    node.teach(ids=[doubtful[0].document.id], topic_id=doubtful[0].placed_id)
    assert doubtful[0].document.id not in [it.document.id for it in node.evaluate().doubtful]


def test_corrections_alone_give_no_accuracy(node):
    first, *_ = node.learn(documents(50))
    assert not node.evaluate().HasField("accuracy")
    node.create_topics(topics=[{"names": ["Picked"], "accept": [first.id]}])
    assert not node.evaluate().HasField("accuracy")


def test_a_new_topic_takes_its_candidates_at_once_and_no_strangers_later(node):
    node.learn(documents(400))
    shape, shown = (
        {it.id: topic_ids(it) for it in node.listed()},
        node.find_candidates(topic=COMETS),
    )
    [sky] = node.create_topics(topics=[COMETS]).topic_ids
    taken = node.listed(topic_id=sky)
    assert len(taken) == shown.document_count > 0.5 * sum("astronomy" in it for it in shape)
    assert {(subject_of(it), it.taught_topic_id) for it in taken} == {("astronomy", 0)}
    assert copy_of(node) == node.digest()
    node.learn(documents(400, prefix="later", seed=1))
    assert {subject_of(it) for it in node.listed(topic_id=sky)} == {"astronomy"}
    assert len(node.ids(topic_id=sky)) > 1.7 * len(taken)
    node.delete_documents(ids=[it.id for it in taken[::2]])
    node.undo()
    assert sky not in node.topics()
    volcanoes = {"names": ["Volcanoes"], "examples": ["Lava and ash closed the airport today"]}
    assert node.find_candidates(topic=volcanoes).document_count == 0


def test_answers_stand_and_an_existing_name_erases_nothing(node):
    odd = node.learn(documents(300))
    best = node.find_candidates(topic=COMETS).candidates[0].document.id
    loaf = next(it.id for it in odd if subject_of(it) == "baking")
    [sky] = node.create_topics(topics=[COMETS | {"reject": [best], "accept": [loaf]}]).topic_ids
    node.refine()
    before = set(node.ids(topic_id=sky))
    assert best not in before
    assert loaf in before
    again = node.create_topics(topics=[{"names": ["SKY"], "words": ["meteorite"]}])
    assert again.topic_ids == [sky]
    node.undo()
    node.refine()
    assert best not in node.ids(topic_id=sky)
    assert len(before & set(node.ids(topic_id=sky))) > 0.9 * len(before)
    node.create_topics(topics=[{"names": ["Sky"], "words": ["meteorite"]}])
    with node.engine._registry.find("default").replica.reading() as state:
        assert len(state.model.steering.examples()) == 3
    with refused("INVALID_EDIT", "both accepted and rejected"):
        node.create_topics(topics=[{"names": ["New"], "reject": [best], "accept": [best]}])
    with refused("DOCUMENT_NOT_FOUND"):
        node.create_topics(topics=[{"names": ["New"], "accept": ["absent"]}])
    assert "New" not in named(node)


def test_a_rebuild_keeps_the_answers_and_the_candidates(node):
    odd = node.learn(documents(300))
    best = node.find_candidates(topic=COMETS).candidates[0].document.id
    loaf = next(it.id for it in odd if subject_of(it) == "baking")
    [sky] = node.create_topics(topics=[COMETS | {"reject": [best], "accept": [loaf]}]).topic_ids
    before = set(node.ids(topic_id=sky))
    node.rebuild_collection(settings={"stem": False})
    node.refine()
    after = {it.id: it.taught_topic_id for it in node.listed(topic_id=sky)}
    assert best not in after
    assert after[loaf] == sky
    assert len(before & after.keys()) > 0.9 * len(before)


def test_a_topic_is_made_from_a_search_and_takes_taught_documents_only_if_asked(node):
    node.learn(documents(200, ["subject"]) + documents(200, prefix="free", seed=1))
    hits, topic = set(node.ids(word="lob")), {"names": ["Lobs"], "search": {"query": "lob"}}
    free = {it for it in hits if "free" in it}
    shown = node.find_candidates(topic=topic)
    assert (shown.document_count, shown.held_count) == (len(free), len(hits - free))
    [lobs] = node.create_topics(topics=[topic]).topic_ids
    assert set(node.ids(topic_id=lobs)) == free
    node.create_topics(topics=[topic | {"take_held": True}])
    assert set(node.ids(topic_id=lobs)) == hits
