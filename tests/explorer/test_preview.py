"""What is suggested for a file's columns, and what is checked before it is learned."""

import json

import pytest

from topictree import v1
from topictree.explorer.advice import advised
from topictree.explorer.columns import Choices
from topictree.explorer.preview import preview
from topictree.readers import ReadOptions


@pytest.fixture
def shown(tmp_path):
    def show(lines, roles=(), settings=None, name="a.csv", encoding="utf-8", **chosen):
        (file := tmp_path / name).write_text("\n".join(lines))
        options = ReadOptions(encoding=encoding)
        return advised(preview(file, options, Choices(dict(roles), **chosen)), settings)

    return show


@pytest.mark.parametrize("text", ["text", "Subject"])
def test_a_column_that_is_empty_at_the_start_is_offered(shown, text):
    columns = shown([f'{text},Late,"Never, ever"', *["red comet,,"] * 300, "moon,good,"])["columns"]
    assert columns[1:] == [
        {"name": "Late", "values": ["good"]},
        {"name": "Never, ever", "values": []},
    ]


def test_the_columns_of_a_json_file_are_those_of_one_array(shown):
    chat = {"people": [{"name": "A"}], "messages": [{"by": "A", "content": "red comet"}] * 2}
    answer = shown([json.dumps(chat)], name="a.json")
    assert [it["name"] for it in answer["columns"]] == ["messages.by", "messages.content"]


@pytest.mark.parametrize(
    ("header", "suggested"),
    [
        ("Requester ID,Ticket ID,Group ID", ["Ticket ID"]),
        ("Paid,Issue key,Other", ["Issue key"]),
        ("Phone number,reviewId,Other", ["reviewId"]),
        ("Order number,Grid,Ticket ID", []),  # The last column repeats itself.
    ],
)
def test_a_documents_own_id_is_suggested(shown, header, suggested):
    lines = [f"{header},Subject", *(f"{n},T{n},{n % 2},red comet" for n in range(5))]
    assert shown(lines)["roles"]["id"] == suggested


def test_choices_stay_and_only_a_new_column_gets_a_suggestion(shown):
    lines = ["ticket_id,Área,Subject,Created", "1,north,red comet,2024-03-01"]
    chosen = {"text": ["Subject"], "source": ["Área"], "metadata": ["Gone"]}
    roles = shown(lines, chosen, seen=["Ticket ID", "Área", "Subject", "Gone"], encoding="cp1251")
    assert roles["roles"] == {
        "text": ["Subject"],
        "source": ["Área".encode().decode("cp1251")],
        "metadata": [],
        "id": [],
        "time": ["Created"],
    }


def test_categories_are_put_in_order_and_checked(shown):
    lines = ["text,Detail,Area,Kind", *(f"red comet,d{n % 8},a{n % 2},k{n % 4}" for n in range(40))]
    chosen = {"teach": ["Detail", "Area", "Kind"]}
    answer = shown(lines, chosen)
    assert (answer["roles"]["teach"], answer["doubts"]) == (["Area", "Kind", "Detail"], [])
    answer = shown(lines, chosen, is_ordered=True)
    assert answer["documents"][0]["teach"] == ["d0", "a0", "k0"]
    assert "“Detail” looks like a part of “Area”" in answer["doubts"][0]
    assert "room for 2 levels" in shown(lines, chosen, v1.Settings(tree=True, depth=3))["error"]
    assert "cannot be taught" in shown(lines, chosen, v1.Settings(depth=6))["error"]


def test_markup_is_neither_shown_nor_measured(shown):
    answer = shown(["text", f"<p class={'x' * 400}>red comet</p>"])
    assert (answer["documents"][0]["excerpt"], answer["usual_length"]) == ("red comet", 9)


def test_a_text_of_numbers_is_doubted(shown):
    assert "2 of the first 2 documents have no words" in shown(["text", "1.5", "27"])["doubts"][0]
