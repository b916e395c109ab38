import unicodedata

import pytest

from topictree.text import Tokenizer, excerpt, segmenting
from topictree_core import MAX_TOKENS, count_tokens, unpack_bag


def counts(text, *arguments, **options):
    return unpack_bag(Tokenizer(*arguments, **options).bags([text])[0])


def words(text, *arguments, **options):
    return " ".join(counts(text, *arguments, **options))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("H264, C++ and C#; GPT-4 (401k) in Qt.", "h264 c++ c# gpt-4 401k qt"),
        ("AT&T sells 802.11n X-ray gear", "at&t sells 802.11n x-ray gear"),
        ("well-funded mod_rewrite node.js/react", "funded mod rewrite node js react"),
        ("1984 3.14 1,000 12:30 21st 50% x", ""),
        ("open https://a.example/b?c=d&e=f or www.example.org/page", "open"),
        ("read example.com/pricing today", "read today"),
        ("mail <ada.byron+news@lists.example.org>, quickly", "mail quickly"),
        ('<div class="big"><b>bold</b>face&nbsp;caf&eacute;</div><br/>', "bold face café"),
        ("<style>p {color: red}</style><script>if (a<b) run()</script><!-- note -->body", "body"),
        ("when speed<limit and cost>budget", "speed limit cost budget"),
        ("Ada's dogs' don't won’t we'll they'd've O'Brien", "ada dogs o'brien"),
        ("l'eau d’Évian", "eau évian"),
        ("\x1b[32mpassed\x1b[0m", "passed"),
        ("computer research interest system", "computer research interest system"),
        ("Hi, thanks! I really think it would be okay", ""),
        ("", ""),
        ("key " + "f0" * 40, "key"),
        ("half \ud83d emoji 🙂", "half emoji"),
    ],
)
def test_what_counts_as_a_word(text, expected):
    assert words(text) == expected


@pytest.mark.parametrize(
    ("spellings", "word"),
    [
        (["Café", "CAFÉ", unicodedata.normalize("NFD", "café")], "café"),
        (["İstanbul", "istanbul"], "istanbul"),
        (["Straße", "STRASSE"], "strasse"),
        (["ΛΌΓΟΣ", "ΛΟΓΟΣ", "λόγος"], "λογος"),
        (["Москва", "МОСКВА"], "москва"),
        (["ｗｉｆｉ", "wiﬁ", "wi\u00adfi", "WiFi™"], "wifi"),
        (["हिन्दी"], "हिन्दी"),
        (["서울"], "서울"),
    ],
)
def test_spellings_of_one_word_are_counted_together(spellings, word):
    assert counts(" ".join(spellings)) == {word: len(spellings)}


def test_the_language_picks_the_stop_list():
    assert words("der Drucker and the Papier", "de") == "drucker and the papier"
    assert words("der Drucker and the Papier", "none") == "der drucker and the papier"
    with pytest.raises(ValueError, match=r"'klingon'; use one of .*\bde\b"):
        Tokenizer("klingon")


def test_own_stop_words_match_in_any_case():
    assert words("Acme printer ACME", stop_words=["aCme "]) == "printer"


def test_stemming_joins_forms_and_stops_all_forms_of_an_own_stop_word():
    tokenizer = Tokenizer(stop_words=["printers"], stem=True)
    assert unpack_bag(tokenizer.bags(["printer jams jammed printers"])[0]) == {"jam": 2}
    assert tokenizer.stored_forms(["Printers"]) == ["Printers", "printer", "printers"]


def test_stemming_that_cannot_be_had_says_why():
    with pytest.raises(ValueError, match="no stemmer for the language 'zh'"):
        Tokenizer("zh", stem=True)


def test_a_callers_words_are_kept_as_spelled_less_stop_words():
    tokenizer = Tokenizer(stop_words=["acme"])
    bag = tokenizer.bag_of_counts({"New York": 1, "The": 1, "42": 2, "": 1, " ": 1, "ACME": 1})
    assert unpack_bag(bag) == {"New York": 1, "42": 2}
    assert unpack_bag(tokenizer.bag_of_counts({"the": 9, "tax": 3, "unused": 0})) == {"tax": 3}
    with pytest.raises(ValueError, match="bytes"):
        tokenizer.bag_of_counts({"x" * 256: 1})


def test_a_very_long_text_gives_its_first_words():
    assert counts("tax " * MAX_TOKENS + "late") == {"tax": MAX_TOKENS}
    unique = " ".join(f"w{number}" for number in range(2 * MAX_TOKENS))
    assert count_tokens(Tokenizer().bags([unique])[0]) == MAX_TOKENS


def test_unspaced_scripts_are_cut_into_words():
    assert {"北京", "大学", "iphone"} <= set(counts("我在北京的大学买了iPhone", "zh"))
    assert {"東京", "コンピューター"} <= set(counts("東京でコンピューターを買いました", "ja"))
    assert {"ทำงาน", "โรงเรียน"} <= set(counts("ฉันทำงานที่โรงเรียน", "th"))
    assert "北京" in counts("见https://example.org/a北京")
    assert Tokenizer().segmenter.hint("北京") == ""


def test_without_icu_they_are_cut_into_pairs_with_a_hint(monkeypatch):
    monkeypatch.setattr(segmenting, "HAS_ICU", False)
    assert words("北京大学，猫") == "北京 京大 大学 北 京 大 学 猫"
    assert 'pip install ".[icu]"' in Tokenizer().segmenter.hint("北京大学")
    assert Tokenizer().segmenter.hint("café") == ""


@pytest.mark.parametrize(
    "unit",
    [
        "a",
        "<",
        "<a ",
        "<a b=",
        "<script>",
        "<!--",
        "&",
        "a@",
        "a.",
        "a:",
        "a'",
        "\u0301\u0323",
        "北",
    ],
)
def test_repetitive_input_takes_linear_time(unit):
    # At this size a quadratic pass would run for hours, into the suite's time limit.
    text = unit * (400_000 // len(unit))
    assert count_tokens(Tokenizer().bags([f"tax {text}"])[0]) >= 1


@pytest.mark.parametrize(
    ("text", "length", "expected"),
    [
        ("<p>Paper\n\n  jam</p>", 20, "Paper jam"),
        ("The printer jams daily", 18, "The printer jams…"),
        ("北京大学的学生", 5, "北京大学…"),
        (" " * 500 + "late start", 10, "late start"),
        ("bell\x07", 10, "bell\ufffd"),
        ("private", 0, ""),
    ],
)
def test_excerpt(text, length, expected):
    assert excerpt(text, length) == expected
