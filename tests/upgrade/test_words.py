"""A collection that 0.1.0 made gets the very words and excerpts that 0.1.0 gave."""

import json
import random

import pytest

from tests.text.test_noise import TRACES
from topictree import v1
from topictree.engine.state.configuration import Configuration

PIECES = [
    *(trace for trace, _ in TRACES.values()),
    *["@ada", "[~ada]", "XXXX", "[REDACTED]", "403", "{code}", "<Delete>", "<b>", "</b>", "<br>"],
    *["<!-- note -->", "&amp;", "kind regards", "Printers", "node.js", "cuenta", "деньги", "счёт"],
    *[
        "KAPI'YI",
        "İzmir",
        "ΛΌΓΟΣ",
        "إِلْغَاء",
        "배송이",
        "北京大学的",
        "ทำงานที่",
        "ｗｉﬁ",
        "𞀰a",
        "\u0378",
    ],
    *["\U00031350", "🙂", "\u00ad", "e\u0301", "\x1b[0m", "\n", *" " * 20],
]
STOP_WORDS = ["kind regards", "printer", "node.js", "北京大学"]
BY_THE_RELEASE = """
import json, sys
from topictree.text import Tokenizer, excerpt
texts, language, stop_words, stem = json.load(open(sys.argv[1]))
bags = Tokenizer(language, stop_words, stem).bags(texts)
print(json.dumps([[bag.hex(), excerpt(text, 80)] for bag, text in zip(bags, texts)]))
"""


@pytest.mark.parametrize(
    ("language", "stem"),
    [("en", True), ("none", False), ("es", False), ("tr", True), ("ko", False), ("ru", True)],
)
def test_its_collections_cut_text_as_it_did(first_release, tmp_path, language, stem):
    generator = random.Random(1)
    texts = ["".join(generator.choices(PIECES, k=12)) for _ in range(500)]
    (tmp_path / "given").write_text(json.dumps([texts, language, STOP_WORDS, stem]))
    expected = json.loads(first_release.run("-c", BY_THE_RELEASE, tmp_path / "given"))
    stored = Configuration(v1.Settings(language=language, stop_words=STOP_WORDS, stem=stem), None)
    stored.prepare([], [], is_known=bool)
    bags = stored.tokenizer.bags(texts)
    for text, bag, wanted in zip(texts, bags, expected, strict=True):
        assert [bag.hex(), stored.tokenizer.excerpt(text, 80)] == wanted, text
