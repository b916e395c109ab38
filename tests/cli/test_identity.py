"""Which rows are one document: none is lost, and none is doubled."""

import csv
import hashlib
from pathlib import Path

import pytest

import topictree
from topictree.client.blocking import call
from topictree.engine import Limits, checks
from topictree.readers import Reader
from topictree.readers.held import HeldIds

TURNS = """id,time,author,text
501,2024-03-01T10:05,agent,I have asked the courier
502,2024-03-01T11:00,customer,I was charged twice
501,2024-03-01T10:00,customer,My parcel has not arrived
502,2024-03-01T11:00,customer,I was charged twice
501,2024-03-01T10:09,customer,Thank you
"""


def table(name, *rows, header="text,customer,status"):
    Path(name).write_text("\n".join([header, *rows, ""]))
    return name


def outcome(shell, line, **options):
    return {name: n for name, n in shell.json(f"ingest {line}", **options).items() if n}


def held(shell, *fields):
    return sorted(tuple(getattr(it, name) for name in fields) for it in shell.client.documents())


def mail(name, body, date="Fri, 1 Mar 2024 10:00:00 +0000"):
    headers = f"Message-ID: <1@shop>\nFrom: form@shop\nDate: {date}\nSubject: Contact form"
    Path(name).write_text(f"{headers}\n\n{body}\n")
    return name


def test_a_change_in_an_unused_column_adds_nothing(shell):
    table("old.csv", "Thanks,ann,open", "Thanks,bob,open", "Parcel late,cy,open")
    table("new.csv", "Parcel late,cy,done", "Thanks,di,new", "Thanks,bob,done", "Thanks,ann,open")
    assert outcome(shell, "old.csv") == {"added": 3}
    before = held(shell, "id")
    assert outcome(shell, "new.csv") == {"added": 1, "unchanged": 3}
    assert set(before) < set(held(shell, "id"))
    assert outcome(shell, "new.csv old.csv new.csv new.csv") == {"unchanged": 15}
    assert outcome(shell, "new.csv --metadata customer") == {"updated": 4}
    assert len({it.metadata["customer"] for it in shell.client.documents()}) == 4
    rebuilt = shell.json(f"collection rebuild --into {shell.collection}-2 --file new.csv")
    assert (rebuilt["missing_ids"], rebuilt["skipped_count"]) == ([], 0)


@pytest.mark.parametrize("runs", [["a.csv b.csv"], ["a.csv", "b.csv"]])
def test_a_short_text_that_recurs_among_new_rows_is_another_document(shell, runs):
    table("a.csv", "Thanks,ann,open", "My parcel is late,bob,open")
    table("b.csv", "I was charged twice,cy,open", "Thanks,di,open")
    assert sum(outcome(shell, files)["added"] for files in runs) == 4
    assert outcome(shell, "b.csv a.csv") == {"unchanged": 4}


def test_changed_rows_are_known_among_many_new_ones(shell):
    old = [*(f"Parcel {n} is late" for n in range(8)), "The courier never came. " * 5]
    new = [f"Charge {n} is wrong" for n in range(60)]
    outcome(shell, table("a.csv", *(f"{it},ann,open" for it in old)))
    both = [*old[:8], *new[:30], old[8], *new[30:]]
    again = table("b.csv", *(f"{it},ann,done" for it in both))
    assert outcome(shell, again) == {"added": 60, "unchanged": 9}


def test_one_run_is_as_several_and_other_options_find_the_same_rows(shell):
    table("old.csv", "Thanks,ann,open", "Thanks,bob,open")
    table("new.csv", "Thanks,ann,done", "Thanks,bob,done", "Thanks,cy,done")
    assert outcome(shell, "old.csv old.csv new.csv") == {"added": 3, "unchanged": 4}
    assert outcome(shell, "old.csv --text text --text customer") == {"replaced": 2}


def test_a_row_does_not_take_the_place_of_a_document_with_an_id_of_its_own(shell):
    shell.client.ingest({"id": "T-1", "text": "Thanks"})
    assert outcome(shell, table("a.csv", "Thanks,ann,open")) == {"added": 1}


