"""What reading files needs of the command line, beyond the readers."""

from pathlib import Path

import pytest

WHOLE = "id,text\n1001,Toner leaks\n1002,Parcel lost\n"
FLOAT = "id,text\n1001.0,Toner leaks\n1002.0,Parcel lost\n"


def ids(shell):
    return [document.id for document in shell.client.documents()]


@pytest.mark.parametrize("files", [(WHOLE, FLOAT), (FLOAT, WHOLE)], ids=["whole", "float"])
def test_ids_that_became_floats_are_the_same_ids(shell, files):
    assert shell.json("ingest -", input=files[0])["added"] == 2
    assert shell.json("ingest -", input=files[1])["unchanged"] == 2
    assert ids(shell) == ["1001", "1002"]


def test_a_collection_that_holds_floats_does_not_double(shell):
    held = [{"id": f"{number}.0", "text": "comet"} for number in range(300)]
    shell.client.ingest([*held, {"id": "7", "text": "comet"}])
    for ending in ".0", "":
        Path("a.csv").write_text("id,text\n" + "".join(f"{n}{ending},comet\n" for n in range(301)))
        answers = [answer["id"] for answer in shell.objects("ingest a.csv --each")]
        assert answers[6:9] + answers[299:] == ["6.0", f"7{ending}", "8.0", "299.0", "300"]
        assert len(ids(shell)) == 302


def test_messages_in_several_files_do_not_replace_each_other(shell):
    for name in "toner", "parcel":
        Path(f"{name}.eml").write_text(f"Message-ID: <same@example.org>\nSubject: {name}\n\nHelp")
    assert shell.json("ingest toner.eml parcel.eml")["added"] == 2
    assert shell.json("ingest toner.eml parcel.eml")["unchanged"] == 2


def test_an_error_that_many_rows_have_is_shown_a_few_times_with_ids(shell):
    Path("a.csv").write_text("id,text,time\n" + "".join(f"t{n},ink,day {n}x\n" for n in range(40)))
    result = shell("ingest a.csv", status=1)
    first, _, _, rest = result.stderr.splitlines()
    assert first.startswith("a.csv, line 2, id 't0': the time 'day 0x'")
    assert rest.startswith("37 more where the time … is not a date: a.csv, line 5, 6, ")
    assert "40 refused" in result.stdout


def test_a_footer_is_no_failure_and_two_columns_give_one_time(shell):
    Path("a.csv").write_text("id,text,Date,Time\n1,Toner leaks,2024-03-15,14:30\n\nBy Ann\n")
    assert (
        "line 4: from here on is a footer" in shell("ingest a.csv --time Date --time Time").stderr
    )
    assert shell.json("path 1 --full")["time"] == "2024-03-15T14:30:00Z"


@pytest.mark.parametrize(
    "command",
    [
        "ingest - --id a --id b",
        "ingest - --time a --time b --time c",
        "tree --collection=a --collection b",
        "collection create --stem --no-stem",
    ],
)
def test_an_option_that_is_given_twice_is_not_dropped(shell, command):
    assert "takes one" in shell(command, status=2, input="ink").stderr
