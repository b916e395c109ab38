"""The compiled writer of answers gives the messages that protobuf itself would build."""

from array import array
from itertools import accumulate

import pytest

from topictree import v1
from topictree.engine import paths, wire
from topictree.v1.stored_pb2 import StoredOutcome
from topictree_core.results import Answers, Step, ThemeShare

LABELS = {1: ("", False), 300: ("é" * 20_000, True), 2**32 - 1: ("cards", False)}
PATH = [Step(1, 1.0), Step(300, 0.75), Step(2**32 - 1, 0.25)]
THEMES = [ThemeShare(7, 0.625), ThemeShare(70_000, 0.0)]


def placed(steps):
    path = [
        v1.Step(topic_id=it, probability=probability, label=LABELS[it][0], named=LABELS[it][1])
        for it, probability in PATH[:steps]
    ]
    return {"path": path, "themes": [v1.ThemeShare(**it._asdict()) for it in THEMES]}


def answers(*arrivals):
    ids, values = zip(*(pair for pairs in arrivals for pair in pairs), strict=True)
    columns = array("i", accumulate(map(len, arrivals))), array("q", ids), array("d", values)
    return Answers(*map(bytes, columns))


def outcome():
    counts, themes = bytes(array("H", [2, 0])), b"".join(wire.packed_shares(answers(THEMES, []), 2))
    arrivals = wire.packed_paths(answers([*PATH, (0, 0.5)]), [200], 4)[0]
    arrivals += wire.packed_paths(None, [0], 4)[0]
    return StoredOutcome(
        statuses=b"\1\2", depth=4, arrivals=arrivals, theme_counts=counts, themes=themes
    )


@pytest.mark.parametrize(("min_probability", "steps"), [(0, 3), (0.75, 2), (2, 1)])
def test_every_field_is_written_as_protobuf_has_it(min_probability, steps):
    refused = v1.IngestResult(id="bad", status=v1.INGEST_STATUS_REFUSED)
    written = wire.ingest_results(
        ["ü" * 100, "bad", "b"],
        outcome(),
        {1: refused.SerializeToString()},
        LABELS,
        min_probability,
    )
    assert v1.IngestResponse.FromString(written).results[:] == [
        v1.IngestResult(id="ü" * 100, status=1, novelty=0.5, word_count=200, **placed(steps)),
        refused,
        v1.IngestResult(id="b", status=2),
    ]
    for kind in v1.StoredDocument, v1.Classification:
        paths.fill(result := kind(id="a"), PATH, THEMES, LABELS, min_probability)
        assert result == kind(id="a", **placed(steps))


@pytest.mark.parametrize("field", ["statuses", "arrivals", "theme_counts", "themes"])
def test_an_outcome_that_is_cut_short_is_refused(field):
    damaged = outcome()
    setattr(damaged, field, getattr(damaged, field)[:-1])
    with pytest.raises(ValueError, match="outcome"):
        wire.ingest_results(["a", "b"], damaged, {}, LABELS, 0)
