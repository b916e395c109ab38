import random

from topictree_core import Strings


def test_the_table_agrees_with_a_dictionary_through_puts_removals_and_a_reload():
    generator, table, keys = random.Random(0), Strings(), {}
    for step in range(20_000):
        slot = generator.randrange(3000)
        if generator.random() < 0.4:
            table.remove(slot)
            assert table.find(keys.pop(slot, b"never put")) == -1
        else:
            keys[slot] = b"%d" % step * generator.randint(1, 4) + b"/%d" % step
            table.put(slot, keys[slot])
    copy = Strings()
    copy.load(0, table.dump(0, 3000))
    for strings in table, copy:
        assert len(strings) == len(keys)
        assert all(strings.find(key) == slot for slot, key in keys.items())
        assert [strings.get(slot) for slot in range(3000)] == [
            keys.get(n, b"") for n in range(3000)
        ]
