"""Where the rows are: between a title and a footer, inside JSON, or in a chat."""

import json
from datetime import UTC, datetime

import pandas
import pytest
from babel.dates import format_time

from topictree.readers import Problem, Reader, ReadError, ReadOptions


def texts(found):
    return [row.line if isinstance(row, Problem) else row.text for row in found]


@pytest.mark.parametrize(
    ("content", "fields"),
    [
        ("No,Said\n1,ink\n2,lid, cracked\n3,jam\n4,tray\n", ["No", "Said"]),
        ("Who,Said\nAnn,ink\nBo,lid,,x\nCy,jam\n", ["Who", "Said"]),
        ("No,Said\n1,ink, please\n2,lid, cracked\n3,jam\n", ["No", "Said"]),
        (",Who,Said\n0,Ann,ink\n1,Bo,lid\n", ["Who", "Said"]),
        (",Said\na,ink\nb,lid\n", ["Said"]),
        ("Channel,Said\nmail,ink\ntext,lid\n", ["Channel", "Said"]),
        ("Said\nink\nlid, cracked\njam, again\ntray\n", ["Said"]),
        ("Tickets, March\n\nWho,When,Said\nAnn,,ink\nBo,,lid\n", ["Who", "When", "Said"]),
    ],
)
def test_no_row_of_data_is_taken_for_the_header(rows, content, fields):
    with pytest.raises(ReadError) as caught:
        rows("a.csv", content)
    assert caught.value.fields == fields
    found = rows("a.csv", content, text_fields=("Said",))
    assert len(found) == len(content.partition("Said\n")[2].splitlines())


def test_columns_that_pandas_numbered_have_their_header_first(rows):
    content = pandas.DataFrame([["ink", 1], ["lid", 0]]).to_csv(index=False)
    assert texts(rows("a.csv", content, text_fields=("0",))) == ["ink", "lid"]


def test_what_is_left_out_around_a_table_is_noted(rows, notes):
    content = "By,Ann\nid,text\n1,ink\n\n2\n3,lid\n\nOpen tickets\nPrinted at noon,\n"
    assert texts(rows("a.csv", content)) == ["ink", 5, "lid"]
    (header, above), (footer, below) = notes("a.csv", content)
    assert (header, footer) == (2, 8) and "above" in above and "footer" in below


def test_a_report_with_an_empty_margin_has_a_footer_too(read):
    content = ",Owner,,id,text\n,Ann,,2,ink\n,,,7,lid\n,Total,Count,2,\n\n,Confidential,,,\n"
    assert read("a.csv", content) == [("2", "ink"), ("7", "lid")]


def test_a_last_row_is_no_footer_if_it_has_a_text_or_is_cut_short(rows):
    assert texts(rows("a.csv", "text,id\nink,1\n\nlid,\n")) == ["ink", "lid"]
    assert texts(rows("a.csv", "id,x,text\n1,a,ink\n2")) == ["ink", 3]


SAID = [
    {"at": 1710513000000, "photo": "a.png"},
    {"at": 1710513000000, "said": "ink"},
    {"said": "lid"},
]
THREAD = {"people": [{"name": "Ann"}], "messages": SAID, "title": "Ann"}


@pytest.mark.parametrize("field", ["said", "messages.said"])
@pytest.mark.parametrize(("indent", "line"), [(None, 1), (1, 8)])
def test_the_array_that_has_the_text_is_read(rows, field, indent, line):
    found = rows("export", json.dumps(THREAD, indent=indent), text_fields=(field,), time_field="at")
    assert texts(found) == [line, "ink", "lid"]
    assert found[1].time == datetime(2024, 3, 15, 14, 30, tzinfo=UTC)


def test_the_fields_of_each_array_are_offered(rows):
    with pytest.raises(ReadError, match=r"'people\.name', 'messages\.at'") as caught:
        rows("a.json", json.dumps(THREAD))
    assert caught.value.fields == ["messages.at", "messages.photo", "messages.said"]
    with pytest.raises(ReadError, match=r"'rows\.id', 'rows\.said'.*--rows rows"):
        rows("a.json", json.dumps({"id": 1, "rows": [{"id": 2, "said": "ink"}]}))


