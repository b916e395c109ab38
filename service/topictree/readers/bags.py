"""The bag-of-words formats of research corpora, which number their words: LDA-C and UCI."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from topictree.readers.limits import TOO_LONG, is_too_long
from topictree.readers.options import ReadOptions
from topictree.readers.results import ReadError, Record
from topictree.readers.streams import Text, decompressed

LDAC_LINE = re.compile(r"\s*\d{1,9}(?:\s+\d{1,9}:\d{1,9})*+\s*")
_UCI_LINE = re.compile(r"\s*(\d{1,18})\s+(\d{1,9})\s+(\d{1,9})\s*")


def read_vocabulary(corpus: Path | None, options: ReadOptions) -> list[str]:
    path = options.vocabulary or _vocabulary_beside(corpus)
    try:
        with path.open("rb") as file:
            lines = Text(decompressed(file), options.encoding).lines()
            return [(line or "").strip() for _, line in lines]
    except OSError as error:
        raise ReadError(f"cannot read the vocabulary {path}: {error.strerror or error}") from None


def read_ldac(text: Text, vocabulary: list[str]) -> Iterator[Record]:
    """Each line is a number of distinct words, then that many of word:count, with words from 0."""
    for number, line in text.lines():
        if line is None or is_too_long(len(line), line.count(":")):
            yield Record(number, TOO_LONG)
        elif line.strip() and not LDAC_LINE.fullmatch(line):
            yield Record(number, "expected a line of LDA-C, such as '2 0:1 7:3'")
        elif line.strip():
            stated, *numbers = map(int, line.replace(":", " ").split())
            pairs = list(zip(numbers[::2], numbers[1::2], strict=True))
            if stated == len(pairs):
                yield _record(number, pairs, vocabulary, {})
            else:
                yield Record(number, f"the line announces {stated} words and has {len(pairs)}")


def read_uci(text: Text, vocabulary: list[str]) -> Iterator[Record]:
    """After three lines of totals, each is 'document word count', with words from 1."""
    lines = ((number, line or "?") for number, line in text.lines() if line is None or line.strip())
    if not all(line.strip().isdecimal() for _, line in islice(lines, 3)):
        raise ReadError("a UCI bag-of-words file starts with three lines of one number each")
    document, first_line = -1, 0
    pairs: list[tuple[int, int]] = []
    for number, line in lines:
        if not (entry := _UCI_LINE.fullmatch(line)):
            yield Record(number, "expected three numbers: document, word and count")
            continue
        if int(entry[1]) < document:
            raise ReadError(f"line {number}: the lines must be sorted by document")
        if int(entry[1]) > document:
            if pairs:
                yield _record(first_line, pairs, vocabulary, {"id": document})
            document, first_line, pairs = int(entry[1]), number, []
        pairs.append((int(entry[2]) - 1, int(entry[3])))
        if is_too_long(0, len(pairs)):
            raise ReadError(f"line {first_line}: {TOO_LONG}")
    if pairs:
        yield _record(first_line, pairs, vocabulary, {"id": document})


def _record(
    line: int, pairs: list[tuple[int, int]], vocabulary: list[str], fields: dict[str, int]
) -> Record:
    counts: Counter[str] = Counter()
    for word, count in pairs:
        if not 0 <= word < len(vocabulary):
            return Record(line, f"a word's number is outside the vocabulary of {len(vocabulary)}")
        counts[vocabulary[word]] += count
    return Record(line, {**fields, "counts": dict(counts)})


def _vocabulary_beside(corpus: Path | None) -> Path:
    """Finds the vocabulary under the names that the published corpora and gensim give it."""
    if corpus is not None:
        uci_name = corpus.name.removesuffix(".gz").replace("docword.", "vocab.", 1)
        for name in (f"{corpus.name}.vocab", uci_name, "vocab.txt"):
            if "vocab" in name and corpus.with_name(name).is_file():
                return corpus.with_name(name)
    raise ReadError("this format numbers its words; give their list with --vocabulary FILE")
