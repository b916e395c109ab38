"""What fewer than five documents have stands for no topic, theme or alert."""

import pytest

from tests.engine.harness import refused
from tests.support.text import planted_documents

LETTER = "Zebulon Quixote wants zebulon's marmoset, quixote's marmoset"


def letters(count, text=LETTER, prefix="letter"):
    return [{"id": f"{prefix}-{number}", "text": text} for number in range(count)]


def all_shown(node):
    subjects = [*node.get_tree(word_count=50).topics, *node.list_themes(word_count=50).themes]
    labels = [it.label for it in [*subjects, *node.events(themes=True)]]
    return " | ".join([*labels, *(it.word for one in subjects for it in one.words)]).lower()


@pytest.mark.parametrize("preset", ["stream", "paper"])
def test_a_word_is_shown_only_while_five_documents_have_it(reference, preset):
    node = reference.create(preset=preset, ignore_passages=False)
    node.learn(letters(4) + planted_documents(100))
    assert "zebulon" in all_shown(node)  # Most words of so small a collection are rare.
    node.learn(planted_documents(200, seed=1, prefix="more"))
    assert "zebulon" not in all_shown(node) and "marmoset" not in all_shown(node)
    assert len(node.ids(word="zebulon")) == 4
    node.learn(letters(5))
    assert "zebulon" in all_shown(node)
    node.delete_documents(ids=["letter-0"])
    assert "zebulon" not in all_shown(node)


def test_a_rare_phrase_of_common_words_is_not_shown(reference):
    node = reference.create(ignore_passages=False)
    others = planted_documents(300)
    for number, document in enumerate(others[:20]):
        document["text"] += " rose" if number % 2 else " hill"
    node.learn(others)
    [leaf] = node.create_topics(topics=[{"names": ["Few"]}]).topic_ids

    def label_with(count):
        node.learn(letters(count, "Rose Hill"))
        node.teach(ids=[it["id"] for it in letters(count)], topic_id=leaf)
        node.set_label(topic_id=leaf, label="")
        return node.topics()[leaf].label.lower()

    assert label_with(4) in ("rose", "hill")
    assert "rose hill" not in all_shown(node)
    assert label_with(5) == "rose hill"


def test_a_title_cannot_quote_a_rare_word_of_its_topic(reference):
    documents = planted_documents(300)
    documents[0]["text"] += " zebulon"
    reference.learn(documents)
    [own] = reference.get_documents(ids=["doc-0"]).documents
    other = next(it for it in reference.leaves() if it.topic_id != own.path[-1].topic_id)
    for step in own.path:
        with refused("RARE_WORD", "zebulon"):
            reference.set_label(topic_id=step.topic_id, label="Zebulon's story", title=True)
    reference.set_label(topic_id=other.topic_id, label="Zebulon's story", title=True)
    assert reference.topics()[other.topic_id].label == "Zebulon's story"


def test_an_alert_has_no_rare_word(reference):
    node = reference.create(ignore_passages=False)
    node.learn(1000)
    cursor = node.next_alert().cursor
    node.learn(letters(4, "outage zebulon", "named") + letters(30, "outage"))
    assert node.next_alert(cursor=cursor).alert.words == ["outage"]
