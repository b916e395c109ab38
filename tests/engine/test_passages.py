"""Which repeated passages are left out of documents, and which are their message."""

import random

import pytest

from tests.engine.mail import (
    FRAMES,
    SIGNATURE,
    framed,
    messages,
    signed,
    with_vectors,
    word_counts,
    wordings,
)
from topictree import v1
from topictree.engine import FrozenModel

ERROR = "The ledger checksum did not match while the replica was being mounted"
FILLERS = "now", "then", "here", "still", "again", "also", "just", "even"


@pytest.fixture
def node(reference):
    """No store makes a difference to these."""
    return reference


def texts(lines, prefix="extra"):
    return [{"id": f"{prefix}-{number}", "text": text} for number, text in enumerate(lines)]


def mixed(*streams):
    documents = [it for stream in streams for it in stream]
    return random.Random(0).sample(documents, len(documents))


def having(node, word):
    return len(node.counting(word))


@pytest.mark.parametrize("share", [1, 3])
@pytest.mark.parametrize("name", FRAMES)
def test_a_frame_is_left_out_even_of_the_first_documents(node, name, share):
    node.learn(framed(messages(150), FRAMES[name], *["{text}"] * (share - 1)))
    assert word_counts(node) == [10] * 150
    assert wordings(node)


@pytest.mark.parametrize("ignore", [True, False])
def test_400_signed_tickets_get_no_topics_of_signatures(node, ignore):
    frames = [FRAMES[name] for name in ("signature", "changing name", "same line")]
    node.create(ignore_passages=ignore).learn(framed(messages(400), *frames, "{text}"))
    shown = {it.word for topic in node.topics().values() for it in topic.words}
    of_messages = {word for it in messages(400) for word in it["text"].split()}
    assert len(node.leaves()) > 2
    assert (shown <= of_messages) == ignore
    assert len(wordings(node)) == 3 * ignore


def test_stems_are_left_out_too(node):
    node.create(stem=True).learn(signed(100))
    assert word_counts(node) == [10] * 100
    assert "Fleet Manager, Example Removals" in " ".join(wordings(node))


def test_a_word_of_the_signature_still_counts_in_a_message(node):
    node.learn([*signed(60), *texts(["Our fleet manager resigned" + SIGNATURE])])
    assert node.counting("fleet") == ["extra-0"]
    assert word_counts(node)[-1] == 3


def test_a_text_that_is_nothing_but_a_passage_keeps_its_words(node):
    reply = "Thank you for contacting the service centre, where an agent will answer shortly."
    node.learn(framed(messages(120), "{text}\n\n> " + reply, FRAMES["signature"]))
    assert word_counts(node) == [10] * 120
    node.learn(texts([reply, reply + SIGNATURE, SIGNATURE]))
    assert node.counting("centre") == ["extra-0", "extra-1"]
    assert node.counting("fleet") == ["extra-2"]


def test_a_question_that_many_ask_in_the_same_words_keeps_them(node):
    questions = texts(["How do I change the address that my parcels go to?", "Parcels lost"] * 30)
    node.learn(framed(mixed(messages(150), questions), FRAMES["signature"], "{text}"))
    assert (having(node, "parcels"), having(node, "fleet")) == (60, 0)


def learn_reports(node, *frames):
    reports = framed(messages(80, prefix="report", seed=1), *frames)
    node.learn(framed(mixed(messages(320), reports), FRAMES["signature"], "{text}", seed=1))


def test_an_error_that_many_paste_founds_a_topic(node):
    learn_reports(
        node, ERROR, "{name} here. " + ERROR, ERROR + " (case {number})", "Help! " + ERROR
    )
    sizes = {it.topic_id: it.document_count for it in node.leaves()}
    uses = node.search_word(word="checksum").topics
    assert sum(it.document_count for it in uses if it.document_count > sizes[it.topic_id] / 2) > 60
    assert having(node, "fleet") == 0


