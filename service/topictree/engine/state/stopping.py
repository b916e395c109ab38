"""Takes new stop words out of the stored documents, a few documents at a time."""

from collections.abc import Iterator, Sequence

from topictree.engine.state import costs
from topictree.engine.state.staging import Staging
from topictree.engine.state.state import State

_UNITS_PER_STEP = 256
_MOST_STEPS = 4000  # Accepting a loss assumes a bound on the revisions of one entry.


class Stopping:
    """A question may come after any step, so each but the first takes a revision of its own."""

    def __init__(self, state: State, words: Sequence[str]) -> None:
        self._state = state
        self._words = words[:]
        self._slots = state.model.slots_with_word(*words)

    def steps(self, staging: Staging) -> Iterator[int]:
        """Yields the cost of each."""
        state = self._state
        for number, slots in enumerate(self._groups()):
            state.revision += number > 0
            staging.record_events(state.model.remove_words(self._words, slots))
            for slot in slots:
                state.search_index.note_change(slot)
            state.forget_answers()
            yield _UNITS_PER_STEP

    def _groups(self) -> Iterator[list[int]]:
        fewest, length_of = len(self._slots) / _MOST_STEPS, self._state.model.word_count
        group, units = [], 0
        for slot in map(int, self._slots):
            group.append(slot)
            units += costs.units(length_of(slot))
            if units >= _UNITS_PER_STEP and len(group) >= fewest:
                yield group
                group, units = [], 0
        if group:
            yield group