@pytest.mark.parametrize(
    ("first", "second", "result"),
    [
        ("2024-03-01", "2024-03-01", "added"),
        ("2024-03-01T10:07:31", "2024-03-01T10:07:31", "updated"),
        ("2024-03-01T10:07:31", "2024-03-01T10:07:32", "added"),
    ],
)
def test_another_kept_value_is_another_document_unless_the_moment_is_the_same(
    shell, first, second, result
):
    for name, row in ("a.csv", f"Thanks,{first},one"), ("b.csv", f"Thanks,{second},two"):
        last = outcome(shell, f"{table(name, row, header='text,time,kept')} --metadata kept")
    assert last == {result: 1}


def test_many_copies_are_found_over_pages_and_under_a_low_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(checks, "_PAGE_BYTES", 500)

    def send(client, status):
        with (tmp_path / "rows.csv").open("w") as file:
            rows = [(f"Thanks {n % 3}", n, status) for n in range(90)]
            csv.writer(file).writerows([("text", "customer", "status"), *rows])
        rows = list(Reader(tmp_path / "rows.csv"))
        HeldIds(lambda **fields: match(client, **fields)).settle(rows)
        return {it.status for it in client.ingest({"id": it.id, "text": it.text} for it in rows)}

    def match(client, probes, **fields):
        checks.batch(probes, 0, Limits(batch_documents=40))
        return call(client, "MatchDocuments", probes=probes, **fields)

    with topictree.open(tmp_path / "store.db") as client:
        assert (send(client, "open"), send(client, "done")) == ({"added"}, {"unchanged"})


def test_mails_with_one_message_id_stay_apart_across_runs(shell):
    mail("a.eml", "My parcel is late, call +44 20 7946 0958")
    mail("b.eml", "I was charged twice")
    mail("c.eml", "I was charged twice", "Sat, 2 Mar 2024 10:00:00 +0000")
    for name in "abc":
        assert outcome(shell, f"{name}.eml") == {"added": 1}
    assert outcome(shell, "c.eml b.eml a.eml") == outcome(shell, ".") == {"unchanged": 3}
    before = held(shell, "id")
    mail("wrapped.eml", "My parcel\nis late,  call +44 20 7946 0958")
    assert outcome(shell, "wrapped.eml") == {"replaced": 1}
    assert outcome(shell, "b.eml a.eml --text body") == {"replaced": 2}
    assert held(shell, "id") == before


def test_later_rows_of_an_id_are_refused_or_joined(shell):
    Path("turns.csv").write_text(TURNS)
    refusals = shell("ingest turns.csv", status=1).stderr
    assert "turns.csv, line 4: line 2 has the id '501' too" in refusals
    assert refusals.count("--same-id join") == 2
    assert held(shell, "excerpt") == [("I have asked the courier",), ("I was charged twice",)]
    assert len(shell.objects("classify turns.csv")) == 5

    joining = "turns.csv --same-id join --metadata author"
    assert outcome(shell, joining) == {"replaced": 2}
    assert outcome(shell, joining) == {"unchanged": 2}
    [whole] = shell.client.get(501)
    assert whole.excerpt == "My parcel has not arrived I have asked the courier Thank you"
    assert (whole.time.minute, whole.metadata) == (0, {"author": "customer"})

    outcome(shell, "turns.csv --same-id replace")
    assert shell.client.get(501)[0].excerpt == "Thank you"


def test_files_of_one_run_do_not_overwrite_each_other(shell):
    table("a.csv", "1,Parcel late", header="id,text")
    table("b.csv", "1,Charged twice", header="id,text")
    assert "a.csv, line 2, has the id '1'" in shell("ingest a.csv b.csv", status=1).stderr
    assert outcome(shell, "b.csv") == {"replaced": 1}


def test_equal_texts_of_different_customers_are_different_documents(shell):
    tickets = [{"text": "Where is it?", "metadata": {"customer": it}} for it in "abc"]
    assert [it.status for it in shell.client.ingest(tickets[:2])] == ["added"] * 2
    assert [it.status for it in shell.client.ingest(tickets[::-1])] == ["added", *["unchanged"] * 2]


def test_a_document_keeps_the_id_that_left_out_its_metadata(shell):
    tickets = [{"text": "Where is it?", "metadata": {"customer": it}} for it in "abc"]
    short_id = hashlib.blake2b(b"Where is it?\0([], [])\0\0" + b"0", digest_size=12).hexdigest()
    shell.client.ingest(tickets[2] | {"id": short_id})  # All that 0.2.0 kept of the three.
    results = shell.client.ingest(tickets)
    assert [it.status for it in results] == ["added", "added", "unchanged"]
    assert results[2].id == short_id
    assert not shell.client.rebuild(f"{shell.collection}-2", tickets).missing_ids
