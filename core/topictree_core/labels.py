"""What stands for a topic or theme: its words, and a label that none of its siblings has."""

from collections.abc import Callable, Iterable, Sequence

from topictree_core.learner import Learner
from topictree_core.moods import is_bare_mood, moods_of, says_nothing
from topictree_core.rarity import Rarity
from topictree_core.results import Term, Word

Label = tuple[str, bool]
"""The text, and whether a person set it."""
ROOT_LABEL: Label = "all", False
Wording = Callable[[Term], str]
Spelling = Callable[[str], str]
"""Gives the real word behind a stem."""
_SPARE_WORDS = 100
_LEADING_SHARE = 0.3


def plainly(term: Term) -> str:
    return " ".join(term.words)


def text_of(terms: Iterable[Term], wording: Wording) -> str:
    """Words that often come together, and are no phrase, are a list. Its telling word leads.

    Bare praise or blame gives way to any subject that is not much rarer.
    """
    parts = [
        (part, term.holders)
        for term in terms
        for part in wording(term).split(", ")[:: -1 if term.turns else 1]
    ]
    texts = [text for text, _ in parts]
    if texts and is_bare_mood(texts[0]):
        for at, (text, holders) in enumerate(parts):
            if holders >= _LEADING_SHARE * parts[0][1] and not says_nothing(text):
                texts.insert(0, texts.pop(at))
                break
    return ", ".join(texts)


def common_words(learner: Learner, rarity: Rarity, subject_id: int, count: int) -> list[Word]:
    words = learner.words(subject_id, count)
    if any(rarity.is_rare(it.word) for it in words):
        words = learner.words(subject_id, count + _SPARE_WORDS)
        return [it for it in words if not rarity.is_rare(it.word)][:count]
    return words


def _common_terms(learner: Learner, rarity: Rarity, subject_id: int) -> tuple[list[Term], int]:
    """And how many are shown. If all its terms are rare, its best common words stand in."""
    terms, shown = learner.label_terms(subject_id)
    terms = rarity.common_terms(terms) or [
        Term((it.word,), []) for it in common_words(learner, rarity, subject_id, shown)
    ]
    return terms, min(shown, len(terms))


def _without_padding(terms: list[Term], shown: int, spelled: Spelling) -> tuple[list[Term], int]:
    """After the first term, one that names no subject stays only for a mood that is unsaid."""
    texts = [" ".join(map(spelled, it.words)) for it in terms]
    kept = [
        at
        for at, text in enumerate(texts)
        if not (at and says_nothing(text) and moods_of(text) <= moods_of(" ".join(texts[:at])))
    ]
    return [terms[at] for at in kept], sum(at < shown for at in kept)


def label_apart(
    learner: Learner,
    rarity: Rarity,
    ids: Iterable[int],
    rivals: Callable[[int, str], tuple[Sequence[int], int]],
    wording: Wording,
    spelled: Spelling = str,
) -> dict[int, Label]:
    """One that would read as a rival does shows more of its terms, or else its id.

    `rivals` gives, for an id and the first word of its label, the siblings that it must differ
    from, and a parent that it should, if it has anything to add.
    """
    found: dict[int, tuple[list[Term], int]] = {}

    def terms_of(subject_id: int) -> tuple[list[Term], int]:
        if subject_id not in found:
            found[subject_id] = _without_padding(
                *_common_terms(learner, rarity, subject_id), spelled
            )
        return found[subject_id]

    def automatic(subject_id: int) -> str:
        terms, shown = terms_of(subject_id)
        if not terms:
            return f"#{subject_id}"
        said = _words(terms)
        elders, parent = rivals(subject_id, terms[0].words[0])
        for others in [*elders, parent], elders:
            alike = [
                (theirs, least)
                for theirs, least in map(terms_of, filter(None, others))
                if least and theirs[0].words[0] in said
            ]
            for size in range(shown, len(terms) + 1):
                own = _words(terms[:size])
                if all(own != _words(theirs[: max(size, least)]) for theirs, least in alike):
                    return text_of(terms[:size], wording)
        return f"{text_of(terms[:shown], wording)} #{subject_id}"

    return {
        it: (name, True) if (name := learner.name(it)) else (automatic(it), False) for it in ids
    }


def _words(terms: Iterable[Term]) -> set[str]:
    return {word for term in terms for word in term.words}
