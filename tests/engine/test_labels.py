"""What labels are made of, and the ones that events carry."""

import random
import re

import pytest

from tests.engine.harness import stored_bytes
from tests.support.text import planted_documents
from topictree import v1
from topictree.engine.replication import replica
from topictree.errors import NotFoundError


def words_of(label):
    return set(re.findall(r"[#\w]+", label.lower()))


def labels_then(events):
    return [(it.revision, it.kind, it.topic_id, it.theme_id, it.label) for it in events]


@pytest.mark.parametrize("preset", ["stream", "paper"])
def test_a_label_has_no_word_that_only_a_stray_document_has(reference, preset):
    documents = planted_documents(200, length=8)
    documents += [{"id": f"blank-{n}", "text": "No comment"} for n in range(150)]
    documents += [{"id": "odd", "text": "comment trombone"}]
    documents += [{"id": "loud", "text": "comment walrus walrus walrus"}]
    random.Random(0).shuffle(documents)
    reference.create(preset=preset).learn(documents)
    assert any("comment" in leaf.label for leaf in reference.leaves())
    for topic in reference.get_tree().topics[1:]:
        for word in words_of(topic.label) if topic.document_count > 20 else ():
            assert word[0] == "#" or len(reference.ids(topic_id=topic.topic_id, word=word)) > 2
    themes = [it.label for it in reference.list_themes().themes if "comment" in it.label]
    assert themes and not any("trombone" in label or "walrus" in label for label in themes)


def test_a_few_documents_with_no_word_in_common_still_get_a_label(reference):
    reference.learn([{"id": "a", "text": "printer jammed"}, {"id": "b", "text": "refund overdue"}])
    for topic in reference.get_tree().topics[1:]:
        assert words_of(topic.label) <= {"printer", "jammed", "refund", "overdue"}


def test_an_event_keeps_its_label_when_its_topic_is_renamed_or_merged_away(reference):
    node = reference
    node.learn(600)
    leaves = {leaf.topic_id: leaf.label for leaf in node.leaves()}
    revision = node.update_collection(max_leaves=2).revision
    early = node.events()[:-10]
    node.learn(planted_documents(600, seed=1, prefix="squeezed"))
    for leaf in node.leaves():
        node.set_label(topic_id=leaf.topic_id, label=f"successor {leaf.topic_id}")
    for then, now in zip(early, node.events(), strict=False):  # Some words are no longer rare.
        assert then.label == f"#{then.topic_id}" or words_of(then.label) <= words_of(now.label)
    assert all(it.label and not it.named for it in early)
    merged = [it for it in node.events(revision) if it.kind == v1.EVENT_KIND_MERGED]
    assert not any("successor" in it.label for it in merged)
    own = [it for it in merged if it.topic_id in leaves]
    alike = [it for it in own if words_of(it.label) & words_of(leaves[it.topic_id])]
    assert len(alike) > len(own) / 2


def test_a_topic_is_retired_under_its_name(reference):
    reference.learn(300)
    leaf = reference.leaves()[0].topic_id
    reference.set_label(topic_id=leaf, label="Old product")
    reference.delete_documents(ids=reference.ids())
    reference.purge_collection()
    *_, last = (it for it in reference.events() if it.topic_id == leaf)
    assert (last.kind, last.label, last.named) == (v1.EVENT_KIND_RETIRED, "Old product", True)


@pytest.mark.parametrize("preset", ["stream", "paper"])
def test_labels_of_events_do_not_depend_on_batches_or_restarts(
    tmp_path, open_node, monkeypatch, preset
):
    documents = [*planted_documents(200), *tickets(200)]
    whole = open_node(str(tmp_path / "whole.db"))
    whole.create(preset=preset, retain_documents=300).learn(documents)
    monkeypatch.setattr(replica, "_SLICE_ALONE", 3)
    node = open_node(str(tmp_path / "pieces.db")).create(preset=preset, retain_documents=300)
    for start in range(0, 400, 40):
        node.learn(documents[start : start + 40], batch=13)
        node.close() if start % 120 else node.crash()
        node = open_node(node.url)
    assert labels_then(node.events(themes=True)) == labels_then(whole.events(themes=True))


