"""What the themes find in a stream with planted themes, and how they answer."""

from collections import Counter

import numpy as np
import pytest

from benchmarks.shared.planted_themes import planted_stream
from tests.core.themes.driving import Driver

STREAM = planted_stream(3000, 0)


def planted(driver, theme_id):
    return driver.themes.words(theme_id, 1)[0].word.partition("w")[0]


def pure(theme, length=40):
    return [f"{theme}w{number % 20}" for number in range(length)]


@pytest.fixture(scope="module")
def learned():
    driver = Driver()
    driver.add(STREAM)
    return driver


@pytest.mark.parametrize("seed", range(3))
def test_twelve_planted_themes_are_found(seed):
    driver = Driver(seed=seed)
    driver.add(planted_stream(3000, seed))
    large = [theme.theme_id for theme in driver.themes.themes() if theme.share > 0.01]
    assert 11 <= len(large) <= 13
    assert len({planted(driver, theme_id) for theme_id in large}) >= 11


def test_shares_are_those_of_the_words(learned):
    slots = list(range(0, 3000, 10))
    documents = [STREAM[slot] for slot in slots]
    names = {theme.theme_id: planted(learned, theme.theme_id) for theme in learned.themes.themes()}
    for answers in learned.themes.locate(slots), learned.classify(documents):
        overlaps = []
        for document, shares in zip(documents, answers, strict=True):
            sizes = [share for _, share in shares]
            assert sizes == sorted(sizes, reverse=True)
            assert sum(sizes) == pytest.approx(1)
            true = Counter(word.partition("w")[0] for word in document)
            overlaps.append(sum(min(s, true[names[id]] / len(document)) for id, s in shares))
        assert np.mean(overlaps) > 0.85


def test_columns_repeat_the_lists(learned):
    slots = np.array([5, 2999, 5, 0])
    listed = [(row, *it) for row, its in enumerate(learned.themes.locate(slots)) for it in its]
    assert list(zip(*learned.themes.shares(slots), strict=True)) == listed


def test_classifying_changes_nothing_and_ignores_the_batch(learned):
    digest, documents = learned.themes.digest(), [*STREAM[:20], ["unknown"], []]
    together = learned.classify(documents)
    assert together == [learned.classify([document])[0] for document in documents]
    assert together[-2:] == [[], []]
    assert learned.themes.digest() == digest


def test_typical_documents_are_mostly_their_theme(learned):
    theme_id = learned.themes.themes()[0].theme_id
    typical = learned.themes.locate(learned.themes.typical(theme_id, 5))
    assert [(it[0].theme_id, it[0].share > 0.9) for it in typical] == [(theme_id, True)] * 5


def test_missing_things_raise_key_errors(learned):
    for slot in -1, 3000:
        with pytest.raises(KeyError):
            learned.themes.locate([slot])
    for theme_id in 0, learned.themes.next_id:
        with pytest.raises(KeyError):
            learned.themes.typical(theme_id, 1)


def test_a_new_subject_gets_a_theme_of_its_own(learned):
    driver = learned.reloaded()
    slots = driver.add([pure("fresh")] * 40)
    (top, *_) = driver.themes.locate(slots)[-1]
    assert top.theme_id >= learned.themes.next_id
    assert planted(driver, top.theme_id) == "fresh"


def test_a_named_theme_lasts_until_its_last_word():
    driver = Driver()
    slots = driver.add([pure("old", 20)] * 3)
    theme_id = driver.themes.themes()[0].theme_id
    driver.themes.set_name(theme_id, "mine")
    driver.add(STREAM[:1500])
    assert driver.reloaded().themes.name(theme_id) == "mine"
    driver.delete(range(len(slots) + 1500))
    with pytest.raises(KeyError):
        driver.themes.name(theme_id)
    driver.add([pure("next")])
    assert driver.themes.name(driver.themes.themes()[0].theme_id) == ""


def test_function_words_are_not_shown():
    driver = Driver()
    driver.add([document + ["the"] * (len(document) // 5) for document in STREAM[:1000]])
    firsts = [driver.themes.words(theme.theme_id, 3) for theme in driver.themes.themes()]
    assert sum("the" in [it.word for it in words] for words in firsts) <= 1


def test_sources_share_themes_in_their_own_proportions():
    driver = Driver(themes_by_source=True)
    subjects = [("x", 1)] * 4 + [("y", 1), ("x", 2)] + [("y", 2)] * 4
    driver.add([pure(it) for it, _ in subjects] * 20, [source for _, source in subjects] * 20)
    first, second = driver.themes.themes(1), driver.themes.themes(2)
    assert [planted(driver, theme.theme_id) for theme in first[:2]] == ["x", "y"]
    assert [theme.theme_id for theme in second[:2]] == [first[1].theme_id, first[0].theme_id]
    assert first[0].share == pytest.approx(0.8, abs=0.05)
