"""What a collection ignores and shows, and that it keeps its cut through upgrades."""

import pytest
import Stemmer

from tests.engine.harness import refused, stored_bytes
from topictree import v1
from topictree.engine import settings
from topictree.engine.state.configuration import Configuration
from topictree.text import english, ignoring, segmenting, stemming
from topictree.v1.stored_pb2 import LogEntry

DUTCH = "leveringen beschadigde pakketten betalingen gebruikers"
CHINESE = "北京大学的学生喜欢打印机"


@pytest.fixture
def store_url(sqlite_url):
    return sqlite_url


def learn(node, *texts):
    return node.learn([{"id": text, "text": text} for text in texts])


def known(node, text):
    """How many of the text's words the collection knows, and how many it has."""
    [result] = node.classify(documents=[{"text": text}]).results
    return result.known_word_count, result.word_count


def holders(node, word):
    return len(node.counting(word))


def shown(node):
    topics = node.get_tree(word_count=20).topics
    themes = node.list_themes(word_count=20).themes
    subjects = [*topics, *themes]
    labels = {
        word
        for it in subjects
        for word in it.label.lower().replace(",", "").split()
        if word[0] != "#"
    }
    return labels - {"all"} | {word.word for it in subjects for word in it.words}


def install_stemmer(patch, version, dutch="nl", change=lambda word: word):
    """PyStemmer 2 had only the Dutch algorithm that 3 calls dutch_porter."""

    class Other:
        def __init__(self, name, cache=0):
            self.real = Stemmer.Stemmer({"nl": dutch, "dutch_porter": "gone"}.get(name, name))

        def stemWords(self, words):
            return self.real.stemWords(list(map(change, words)))

    patch.setattr(stemming, "Stemmer", Other)
    patch.setattr(stemming, "installed_version", lambda: version)


@pytest.fixture(autouse=True)
def uncached_fingerprints(monkeypatch):
    monkeypatch.setattr(stemming, "_fingerprint", stemming._fingerprint.__wrapped__)
    monkeypatch.setattr(stemming, "_stems", stemming._stems.__wrapped__)


def as_first_release(patch):
    """Collections are then stored as the first release stored them: with no cut."""
    creation = settings.creation

    def without_cut(given, limits):
        stored = creation(given, limits).create
        stored.ClearField("keep_noise")
        stored.ClearField("keep_numbers")
        return LogEntry(create=stored)

    patch.setattr(settings, "creation", without_cut)
    patch.setattr(Configuration, "unstored_cut", None)


@pytest.fixture(params=["new", "first release"])
def made(request, start, monkeypatch):
    """made(install, texts, **settings) stores a collection while something else is installed."""

    def make(install, texts, **chosen):
        with monkeypatch.context() as patch:
            install(patch)
            if request.param != "new":
                as_first_release(patch)
            node = start().create(**chosen)
            learn(node, *texts)
            node.close()

    return make


def test_a_phrase_is_ignored_whole_and_its_words_stay(node):
    learn(node, "iphone battery swells")
    node.update_collection(add_stop_words=["Sent from my iPhone"])
    learn(node, "Refund late. Sent from my  IPHONE", "iphone screen cracked")
    assert (holders(node, "iphone"), holders(node, "sent")) == (2, 0)


def test_words_can_be_taken_off_the_list_and_put_back(start):
    node = start().create(stop_words=["Acme", "kind regards"])
    learn(node, "acme backup will fail, kind regards")
    updated = node.update_collection(add_keep_words=["ACME", "will", "Kind regards"])
    assert not updated.collection.settings.stop_words
    node.crash()
    node = start()
    learn(node, "acme lost my will, kind regards")
    assert [holders(node, word) for word in ("acme", "will", "kind")] == [1, 1, 1]
    updated = node.update_collection(add_stop_words=["Will"])
    assert updated.collection.settings.keep_words == ["ACME", "Kind regards"]
    assert holders(node, "will") == 0
    with refused("INVALID_SETTINGS", "both a stop word and a word to keep"):
        node.update_collection(add_stop_words=["tax"], add_keep_words=["TAX"])


