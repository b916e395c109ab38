"""How a label's phrase is read back from excerpts."""

import random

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
        ("login", ["I can't login", "Can't even login", "login fails"], "can't login"),
        ("hold", ["still on hold", "On hold again", "hold it"], "on hold"),
        ("hold", ["still on hold", "hold it"], "hold"),
        ("easy", ["Easy to use", "so easy to use"], "easy to use"),
        ("people follow", ["people i don't follow"], "people I don't follow"),
        ("photos videos", ["photos and videos"], "photos and videos"),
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


def test_a_word_that_only_starts_like_a_stem_is_not_taken_for_it():
    texts = ["the main window", "main menu", "two mails"]
    assert worded(["mail"], texts, STOP_WORDS, stemmed=True, forms={"mails": "mail"}) == "mails"


def test_two_stems_that_start_alike_are_not_taken_for_each_other():
    forms = {"cart": "cart", "card": "card"}
    assert worded(["cart", "card"], ["Cart? Card!"], STOP_WORDS, True, forms) == "cart, card"


def test_a_word_with_digits_between_its_capitals_keeps_them():
    assert worded(["a4b5c"], ["the A4B5C", "an A4B5C"], (), stemmed=False) == "A4B5C"


def test_no_text_makes_it_fail():
    """It runs while an entry is applied, where a fault would stop the collection."""
    draw = random.Random(0)
    pieces = [
        "a",
        "A4B5C",
        "up",
        "Not",
        "İ",
        "ß",
        "ẞ",
        "ǅ",
        "Σ",
        "ς",
        "ﬁ",
        "索",
        "马",
        "ก",
        "7",
        "x y",
    ]
    between = ["", " ", " ", " ", ". ", "-", "'s ", "’", " of ", "…", "\u0301", "\x00"]
    found = 0
    for _ in range(2000):
        words = ["".join(draw.choices(pieces, k=draw.randint(1, 2))) for _ in range(3)]
        cases = draw.choices([str, str.lower, str.upper, str.title], k=2)
        text = "".join(draw.choice(between) + word for word in ["so", *words, *words])
        texts = [draw.choice(cases)(text) for _ in range(draw.randrange(5))]
        asked = [word.lower() for word in words[: draw.randint(1, 3)]]
        found += bool(worded(asked, texts, STOP_WORDS, stemmed=draw.random() < 0.3))
    assert found > 500