def test_a_purge_takes_a_deleted_documents_words_out_of_old_labels(start):
    node, follower = start(address="writer:1"), start(address="follower:1")
    node.learn([{"id": "secret", "text": "xyzzyplugh"}, *planted_documents(150)])
    node.delete_documents(ids=["secret"])
    before = node.events(themes=True)
    assert "xyzzyplugh" in before[0].label
    revision = node.purge_collection().revision
    assert b"xyzzyplugh" not in stored_bytes(node.url)
    after = node.events(themes=True)
    assert [it for it in before if "xyzzyplugh" not in it.label] == [
        it for it, old in zip(after, before, strict=True) if "xyzzyplugh" not in old.label
    ]
    assert not any("xyzzyplugh" in it.label for it in after)
    follower.stats(min_revision=revision)
    assert follower.events(themes=True) == after
    assert node.purge_collection().revision == revision


def test_an_events_label_has_real_words_and_not_stems(reference):
    reference.create(stem=True).learn([{"id": "a", "text": "deliveries"}])
    assert {it.label for it in reference.events(themes=True)} == {"deliveries"}


def test_an_events_label_does_not_take_a_stop_word_for_a_stem(reference):
    texts = ["stuck on planes"] * 6 + ["my add-ons"]
    reference.create(stem=True, ignore_passages=False)
    reference.learn([{"id": str(n), "text": it} for n, it in enumerate(texts)])
    assert "stuck on planes" in {it.label for it in reference.events()}


SUBJECTS = {
    "exchange rate": "euro dollars abroad holiday conversion markup",
    "Bank of England": "governor inflation minutes committee forecast gilts",
    "card not working": "terminal shop chip contactless till reader",
    "top up": "wallet balance voucher credit prepaid limit",
}


def tickets(count, seed=0, subjects=SUBJECTS):
    """Each has its subject's phrase, among other words of that subject in any order."""
    draw = random.Random(seed)
    for number in range(count):
        phrase = draw.choice(list(subjects))
        before, *after = draw.sample(subjects[phrase].split(), 3)
        text = f"{before.title()} and the {phrase}, {' or '.join(after)}?"
        yield {"id": f"{seed}-{number}", "text": text}


def labels_by_phrase(node, documents):
    """The label of the leaf of one document with each phrase."""
    ids = {
        phrase: next(it["id"] for it in documents if phrase in it["text"]) for phrase in SUBJECTS
    }
    return {
        key: node.get_documents(ids=[it]).documents[0].path[-1].label for key, it in ids.items()
    }


@pytest.mark.parametrize("stem", [False, True])
def test_a_label_has_a_phrase_as_the_documents_write_it(reference, stem):
    documents = list(tickets(400))
    reference.create(stem=stem, depth=2, max_leaves=4).learn(documents)
    for phrase, label in labels_by_phrase(reference, documents).items():
        assert phrase in label.split(", ")
    assert any(phrase in it.label for it in reference.events() for phrase in SUBJECTS)


def test_with_no_excerpts_a_phrase_lacks_only_its_stop_words_and_capitals(reference):
    documents = list(tickets(400))
    reference.create(excerpt_length=0, depth=2, max_leaves=4).learn(documents)
    labels = labels_by_phrase(reference, documents)
    assert labels["exchange rate"] == "exchange rate"
    assert labels["Bank of England"] == "bank england"


