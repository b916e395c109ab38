"""Corpora as lists of words, parted into training and held-out documents."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from benchmarks import corpora
from benchmarks.shared.completion import Tokens, restrict

_WORD = re.compile(r"[a-z]{3,}")


def words_of(texts: Iterable[str], least_documents: int = 5) -> list[list[str]]:
    """Words of three letters or more that are not stop words, and that enough documents hold."""
    documents = [_WORD.findall(text.lower()) for text in texts]
    spread = Counter(word for document in documents for word in set(document))
    kept = {word for word, count in spread.items() if count >= least_documents}
    kept -= ENGLISH_STOP_WORDS
    return [[word for word in document if word in kept] for document in documents]


def corpus_words(folder: Path, name: str) -> list[list[str]]:
    return words_of(document.text for document in corpora.load(folder, name))


def split(
    documents: Sequence[Tokens], held_out: int, seed: int = 0
) -> tuple[list[Tokens], list[list[str]]]:
    """Shuffles the documents of two words or more, and gives the training ones first."""
    usable = [document for document in documents if len(document) > 1]
    random.Random(seed).shuffle(usable)
    training = usable[held_out:]
    return training, restrict(usable[:held_out], training)
