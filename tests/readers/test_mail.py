"""Mail as programs write it: subject and body come out as text, and nothing else does."""

import base64
import gzip
import io
import mailbox
import sys
import tracemalloc
from datetime import UTC, datetime
from email.message import EmailMessage

import pytest

from topictree.readers import Problem, Reader, ReadError, ReadOptions, SharedIds, limits

SENT = datetime(2024, 3, 5, 9, tzinfo=UTC)
ENVELOPE = b"From ann@example.org Wed Mar  6 10:00:00 2024\n"


def letter(subject="Café", body="The lid is cracked.", id="<one@example.org>", **content):
    message = EmailMessage()
    message["From"], message["To"] = "Ann <ann@example.org>", "help@example.org"
    message["Subject"], message["Date"] = subject, "Tue, 05 Mar 2024 10:00:00 +0100"
    if id:
        message["Message-ID"] = id
    message.set_content(body, **content)
    return message


def raw(headers, body=b"ink"):
    return b"From: ann@example.org\nTo: help@example.org\n" + headers + b"\n\n" + body + b"\n"


def mbox(*messages):
    return b"".join(ENVELOPE + bytes(message) + b"\n" for message in messages)


def summary(rows):
    return [(row.id, row.text, row.time) for row in rows]


ONE = [("one@example.org", "Café\nThe lid is cracked.", SENT)]
FILES = {
    "a.eml": bytes(letter(cte="base64")),
    "crlf.eml": bytes(letter(cte="quoted-printable")).replace(b"\n", b"\r\n"),
    "marked.txt": b"\xef\xbb\xbf\n" + bytes(letter()),
    "a.eml.gz": gzip.compress(bytes(letter())),
    "a.emlx": b"%d  \n%s<?xml?><plist/>" % (len(bytes(letter())), bytes(letter())),
    "a.mbox": mbox(letter(cte="base64")),
    "Inbox": b"\n" + mbox(letter()).replace(b"\n", b"\r\n"),
    "Thunderbird": b"From - Wed Mar 06 10:00:00 2024\n" + bytes(letter()),
    "a.mbox.gz": gzip.compress(mbox(letter())),
    "misnamed.mbox": bytes(letter()),
}


@pytest.mark.parametrize("name", FILES)
def test_every_form_gives_the_same_message(rows, name):
    assert summary(rows(name, FILES[name])) == ONE


@pytest.mark.parametrize("name", ["a.eml", "a.eml.gz", "Inbox", "a.mbox.gz"])
def test_standard_input_is_recognised(monkeypatch, name):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(FILES[name])))
    assert summary(Reader("-")) == ONE


def test_an_mbox_is_cut_only_where_a_message_starts(rows):
    body = "Hello\n\nFrom Monday at 9:30 it leaked\n>From then on\n\nFrom the manual\nNote: dry"
    first, second = rows("a.mbox", mbox(letter(body=body), letter("Next", id="<two@x>")))
    assert first.text == "Café\n" + body.replace(">From", "From")
    assert (first.line, second.id) == (1, "two@x")


def test_one_version_of_the_body_is_read_and_no_attachment(rows):
    message = letter()
    message.add_alternative("<p>The <b>lid</b> is cracked.</p>", subtype="html")
    message.add_attachment(b"\x89PNG" * 99, "image", "png", filename="lid.png")
    message.add_attachment("a log of many words", filename="log.txt", disposition="inline")
    message.add_attachment(letter("Older", "Another matter"))
    message.add_attachment("Written below the picture.", disposition="inline")
    [row] = rows("a.eml", bytes(message))
    assert row.text == "Café\nThe lid is cracked.\n\nWritten below the picture."


def test_html_is_read_when_the_plain_version_is_absent_or_blank(rows):
    page = "<title>Mail</title><style>p {x: y}</style><p>The <b>l</b>id\n&amp; hinge<br>broke"
    page += '<img src="data:image/png;base64,AAAA"><!--[if mso]>hidden<![endif]-->'
    blank = letter(body=" ")
    blank.add_alternative(page, subtype="html")
    for message in letter(body=page, subtype="html"), blank:
        assert rows("a.eml", bytes(message))[0].text == "Café\nThe lid & hinge\nbroke"


@pytest.mark.parametrize(
    ("charset", "codec", "words"),
    [
        ("iso-8859-1", "cp1252", "“café” €5"),
        ("gb2312", "gbk", "朱镕基"),
        ("koi8-r", "koi8-r", "счёт"),
        ("ks_c_5601-1987", "cp949", "배송"),
        ("windows-874", "cp874", "พัสดุ"),
        ("us-ascii", "utf-8", "café"),
        ("unknown-8bit", "utf-8", "café"),
    ],
)
def test_the_charset_that_a_message_names_is_used(rows, charset, codec, words):
    headers = f"Subject: {words}\nContent-Type: text/plain; charset={charset}".encode(codec)
    plain = raw(headers, words.encode(codec))
    coded = raw(
        headers + b"\nContent-Transfer-Encoding: base64", base64.b64encode(words.encode(codec))
    )
    assert [row.text for row in rows("a.mbox", mbox(plain, coded))] == [f"{words}\n{words}"] * 2


