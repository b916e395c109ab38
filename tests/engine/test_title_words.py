"""The models are told which of a text's words are its title's, whichever way it reaches them."""

import pytest

from tests.engine.mail import framed, messages
from topictree.text import Tokenizer
from topictree_core import unpack_bag


def title_of(bag, length):
    return " ".join(list(unpack_bag(bag))[:length])


def titles(node):
    node.stats()
    state = node.engine._registry.find("default").replica.state
    documents = (state.model.document(state.documents.find(it.encode())) for it in node.ids())
    return sorted(title_of(it.bag, it.title_length) for it in documents)


@pytest.mark.parametrize("stem", [False, True])
@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("The printer, the printer jam\nPaper jam", "printer jam"),
        ("Printer jam\r\n\r\nPaper", "printer jam"),
        ("Printer jam\n<p>Paper</p><p>Toner</p>", "printer jam"),
        ("<h1>Printer jam</h1><p>Paper</p>", "printer jam"),
        ("Printer kind\nregards paper\ntoner", "printer"),
        ("Printer".ljust(199, ".") + "\nPaper", "printer"),
        ("Printer".ljust(200, ".") + "\nPaper", ""),
        ("Printer jam", ""),
        ("Printer jam\n<p> </p>\n", ""),
        ("https://example.com\nPrinter jam\nPaper", ""),
    ],
)
def test_a_title_is_a_short_first_line_that_more_follows(text, title, stem):
    tokenizer = Tokenizer(stop_words=["kind regards"], stem=stem)
    counted = tokenizer.count([tokenizer.clean(text)])
    assert title_of(counted.bags[0], counted.title_lengths[0]) == title


def test_titles_outlast_new_stop_words_a_replay_and_a_snapshot(start):
    node = start().create()
    node.learn(
        [
            {"id": "a", "text": "Acme printer printer jam\nPaper for Acme"},
            {"id": "b", "tokens": {"tokens": ["toner", "\n", "paper"]}},
        ]
    )
    node.update_collection(add_stop_words=["acme", "paper"])
    for end in "crash", "close", "close":
        assert titles(node) == ["", "printer jam"]
        getattr(node, end)()
        node = start()


def test_a_passage_leaves_the_titles_of_earlier_and_later_documents(reference):
    frame = "Message through the Example Library contact form: {half}\n{rest}"
    documents = messages(150)
    reference.create(stem=False).learn(framed(documents, frame))
    expected = (" ".join(dict.fromkeys(it["text"].split()[:5])) for it in documents)
    assert titles(reference) == sorted(expected)
