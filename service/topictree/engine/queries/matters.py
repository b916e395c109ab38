"""Whether some documents are about one matter, and the few words that say which."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import chain
from typing import NamedTuple

import numpy as np

from topictree.engine.queries.gist import spread
from topictree.engine.queries.significance import Counts, surprise
from topictree.engine.state.documents import Slots
from topictree.engine.state.state import State
from topictree_core import unpack_bag
from topictree_core.moods import says_nothing
from topictree_core.results import Term

_SAMPLE = 120
_MOST_WORDS, _LONGEST_HEADLINE, _EXAMPLES = 3, 4, 12
_FEWEST_HOLDERS = 4
_OPENING = 12  # Different words.
_LIFT = 4  # A matter's word is so many times commoner in its documents than in the others.
_EVERYWHERE = 0.2  # As the name of the product is.
LEAST_SHARE = 0.15
"""A word that fewer documents have says nothing of them."""
_PHRASE_SHARE = 0.3
# These rise and fall with the calendar, whatever the matter.
_WHEN = frozenset(
    {"today", "tomorrow", "tonight", "yesterday", "morning", "afternoon", "evening", "night"}
    | {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday", "weekend"}
)
_STAMP = re.compile(
    r".*\d\.\d.*|(19|20)\d\d|jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?"
    r"|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?"
)

Told = Callable[[list[str], Counts], Counts]


class Sample:
    def __init__(self, state: State, slots: Slots, most: int) -> None:
        self._model, self._slots = state.model, spread(state, slots, most)

    def _holders(self, words: list[str]) -> Counts:
        return np.array(self._model.count_holders(self._slots, words), float)

    def shares(self, words: list[str]) -> Counts:
        """Of the documents, for each word."""
        return self._holders(words) / max(len(self._slots), 1)

    def _telling(self, words: list[str]) -> Counts:
        """The documents that have the first word, and those that have another with it."""
        numbers, positions = self._model.word_uses(self._slots, words)
        with_first = positions[numbers == 0]
        return np.array([len(with_first), np.isin(with_first, positions[numbers > 0]).sum()], float)

    def scores(self, words: list[str], before: "Sample") -> Counts:
        """How far a matter stands out from what it was: by its main word, and by two together."""
        here, there = self._telling(words), before._telling(words)
        return surprise(here, len(self._slots), there, len(before._slots))


class Matter(NamedTuple):
    words: list[str]
    """The main one first."""
    share: float
    """Of what is to be told, how much has any of them."""
    holders: dict[int, list[str]]
    """Of a sample, the documents that have the main word, each with its words in order."""

    @property
    def share_that_open_with_it(self) -> float:
        """A text names its subject early. Further on, long ones share words by chance."""
        opens = (not set(self.words).isdisjoint(bag[:_OPENING]) for bag in self.holders.values())
        return sum(opens) / len(self.holders)

    def repeats(self, other: "Matter") -> bool:
        """The tree may have one matter in two places, under the same word or another."""
        with_its_word = sum(other.words[0] in bag for bag in self.holders.values())
        is_named = self.words[0] in other.words or other.words[0] in self.words
        return is_named or 2 * with_its_word >= len(self.holders)


def shared_matter(
    state: State, slots: Slots, others: Sample, main_share: float, told: Told | None
) -> Matter | None:
    """A word that `main_share` of them have and the others lack, with up to two that go with it.

    Praise or blame is no matter. If only a part of the documents is to be told of, such as a rise,
    `told` turns the words' shares of them all into their shares of that part.
    """
    bags = {it: unpack_bag(state.model.bag(it)) for it in spread(state, slots, _SAMPLE).tolist()}
    uses = Counter(chain.from_iterable(bags.values()))
    fewest = max(LEAST_SHARE * len(bags), _FEWEST_HOLDERS)
    words = sorted(it for it, count in uses.items() if count >= fewest and _may_be_shown(state, it))
    here, elsewhere = np.array([uses[it] / len(bags) for it in words]), others.shares(words)
    sets_apart = (here >= _LIFT * elsewhere) & (elsewhere < _EVERYWHERE)
    parts = np.minimum(told(words, here) if told else here, 1) * sets_apart
    merits = parts * -np.log(elsewhere + 1 / _SAMPLE)
    ranked = [at for at in np.argsort(-merits, kind="stable").tolist() if parts[at] >= LEAST_SHARE]
    main = next((at for at in ranked if min(parts[at], here[at]) >= main_share), None)
    if main is None or _is_mood(state, words[main]):
        return None
    with_main = {slot: bag for slot, bag in bags.items() if words[main] in bag}

    def goes_with_main(at: int) -> bool:
        both = sum(words[at] in bag for bag in with_main.values())
        least = max(max(LEAST_SHARE, _LIFT / 2 * elsewhere[at]) * len(with_main), _FEWEST_HOLDERS)
        return at != main and both >= least and not _is_mood(state, words[at])

    chosen = [words[at] for at in [main, *filter(goes_with_main, ranked)][:_MOST_WORDS]]
    share = sum(any(word in bag for word in chosen) for bag in bags.values()) / len(bags)
    holders = {slot: list(bag) for slot, bag in with_main.items()}
    return Matter(chosen, share * parts[main] / here[main], holders)


def is_stamp(state: State, word: str) -> bool:
    """A version, a year or a month: each takes the place of the last, in texts on any matter."""
    return bool(_STAMP.fullmatch(state.spellings.shown(word).lower()))


def _is_mood(state: State, word: str) -> bool:
    return says_nothing(state.spellings.shown(word))


def _may_be_shown(state: State, word: str) -> bool:
    is_impersonal = state.configuration.impersonal([shown := state.spellings.shown(word)])
    return bool(is_impersonal) and shown not in _WHEN and not state.model.rarity.is_rare(word)


def headline(state: State, matter: Matter) -> str:
    """Its words, each in the phrase that the documents have it in, if there is one."""
    parts, said = list[str](), set[str]()
    for word in matter.words:
        if word not in said and len(said) < _LONGEST_HEADLINE:
            term = _phrase_around(state, word, matter.holders, said)
            parts.append(state.worded(term))
            said.update(term.words)
    return ", ".join(dict.fromkeys(parts))


def _phrase_around(state: State, word: str, bags: dict[int, list[str]], said: set[str]) -> Term:
    def term(words: tuple[str, ...], starts: dict[int, int]) -> Term:
        return Term(words, sorted(starts, key=starts.__getitem__)[:_EXAMPLES])

    phrase: tuple[str, ...] = (word,)
    starts = {slot: bag.index(word) for slot, bag in bags.items() if word in bag}
    fewest = max(_PHRASE_SHARE * len(starts), _FEWEST_HOLDERS)
    for size in range(2, _MOST_WORDS + 1):
        runs = defaultdict[tuple[str, ...], dict[int, int]](dict)
        for slot, start in starts.items():
            for at in range(max(start - 1, 0), min(start, len(bags[slot]) - size) + 1):
                runs[tuple(bags[slot][at : at + size])][slot] = at
        longer = [
            run
            for run, own in runs.items()
            if len(own) >= fewest
            and all(it not in said and _may_be_shown(state, it) for it in run)
            and ", " not in state.worded(term(run, own))  # Else the texts have them apart.
        ]
        if not longer:
            break
        phrase = max(longer, key=lambda it: len(runs[it]))
        starts = runs[phrase]
    return term(phrase, starts)