@pytest.mark.parametrize(
    "frames",
    [
        ["{text}: " + ERROR],
        ["{half} " + ERROR + " {rest}"],
        [ERROR + " {text}", "{text} " + ERROR, "{half} " + ERROR + " {rest}"],
        ["{text}\n\nMount failed. " + ERROR],
    ],
    ids=["introduced", "in the middle", "anywhere", "names a fault"],
)
def test_an_error_is_kept_even_among_words_on_other_subjects(node, frames):
    learn_reports(node, *frames)
    assert (having(node, "checksum"), having(node, "fleet")) == (80, 0)


def test_an_error_at_the_end_is_kept_if_its_reports_are_about_one_thing(node):
    reports = framed(messages(60, prefix="report", subjects=("brewing",)), "{text} " + ERROR)
    others = messages(240, subjects=("astronomy", "genetics", "football", "tennis"))
    node.learn(mixed(others, reports))
    assert having(node, "checksum") == 60


def test_the_end_of_a_sentence_that_many_write_is_their_subject(node):
    starts = "Is there any way for me", "Why do you have", "What am I to do", "How long is it"
    questions = [f"{it} {word} to verify my identity?" for it in starts for word in FILLERS]
    node.learn(mixed(messages(200), texts(questions)))
    assert (having(node, "identity"), wordings(node)) == (len(questions), [])


def test_an_error_with_labels_in_it_is_no_form(node):
    learn_reports(node, "{half}\nBuild failed at goal:\n{rest}\nin the ledger project:\n{text}")
    assert (having(node, "ledger"), having(node, "fleet")) == (80, 0)


def test_words_come_back_when_a_passage_turns_out_to_be_a_subject(node):
    frame = "{text}\n" + ERROR
    node.learn(mixed(messages(60), framed(messages(8, prefix="early", seed=2), frame)))
    assert (having(node, "checksum"), len(wordings(node))) == (0, 1)
    node.learn(texts(f"{one} {other} {ERROR}" for one in FILLERS for other in FILLERS))
    node.learn(messages(60, prefix="later", seed=3))
    assert (having(node, "checksum"), wordings(node)) == (8 + len(FILLERS) ** 2, [])
    assert all("checksum" in it.excerpt for it in node.listed(word="checksum"))


@pytest.mark.parametrize("preset", ["stream", "paper"])
def test_a_user_can_say_that_a_passage_is_a_mistake(start, preset):
    node = start().create(preset=preset)
    node.learn([*signed(90), *texts(["It is so" + SIGNATURE])])
    if preset == "stream":
        node.teach(ids=node.ids()[:20], topic_id=node.leaves()[0].topic_id)
    count = sum("Fleet" in it["text"] for it in signed(90)) + 1
    node.update_collection(add_keep_passages=["fleet manager"])
    assert (having(node, "fleet"), having(node, "library")) == (count, 0)
    node.learn(framed(messages(30, prefix="later"), FRAMES["signature"]))
    assert (having(node, "fleet"), len(wordings(node))) == (count + 30, 1)
    digest = node.digest()
    node.close()
    assert start().digest() == digest  # Loading counts everything anew.


def test_a_line_that_is_left_alone_is_no_title_in_the_first_documents_either(node):
    node.learn(framed(messages(30), FRAMES["signature"]))
    with node.engine._registry.find("default").replica.reading() as state:
        assert {state.model.document(slot).title_length for slot in range(30)} == {0}


GREETING = (
    "Welcome to our shop. You are chatting with an assistant, and what you write may be recorded."
    " We are open on weekdays from eight until six, and on Saturdays until one. We are busier than"
    " usual, so a few minutes may pass before a colleague joins you. Leave this window open, and we"
    " will play a sound when somebody is there. Never share a password here. Our privacy notice,"
    " which you can read at any time, says how long we keep each conversation and who may see it."
    " You can ask for a copy when we have finished, and we will send it to the address on your"
    " account. Now tell us in a sentence or two what brings you here today.\n{text}"
)


