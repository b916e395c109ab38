"""What is masked in a text, and what only looks like it."""

import random

import pytest

from topictree.text import Tokenizer, personal

# Put together here, so that no scanner of repositories takes them for real keys.
AMAZON, GITHUB = "AKIA" + "QX7" * 5 + "Z", "ghp" + "_" + "a1B2c3" * 6
PRIVATE_KEY = "-----BEGIN {0}-----\n{1}\n{1}\nab==\n-----END {0}-----".format(
    "RSA PRIVATE KEY", "Qk9+" * 16
)
MASKED = {
    "CARD": [
        "card «4111 1111 1111 1111», thanks",
        "«4111-1111-1111-1111» 12/27",
        "paid on 12 «5555 5555 5555 4444» 123",
        "Amex «3782 822463 10005».",
        "«4111111111111111»",
        "<p>«4111&nbsp;1111&nbsp;1111&nbsp;1111»</p>",
        "my card is «4111 1111\r\n1111 1111» and",
        "my card is «4111\n1111 1111 1111», or «5555 5555 5555\n4444»",
        "«4111 1111 1111 1111»/12/27",
        "卡号«4111111111111111»被扣款",
    ],
    "IBAN": [
        "to «GB82WEST12345698765432» or",
        "IBAN: «DE89 3704 0044 0532 0130 00» bitte",
        "to «DE89 3704\r\n0044 0532 0130 00» or «DE89 3704 0044 0532 \n0130 00»",
        "«be68 5390 0754 7034» from me",
        "😀 «FR14 2004 1010 0505 0001 3M02 606».",
    ],
    "EMAIL": [
        "Write to «ann@mail.example».",
        "'«o'brien+shop@post.example.org»'",
        '<a href="mailto:«jörg.m@bücher.example»">',
        "https://shop.example/?user=«ann%40mail.example»&page=2",
        "«ann&#64;mail.example»",
        "«2025550143@sms.example»",
        "请联系«li@mail.example»谢谢",
    ],
    "PHONE": [
        "or ring «07700 900123»",
        "on «+44 (0)20 7946 0958» today",
        "«(202) 555-0143» or «202.555.0144»",
        "«+12025550143»",
        "Ann\n«020 7946 0958»\n«01 99 00 12 34»",
        "my number is «2025550143»",
        "<b>Tel.:</b> «030/23125123»",
        "mob: «07700900123», Ph. «2025550143»",
        "手机号«13800138000»",
    ],
    "SECRET": [
        "password: «hunter2»",
        "Password: «sunshine»\nIt fails",
        "my password is «Tr0ub4dor&3».",
        '{"db_password": "«opensesame»"}',
        "Server=db;Pwd=«s3cret!»;Timeout=30",
        "<b>Passwort:</b> «Sommer2024»",
        "The password for the portal is «Tr0ub4dor». Password for admin: «hunter22»",
        "Password - «Hunter2!x», PW: «hunter2», new password '«Tr0ub4dor»'",
        "Пароль: «лето2024»",
        "app password: «abcd efgh ijkl mnop»",
        "my PIN is «4821», CVV «123»",
        "redis://ann:«swordfish»@db:6379",
        "api_key = '«9f8a7b6c5d4e3f2a1b0c»'",
        "Authorization: Bearer «a1b2c3d4e5f6g7h8i9».",
        f"«{AMAZON}» and «{GITHUB}»",
        f"here: «{PRIVATE_KEY}» end",
    ],
}
KEPT = [
    "order 4111111111111111, order no. 202-555-0143, invoice #0123 456 789",
    "4111 1111 1111 1112 and 112-1234567-1234567 and 1Z999AA10123456784",
    "version 10.0.19045.3208 on 192.168.100.200, error 0x80070005 or -2147024891",
    "called 2024-03-01 12:30:45 +0100, phone 01.02.2024, at 1709296245000",
    "GB82WEST12345698765433, de12ab34cd56ef78ab90cd, CVE-2021-44228, ISBN 0-306-40615-2",
    "blk_4111111111111111 took 0.4111111111111111 s; 01 02 03 04 05 06 07 08 09 10",
    "@ada pinned left-pad@1.3.0, logo@2x.png, git@example.org:shop and ssh://root@db.example",
    "I forgot my password. Password: it is refused. The password is wrong. password = null;",
    "Reset password: failed. Password: ********, password=${DB_PASSWORD}, spin 1234",
    "password for ann is wrong, password for mail: imap2.example.org, password - Win10",
    "1000 4111 1111\n1111 1111 2000",
    "PublicKeyToken=b03f5f7f11d50a3a, token = default(CancelToken), task-12345678901234567890",
]


@pytest.mark.parametrize(("kind", "marked"), [(k, it) for k in MASKED for it in MASKED[k]])
def test_masks(kind, marked):
    pieces = marked.replace("»", "«").split("«")
    expected = f"[{kind}]".join(pieces[::2])
    assert personal.masked("".join(pieces)) == expected
    assert personal.masked(expected) == expected


@pytest.mark.parametrize("text", KEPT)
def test_keeps(text):
    assert personal.masked(text) == text


def test_a_mask_is_no_word_even_where_redactions_are():
    tokenizer = Tokenizer(keep_noise=True)
    masked = personal.masked("refund ann@mail.example https://a.example/?to=ann@mail.example&b=bag")
    assert tokenizer.bags([masked]) == tokenizer.bags(["refund"])


def test_what_is_found_in_any_text_lies_inside_it_in_order():
    draw = random.Random(0)
    whole = " ".join([*KEPT, *(it for texts in MASKED.values() for it in texts)]) + "İẞK\0٣"
    for _ in range(3000):
        starts = [draw.randrange(len(whole)) for _ in range(6)]
        text = "".join(whole[at : at + draw.randrange(40)] for at in starts).replace("«", "")
        found = personal.find(text)
        bounds = [0, *(at for it in found for at in it[:2]), len(text)]
        assert bounds == sorted(bounds) and all(it.start < it.end for it in found)
