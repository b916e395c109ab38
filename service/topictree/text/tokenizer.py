"""Turns texts, tokens or word counts into bags, the form that the log and the core take."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from topictree.text import korean, markup, personal, spellings, stemming
from topictree.text.characters import characters
from topictree.text.cut import FIRST_RULES, RULES, SECOND_RULES, lexicon, new_cut
from topictree.text.errors import CutUnavailableError
from topictree.text.folding import ScriptFolder, fold
from topictree.text.ignoring import Patterns, Phrases
from topictree.text.language_hint import language_hint
from topictree.text.noise import strip_noise
from topictree.text.scanner import Scanner
from topictree.text.segmenting import Segmenter
from topictree.text.stems import Stopped
from topictree.v1.stored_cut_pb2 import Cut
from topictree_core import MAX_TOKENS, pack_bag, unpack_bag

_HINT_SAMPLE = 4
_TITLED = re.compile(r"[^\r\n]{1,199}+\r?\n\s*+\S")  # A short first line, and more text.


class Counted(NamedTuple):
    bags: list[bytes]
    spellings: list[bytes]
    """How each text spelled its stems. Empty without stemming."""
    outlines: list[bytes]
    """Each text's words in order. Empty unless they were asked for."""
    stemmed_outlines: list[bytes]
    """The same as the bags spell them. Empty without stemming."""
    title_lengths: list[int]
    """How many of each bag's first words are those of the text's title."""


