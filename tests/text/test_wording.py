"""How a label's phrase is read back from excerpts."""

import pytest

from topictree.text.english import STOP_WORDS
from topictree.text.wording import worded


@pytest.mark.parametrize(
    ("words", "texts", "expected"),
    [
        ("lost card", ["I lost my card", "Lost my card!", "a lost card"], "lost my card"),
        (
            "lost card",
            ["Lost. Card?", "lost 47 card", "lost Ada's card", "lost … card"],
            "lost, card",
        ),
        ("lost card", ["It starts with something else"], ""),
        (
            "parcel lost driver",
            ["A parcel was lost and the driver left"],
            "parcel was lost, driver",
        ),
        ("working", ["It isn’t working", "still not working", "working?"], "not working"),
        ("top", ["my top-up failed", "Top up", "stop"], "top up"),
        ("interested", ["interested in it", "interested in you"], "interested"),
        (
            "oil prices",
            ["As Oil Prices Rise", "Why Oil Prices Fall: oil prices fell"],
            "oil prices",
        ),
        ("st louis", ["in St. Louis", "ST. LOUIS (AP)", "to St. Louis"], "St. Louis"),
        ("refund", ["Refund me", "Hi. Refund it"], "refund"),
        ("iphone", ["iPhone broke", "my iPhone"], "iPhone"),
        ("java lang", ["at java.lang.Thread"], "java.lang"),
        ("索马 马里", ["在索马里海域"], "索马里"),
        ("izmir", ["İİİ izmir"], "izmir"),
    ],
)
def test_a_phrase_is_written_as_most_texts_have_it(words, texts, expected):
    assert worded(words.split(), texts, STOP_WORDS, stemmed=False) == expected


def test_stems_become_the_words_of_the_phrase():
    texts = ["late deliveries", "two late deliveries", "a late delivery"]
    assert worded(["late", "deliveri"], texts, STOP_WORDS, stemmed=True) == "late deliveries"


def test_a_word_with_digits_between_its_capitals_keeps_them():
    assert worded(["a4b5c"], ["the A4B5C", "an A4B5C"], (), stemmed=False) == "A4B5C"