@pytest.mark.parametrize(
    ("charset", "codec", "words"),
    [
        ("iso-8859-1", "cp1252", "€5"),
        ("GB2312", "gbk", "朱镕基"),
        ("ks_c_5601-1987", "cp949", "똠 배송"),
        ("windows-874", "cp874", "พัสดุ"),
        ("iso-2022-kr", "iso2022_kr", "배송"),
        ("utf-7", "utf-7", "café"),
    ],
)
def test_an_encoded_subject_is_read_as_its_body_is(rows, charset, codec, words):
    subject = f"Re: =?{charset}?B?{base64.b64encode(words.encode(codec)).decode()}?="
    headers = f"Subject: {subject}\nContent-Type: text/plain; charset={charset}"
    assert (
        rows("a.eml", raw(headers.encode(), words.encode(codec)))[0].text == f"Re: {words}\n{words}"
    )


def test_a_damaged_subject_does_not_cost_the_message(rows):
    [row] = rows("a.eml", raw(b"Subject: =?utf-8?B?a?= and =?odd?Q?caf=E9?="))
    assert row.text == "=?utf-8?B?a?= and caf\ufffd\nink"


@pytest.mark.parametrize(
    ("plain", "page", "text"),
    [
        ("View as HTML.", "<p>The lid came with a crack.", "The lid came with a crack."),
        ("Your program cannot show HTML.", "<p>No ink", "No ink"),
        ("The lid *came* cracked.", "<p>The lid <b>came</b> cracked.", "The lid *came* cracked."),
        ("The lid came cracked.", "<p>See text", "See text\n\nThe lid came cracked."),
    ],
)
def test_a_stub_does_not_hide_the_message(rows, plain, page, text):
    message = letter(body=plain)
    message.add_alternative(page, subtype="html")
    assert rows("a.eml", bytes(message))[0].text == f"Café\n{text}"


def test_what_a_page_hides_is_left_out(rows):
    page = '<div style="color: red; DISPLAY: none"><div>News</div> inside</div><img hidden>'
    page += f"<p>The lid{'&#847;&zwnj;&nbsp;' * 50}broke<p hidden>می\u200cشود"
    assert rows("a.eml", bytes(letter(body=page, subtype="html")))[0].text == (
        "Café\nThe lid broke\nمی\u200cشود"
    )


@pytest.mark.parametrize(
    "page",
    [
        "<p class=List><![if !supportLists]><![endif]>No <o:p></o:p>ink</p>",
        """<td nowrap>No</td><td><img alt="a > b" title = 'c > d'>ink""",
        '<body style="visibility: hidden">No ink</body>',
        '<div class="a hidden b" aria-hidden="true" style="overflow: hidden">No&nbsp ink</div>',
        '<div hidden class="a">News</div>No ink' + '<a b="' * 50_000,
    ],
    ids=["word", "attributes", "body", "shown", "unclosed"],
)
def test_html_as_mail_programs_write_it(rows, page):
    assert rows("a.eml", raw(b"Content-Type: text/html", page.encode()))[0].text == "No ink"


def test_a_body_with_a_name_is_still_the_body(rows):
    message = letter(filename="message.txt", disposition="inline")
    assert summary(rows("a.eml", bytes(message))) == ONE
    message.add_attachment("a log", filename="log.txt", disposition="inline")
    assert summary(rows("a.eml", bytes(message))) == ONE


def test_only_the_lines_of_a_flowed_paragraph_are_joined(rows):
    body = b"The li \nd is  \ncracked \n\n> Is it  \n> new? \nYes \n-- \nAnn"
    flowed = raw(b"Content-Type: text/plain; format=flowed; delsp=yes", body)
    assert rows("a.eml", flowed)[0].text == "The lid is cracked \n\n> Is it new? \nYes \n-- \nAnn"
    assert rows("a.eml", flowed.replace(b"flowed", b"fixed"))[0].text == body.decode()


def test_a_message_that_names_no_charset_follows_the_option(rows):
    content = mbox(raw(b"Subject: a", "café".encode("cp1252")), letter("b", "thé", cte="8bit"))
    problem, sound = rows("a.mbox", content)
    assert "--encoding cp1252" in problem.message and sound.text == "b\nthé"
    assert [row.text for row in rows("a.mbox", content, encoding="cp1252")] == ["a\ncafé", "b\nthé"]


def test_a_subject_in_several_encoded_pieces_is_one_line(rows):
    content = raw(b"Subject: =?iso-8859-1?q?Gr=FC?=\n =?utf-8?b?w59l?= aus\n\tBonn")
    assert rows("a.eml", content)[0].text == "Grüße aus Bonn\nink"