def test_patterns_and_switches_hold_for_documents_from_then_on(node):
    node.create(ignore_patterns=[r"REF-\w+"])
    learn(node, "REF-abc gives error 403 to @ada")
    node.update_collection(remove_ignore_patterns=[r"REF-\w+"], keep_numbers=True, keep_noise=True)
    learn(node, "REF-abc gives error 403 to @ada again")
    assert [holders(node, word) for word in ("abc", "403", "ada", "error")] == [1, 1, 1, 2]
    assert learn(node, "REF-abc gives error 403 to @ada")[0].status == v1.INGEST_STATUS_UNCHANGED
    with refused("INVALID_SETTINGS", "not valid.*look-around"):
        node.update_collection(add_ignore_patterns=["(?<=a)b"])
    with refused("INVALID_SETTINGS", "is not being ignored"):
        node.update_collection(remove_ignore_patterns=["other"])


def test_a_text_on_which_a_pattern_is_slow_fails_alone(node, monkeypatch):
    monkeypatch.setattr(ignoring, "_SECONDS_PER_BYTE", 0)
    node.create(ignore_patterns=["q*z|q"])
    slow, fine = node.learn([{"id": "1", "text": "q" * 900_000}, {"id": "2", "text": "printer"}])
    assert (slow.error.reason, fine.error.reason) == ("PATTERN_TOO_SLOW", "")


def test_ingest_hints_at_another_language(node, reference):
    texts = ["Der Scanner ist seit gestern nicht mehr mit dem Netz verbunden", "toner is empty"]
    documents = [{"id": str(number), "text": text} for number, text in enumerate(texts * 30)]
    [hint] = node.ingest(documents=documents).warnings
    assert "--language en,de" in hint
    assert not reference.create(language="en,de").ingest(documents=documents).warnings
    within_phrases = {"is", "ist", "seit"}
    counted = {"scanner", "gestern", "netz", "verbunden", "toner", "empty"}
    assert shown(reference) <= counted | within_phrases


@pytest.mark.parametrize(
    ("given", "stems"),
    [
        ({}, True),
        ({"stem": False}, False),
        ({"language": "zh"}, False),
        ({"language": "zh,en"}, True),
    ],
)
def test_a_new_collection_stems_if_it_can(reference, given, stems):
    reference.create(**given).learn([{"id": "a", "text": "the deliveries"}])
    assert reference.get_collection().collection.settings.stem == stems
    assert holders(reference, "delivery") == stems


def test_texts_match_the_tokens_that_a_collection_began_with(reference):
    reference.learn([{"id": "a", "tokens": {"tokens": ["deliveries"]}}])
    assert reference.classify(documents=[{"text": "deliveries"}]).results[0].known_word_count == 1


def test_stems_are_shown_as_the_commonest_words_of_the_live_documents(start, store_url):
    node = start().create(stem=True, excerpt_length=0)
    texts = ["delivery damaged packages", "damaged deliveries packages", "delivery damaging boxes"]
    node.learn([{"id": str(at), "text": text} for at, text in enumerate(texts)])
    assert shown(node) == {"delivery", "damaged", "packages", "boxes"}
    assert holders(node, "delivery") == holders(node, "Deliveries") == 3
    node.delete_documents(ids=["0", "1"])
    assert shown(node) == {"delivery", "damaging", "boxes"}
    assert b"damag|ed" in stored_bytes(store_url)
    node.purge_collection()
    assert b"damag|ed" not in stored_bytes(store_url)
    assert sorted(start().engine._registry.find("default").replica.state.spellings) == [
        b"box|es",
        b"damag|ing",
        b"deliver|y|i",
    ]
    assert shown(start()) == shown(node)


