"""What the present rules add: verdicts, emoji, other languages, and HTML that was escaped."""

import zlib

import pytest

from topictree.text import Tokenizer
from topictree.text.cut import SECOND_RULES, new_cut
from topictree_core import unpack_bag

GERMAN = "Mein Paket ist nicht angekommen"
ESCAPED = "&lt;div class=&quot;quote&quot;&gt;Charged&amp;nbsp;twice&lt;/div&gt;"


def words(text, *arguments, **options):
    return " ".join(unpack_bag(Tokenizer(*arguments, **options).bags([text])[0]))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *((it, "praise") for it in ["good", "The best!", "very good 👍🏽", "😍😍", "not bad", "❤️"]),
        *((it, "criticism") for it in ["not good", "😡😡😡", "I don't like it", "worst app 👍"]),
        ("good but boring", "good boring"),
        ("nice, but not for me", "nice"),
        ("good battery 👍", "good battery"),
        ("crashes at login 😡", "crashes login"),
        ("🍕🍕🚗", "🍕 🚗"),
        ("does not work", "work"),
        ("ok thanks", ""),
    ],
)
def test_a_text_that_only_praises_or_blames_is_one_word(text, expected):
    assert words(text) == expected


def test_a_user_can_keep_the_words_of_verdicts_or_stop_them():
    assert words("bad app", keep_words=["app"]) == "bad app"
    assert words("great", stop_words=["praise"]) == ""
    assert (words("gut 👍", "de"), words("👍", "de"), words("👍", "none")) == ("gut", "praise", "")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (GERMAN, "paket angekommen"),
        ("Je ne peux pas me connecter et le code ne marche pas", "connecter code marche"),
        ("Я не могу войти, что мне делать", "войти делать"),
        (
            "Nie mogę wysłać wiadomości, bo jest to zablokowane",
            "mogę wysłać wiadomości zablokowane",
        ),
        (
            "It is the parcel that I was to have had. Ich habe es nicht, und das ist ein Problem",
            "parcel problem",
        ),
        (f"{'It is a parcel. ' * 30} Je ne suis pas avec le colis", "parcel colis"),
        ("The man who was in the war is to die in the hat", "man war die hat"),
        ("die cast model of a war plane", "die cast model war plane"),
        ("Los Angeles to Las Vegas", "los angeles las vegas"),
    ],
)
def test_a_text_that_is_plainly_in_another_language_loses_its_function_words(text, expected):
    assert words(text) == expected


def test_a_text_gets_the_same_words_in_any_batch():
    texts = [GERMAN, "die cast model", "😡", "", "good", "🍕"] * 3
    tokenizer = Tokenizer(stem=True)
    alone = [tokenizer.count([text], outlined=True) for text in texts]
    together = tokenizer.count(texts, outlined=True)
    assert [[part[0] for part in it] for it in alone] == list(
        map(list, zip(*together, strict=True))
    )


def test_kept_words_stay_in_another_language_too():
    assert words(GERMAN, keep_words=["nicht"]) == "paket nicht angekommen"


def test_one_warning_names_every_language():
    texts = [GERMAN, "Le colis n'est pas arrivé chez moi", "Il pacco non è ancora arrivato"] * 9
    (hint,) = Tokenizer().hints(texts)
    assert "--language en,de,fr,it " in hint


def test_html_that_was_escaped_as_a_whole_is_markup_and_a_quoted_tag_is_not():
    assert words(ESCAPED) == "charged twice"
    assert Tokenizer().excerpt(ESCAPED, 50) == "Charged twice"
    assert words("<p>Centre a &lt;div&gt;&lt;/div&gt;</p>") == "centre div"


def test_a_collection_of_the_second_rules_keeps_its_words():
    cut = new_cut("en", stem=False)
    cut.rules, cut.other_languages, cut.verdicts = SECOND_RULES, b"", b""
    assert words(GERMAN, cut=cut) == GERMAN.lower()
    assert words("nice 😍", cut=cut) == "nice"
    assert words(ESCAPED, cut=cut) == "div class quote charged&nbsp twice"


@pytest.mark.parametrize("lists", [b"junk", zlib.compress(b"a b\n" * 65), zlib.compress(b"\xff")])
def test_a_damaged_list_is_refused(lists):
    cut = new_cut("en", stem=False)
    cut.other_languages = lists
    with pytest.raises(ValueError, match="damaged"):
        Tokenizer(cut=cut)
