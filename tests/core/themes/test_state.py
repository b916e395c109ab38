"""The state is a function of the operations alone, and loading trusts nothing."""

import random

import numpy as np
import pytest

from benchmarks.shared.planted_themes import planted_stream
from tests.core.themes.driving import SOURCES, Driver
from topictree_core.learner import MAX_IDS_PER_OPERATION
from topictree_core.results import EventKind
from topictree_core.sections import Section

PRESETS = pytest.mark.parametrize("preset", ["stream", "paper"])


def script(seed, length=250):
    """Operations that name documents by order of arrival, since slots depend on batching."""
    chance = random.Random(seed)
    alive, operations = [], []
    for number, document in enumerate(planted_stream(length, seed)):
        words = [*document, f"rare{number}"] if number % 9 else document[: number % 2]
        operations.append(("add", number, words, chance.randint(0, SOURCES)))
        alive.append(number)
        if chance.random() < 0.3:
            operations.append(("delete", alive.pop(chance.randrange(len(alive)))))
        if chance.random() < 0.05:
            operations.append(("refine",))
        if chance.random() < 0.03:
            operations.append(("remove", document[:5]))
    return operations


def play(operations, preset, batch, reload_every=None):
    driver, slots = Driver(preset=preset), {}
    for at, (kind, *arguments) in enumerate(operations, 1):
        if kind == "add":
            slots[arguments[0]] = driver.stage(*arguments[1:])
        elif kind == "delete":
            driver.runner.stage_delete(slots.pop(arguments[0]))
        elif kind == "refine":
            driver.runner.stage_refine()
        else:
            driver.runner.run()
            driver.runner.remove_words(arguments[0])
        if at % batch == 0:
            driver.runner.run()
        if reload_every and at % reload_every == 0:
            driver.runner.run()
            digest, driver = driver.themes.digest(), driver.reloaded()
            assert driver.themes.digest() == digest, "the recount differs from the running counts"
    driver.runner.run()
    return driver, list(slots.values())


@PRESETS
@pytest.mark.parametrize("seed", range(3))
def test_batches_and_reloads_change_nothing(preset, seed):
    operations, questions = script(seed), planted_stream(5, 99)
    results = []
    for batch, reload_every in (1, None), (1000, None), (7, 11):
        driver, slots = play(operations, preset, batch, reload_every)
        themes = driver.themes
        results.append(
            (themes.digest(), themes.themes(1), themes.locate(slots), driver.classify(questions, 2))
        )
    assert results[0] == results[1] == results[2]


@PRESETS
def test_events_account_for_every_id(preset):
    driver, slots = play(script(5), preset, 1)
    shown, given = set(), []
    for event in driver.themes.take_events():
        if event.kind == EventKind.BORN:
            shown.add(event.subject_id)
            given.append(event.subject_id)
        else:
            shown.remove(event.subject_id)
    assert given == list(range(1, driver.themes.next_id))
    assert shown == {theme.theme_id for theme in driver.themes.themes()}
    driver.delete(slots)
    assert driver.themes.themes() == []
    assert driver.reloaded().themes.digest() == driver.themes.digest()


def test_a_document_with_hundreds_of_tables():
    driver = Driver(preset="paper", theme_alpha=1000, theme_gamma=1000)
    (slot,) = driver.add([[f"w{number % 900}" for number in range(2000)]])
    assert len(driver.state()[0][slot][0]) > 256
    assert driver.themes.next_id - 1 <= MAX_IDS_PER_OPERATION
    copy = driver.reloaded()
    for each in driver, copy:
        each.refine()
    assert copy.themes.digest() == driver.themes.digest()


def test_the_longest_document():
    driver = Driver()
    slots = driver.add([["same"] * 65535, [f"w{number}" for number in range(65535)]])
    first, second = driver.themes.locate(slots)
    assert first[0].theme_id != second[0].theme_id
    assert driver.reloaded().themes.digest() == driver.themes.digest()


def as_array(value):
    return np.frombuffer(value, np.uint8) if isinstance(value, bytes) else np.array(value)


def with_a_bit_flipped(value, chance):
    array = as_array(value)
    data = bytearray(array.tobytes())
    data[chance.randrange(len(data))] ^= 1 << chance.randrange(8)
    if isinstance(value, bytes):
        return bytes(data)
    damaged = np.frombuffer(data, array.dtype)
    return damaged if array.ndim else damaged.item()


@PRESETS
def test_damaged_sections_are_refused_or_make_a_working_model(preset):
    driver, slots = play(script(1, 20), preset, 1)
    sections, first = driver.sections(), len(list(driver.corpus.save()))
    chance, refused = random.Random(0), 0
    for _ in range(400):
        at = chance.randrange(first, len(sections))
        name, fields = sections[at]
        field = chance.choice([key for key, value in fields.items() if as_array(value).size])
        damaged = Section(name, {**fields, field: with_a_bit_flipped(fields[field], chance)})
        try:
            loaded = Driver([*sections[:at], damaged, *sections[at + 1 :]], preset=preset)
        except (ValueError, OverflowError):
            refused += 1
            continue
        loaded.refine()
        loaded.delete(slots)
        assert loaded.themes.themes() == []
    assert 200 < refused < 400