def test_of_two_arrays_with_the_text_the_user_chooses(rows):
    content = json.dumps({"groups": [{"text": "Sales"}], "data": {"tickets": [{"text": "ink"}]}})
    with pytest.raises(ReadError, match=r"--rows groups or --rows data\.tickets"):
        rows("a.json", content)
    assert texts(rows("a.json", content, rows="data.tickets")) == ["ink"]
    assert "no rows in" in rows("a.json", content, rows="tickets")[0].message


def test_what_an_answer_refers_to_beside_its_data_is_no_row(rows):
    content = json.dumps({"data": [{"text": "ink"}], "includes": {"tweets": [{"text": "older"}]}})
    assert texts(rows("a.json", content)) == ["ink"]


@pytest.mark.parametrize("orient", ["columns", "index", "records", "table"])
def test_json_as_pandas_writes_it(read, orient):
    content = pandas.DataFrame({"id": [7, 8], "text": ["ink", "lid"]}).to_json(orient=orient)
    assert read("a.json", content) == [("7", "ink"), ("8", "lid")]


def test_columns_as_lists_are_a_table_only_in_a_file_of_their_own(read):
    columns = json.dumps({"id": [7, 8], "text": ["ink", "lid"]})
    assert read("a.json", columns) == [("7", "ink"), ("8", "lid")]
    pieces = json.dumps({"tags": ["a", "b"], "text": ["ink", "lid"]})
    assert len(read("a.json", f"{pieces}\n{pieces.replace('ink', 'jam')}")) == 2


def test_an_object_called_source_is_no_source_unless_it_is_named(rows):
    content = json.dumps([{"source": {"body": "ink", "author": "Ann"}}])
    assert rows("a.json", content, text_fields=("source.body",))[0].source == ""
    options = {"text_fields": ("source.body",), "source_field": "source"}
    assert "Ann" in rows("a.json", content, **options)[0].source


def test_slacks_channels_are_the_folders_of_its_files(save, tmp_path):
    for channel in "help", "sales":
        save(f"{channel}/2024-03-15.json", json.dumps([{"ts": "1710513000.0002", "text": channel}]))
    found = Reader(tmp_path, ReadOptions(time_field="ts", source_field="folder"))
    assert [(row.text, row.source) for row in found] == [("help", "help"), ("sales", "sales")]


@pytest.mark.parametrize("time", ["15/Mar/24 2:30 PM", "2024-03-15 14:30", "15.03.2024 14:30"])
def test_jira_writes_a_comments_time_as_its_settings_say(rows, time):
    content = f"Summary,Comment\nink,{time};ann;No; it leaks\n"
    assert texts(rows("a.csv", content, text_fields=("Comment",))) == ["No; it leaks"]


@pytest.mark.parametrize(
    ("content", "path"),
    [
        (json.dumps([THREAD] * 2), "messages"),
        (f"{json.dumps(THREAD)}\n" * 2, "messages"),
        (json.dumps({"chats": [THREAD] * 2}), "chats.messages"),
    ],
)
def test_an_array_in_each_row_is_joined_unless_it_is_named(rows, content, path):
    assert texts(rows("a", content, text_fields=("messages.said",))) == ["ink\nlid"] * 2
    assert texts(rows("a", content, text_fields=("said",), rows=path))[4:] == ["ink", "lid"]


def test_an_object_with_a_text_or_an_id_of_its_own_stays_whole_with_a_note(rows, notes):
    content = json.dumps({"id": 7, "said": "jam", "messages": SAID})
    for options in (
        {"text_fields": ("said",)},
        {"text_fields": ("messages.said",)},
        {"text_fields": ("messages.said",), "id_field": "id"},
    ):
        assert [row.id for row in rows("a.json", content, **options)] == ["7"]
        assert "--rows messages" in notes("a.json", content, **options)[0][1]


def test_telegrams_pieces_are_one_text(rows):
    pieces = ["The l", {"type": "bold", "text": "id"}, " broke"]
    chat = {"id": 1, "messages": [{"id": 1, "text": "ink"}, {"id": 2, "text": pieces}]}
    assert texts(rows("result.json", json.dumps(chat))) == ["ink", "The lid broke"]


