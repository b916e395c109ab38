"""--vector, --embed and `similar`."""

import json
from pathlib import Path

import pandas

ROWS = [
    {"id": "a", "text": "my card was stolen", "own": [1.0, 0.5, -2e-05]},
    {"id": "b", "text": "a thief took my wallet", "own": [1.0, 0.25, 0.0]},
    {"id": "c", "text": "the moon orbits the earth", "own": [-1.0, 0.0, 3.0]},
]


def write_rows():
    Path("rows.jsonl").write_text("\n".join(map(json.dumps, ROWS)))


def found(shell, line):
    return [one["document"]["id"] for one in shell.json(f"similar {line}")["results"]]


def test_each_format_gives_the_same_vectors(shell):
    write_rows()
    assert shell.json("ingest rows.jsonl --vector own")["added"] == 3
    pandas.DataFrame(ROWS).to_parquet("rows.parquet")
    pandas.DataFrame(ROWS).to_csv("lists.csv")
    pandas.read_parquet("rows.parquet").to_csv("arrays.csv")  # As NumPy prints them.
    for file in "rows.parquet", "lists.csv", "arrays.csv":
        assert shell.json(f"ingest {file} --vector own")["unchanged"] == 3
    assert len(shell.objects("classify rows.jsonl --vector own")) == 3
    assert found(shell, "a") == ["b"]
    [preview] = shell.json("ingest rows.jsonl --vector own --dry-run")["files"]
    assert preview["rows"][1]["vector"] == ROWS[1]["own"]


def test_other_numbers_keep_their_digits_beside_a_vector(shell):
    Path("rows.jsonl").write_text('{"id": 1.10, "text": "comet", "own": [0.5, 1]}')
    assert shell.json("ingest rows.jsonl --vector own --each")["id"] == "1.10"


def test_a_row_without_a_good_vector_is_reported_with_its_line(shell):
    Path("rows.csv").write_text(
        "text,own\ncomet,1 2\nmoon,[1 ... 2]\nstar,\nsun,1 2 3\nsky,nan 1\n"
    )
    notes = shell("ingest rows.csv --vector own", status=1).stderr
    for line, cause in enumerate(["list of numbers", "needs a vector", "not 3", "finite"], 3):
        assert any(f"line {line}:" in it and cause in it for it in notes.splitlines())
    assert "no field 'mine'" in shell("ingest rows.csv --vector mine", status=1).stderr


def test_ingest_creates_a_collection_with_an_encoder_and_keeps_to_it(shell):
    write_rows()
    assert shell.json("ingest rows.jsonl --embed sentence")["added"] == 3
    assert shell.json("ingest rows.jsonl --embed sentence")["unchanged"] == 3
    assert "the encoder sentence" in shell("ingest rows.jsonl --embed static", status=1).stderr
    assert found(shell, "a --count 1") == ["b"]
    assert found(shell, "'a lunar eclipse' --count 1") == ["c"]
    assert "the moon orbits" in shell("similar earth --word moon").stdout


def test_a_server_loads_only_the_built_in_encoders_unless_told(shell, tmp_path):
    assert "serve --encoders" in shell(f"collection create --embed {tmp_path}", status=1).stderr
    assert "static" in shell("collection create --embed static").stdout


def test_a_mistyped_id_is_explained(shell):
    write_rows()
    shell("ingest rows.jsonl")
    assert "There is no document 'T-7'" in shell("similar T-7").stderr
