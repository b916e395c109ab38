"""Short labels from distinctive words, different for each of a set of siblings."""

from collections.abc import Sequence

from topictree_core.learner import Learner
from topictree_core.results import EventLabel

Label = tuple[str, bool]
"""The text, and whether a person set it."""
ROOT_LABEL: Label = "all", False

_LABEL_WORDS = 3
_CANDIDATE_WORDS = 8
_LONGEST_ENDING = 3


def label_apart(learner: Learner, ids: Sequence[int]) -> dict[int, Label]:
    """Where two would get the same words, the later id takes more of its own."""
    labels: dict[int, Label] = {}
    taken: set[frozenset[str]] = set()
    for subject_id in ids:
        if name := learner.name(subject_id):
            labels[subject_id] = name, True
            continue
        words = _best_first(learner.label_words(subject_id))
        choices = (words[:size] for size in range(_LABEL_WORDS, _CANDIDATE_WORDS))
        free = (choice for choice in choices if choice and frozenset(choice) not in taken)
        chosen = next(free, [*words[:_LABEL_WORDS], f"#{subject_id}"])
        taken.add(frozenset(chosen))
        labels[subject_id] = " ".join(chosen), False
    return labels


def of_events(learner: Learner) -> list[EventLabel]:
    """Those that the learner has noted since the last call. Siblings are not kept apart."""
    return [
        EventLabel(at, subject_id, " ".join(_best_first(texts)[:_LABEL_WORDS]), named)
        for at, subject_id, named, texts in learner.take_labels()
    ]


def _best_first(words: list[str]) -> list[str]:
    # A single character says little, above all in Chinese.
    return _without_inflections(sorted(words, key=lambda word: len(word) == 1))


def _without_inflections(words: list[str]) -> list[str]:
    """Drops a word that only adds or lacks an ending, such as "games" after "game"."""
    kept: list[str] = []
    for word in words:
        for other in kept:
            if other[:3] == word[:3] and _is_inflection(*sorted((word, other), key=len)):
                break
        else:
            kept.append(word)
    return kept


def _is_inflection(short: str, long: str) -> bool:
    return long.startswith(short) and len(long) - len(short) <= _LONGEST_ENDING
