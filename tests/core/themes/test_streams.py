"""The themes of streams that are hard for them: short texts, copies and floods."""

import random
from collections import Counter

import pytest

from benchmarks.shared.planted_themes import planted_stream
from tests.core.themes.driving import Driver


def titles(count, seed):
    """Five words each, most of them rare and about nothing. Gives the subjects too."""
    chance = random.Random(seed)
    subjects = [chance.randrange(15) for _ in range(count)]
    texts = [
        [f"s{subject}w{int(30 ** chance.random())}" for _ in range(2)]
        + [f"any{int(20_000 ** chance.random())}" for _ in range(3)]
        for subject in subjects
    ]
    return texts, subjects


def main_themes(driver, slots):
    return [shares[0].theme_id if shares else 0 for shares in driver.themes.locate(slots)]


def first_words(driver, theme_id):
    return {it.word for it in driver.themes.words(theme_id, 10)}


@pytest.mark.parametrize("seed", range(2))
def test_short_texts_get_the_theme_of_their_subject(seed):
    texts, subjects = titles(4000, seed)
    driver = Driver(seed=seed)
    found = main_themes(driver, driver.add(texts))
    commonest = Counter()
    for (theme_id, _), count in Counter(zip(found, subjects, strict=True)).items():
        commonest[theme_id] = max(commonest[theme_id], count)
    assert commonest.total() > 0.6 * len(texts)


@pytest.mark.parametrize("text", ["thanks", "a b c", "a a a b c d e f g h i j k"])
def test_identical_texts_have_one_theme_and_one_typical_document(text):
    driver = Driver()
    driver.add([text.split()] * 3000)
    (theme,) = driver.themes.themes()
    assert len(driver.themes.typical(theme.theme_id, 5)) == 1


def test_a_flood_gets_its_own_theme_and_leaves_the_name_where_it_was():
    driver, chance = Driver(), random.Random(0)
    driver.add(planted_stream(1000, 0))
    old = {it.theme_id: first_words(driver, it.theme_id) for it in driver.themes.themes()}
    named = next(theme_id for theme_id, words in old.items() if "t3w0" in words)
    driver.themes.set_name(named, "mine")
    # The rarer words of that theme, so that the flood's first texts are sure to join it.
    template = [f"t3w{number}" for number in range(45, 60)]
    flood = driver.add([chance.sample(template, 7) for _ in range(1000)])
    assert sum(it in old for it in main_themes(driver, flood)) < 50
    assert len(first_words(driver, named) & old[named]) >= 8
    assert driver.themes.name(named) == "mine"
    assert driver.reloaded().themes.digest() == driver.themes.digest()


def creeping(count, chance, final_share):
    """Among four steady subjects, texts that slowly lose the words of the first for others."""

    def text(number):
        subject = chance.randrange(4)
        changed = final_share * number / count if subject == 0 else 0
        return [
            f"{'new' if chance.random() < changed else f's{subject}'}w{int(40 ** chance.random())}"
            for _ in range(10)
        ]

    return list(map(text, range(count)))


def named_after_a_steady_start(seed):
    driver, chance = Driver(seed=seed), random.Random(seed)
    driver.add(creeping(1000, chance, 0))
    ids = [it.theme_id for it in driver.themes.themes()]
    named = next(theme_id for theme_id in ids if "s0w1" in first_words(driver, theme_id))
    driver.themes.set_name(named, "mine")
    return driver, named, chance


@pytest.mark.parametrize("seed", range(3))
def test_a_named_theme_keeps_its_meaning_under_a_slow_change(seed):
    driver, named, chance = named_after_a_steady_start(seed)
    words = first_words(driver, named)
    driver.add(creeping(12_000, chance, 1))
    assert len(first_words(driver, named) & words) >= 8
    assert any("neww1" in first_words(driver, it.theme_id) for it in driver.themes.themes())
    assert driver.reloaded().themes.digest() == driver.themes.digest()


def test_a_named_theme_that_does_not_change_stays_whole():
    driver, named, chance = named_after_a_steady_start(0)
    texts = creeping(6000, chance, 0)
    found = zip(main_themes(driver, driver.add(texts)), texts, strict=True)
    own = [theme_id for theme_id, text in found if text[0].startswith("s0")]
    assert own.count(named) > 0.98 * len(own)


def test_typical_documents_are_neither_tables_nor_copies():
    driver = Driver()
    driver.add(planted_stream(1000, 0))
    (table,) = driver.add([["t3w59"] * 40 + ["t3w58"] * 40])
    copies = driver.add([[f"t3w{number}" for number in range(40)]] * 3)
    typical = driver.themes.typical(main_themes(driver, copies)[0], 5)
    assert len(typical) == 5
    assert table not in typical
    assert len(set(typical) & set(copies)) == 1