def test_an_encoder_reads_what_is_left_behind_a_greeting_whatever_the_batches(
    node, open_node, tmp_path
):
    plain, other = messages(24), open_node(str(tmp_path / "other.db"))
    node.create(embed="sentence").learn(framed(plain, GREETING))
    other.create(embed="sentence").learn(framed(plain, GREETING), batch=3)
    assert node.digest() == other.digest()
    assert [it.excerpt for it in node.listed()] == [f"… {it['text']}" for it in plain]
    for document in plain[0], plain[-1]:
        answers = [
            node.find_similar(document=it) for it in (document, *framed([document], GREETING))
        ]
        assert answers[0] == answers[1] and answers[0].results[0].document.id == document["id"]
        assert answers[0].results[0].similarity > 0.99


def test_the_names_of_products_before_a_colon_are_kept(node):
    node.learn(framed(messages(100), "S3A: {text}", "H264: {text}", "{text}"))
    assert wordings(node) == []


def test_a_flood_from_one_template_keeps_its_words(node):
    template = "Parcel {number} for {name} could not be delivered because nobody was at the address"
    node.learn([*messages(50), *framed(messages(100, prefix="flood"), template)])
    assert (having(node, "delivered"), wordings(node)) == (100, [])


def test_excerpts_show_the_message_and_mark_what_is_left_out(node):
    preamble = "Please fill in every part of this form, and attach nothing. " * 4
    node.learn(framed(messages(40), preamble + "\nYour message: {text}\nUrgency: normal"))
    node.learn(texts([preamble + "\nYour message: (Café) isn't open till 9!\nUrgency: normal"]))
    excerpts = [it.excerpt for it in node.listed()]
    assert excerpts[-2:] == [f"… {messages(40)[-1]['text']} …", "… (Café) isn't open till 9! …"]
    assert not any("form" in it.split() for it in excerpts)


def test_a_passage_is_quoted_without_what_changes_even_from_a_long_text(node):
    node.learn(framed(messages(40, length=200), FRAMES["same line"]))
    [passage] = node.list_passages().passages
    assert passage.text == (
        "Sent by … from the Example Library help desk, under reference … Our reading room is"
        " open on weekdays"
    )
    assert passage.recent_count == 40


def test_classify_and_similar_treat_a_text_as_ingest_does(node, tmp_path):
    node.learn(signed(150))
    [plain] = messages(1, seed=4, prefix="new")
    [question] = framed([plain], FRAMES["signature"])
    answers = node.classify(documents=[question, plain]).results
    assert answers[0] == answers[1]
    (tmp_path / "saved").write_bytes(node.download())
    frozen = FrozenModel(tmp_path / "saved").classify(v1.ClassifyRequest(documents=[question]))
    assert frozen.results[0] == answers[1]
    assert node.find_similar(document=question) == node.find_similar(document=plain)
    assert node.learn([question])[0].word_count == answers[0].word_count == 10


def test_it_can_be_switched_off_and_on(node):
    node.learn(signed(60))
    node.update_collection(ignore_passages=False)
    node.learn(framed(messages(20, prefix="off"), FRAMES["signature"]))
    assert (having(node, "fleet"), wordings(node)) == (20, [])
    node.update_collection(ignore_passages=True)
    node.learn(framed(messages(20, prefix="on", seed=1), FRAMES["signature"]))
    assert (having(node, "fleet"), len(wordings(node))) == (20, 1)


@pytest.mark.parametrize("ignore", [True, False])
def test_a_passage_is_taken_out_of_vectors_too(node, ignore):
    node.create(dimensions=32, ignore_passages=ignore)
    node.learn(with_vectors(framed(messages(200), "{text}" + 3 * SIGNATURE, "{text}")))
    [plain] = messages(1, seed=4, prefix="new")
    questions = with_vectors([plain, *framed([plain], "{text}" + 3 * SIGNATURE)])
    node.learn([{**questions[1], "id": "signed"}])
    [best] = node.find_similar(document=questions[0], count=1).results
    assert (best.document.id == "signed" and best.similarity > 0.9) == ignore


def test_and_out_of_the_vectors_of_the_first_documents_that_had_it(node):
    documents = with_vectors(framed(messages(12), "{text}" + 3 * SIGNATURE))
    node.create(dimensions=32).learn(documents)
    signature = {"vector": with_vectors([{"text": SIGNATURE}])[0]["vector"]}
    assert all(it.similarity < 0.5 for it in node.find_similar(document=signature).results)
