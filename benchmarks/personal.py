"""How much personal data is masked where it was planted, and how much else is masked."""

import argparse
import random
import string
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import phonenumbers
from stdnum import iban, luhn

from benchmarks import corpora
from topictree.text import personal

CORPORA = "thunderbird", "hadoop_jira", "corefx_issues", "airline_tweets", "reuters21578"
PLANTED = 1000
REGIONS = "US", "CA", "GB", "DE", "FR", "ES", "IT", "NL", "PL", "SE", "IN", "AU", "BR", "JP", "CN"
FORMATS = phonenumbers.PhoneNumberFormat


def digits(draw: random.Random, count: int) -> str:
    return "".join(draw.choices(string.digits, k=count))


def letters(draw: random.Random, count: int, of: str = string.ascii_lowercase) -> str:
    return "".join(draw.choices(of, k=count))


def in_fours(draw: random.Random, compact: str, gaps: list[str]) -> str:
    return draw.choice(gaps).join(compact[at : at + 4] for at in range(0, len(compact), 4))


def card(draw: random.Random) -> str:
    start, length = draw.choice([("4", 16), ("51", 16), ("2221", 16), ("37", 15), ("6011", 16)])
    body = start + digits(draw, length - len(start) - 1)
    return in_fours(draw, body + luhn.calc_check_digit(body), ["", " ", "-"])


def account(draw: random.Random) -> str:
    shapes = [("DE", 0, 18), ("GB", 4, 14), ("FR", 0, 23), ("NL", 4, 10), ("ES", 0, 20)]
    country, bank, length = draw.choice(shapes)
    rest = letters(draw, bank).upper() + digits(draw, length)
    return in_fours(draw, country + iban.calc_check_digits(f"{country}00{rest}") + rest, ["", " "])


def address(draw: random.Random) -> str:
    name = letters(draw, 5) + draw.choice([".", "_", "+", "", "7"]) + letters(draw, 4)
    return f"{name}@{letters(draw, 6)}.{draw.choice(['com', 'co.uk', 'de', 'example'])}"


def phone(draw: random.Random, form: int) -> str:
    kinds = phonenumbers.PhoneNumberType.MOBILE, phonenumbers.PhoneNumberType.FIXED_LINE
    example = phonenumbers.example_number_for_type(draw.choice(REGIONS), draw.choice(kinds))
    assert example
    varied = phonenumbers.format_number(example, FORMATS.E164)[:-4] + digits(draw, 4)
    return phonenumbers.format_number(phonenumbers.parse(varied), form)


def password(draw: random.Random) -> str:
    return letters(draw, 7).title() + digits(draw, 2) + draw.choice(["", "!", "#x"])


def key(draw: random.Random) -> str:
    return letters(draw, 32, string.ascii_letters + string.digits)


def order(draw: random.Random) -> str:
    shapes = [[8], [10], [12], [16], [3, 7, 7], [4, 6], [3, 3, 4]]
    return "-".join(digits(draw, count) for count in draw.choice(shapes))


def version(draw: random.Random) -> str:
    return ".".join(digits(draw, draw.randint(1, 4)) for _ in range(draw.randint(2, 4)))


def error_code(draw: random.Random) -> str:
    return draw.choice([f"0x8{digits(draw, 7)}", f"-21{digits(draw, 8)}", digits(draw, 5)])


# What is planted: the words before it, and how to draw it.
PLANTS: dict[str, tuple[list[str], Callable[[random.Random], str]]] = {
    "Card numbers": ([""], card),
    "IBANs": ([""], account),
    "E-mail addresses": ([""], address),
    "Phones, international": (
        [""],
        lambda it: phone(it, it.choice([FORMATS.E164, FORMATS.INTERNATIONAL])),
    ),
    "Phones, national, announced": (["call me on", "Tel:"], lambda it: phone(it, FORMATS.NATIONAL)),
    "Phones, national, bare": ([""], lambda it: phone(it, FORMATS.NATIONAL)),
    "Passwords, announced": (["password:", "my password is", "pwd="], password),
    "Keys, announced": (["API key:", "token =", "Bearer"], key),
    "Order numbers, announced": (["order", "order no.", "invoice #"], order),
    "Order numbers, bare": ([""], order),
    "Versions": ([""], version),
    "Error codes": ([""], error_code),
}


def masked_share(texts: list[str], cues: list[str], make: Callable[[random.Random], str]) -> float:
    """Of values that are each put between two words of a real text. Only a whole mask counts."""
    draw, hits = random.Random(0), 0
    for text in draw.sample(texts, PLANTED):
        words, value = text.split(" "), make(draw)
        cut = draw.randrange(len(words) + 1)
        before = " ".join([*words[:cut], *filter(None, [draw.choice(cues)]), ""])
        found = personal.find(" ".join([before + value, *words[cut:]]))
        start, end = len(before), len(before) + len(value)
        hits += any(it.start <= start and end <= it.end for it in found)
    return hits / PLANTED


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--show", action="store_true", help="list the masks but for addresses")
    arguments = parser.parse_args()
    texts = {name: [it.text for it in corpora.load(arguments.corpora, name)] for name in CORPORA}
    print("| Planted | Masked |\n|---|---|")
    for name, plant in PLANTS.items():
        print(f"| {name} | {masked_share(texts['thunderbird'], *plant):.1%} |")
    print(f"\n| Corpus | Documents | {' | '.join(personal.Kind)} | µs each |\n" + "|---" * 8 + "|")
    for name, corpus in texts.items():
        began = time.process_time()
        found = list(map(personal.find, corpus))
        cost = 1e6 * (time.process_time() - began) / len(corpus)
        kinds = Counter(it.kind for some in found for it in some)
        counts = " | ".join(f"{kinds[kind]:,}" for kind in personal.Kind)
        print(f"| {name} | {len(corpus):,} | {counts} | {cost:.1f} |")
        for text, some in zip(corpus, found, strict=True) if arguments.show else ():
            for start, end, kind in some:
                if kind != personal.Kind.EMAIL:
                    print(f"  {kind} {text[max(start - 30, 0) : start]!r} {text[start:end][:40]!r}")


if __name__ == "__main__":
    main()
