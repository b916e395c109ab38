"""A document's several paths, the sentences that went to each, and lists by any of them."""

import random
from itertools import permutations

import pytest

from tests.engine.harness import refused, topic_ids
from tests.engine.mail import FRAMES, framed, messages
from tests.engine.steering import documents
from tests.support.text import SUBJECTS, planted_documents
from topictree import v1
from topictree.engine import FrozenModel
from topictree.engine.queries import listing

SKY, BREAD, TENNIS = (f"{' '.join(SUBJECTS[it])}." for it in ("astronomy", "baking", "tennis"))


@pytest.fixture
def node(reference):
    """No store makes a difference to these."""
    return reference


def classified(node, text, **fields):
    return node.classify(documents=[{"text": text, **fields}], mixture=True).results[0]


def stored(node, text, **fields):
    node.learn([{"id": "it", "text": text, **fields}])
    return node.get_documents(ids=["it"], mixture=True).documents[0]


def ends(placed):
    return {it.topic_id for it in placed.mixture}


def leaves(node, *texts):
    return {classified(node, text).path[-1].topic_id for text in texts}


def quoted(result, text):
    return {it.topic_id: [text[at.start : at.end] for at in it.spans] for it in result.mixture}


@pytest.mark.parametrize(
    "settings", [{}, {"depth": 2}, {"stem": True}, {"preset": "paper"}, {"variable_depth": True}]
)
def test_each_matter_gets_its_path_and_its_sentences(node, settings):
    node.create(**settings).learn(600)
    digest = node.digest()
    for texts in [SKY], *permutations([SKY, BREAD], 2), *permutations([SKY, BREAD, TENNIS]):
        result = classified(node, text := " 🙂 " + "\n\n".join(texts))
        spans = {leaves(node, it).pop(): [it] for it in texts}
        spans[leaves(node, texts[0]).pop()] = [f"🙂 {texts[0]}"]
        assert quoted(result, text) == spans
        assert [it.share for it in result.mixture] == pytest.approx([1 / len(texts)] * len(texts))
        assert topic_ids(result) in [it.topic_ids for it in result.mixture]
        assert all(it.label == node.topics()[it.topic_id].label for it in result.mixture)
    assert node.digest() == digest
    assert [it.share for it in stored(node, f"{BREAD} {SKY}").mixture] == [0.5, 0.5]


def test_a_document_about_one_thing_has_its_usual_path_alone(node):
    node.learn(600)
    assert not any(it.mixture for it in node.listed())
    for document in node.listed(mixture=True):
        assert [(it.topic_ids, it.share) for it in document.mixture] == [(topic_ids(document), 1)]


def test_there_are_at_most_three_paths_and_the_largest_is_first(node):
    node.learn(600)
    every = [" ".join(words[: 5 + number]) for number, words in enumerate(SUBJECTS.values())]
    shares = [it.share for it in classified(node, ". ".join(every)).mixture]
    assert 1 < len(shares) <= 3
    assert shares == sorted(shares, reverse=True)
    assert sum(shares) == pytest.approx(1)


def test_a_second_matter_is_found_beyond_the_words_that_the_tree_counts(node):
    draw, letters = random.Random(0), "bcdfghjklmnpqrstvw"
    pools = [[f"{it}{a}{b}" for a in letters for b in letters] for it in ("ax", "ox")]
    node.learn(
        [{"id": str(n), "text": " ".join(draw.sample(pools[n % 2], 40))} for n in range(300)]
    )
    text = " ".join(pools[0] + pools[1][:100])
    for result in classified(node, text), stored(node, text):
        assert [it.share for it in result.mixture] == pytest.approx([324 / 424, 100 / 424])


@pytest.mark.parametrize("texts", [(SKY, BREAD), (BREAD, SKY)])
def test_a_stored_documents_own_words_do_not_speak_for_its_leaf(node, texts):
    node.learn(280)  # A larger collection would leave so strange a text unsorted.
    unique = " ".join(f"zz{a}{b}" for a in "bcdfg" for b in "bcdfghjk")
    first, second = (it.split() for it in texts)
    result = stored(node, " ".join([*first, *second[:4], unique, *second[4:]]))
    shares = {it.topic_id: it.share for it in result.mixture}
    assert [shares[leaves(node, it).pop()] * 60 for it in texts] == pytest.approx([10, 50])


def test_with_no_known_word_it_is_at_the_root(node):
    node.create()
    for _ in range(2):
        for result in classified(node, "xylophone"), classified(node, ""), stored(node, "the"):
            assert [(it.topic_ids, it.share, it.spans) for it in result.mixture] == [([1], 1, [])]
        node.learn(100)


def test_tokens_have_no_spans_and_a_bad_document_fails_alone(node):
    node.learn(600)
    sent = [
        {"text": SKY, "vector": [1]},
        {"tokens": {"tokens": SUBJECTS["tennis"] + SUBJECTS["baking"]}},
    ]
    bad, tokens, text = node.classify(documents=[*sent, {"text": SKY}], mixture=True).results
    assert bad.error.reason
    assert quoted(tokens, "") == {leaf: [] for leaf in leaves(node, TENNIS, BREAD)}
    assert list(quoted(text, SKY).values()) == [[SKY]]


