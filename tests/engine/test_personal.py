"""Personal data is masked before the log, and in what was stored without masking."""

import pytest

from tests.engine.harness import stored_bytes
from tests.support.text import planted_documents

IBAN = "GB82WEST12345698765432"
PERSONAL = [IBAN, "4111 1111 1111 1111", "ann@mail.example", "900123", "hunter2"]
TEXT = "Voucher refused: {}, card {}, write to {} or ring 07700 {}, password: {}".format(*PERSONAL)
MASKED = (
    "Voucher refused: [IBAN], card [CARD], write to [EMAIL] or ring [PHONE], password: [SECRET]"
)


@pytest.fixture
def store_url(sqlite_url):
    return sqlite_url


def complaints(count):
    return [{"id": f"complaint-{number}", "text": TEXT} for number in range(count)]


def leaked(data):
    data = data if isinstance(data, bytes) else str(data).encode()
    return [it for it in PERSONAL if it.lower().encode() in data.lower()]


def answers(node):
    return [
        *(node.get_tree(word_count=50), node.list_themes(word_count=50), node.list_passages()),
        *(node.listed(), node.events(themes=True)),
    ]


@pytest.mark.parametrize("settings", [{}, {"stem": True, "keep_numbers": True, "keep_noise": True}])
def test_nothing_personal_reaches_the_store(node, settings):
    filler = planted_documents(1, length=200)[0]["text"]
    node.create(**settings).learn(
        [
            {"id": "short", "text": TEXT},
            {"id": "long", "text": f"{filler[:250]} {TEXT} {filler} {TEXT}"},
            {"id": "tokens", "tokens": {"tokens": ["voucher", IBAN, "ann@mail.example"]}},
        ]
    )
    node.create_topics(topics=[{"names": ["Vouchers"], "examples": [TEXT]}])
    stored = stored_bytes(node.url)
    assert b"voucher" in stored and not leaked(stored)
    assert node.listed()[0].excerpt == MASKED


def test_a_question_is_read_as_its_document_was(node):
    node.learn([*planted_documents(100), *complaints(1)])
    raw, masked = node.classify(documents=[{"text": TEXT}, {"text": MASKED}], mixture=True).results
    assert raw.word_count == raw.known_word_count == node.listed()[-1].word_count
    assert raw.paths == masked.paths and not leaked(raw)


@pytest.mark.parametrize("ignore_passages", [False, True])
def test_what_was_stored_unmasked_is_masked_when_shown_and_is_not_doubled(node, ignore_passages):
    documents = planted_documents(60)
    for document in documents[:40]:
        document["text"] = f"{TEXT} {document['text']}"
    node.create(keep_personal=True, ignore_passages=ignore_passages).learn(documents)
    assert IBAN in leaked(answers(node))
    node.update_collection(keep_personal=False)
    assert set(leaked(answers(node))) <= {"hunter2"}  # As a bare word, nothing gives it away.
    assert not leaked([it.excerpt for it in node.listed()])
    before = node.stats()
    node.learn(documents)
    assert (node.stats().revision, node.digest()) == (before.revision, before.digest)


def test_ids_sources_and_metadata_are_the_callers_keys(node):
    address = "ann@mail.example"
    node.learn([{"id": address, "text": TEXT, "source": address, "metadata": {"from": address}}])
    [found] = node.listed(metadata={"from": address})
    assert (found.id, found.source, found.excerpt) == (address, address, MASKED)


def test_an_alert_quotes_masked_examples_or_none(node):
    node.learn(1000)
    cursor = node.next_alert().cursor
    node.learn(complaints(30))
    alert = node.next_alert(cursor=cursor).alert
    assert alert.examples and not leaked(alert)
    bare = node.next_alert(cursor=cursor, example_count=0).alert
    assert bare.words == alert.words and not bare.examples
