"""What leads a label."""

import pytest

from topictree_core import labels
from topictree_core.results import Term


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        ([("worst app", 50), ("app", 40), ("crashes", 20)], "crashes, worst app, app"),
        ([("love", 100), ("tuesday", 8)], "love, tuesday"),
        ([("trash folder", 50), ("empty", 40)], "trash folder, empty"),
    ],
)
def test_a_bare_mood_gives_way_to_a_subject_that_is_not_much_rarer(terms, expected):
    found = [Term(tuple(text.split()), [], holders) for text, holders in terms]
    assert labels.text_of(found, labels.plainly) == expected
