"""Tables of each library go in as their rows would, extra columns and all."""

import subprocess
import sys
from datetime import UTC, datetime

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from tests.client.corpus import BREAD, SKY

NOON = datetime(2024, 3, 1, 12, tzinfo=UTC)
ROWS = [
    {"id": 1, "text": SKY, "counts": None, "time": NOON, "metadata": {"a": "x", "b": None}},
    {"id": 2, "text": None, "counts": {"yeast": 2, "rye": None}, "time": None, "metadata": None},
    {"id": 3, "text": None, "counts": {"yeast": None, "rye": 1}, "time": None, "metadata": None},
]


def statuses(results):
    return {result.status for result in results}


def test_a_table_of_any_library_is_its_rows(client):
    assert statuses(client.ingest(ROWS)) == {"added"}
    arrow = pa.Table.from_pylist([row | {"extra": 0.5} for row in ROWS])
    polars = pl.from_arrow(arrow)
    for table in arrow, arrow.to_batches()[0], polars, polars.lazy():
        assert [result.status for result in client.ingest(table)] == ["unchanged"] * 3


def test_a_column_of_any_library_is_its_values(client):
    client.create_collection()
    for values in [SKY, None], [SKY.split(), []]:
        for column in pl.Series(values), pa.chunked_array([values]), pa.array(values):
            assert [one.word_count for one in client.classify(column)] == [10, 0]


def test_a_table_with_no_text_is_told_its_columns(client):
    [result] = client.ingest(pl.DataFrame({"id": [1], "body": [SKY]}))
    assert "['id', 'body']" in result.error.message


def test_pandas_may_have_two_extra_columns_of_one_name(client):
    frame = pd.DataFrame([[SKY, 1, 2]], columns=["text", "extra", "extra"])
    assert statuses(client.ingest(frame)) == {"added"}


def test_arrows_nanoseconds_need_no_pandas(tmp_path):
    (tmp_path / "pandas.py").write_text("raise ImportError")
    program = """
import pyarrow as pa
from topictree.client.tables import rows_of
times = pa.array([1709294400_000001_999], pa.timestamp("ns", "UTC"))
print(*[row["time"] for row in rows_of(pa.table({"time": times, "seen": times}), {"time"})])
"""
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout == "2024-03-01 12:00:00.000001+00:00\n", done.stderr


@pytest.mark.filterwarnings("error")
def test_keys_that_look_like_settings_get_one_warning(client, caplog):
    client.ingest({"text": SKY, "priority": "high"})
    client.classify({"text": SKY, "label": "Sky"})
    assert "ignores" not in caplog.text
    rows = [{"id": number, "text": BREAD, "topic_id": 7, "label": "Bread"} for number in range(3)]
    assert statuses(client.ingest(rows)) == {"added"}
    assert statuses(client.ingest(pl.DataFrame(rows))) == {"unchanged"}
    assert caplog.text.count("ignores") == caplog.text.count("'label' and 'topic_id'") == 1
