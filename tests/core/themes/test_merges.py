"""What the splits and merges of the preset `paper` do to ids and names."""

import random
from collections import Counter

from tests.core.themes.driving import Driver
from topictree_core import Document, Model, Settings, pack_bag
from topictree_core.results import EventKind


def vague(count):
    """Texts that fit one theme about as well as two, so that themes come and go."""
    chance = random.Random(0)
    return [chance.choices("abcd", k=4) for _ in range(count)]


def test_a_merged_theme_leads_to_another_and_a_named_one_is_never_merged():
    model = Model(Settings(preset="paper", tree=False))
    for text in vague(12):
        model.stage_add(Document(pack_bag(Counter(text))))
    model.run()
    live = {it.theme_id for it in model.themes()}
    named, merges = min(live), 0
    model.name_theme(named, "mine")
    for _ in range(2000):
        model.stage_refine()
    for event in model.run().theme_events:
        if event.kind == EventKind.BORN:
            live.add(event.subject_id)
            continue
        live.remove(event.subject_id)
        if event.kind == EventKind.MERGED:
            assert event.other_id in live - {named}
            merges += 1
    assert merges > 10
    assert named in live == {it.theme_id for it in model.themes()}


def test_a_copy_goes_on_as_the_original_does():
    driver = Driver(preset="paper")
    driver.add(vague(12), [0, 1, 2] * 4)
    for _ in range(200):
        copy = driver.reloaded()
        for one in driver, copy:
            one.refine(3)
        assert copy.themes.digest() == driver.themes.digest()