def test_another_stop_list_changes_no_collection(start, reference, monkeypatch):
    node = start().create()
    learn(node, "printer jams")
    file = node.download()
    node.crash()
    monkeypatch.setattr(english, "STOP_WORDS", frozenset(["printer"]))
    reference.upload(file)
    assert known(start(), "the printer jams") == known(reference, "the printer jams") == (2, 2)


def test_installing_icu_changes_no_collection(made, start):
    made(lambda patch: patch.setattr(segmenting, "HAS_ICU", False), [CHINESE], language="zh")
    words_known, words = known(start(), CHINESE)
    assert words_known == words > len(CHINESE)


def test_without_its_icu_a_collection_refuses_only_the_texts_that_need_it(made, start, monkeypatch):
    made(lambda patch: None, [CHINESE])
    monkeypatch.setattr(segmenting, "HAS_ICU", False)
    chinese, latin = learn(start(), "打印机坏了", "café printer")
    assert chinese.error.reason == "TOKENIZER_UNAVAILABLE"
    assert "pip install icu4py" in chinese.error.message
    assert not latin.error.reason


def test_an_icu_that_cuts_one_script_otherwise_serves_for_the_others(start, monkeypatch):
    start().create().close()
    real = segmenting.WordBreaker
    thai_in_one_piece = lambda run, locale: [run] if run[0] < "\u0e80" else real(run, locale)  # noqa: E731
    monkeypatch.setattr(segmenting, "WordBreaker", thai_in_one_piece)
    thai, chinese = learn(start(), "ฉันทำงานที่โรงเรียน", CHINESE)
    assert "cuts it otherwise: run pip install icu4py==" in thai.error.message
    assert not chinese.error.reason


def test_a_newer_stemmer_goes_on_with_the_algorithm_that_it_replaced(made, start):
    older = lambda patch: install_stemmer(patch, "2.2.0.3", dutch="dutch_porter")  # noqa: E731
    made(older, [DUTCH], language="nl", stem=True)
    assert known(start(), DUTCH) == (5, 5)


def test_a_stemmer_that_cannot_give_the_same_stems_is_refused(made, start, monkeypatch):
    made(lambda patch: None, [DUTCH], language="nl", stem=True)
    install_stemmer(monkeypatch, "2.2.0.3", dutch="dutch_porter")
    node = start()
    with refused("TOKENIZER_UNAVAILABLE", "PyStemmer.*install.*new collection"):
        learn(node, "nieuwe klachten")
    node.update_collection(max_leaves=7)
    assert node.ids() == [DUTCH]


def test_another_stemmer_is_tried_on_the_collections_own_words(start, monkeypatch):
    node = start().create(stem=True)
    learn(node, "damaged packages")
    node.close()
    install_stemmer(monkeypatch, "9", change=lambda word: word.replace("zebras", "zebrass"))
    node = start()
    assert known(node, "damaged packages") == (2, 2)
    node.close()
    install_stemmer(monkeypatch, "9", change=lambda word: word.replace("damaged", "damagedd"))
    with refused("TOKENIZER_UNAVAILABLE", "9 gives other stems to 1 of them"):
        known(start(), "damaged packages")


def test_a_collection_of_the_first_release_keeps_its_words_and_is_pinned(start, monkeypatch):
    text = "@ada cuenta <Delete> XXXX at a.B.c(B.java:1) buenos tardes amigo"
    with monkeypatch.context() as patch:
        as_first_release(patch)
        node = start().create(language="es", stop_words=["tardes amigo"])
        node.close()
    node = start()
    node.update_collection(granularity=2)
    assert known(node, text) == (0, 6)  # ada xxxx at java tardes amigo
    learn(node, text)
    assert node.listed()[0].excerpt == text.replace("<Delete> ", "")
    node.update_collection(add_stop_words=["ada java"])
    node.crash()
    monkeypatch.setattr(segmenting, "HAS_ICU", False)
    node = start()
    assert known(node, "ada java tardes amigo") == (2, 2)
    assert learn(node, CHINESE)[0].error.reason == "TOKENIZER_UNAVAILABLE"