def test_a_branchs_label_has_a_term_for_each_of_its_leaves(reference):
    subjects = {phrase: SUBJECTS[phrase] for phrase in ("exchange rate", "Bank of England")}
    documents = [{**it, "text": it["text"] + " Money."} for it in tickets(300, subjects=subjects)]
    reference.create(max_leaves=2).learn(documents)
    branches = [it for it in reference.get_tree().topics if it.level == 1]
    assert all(any(phrase in it.label for it in branches) for phrase in subjects)


def test_a_label_has_no_two_forms_of_one_word(reference):
    texts = "charged charges fees", "fee charging currencies", "currency charge fee"
    reference.create(max_leaves=2).learn([{"id": str(n), "text": texts[n % 3]} for n in range(30)])
    for subject in *reference.get_tree().topics[1:], *reference.list_themes().themes:
        starts = [word[:3] for word in re.findall(r"\w+", subject.label)]
        assert len(starts) == len(set(starts))


def test_a_signature_and_a_users_stop_word_stay_out_of_labels(reference):
    signature = "\n\nExample Pensions. The value of investments can fall as well as rise."
    documents = [
        {**it, "text": it["text"].replace("exchange rate", "exchange acme rate") + signature}
        for it in tickets(400)
    ]
    reference.create(stop_words=["acme"]).learn(documents)
    labels = " ".join(it.label for it in reference.get_tree().topics).lower()
    assert "exchange, rate" in labels
    assert not words_of(labels) & {"acme", "example", "pensions", "value", "investments", "fall"}


def test_a_title_yields_to_a_name_steers_nothing_and_outlasts_a_restart(tmp_path, open_node):
    node = open_node(str(tmp_path / "titles.db"))
    node.learn(300)
    leaf, digest = node.leaves()[0], node.stats().digest

    def shown():
        topic = node.get_topic(topic_id=leaf.topic_id).topic
        return topic.label, topic.named

    node.set_label(topic_id=leaf.topic_id, label="Late parcels", title=True)
    assert (shown(), node.stats().digest) == (("Late parcels", False), digest)
    node.set_label(topic_id=leaf.topic_id, label="Shipping")
    node.close()
    node = open_node(node.url)
    assert shown() == ("Shipping", True)
    node.set_label(topic_id=leaf.topic_id, label="")
    assert shown() == ("Late parcels", False)
    node.set_label(topic_id=leaf.topic_id, label="", title=True)
    assert shown() == (leaf.label, False)


def test_a_title_stays_with_a_topic_that_is_merged_away(reference):
    reference.learn(600)
    titles = {leaf.topic_id: f"Title {leaf.topic_id}" for leaf in reference.leaves()}
    for topic_id, title in titles.items():
        reference.set_label(topic_id=topic_id, label=title, title=True)
    revision = reference.update_collection(max_leaves=2).revision
    reference.learn(planted_documents(600, seed=1, prefix="squeezed"))
    events = reference.events(revision)
    merged = [it for it in events if it.kind == v1.EVENT_KIND_MERGED and it.topic_id in titles]
    assert merged and all(it.label == titles[it.topic_id] for it in merged)
    assert all(it.label == titles.get(it.topic_id, it.label) for it in reference.leaves())
    with pytest.raises(NotFoundError):
        reference.set_label(topic_id=merged[0].topic_id, label="Too late", title=True)


def test_a_purge_drops_a_title_that_came_from_a_deleted_document(start):
    node = start()
    node.learn([*planted_documents(150), {"id": "secret", "text": "xyzzyplugh"}])
    first, second = (leaf.topic_id for leaf in node.leaves()[:2])
    node.set_label(topic_id=first, label="Complaints by Xyzzyplugh", title=True)
    node.set_label(topic_id=second, label="Other complaints", title=True)
    node.delete_documents(ids=["secret"])
    node.purge_collection()
    assert b"yzzyplugh" not in stored_bytes(node.url)
    assert [it.label for it in node.leaves() if "omplaints" in it.label] == ["Other complaints"]


def leaf_labels(node, texts, **settings):
    node.create(**settings).learn([{"id": str(n), "text": it} for n, it in enumerate(texts)])
    return [it.label for it in node.leaves()]