def test_messages_with_no_id_or_the_same_id_stay_apart_and_copies_do_not(save, rows):
    messages = [letter(body=body, id=id) for id in (None, "<same@x>") for body in ("ink", "lid")]
    ids = [row.id for row in rows("a.mbox", mbox(*messages, *messages))]
    assert len(set(ids)) == 4 and ids[:4] == ids[4:] and ids[2] == "same@x"
    shared = SharedIds()
    files = [save(f"{number}.eml", bytes(message)) for number, message in enumerate(messages)]
    assert [row.id for file in files for row in Reader(file, shared=shared)] == ids[:4]


@pytest.mark.parametrize(
    "date", [b"X: y", b"Date: soon", b"Date: 31 Feb 2024 1:00", b"Date: 1 Jan 1970 0:00"]
)
def test_a_bad_date_gives_way_to_the_time_of_delivery(rows, date):
    received = b"\nReceived: by mx.example.org;\n Tue, 5 Mar 2024 09:00:00 -0000"
    assert rows("a.eml", raw(date + received), time_zone="Asia/Tokyo")[0].time == SENT
    assert rows("a.mbox", mbox(raw(date)))[0].time == datetime(2024, 3, 6, 10, tzinfo=UTC)
    assert rows("a.eml", raw(date))[0].time is None


def test_headers_are_fields(rows):
    message = letter()
    message["X-Queue"] = "Kitchen"
    [row] = rows("a.eml", bytes(message), text_fields=("body",), source_field="x-queue")
    assert (row.text, row.source) == ("The lid is cracked.", "Kitchen")
    [row] = rows("a.eml", bytes(message), metadata_fields=("*",))
    assert list(row.metadata) == ["subject", "from", "to"]


def test_a_maildir_gives_its_messages_and_those_of_its_folders(tmp_path, save):
    box = mailbox.Maildir(tmp_path / "Mail")
    box.add(letter())
    box.add_folder("Done").add(letter(id="<two@x>"))
    save("Mail/cur/1709.M1.host:2,S", ENVELOPE + bytes(letter(id="<three@x>")))
    save("Mail/tmp/1710.M2.host", bytes(letter(id="<half@x>")))
    save("Mail/dovecot-uidlist", "3 V1709 N4")
    found = Reader(tmp_path, ReadOptions(source_field="folder", metadata_fields=("X-Rare",)))
    assert {row.id: row.source for row in found} == {
        "one@example.org": "Mail/new",
        "two@x": "Mail/.Done/new",
        "three@x": "Mail/cur",
    }
    assert summary(Reader(tmp_path / "Mail/new")) == ONE


def test_in_a_plain_folder_a_message_with_no_suffix_keeps_its_path_as_its_id(tmp_path, save):
    save("1.", bytes(letter(cte="base64")))
    save("Inbox", mbox(letter()))
    assert summary(Reader(tmp_path)) == [("1.", *ONE[0][1:]), *ONE]


@pytest.mark.parametrize(
    "lines",
    [
        ["From Paris at 10:30 the train is late", "No seats"],
        ["Subject: ink", "Subject: paper"],
        ["Received: from the courier a wet box", "Date: unknown"],
    ],
)
def test_lines_that_only_start_like_mail_are_lines(rows, lines):
    assert [row.text for row in rows("a.txt", "\n".join(lines))] == lines


def test_a_bad_message_costs_only_itself(rows, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROW_CHARACTERS", 200_000)
    deep = b"".join(
        b"Content-Type: multipart/mixed; boundary=%d\n\n--%d\n" % (n, n) for n in range(1500)
    )
    found = rows("a.mbox", mbox(letter(body="ink\n" * 60_000), deep, letter()))
    assert [type(one) for one in found[:2]] == [Problem, Problem] and summary(found[2:]) == ONE


def test_encoded_bytes_are_never_taken_for_words(rows):
    spaced, cut, unparted, uuencoded = rows(
        "a.mbox",
        mbox(
            raw(b"Content-Transfer-Encoding: BASE64 ", b"aW5r"),
            raw(b"Content-Transfer-Encoding: base64", b"aW5rI"),
            raw(b"Content-Type: multipart/mixed; boundary=lost", b"aW5r"),
            raw(b"X: y", b"ink\nbegin 644 a.bin\n#86)C\n`\nend"),
        ),
    )
    assert spaced.text == uuencoded.text == "ink"
    assert "cut short" in cut.message and "boundary" in unparted.message


def test_what_is_not_mail_is_told_so(rows):
    assert "no headers" in rows("a.eml", "Just a note\n")[0].message
    with pytest.raises(ReadError, match="an mbox starts with"):
        rows("a.mbox", "Just a note\n")


def test_memory_stays_flat(save):
    path = save("a.mbox", mbox(*(raw(b"Subject: %d" % n, b"w" * 20_000) for n in range(300))))
    tracemalloc.start()
    try:
        assert sum(not isinstance(item, Problem) for item in Reader(path)) == 300
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 4
    finally:
        tracemalloc.stop()
