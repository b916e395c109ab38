"""What --ray does before Ray starts. tests/ray has the rest."""

import pytest

from topictree.cli.asking import classify


@pytest.mark.parametrize(
    ("line", "address"),
    [
        ("a.parquet", None),
        ("--ray a.parquet", "local"),
        ("a.parquet --ray", "local"),
        ("--ray --json a.parquet", "local"),
        ("--ray auto a.parquet", "auto"),
        ("--ray head:6379 a.parquet", "head:6379"),
    ],
)
def test_the_address_may_be_left_out(line, address):
    given = classify.make_context("classify", line.split()).params
    assert (given["ray"], given["inputs"]) == (address, ("a.parquet",))


def test_mistakes_are_refused(learned, tmp_path):
    assert "takes files" in learned("classify --ray 'a text'", status=2).stderr
    assert "HOST:PORT" in learned("classify --ray ray://head:10001 a.jsonl", status=2).stderr
    (file := tmp_path / "a.jsonl").write_text('{"text": "hello"}')
    assert "no encoder" in learned(f"ingest --ray {file}", status=1).stderr