def test_a_flood_of_notices_is_labelled_by_how_they_start(reference):
    notices = [
        "Disk usage is above the warning threshold on host",
        "The TLS certificate will expire within seven days on host",
    ]
    texts = [f"{notices[n % 2]} web-{n}" for n in range(60)]
    labels = leaf_labels(reference, texts + [it["text"] for it in tickets(40)])
    assert any(it.startswith("disk usage") for it in labels)
    assert any(it.startswith("TLS certificate") for it in labels)


def test_the_products_name_leads_no_label_and_a_footer_is_in_none(reference):
    draw = random.Random(0)
    texts = [f"{'acme ' * (draw.random() < 0.6)}{it['text']} Verified" for it in tickets(400)]
    labels = leaf_labels(reference, texts, ignore_passages=False, depth=2, max_leaves=4)
    assert not any(it.startswith("acme") or "verified" in it.lower() for it in labels)


def test_praise_and_criticism_get_leaves_of_their_own(reference):
    praise, criticism = ["good", "the best", "😍😍", "nice app"], ["not good", "😡😡😡", "bad"]
    texts = [*praise * 15, *criticism * 15, *(it["text"] for it in tickets(100))]
    random.Random(0).shuffle(texts)
    leaf_labels(reference, texts)
    documents = reference.get_documents(ids=list(map(str, range(len(texts))))).documents
    labels = {(it.excerpt, it.path[-1].label) for it in documents}
    assert {label for text, label in labels if text in praise} == {"praise"}
    assert {label for text, label in labels if text in criticism} == {"criticism"}


def label_of_leaf(node, texts):
    """Among tickets of which a third mention Acme."""
    others = [
        it | {"text": it["text"] + " Acme" * (n % 3 == 0)} for n, it in enumerate(tickets(600))
    ]
    own = [{"id": f"own-{n}", "text": it, "teach": ["own"]} for n, it in enumerate(texts)]
    node.create(ignore_passages=False, depth=2).learn([*others, *own])
    [leaf] = [it.topic_id for it in node.get_tree().topics if it.label == "own"]
    node.set_label(topic_id=leaf, label="")
    return node.get_topic(topic_id=leaf).topic.label


@pytest.mark.parametrize(
    ("texts", "label"),
    [
        (["crashes", "crashes", "Acme, so it crashes"], "crashes"),
        (["poor seating", "poor seating", "seating. Terrible", "horrible"], "poor seating"),
        (["sitting on the runway", "sitting", "sitting", "runway"], "sitting on the runway"),
        (["seat belts"] * 3 + ["seat", "belts", "Tuesday"], "seat belts"),
    ],
    ids=["filler", "a second mood", "words that stand together", "an afterthought"],
)
def test_a_label_is_no_list_of_words_that_add_nothing(reference, texts, label):
    assert label_of_leaf(reference, texts * 10) == label


def test_a_leafs_label_leads_with_what_its_siblings_lack(reference):
    """All the documents of both leaves have their parent's words, and only half have their own."""
    draw = random.Random(0)
    own = {"a": "recover restore undelete rescue", "b": "empty purge expunge wipe"}
    documents = [
        {"id": f"{key}{n}", "text": f"Wastebasket. {' and the '.join(draw.sample(it.split(), 2))}"}
        for n in range(60)
        for key, it in own.items()
    ]
    taught = [{**it, "teach": ["Bin", it["id"][0]]} for it in documents]
    reference.learn([*taught, *tickets(1200)])
    leaves = [it for it in reference.get_tree().topics if it.label in own]
    for leaf in leaves:
        reference.set_label(topic_id=leaf.topic_id, label="")
        label = reference.get_topic(topic_id=leaf.topic_id).topic.label
        assert label.split(", ")[0] in own[leaf.label].split()
    assert len(leaves) == 2
