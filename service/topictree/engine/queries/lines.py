"""A topic in its documents' own words: one typical title or sentence, which names no one."""

import math
import re
from collections.abc import Iterator

import numpy as np
import regex

from topictree.engine.queries.sentences import SENTENCE_END
from topictree.engine.state.state import State
from topictree.errors import FailedPreconditionError
from topictree.text import CutUnavailableError, SlowPatternError
from topictree.text.markup import readable
from topictree_core import unpack_bag
from topictree_core.moods import is_bare_mood
from topictree_core.results import FEWEST_HOLDERS, ROOT_ID

_WORDS = 30
_DOCUMENTS = 24
_LONGEST = 100
_SHORTEST = 20  # Fewer characters are seldom a sentence.
_NAMING_SHARE = 0.1  # As for a word of a label.
_ADDRESSEE = re.compile(
    r"^(?:\W*@\w+(?:['’]s)?|(?:hi|hello|hey|dear)\b(?: \w+){0,2}[,!:]|(?:re|fwd?):|[\s,:-])+",
    re.IGNORECASE,
)
# A mention, a mask, an address, a reference, or a text that was cut short.
_UNFIT = re.compile(r"[@\[\]<>{}…]|://|www\.|\d{3}|\d\W+\d+\W+\d")
_REFERENCE = re.compile(r"(?=.*\d).{4,}")  # With which a notice often ends.
_EMOJI = regex.compile(
    r"[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{RI}\ufe0f--[©®™]]", regex.V1
)
_INSISTENCE = re.compile(r" ?([!?.])[!?.]*(?!\w)")
_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")


def topic_line(state: State, topic_id: int) -> str:
    """A title's summary comes first. Empty if no line is fit, or no text is kept."""
    if (title := state.titles.get(topic_id)) and title.summary:
        return title.summary
    if topic_id == ROOT_ID:
        return ""
    try:
        return _Lines(state, topic_id).best()
    except (FailedPreconditionError, CutUnavailableError, SlowPatternError):
        return ""


class _Lines:
    def __init__(self, state: State, topic_id: int) -> None:
        self._state, self._configuration = state, state.prepared()
        own = " ".join(state.settings.stop_words).split()
        self._ignored = set(self._configuration.tokenizer.stored_forms(own))
        words = state.model.topic_words(topic_id, _WORDS)
        self._weights = {word: math.sqrt(weight / words[0].weight) for word, weight in words}
        # Those set it apart from its parent. Its label also has what the two share.
        label, _ = state.topic_labels([topic_id])[topic_id]
        for rank, word in enumerate(self._words_of(label), 1):
            self._weights[word] = self._weights.get(word, 0) + 1 / math.sqrt(rank)
        self._sample = np.array(state.model.sample_of_topic(topic_id, self._weights), np.int64)

    def best(self) -> str:
        best = 0.0, ""
        for slot in self._sample[:_DOCUMENTS].tolist():
            has_title = self._state.model.document(slot).title_length > 0
            for line in self._candidates(slot, has_title):
                words = self._words_of(line)
                merit = self._merit(line, words)
                if merit > best[0] and self._names_no_one(line, words):
                    best = merit, line
            # The sample is in the order of its titles' merits, and a kept text is slow to get.
            if has_title and len(best[1]) >= _SHORTEST:
                break
        first, space, rest = best[1].partition(" ")
        return (first.capitalize() if first.islower() else first) + space + rest

    def _words_of(self, text: str) -> list[str]:
        return list(unpack_bag(self._configuration.tokenizer.bags([text])[0]))

    def _candidates(self, slot: int, has_title: bool) -> Iterator[str]:
        state = self._state
        if has_title and (kept := state.texts.get(slot)):
            lines = readable(self._configuration.masked(kept[:1000])).strip().splitlines()[:1]
        else:
            excerpt = self._configuration.masked(state.documents.details(slot).excerpt)
            lines = SENTENCE_END.sub("\\g<0>\0", excerpt).split("\0")
        for line in lines:
            line, *after_emoji = _EMOJI.split(_ADDRESSEE.sub("", line))
            line = _INSISTENCE.sub(r"\1", " ".join(line.split()))
            is_whole = not any(map(_WORD.search, after_emoji))
            if is_whole and len(line) <= _LONGEST and line.count('"') % 2 == 0:
                if not _UNFIT.search(line):
                    yield line
                *start, last = line.split(" ")
                if _REFERENCE.fullmatch(last):
                    while start and start[-1].lower() in self._configuration.function_words:
                        start.pop()
                    if not _UNFIT.search(cut := " ".join(start)):
                        yield f"{cut}…"

    def _merit(self, line: str, words: list[str]) -> float:
        merit = sum(self._weights.get(it, 0) for it in words)
        merit /= math.sqrt(len(words) + len(line) / 10 + 2)
        is_plain = len(line) >= _SHORTEST and not line.isupper()
        return merit if is_plain else merit / 2

    def _names_no_one(self, line: str, words: list[str]) -> bool:
        """Other documents of the topic have each of its words, and many have those with capitals.

        What the user has the collection ignore may be a name, and rules a line out too.
        """
        model, tokenizer = self._state.model, self._configuration.tokenizer
        if any(map(model.rarity.is_rare, words)):
            return False
        if min(model.count_holders(self._sample, words)) < 2:
            return False
        if tokenizer.clean(line) != line:
            return False
        many = max(FEWEST_HOLDERS, _NAMING_SHARE * len(self._sample))
        for word in _WORD.findall(line):
            folded = tokenizer.fold(word)
            bare = folded.partition("'")[0]
            if len(word) < 3 or {folded, bare} & self._configuration.function_words:
                continue
            forms = tokenizer.stored_forms([folded, bare])
            if word == word.lower() or is_bare_mood(word):
                is_fit = self._ignored.isdisjoint(forms) or not set(forms).isdisjoint(words)
            else:
                is_fit = max(model.count_holders(self._sample, forms)) >= many
            if not is_fit:
                return False
        return True