@pytest.mark.parametrize(
    "stamp",
    [
        "15/03/2024, 14:30 - ",
        "3/15/24, 2:30\u202fPM - ",
        "15/3/24 2:30 p.\u00a0m. - ",
        "15.03.24,\u00a014:30\u00a0-\u00a0",
        "15.3.2024 klo 14.30 - ",
        "15.03.24 г., 14:30 ч. - ",
        "2024-03-15, 14 h 30 - ",
        "١٥\u200f/٣\u200f/٢٠٢٤، ٢:٣٠ م - ",
        "2024. 3. 15. 오후 2:30 - ",
        "[2024/3/15 下午2:30:00] ",
        "[15/03/2024, 14:30] ",
        "[2:30 pm, 15/03/2024] ",
        "[15/03/2024, 14:30:00] ",
        "\u200e[3/15/24, 2:30:00 PM] ",
    ],
)
def test_a_whatsapp_chat_gives_messages_with_their_times(rows, stamp):
    said = ["Ann Lee: Note: no ink", "+1 555 0100: The lid\n\nbroke <This message was edited>"]
    said += [
        "Bo: <Medien ausgeschlossen>",
        "Bo: \u200eimage omitted",
        "Bo: a.jpg (file attached)\njam",
    ]
    found = rows("chat.txt", "".join(f"{stamp}{it}\n" for it in said), source_field="sender")
    assert texts(found) == ["Note: no ink", "The lid\n\nbroke", "", "", "jam"]
    assert {row.time for row in found} == {datetime(2024, 3, 15, 14, 30, tzinfo=UTC)}
    assert [(row.line, row.source) for row in found[:3:2]] == [(1, "Ann Lee"), (5, "Bo")]


@pytest.mark.parametrize("language", ["de", "el", "es_MX", "hi", "ja", "pt", "ru", "tr", "zh_Hant"])
@pytest.mark.parametrize("clock", ["h:mm a", "h:mm B"])
def test_every_hour_on_a_clock_of_twelve(rows, language, clock):
    times = [datetime(2024, 3, 15, hour, 5, tzinfo=UTC) for hour in range(24)]
    lines = [f"15/03/2024, {format_time(it, clock, locale=language)} - Ann: ink\n" for it in times]
    assert [row.time for row in rows("chat.txt", "".join(lines))] == times


@pytest.mark.parametrize(
    "lines",
    [
        ["[2024-03-15 14:30:00] shop.ERROR: no ink", "[2024-03-15 14:30:05] shop.INFO: ink"],
        [f"15/03/2024 14:30 - {it}" for it in ("Paper jam", "She says: no ink", "Wants a refund")],
    ],
)
def test_logs_and_notes_with_times_are_no_chat(rows, lines):
    assert texts(rows("a.txt", "\n".join(lines))) == lines


def test_a_group_may_have_more_notices_than_messages(rows):
    content = "15/03/2024, 14:30 - Ann joined\n" * 30 + "15/03/2024, 14:31 - Ann: ink\n"
    assert texts(rows("WhatsApp Chat with Owners.txt", content)) == ["ink"]


def test_a_chat_may_start_inside_a_message(rows):
    assert texts(rows("a", "late\n" + "15/03/2024, 14:31 - Ann: ink\n" * 2)) == [1, "ink", "ink"]


def test_a_chats_notices_are_left_out_with_a_note(rows, notes):
    content = "15/03/2024, 14:30 - Ann joined\n15/03/2024, 14:31 - Ann: ink\n"
    assert texts(rows("chat.txt", content)) == ["ink"]
    assert notes("chat.txt", content) == [(1, "notices with no sender were left out: 1")]


@pytest.mark.parametrize(
    ("text", "misread_as"),
    [
        ("Le colis est abîmé, voilà", "latin-1"),
        ("Где мой заказ", "latin-1"),
        ("Где мой заказ", "cp1251"),
        ("It’s late", "cp1252"),
        ("It’s late", "mac-roman"),
        ("Le colis est abîmé", "mac-roman"),
    ],
)
def test_text_that_was_encoded_twice_is_mended_but_its_id_stays(read, text, misread_as):
    garbled = text.encode().decode(misread_as)
    content = json.dumps({"id": f"{garbled}1", "text": garbled})
    assert read("a.jsonl", content) == [(f"{garbled}1", text)]


def test_sound_text_is_left_alone(read):
    for text in "« Déjà\u00a0vu, l’été\u00a0! »", "NÃO É ASSIM", "РОССИЯ, СССР":
        assert read("a.jsonl", json.dumps({"id": 1, "text": text})) == [("1", text)]
