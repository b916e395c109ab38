"""A topic's line: a typical title or sentence that names no one, or its title's summary."""

import pytest

from tests.engine.harness import stored_bytes
from tests.engine.test_labels import tickets
from topictree.errors import InvalidArgumentError

PLAIN = "The parcel is late and the courier never came."


def line_for(node, texts, **settings):
    documents = [{"id": f"own-{n}", "text": it} for n, it in enumerate(texts)]
    node.create(ignore_passages=False, depth=2, max_leaves=5, **settings)
    node.learn([*tickets(200), *documents])
    leaf = node.get_documents(ids=["own-0"]).documents[0].path[-1].topic_id
    line = node.get_topic(topic_id=leaf).topic.line
    assert line == next(it.line for it in node.get_tree(lines=True).topics if it.topic_id == leaf)
    assert not any(it.line for it in node.get_tree().topics)
    return line


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (f"Hi team, @ada {PLAIN.lower()} Sort it out.", PLAIN),
        (f"Parcel is late, no courier\n{PLAIN}", "Parcel is late, no courier"),
        ("@ada's parcel is late and never came.", "Parcel is late and never came."),
        ("The parcel is late and never came !!!😡😡", "The parcel is late and never came!"),
        (f"Parcel is late since 20240101\n{PLAIN}", "Parcel is late…"),
    ],
    ids=["sentence", "title", "possessive", "flourishes", "reference"],
)
def test_a_line_is_a_title_or_a_sentence_without_its_addressee(reference, text, line):
    assert line_for(reference, [text] * 30) == line


@pytest.mark.parametrize(
    "who", ["Zo{letter}x", "zo{letter}{other}x", "@name", "4711{n}", "+44 7700 900123", "ignored"]
)
def test_a_line_names_no_one(reference, who):
    """Each text would be a line but for that. Each name is in five texts, or else in one."""
    names = [who.format(n=n, letter=chr(97 + n % 12), other=chr(97 + n // 12)) for n in range(60)]
    texts = [f"The parcel is late and the courier {it} never came." for it in names]
    assert line_for(reference, texts, stop_words=["ignored"]) == ""


def test_there_is_no_line_where_no_text_is_kept(reference):
    assert line_for(reference, [PLAIN] * 30, text_length=0) == ""


def test_a_summary_is_kept_masked_and_purged_with_its_title(tmp_path, open_node):
    node = open_node(str(tmp_path / "summary.db"))
    node.learn([*tickets(100), {"id": "secret", "text": "xyzzyplugh"}])
    leaf = node.leaves()[0].topic_id
    node.set_label(topic_id=leaf, label="Late", title=True, summary="Xyzzyplugh, a@example.org")
    for wrong in {"label": "A name"}, {"label": "Late", "title": True, "summary": "x" * 301}:
        with pytest.raises(InvalidArgumentError, match="summary"):
            node.set_label(**{"topic_id": leaf, "summary": "Why"} | wrong)
    node.close()
    node = open_node(node.url)
    assert node.get_topic(topic_id=leaf).topic.line == "Xyzzyplugh, [EMAIL]"
    node.delete_documents(ids=["secret"])
    node.purge_collection()
    assert b"yzzyplugh" not in stored_bytes(node.url)
