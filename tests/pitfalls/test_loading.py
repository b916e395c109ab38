from collections import Counter

from tests.core.streams import reloaded
from tests.support.text import planted
from topictree_core import Document, Model, Settings, pack_bag


def test_loading_does_not_grow_faster_than_the_data():
    """Its time belongs to the benchmarks. Here: it reads in proportion, and samples nothing."""
    sizes = []
    for count in 20, 200, 2000:
        model = Model(Settings())
        for item in planted(count):
            model.stage_add(Document(pack_bag(Counter(item.text.split()))))
        model.run()
        tables = [it.fields["items"] for it in model.save() if "items" in it.fields]
        sizes.append(sum(map(len, tables)))
        loaded = reloaded(model)
        assert loaded.digest() == model.digest()
        assert sum(loaded.seconds.values()) == 0 < sum(model.seconds.values())
    assert sizes[2] < 11 * sizes[1] < 121 * sizes[0]
