"""A label's text from its terms, different for each of a set of siblings."""

from collections.abc import Callable, Iterable, Sequence

from topictree_core.learner import Learner
from topictree_core.results import Term

Label = tuple[str, bool]
"""The text, and whether a person set it."""
ROOT_LABEL: Label = "all", False
Wording = Callable[[Term], str]


def plainly(term: Term) -> str:
    return " ".join(term.words)


def text_of(terms: Iterable[Term], wording: Wording) -> str:
    return ", ".join(map(wording, terms))


def label_apart(
    learner: Learner,
    ids: Iterable[int],
    rivals: Callable[[int, str], Sequence[int]],
    wording: Wording,
) -> dict[int, Label]:
    """One that would read as a rival does shows more of its terms, or else its id.

    `rivals` gives, for an id and the first word of its label, those that it must differ from.
    """
    found: dict[int, tuple[list[Term], int]] = {}

    def terms_of(subject_id: int) -> tuple[list[Term], int]:
        if subject_id not in found:
            found[subject_id] = learner.label_terms(subject_id)
        return found[subject_id]

    def automatic(subject_id: int) -> str:
        terms, shown = terms_of(subject_id)
        if not terms:
            return f"#{subject_id}"
        said = _words(terms)
        others = map(terms_of, rivals(subject_id, terms[0].words[0]))
        alike = [
            (theirs, least) for theirs, least in others if least and theirs[0].words[0] in said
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