@pytest.mark.parametrize("frame", ["signature", "header", "quoted reply", "russian", "chinese"])
def test_a_repeated_passage_goes_to_no_path(node, frame):
    frame = FRAMES[frame].replace("this", "this comet").replace("Your", "Your comet")
    node.learn(framed(messages(600, length=30), frame))
    [sent] = framed([{"id": "", "text": f"{SKY} {BREAD}"}], frame)
    found = quoted(classified(node, sent["text"]), sent["text"])
    assert sorted(it.strip("。") for spans in found.values() for it in spans) == sorted(
        [SKY, BREAD]
    )


@pytest.mark.parametrize(
    "form",
    ["<p>{}</p>|<div>{}</div>", "- {}|\n|- {}", "{}, said Dr J. Doe?| |{}", "{}\nwrapped.| |{}"],
)
def test_where_a_sentence_ends(node, form):
    node.learn(600)
    first, *gap, second = form.format(SKY[:-1], BREAD[:-1]).split("|")
    result = classified(node, text := "".join([first, *gap, second]))
    assert sorted(quoted(result, text).values()) == sorted([[first], [second]])
    assert not any("<" in span.excerpt for it in result.mixture for span in it.spans)


def test_chinese_sentences(node):
    subjects = [
        it.split() for it in ("足球 比赛 球员 教练 冠军 联赛", "股票 银行 利率 基金 投资 市场")
    ]
    draw = random.Random(0).choices
    node.create(language="zh")
    node.learn([{"id": str(n), "text": "，".join(draw(subjects[n % 2], k=8))} for n in range(280)])
    sentences = [f"{'，'.join(words)}。" for words in subjects]
    text = "".join(sentences)
    assert quoted(classified(node, text), text) == {
        leaves(node, it).pop(): [it] for it in sentences
    }


def test_a_taught_document_keeps_its_topic_and_no_hidden_topic_is_given(node):
    node.learn(documents(300, ["subject"]))
    node.create_topics(topics=[{"names": ["empty"]}])
    taught = stored(node, SKY, teach=["baking"])
    assert [it.topic_ids for it in taught.mixture] == [topic_ids(taught)]
    taught = stored(node, f"{BREAD} {SKY} {SKY}", teach=["baking"])
    shown = node.topics()
    assert {shown[it.topic_ids[1]].label for it in taught.mixture} == {"baking", "astronomy"}
    for text in "today report", f"{TENNIS} today report people week":
        assert ends(classified(node, text)) <= shown.keys()


def test_under_taught_only_no_further_path_leaves_the_taught_topics(node):
    node.learn(documents(200, ["subject"], subjects=["astronomy", "baking"]))
    node.learn(documents(200, subjects=["tennis"], prefix="untaught"))
    for taught_only, count in (False, 2), (True, 1):
        node.update_collection(taught_only=taught_only)
        assert len(classified(node, f"{SKY} {TENNIS}").mixture) == count


def test_vectors_choose_the_usual_path_and_words_the_further_ones(node):
    def vector(text):
        return [sum(word in text for word in words) + 0.1 for words in SUBJECTS.values()]

    node.learn([it | {"vector": vector(it["text"])} for it in planted_documents(600)])
    sky, bread = (classified(node, it, vector=vector(it)).path[-1].topic_id for it in (SKY, BREAD))
    assert ends(classified(node, "", vector=vector(SKY))) == {sky}
    assert ends(classified(node, "comet", vector=vector(BREAD))) == {bread}
    assert ends(stored(node, f"{SKY} {BREAD}", vector=vector(SKY + BREAD))) == {sky, bread}


def test_documents_are_listed_by_any_path_within_a_budget(node, monkeypatch):
    node.learn(600)
    mixed = stored(node, f"{SKY} {BREAD}")
    [further] = [it for it in mixed.mixture if it.topic_id != mixed.path[-1].topic_id]
    for topic_id in further.topic_ids[1:]:
        assert node.ids(topic_id=topic_id, mixture=True) == [*node.ids(topic_id=topic_id), "it"]
    wanted = {"topic_id": further.topic_id, "mixture": True}
    assert node.ids(word="comet yeast", **wanted) == ["it"]
    whole = node.ids(**wanted)
    monkeypatch.setattr(listing, "_MIXTURE_BUDGET", 1)
    page = node.list_documents(count=True, page_size=1000, **wanted)
    assert page.count_is_partial
    assert len(page.documents) < len(whole)
    assert node.ids(**wanted) == whole


def test_a_frozen_model_and_the_feed_give_the_same(node, tmp_path):
    node.learn(600)
    document = stored(node, text := f"{SKY} {BREAD}")
    assert node.list_changes(after_revision=600, mixture=True).documents[-1] == document
    (file := tmp_path / "frozen").write_bytes(node.download())
    request = v1.ClassifyRequest(documents=[{"text": text}], mixture=True)
    assert FrozenModel(file).classify(request).results[0] == classified(node, text)


def test_it_needs_the_tree(node):
    node.create(tree=False).learn(10)
    for ask in classified, stored:
        with refused("MODEL_OFF"):
            ask(node, SKY)