class Tokenizer:
    """One collection's way of counting words. It never changes, so threads can share it.

    With `stem` as None it stems if it can, as a new collection does.
    A stored `cut` takes the place of `language` and `stem`. Raises CutUnavailableError if that
    cannot be kept to, and ValueError for any other argument that cannot be had.
    """

    def __init__(
        self,
        language: str = "en",
        stop_words: Iterable[str] = (),
        stem: bool | None = False,
        *,
        keep_words: Iterable[str] = (),
        ignore_patterns: Sequence[str] = (),
        keep_numbers: bool = False,
        keep_noise: bool = False,
        cut: Cut | None = None,
    ) -> None:
        self.cut = cut = new_cut(language, stem) if cut is None else cut
        if not FIRST_RULES <= cut.rules <= RULES:
            raise CutUnavailableError("a later release of topictree made this collection: upgrade")
        self._is_first_release = cut.rules == FIRST_RULES
        self._unescapes = cut.rules > SECOND_RULES
        self._knows_others = bool(cut.other_languages)
        self._characters = characters(cut.character_kinds)
        self.character_kinds = self._characters.kinds
        self._codes = codes = [language.code for language in cut.languages]
        self.fold: Callable[[str], str] = (
            partial(fold, characters=self._characters)
            if self._is_first_release
            else ScriptFolder(codes, self._characters)
        )
        self.segmenter = Segmenter(cut, self._characters)
        self._is_korean = "ko" in codes and not self._is_first_release
        self._stemmers = stemming.Stemmers(cut) if cut.stemmer_version else None
        self._keep_noise = keep_noise
        self._patterns = Patterns(ignore_patterns) if ignore_patterns else None

        own = [word.strip() for word in stop_words]
        phrases = [
            self.fold(it) for it in set(own) - set(cut.idle_stop_words) if self.is_phrase(it)
        ]
        self._phrases = Phrases(phrases, self._characters) if phrases else None
        kept = {self.fold(word.strip().removeprefix("@")) for word in keep_words}
        self._built_in_words = frozenset().union(*(it.stop_words for it in cut.languages))
        own_forms = frozenset(self.stored_forms(own)) - kept
        self._stopped = Stopped(own_forms, kept)
        self._stop_words = (self._built_in_words - kept) | own_forms
        self._whole_words = self._stop_words | kept
        self._kept_words = kept
        self._scanner = Scanner(
            self._characters.kinds,
            self._stop_words,
            kept,
            MAX_TOKENS,
            keep_numbers=keep_numbers,
            keep_noise=keep_noise,
            languages=lexicon(cut.other_languages),
            verdicts=lexicon(cut.verdicts),
        )

    def bags(self, texts: Iterable[str]) -> list[bytes]:
        """One bag for each text, of its first MAX_TOKENS usable words."""
        return self.count(map(self.clean, texts)).bags

    def clean(self, text: str) -> str:
        """The text less masks, markup, stack frames and what the user's patterns match.

        Raises CutUnavailableError or SlowPatternError, which say nothing of other texts.
        """
        return self._clean(text, None)

    def clean_with_excerpts(self, text: str, lengths: Sequence[int]) -> tuple[str, list[str]]:
        """`clean`, and an excerpt of each length. Most texts are stripped of markup just once."""
        if self._is_first_release:
            return self.clean(text), [self.excerpt(text, length) for length in lengths]
        excerpts, stripped = markup.excerpts(text, lengths, self._unescapes)
        return self._clean(text, stripped), excerpts

    def _clean(self, sent: str, stripped: str | None) -> str:
        text = personal.without_masks(self._patterns.strip(sent) if self._patterns else sent)
        if self._is_first_release:
            text = markup.strip_all_tags(text)
        elif stripped is None or text != sent:
            text = markup.strip_markup(text, unescapes=self._unescapes)
        else:
            text = stripped
        if self.segmenter.is_impaired:
            self.segmenter.check(self.fold(text))
        return text if self._keep_noise else strip_noise(text)

    def count(self, cleaned: Iterable[str], outlined: bool = False) -> Counted:
        cleaned = [text.lstrip() for text in cleaned]
        texts = map(self.fold, cleaned)
        if self._phrases:
            texts = map(self._phrases.strip, texts)
        if self._is_korean:
            texts = map(partial(korean.strip_particles, whole_words=self._whole_words), texts)
        spaced = tuple(map(self.segmenter, texts))
        bags, outlines, first_lines = self._scanner.count(spaced, outlined)
        titles = [
            n if n and _TITLED.match(it) else 0 for n, it in zip(first_lines, cleaned, strict=True)
        ]
        counted = Counted(bags, [b""] * len(bags), outlines, [b""] * len(bags), titles)
        if self._stemmers:
            for index, text in enumerate(spaced):
                stems = self._stemmers.for_text(text)
                bags[index], titles[index], counted.stemmed_outlines[index], spelled = stems.apply(
                    bags[index], titles[index], outlines[index], self._stopped
                )
                if not self._is_first_release:
                    counted.spellings[index] = spelled
        return counted

    def excerpt(self, text: str, length: int) -> str:
        if self._is_first_release:
            return markup.excerpt_without_any_tags(text, length)
        return markup.excerpt(text, length)

    def bag_of_counts(self, counts: Mapping[str, int]) -> bytes:
        """The caller's words as they are spelled, less stop words in any letter case.

        Raises ValueError for a word or a total that a bag cannot hold.
        """
        together = " ".join(counts)
        folded = counts if self.fold(together) == together else map(self.fold, counts)
        return pack_bag(
            {
                word: count
                for (word, count), form in zip(counts.items(), folded, strict=True)
                if count and form not in self._stop_words and word.strip()
            }
        )

    def stored_forms(self, words: Iterable[str]) -> list[str]:
        """The spellings under which a model may hold these words: as given, folded and stemmed."""
        given = [word.strip() for word in words if word.strip()]
        folded = [form for word in given if (form := self.fold(word))]
        if self._is_korean:
            folded += [korean.strip_particles(form, ()) for form in folded]
        return sorted({*given, *folded, *self.stems(folded)})

    def stems(self, folded: list[str]) -> list[str]:
        """Those of all the words in each language in turn; none without stemming."""
        return self._stemmers.of(folded) if self._stemmers else []

    def words_to_remove(self, stop_words: Iterable[str]) -> list[str]:
        """What the counts may hold of new stop words, less any form that a kept word has too."""
        return sorted(set(self.stored_forms(stop_words)) - set(self.stored_forms(self._kept_words)))

    def hints(self, texts: Sequence[str]) -> list[str]:
        """What a user should know of how these texts are treated."""
        sample = islice((text[:1000] for text in texts if not text.isascii()), _HINT_SAMPLE)
        hints = [
            self.segmenter.hint(" ".join(sample)),
            language_hint(texts, self._codes, self._built_in_words, self._knows_others),
        ]
        return list(filter(None, hints))

    def is_phrase(self, stop_word: str) -> bool:
        """Whether a text would give it as several words: true of "node.js", and not "gpt-4"."""
        if stop_word.isascii() and stop_word.isalnum():
            return False
        if len(self._characters.piece.findall(folded := self.fold(stop_word))) < 2:
            return False
        if self.segmenter.is_impaired and self._characters.unspaced_run.search(folded):
            return True  # No text that holds it gets this far.
        scanner = Scanner(self._characters.kinds, (), (), 2, keep_numbers=False, keep_noise=True)
        (bag,), *_ = scanner.count((self.segmenter(folded),), outlined=False)
        return unpack_bag(bag) != {folded: 1}

    def check_spellings(self, known: Iterable[bytes]) -> None:
        """Raises CutUnavailableError if a word of the collection's would now get another stem."""
        if self._stemmers:
            self._stemmers.check(map(spellings.word_and_stem, known))
