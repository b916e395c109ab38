"""The scanner against the same rules written as regular expressions."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import regex

from topictree.text import Tokenizer
from topictree.text.folding import fold
from topictree_core import pack_bag

BEFORE_SIGN = r"[\p{L}\p{N}_.%+-]"
DOMAIN_PART = r"[a-z0-9\xdf-\u024f-]++"
ADDRESS = regex.compile(
    rf"""(?<!{BEFORE_SIGN}) (?:
        www\. [^\s<>"]*
      | {BEFORE_SIGN}++ (?: :// | (?<=\.(?:com|org|edu|gov|io|ly))/ ) [^\s<>"]*
      | {BEFORE_SIGN}++ @ {DOMAIN_PART} (?:\.{DOMAIN_PART})++
      | data:(?:image|application)/ [^\s<>"]*
      | mailto(?=:)
    )""",
    regex.VERBOSE,
)
CLITIC = regex.compile(
    r"""'(?:s|d|m|ll|re|ve)(?![\p{L}\p{N}\p{M}])
      | (?<=qu|ll|(?<![\p{L}\p{N}\p{M}])[cdjlmnst])'""",
    regex.VERBOSE,
)
WORD = regex.compile(
    r"""\p{L}\#(?![\p{L}\p{N}])
      | (?:\p{L}-(?=\p{L}))? [\p{L}\p{N}][\p{L}\p{N}\p{M}]*
        (?: (?: (?<=\p{L})['&](?=\p{L}) | (?<=\p{L})-(?=\p{N}) | (?<=\p{N})\.(?=\p{N}) )
            [\p{L}\p{N}\p{M}]+ )*
        (?:(?<=\p{L})\+\+)?""",
    regex.VERBOSE,
)
STOP_WORDS = ["ab", "é", "don't", "жж"]
PIECES = [
    *[
        "ab",
        "don",
        "t",
        "s",
        "l",
        "qu",
        "ll",
        "ve",
        "c",
        "x",
        "é",
        "ж",
        "कि",
        "한",
        "𐐨",
        "7",
        "42",
        "٣",
        "www",
        ".com",
        ".io",
        "://",
        "mailto:",
        "data:image/",
    ],
    *"      \n'''&--..##++@@:/_\"",
    "a" * 30,
]


def rewrite(pattern, text):
    """Blanks each match before it looks for the next, as the scanner does."""
    while found := pattern.search(text):
        text = f"{text[: found.start()]} {text[found.end() :]}"
    return text


def expected_bag(text):
    return pack_bag(
        Counter(
            word
            for word in WORD.findall(rewrite(CLITIC, rewrite(ADDRESS, fold(text))))
            if word not in STOP_WORDS
            and regex.search(r"\p{L}", word)
            and (1 < len(word) <= 60 or (len(word) == 1 and word >= "\u3400"))
        )
    )


def random_texts(count):
    generator = random.Random(1)
    return ["".join(generator.choices(PIECES, k=generator.randrange(30))) for _ in range(count)]


def test_the_scanner_follows_the_rules():
    texts, tokenizer = random_texts(10_000), Tokenizer("none", STOP_WORDS, keep_noise=True)
    for text, bag in zip(texts, tokenizer.bags(texts), strict=True):
        assert bag == expected_bag(text), text


def test_a_bag_depends_on_neither_its_batch_nor_other_threads():
    tokenizer, texts = Tokenizer(), random_texts(500)
    alone = [tokenizer.bags([text])[0] for text in texts]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(tokenizer.bags, [texts] * 8)) == [alone] * 8
    assert tokenizer.bags([]) == []
