"""A vector for each token, added up."""

import json
import re
from array import array
from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from topictree.encoders.recipes import Recipe
from topictree_core.vectors import sum_rows

_KEPT_WORDS, _KEPT_LENGTH = 100_000, 64
_PROBE = "Where's my 2nd card? I paid 30 € - twice, in 東京!"
_SPANS_WORDS = re.compile("[^▁Ġ \n][▁Ġ ]")  # Tokenisers write a space in these ways.


class Table:
    characters = 10_000
    reads_little = False

    def __init__(self, recipe: Recipe) -> None:
        tokenizer = Tokenizer.from_file(str(recipe.tokenizer))
        self._tokens = _Tokens(tokenizer)
        tensors = load_file(recipe.weights)
        mapping, weights = tensors.pop("mapping", None), tensors.pop("weights", None)
        if [it.ndim for it in tensors.values()] != [2]:
            raise ValueError(f"{recipe.weights.name} must hold one table and nothing else")
        [table] = tensors.values()
        self._table = np.array(table if mapping is None else table[mapping], np.float32, order="C")
        if weights is not None:
            self._table *= weights[:, None]
        if len(self._table) < tokenizer.get_vocab_size():
            raise ValueError("its table has fewer rows than its tokeniser has tokens")
        if recipe.is_model2vec and (unknown := _unknown_token(tokenizer)) is not None:
            self._table[unknown] = 0

    def __call__(self, texts: Sequence[str], prefix: str, threads: int) -> NDArray[np.float64]:
        ids = [self._tokens.of_text(prefix + text) for text in texts]
        ends = np.fromiter(accumulate(map(len, ids)), np.int64, len(ids)) // 4
        return sum_rows(self._table, np.frombuffer(b"".join(ids), np.int32), ends)


class _Tokens(dict[str, bytes]):
    """Tokenising is most of a table's work, so each word's tokens are remembered, as int32."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self._tokenizer = tokenizer
        self._plain_steps = None
        if tokenizer.normalizer is not None and tokenizer.pre_tokenizer is None:
            self._plain_steps = tokenizer.normalizer.normalize_str, tokenizer.model.tokenize
        # These change how the words beside them are cut.
        marks = ["▁", *(it.content for it in tokenizer.get_added_tokens_decoder().values())]
        self._marks = re.compile("|".join(map(re.escape, marks)))
        self._goes_by_words = not _SPANS_WORDS.search("\n".join(tokenizer.get_vocab()))
        self._goes_by_words &= self.of_text(_PROBE) == self._tokenise(_PROBE)

    def of_text(self, text: str) -> bytes:
        if self._goes_by_words:
            try:
                return b"".join(map(self.__getitem__, text.split(" ")))
            except KeyError:
                pass
        return self._tokenise(text)

    def __missing__(self, word: str) -> bytes:
        if not word or self._marks.search(word):
            raise KeyError(word)
        ids = self._tokenise_word(word)
        if len(self) >= _KEPT_WORDS:
            self.clear()
        if len(word) <= _KEPT_LENGTH:
            self[word] = ids
        return ids

    def _tokenise_word(self, word: str) -> bytes:
        """Without the offsets and marks that `encode` works out, where two steps are all."""
        if not self._plain_steps:
            return self._tokenise(word)
        normalise, cut = self._plain_steps
        return array("i", [token.id for token in cut(normalise(word))]).tobytes()

    def _tokenise(self, text: str) -> bytes:
        return array("i", self._tokenizer.encode(text, add_special_tokens=False).ids).tobytes()


def _unknown_token(tokenizer: Tokenizer) -> int | None:
    model = json.loads(tokenizer.to_str())["model"]
    token = model.get("unk_token")
    unknown: int | None = tokenizer.token_to_id(token) if token else model.get("unk_id")
    return unknown
