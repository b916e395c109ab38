"""A collection's settings, and the tokeniser that they and its stored cut give."""

from collections.abc import Callable, Iterable
from functools import cached_property

from topictree import v1
from topictree.engine.settings import make_tokenizer
from topictree.errors import FailedPreconditionError
from topictree.migrations.first_cut import inferred_cut
from topictree.text import Tokenizer, english, personal
from topictree.text.cues import CueReader
from topictree.v1.stored_cut_pb2 import Cut


def tokenizer_unavailable(error: ValueError) -> FailedPreconditionError:
    return FailedPreconditionError("TOKENIZER_UNAVAILABLE", str(error))


class Configuration:
    """A change makes a new object, by which a stale batch is known.

    `cut` is None for a collection of the first release, until an entry of the log brings one.
    """

    tokenizer: Tokenizer
    """Only after `prepare`, since replaying and most reads need none."""

    def __init__(self, settings: v1.Settings, cut: Cut | None) -> None:
        self.settings = v1.Settings()
        self.settings.CopyFrom(settings)
        # A part of a message would keep the whole entry in memory.
        self.cut = None if cut is None else Cut.FromString(cut.SerializeToString())
        self.is_prepared = False
        self.warning = ""

    def prepare(
        self, spellings: Iterable[bytes], excerpts: Iterable[str], is_known: Callable[[str], bool]
    ) -> None:
        """Make the tokeniser, and check it against what the collection holds."""
        settings, cut = self.settings, self.cut
        try:
            if cut is None:
                cut, self.warning = inferred_cut(
                    settings.language, settings.stem, settings.stop_words, excerpts, is_known
                )
            tokenizer = make_tokenizer(settings, cut)
            tokenizer.check_spellings(spellings)
        except ValueError as error:
            raise tokenizer_unavailable(error) from error
        self.tokenizer, self.is_prepared = tokenizer, True

    def masked(self, text: str) -> str:
        """For a text that comes in, and for a stored one that is shown: it may be from before."""
        return text if self.settings.keep_personal else personal.masked(text)

    def impersonal(self, words: Iterable[str]) -> list[str]:
        """The same for words, which are left out."""
        return list(words) if self.settings.keep_personal else personal.without_personal(words)

    @cached_property
    def function_words(self) -> frozenset[str]:
        """The built-in stop words, which need no tokeniser."""
        if self.cut is None:
            return english.STOP_WORDS
        return frozenset().union(*(it.stop_words for it in self.cut.languages))

    @cached_property
    def cue_reader(self) -> CueReader:
        return CueReader(self.function_words)

    @property
    def unstored_cut(self) -> Cut | None:
        """For the next entry that depends on the tokeniser to carry."""
        return self.tokenizer.cut if self.cut is None else None
