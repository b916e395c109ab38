"""Works out the cut of a collection that the first release stored, which has no record of one.

What is installed now need not be what made its words, so its excerpts are cut in each way that is
possible, and the way is taken whose words the collection knows.
"""

from collections.abc import Callable, Iterable, Sequence

from topictree.text import stemming
from topictree.text.characters import characters
from topictree.text.cut import first_release_cut
from topictree.text.errors import CutUnavailableError
from topictree.text.tokenizer import Tokenizer
from topictree.v1.stored_cut_pb2 import Cut
from topictree_core import unpack_bag

_MOSTLY_UNKNOWN = 0.2
_ENOUGH_TEXTS = 300


def inferred_cut(
    language: str,
    stem: bool,
    stop_words: Sequence[str],
    excerpts: Iterable[str],
    is_known: Callable[[str], bool],
) -> tuple[Cut, str]:
    """The cut, and a warning if it is not quite the same. The newest excerpts come first.

    Raises ValueError if no stemmer that is installed will do.
    """
    cut = first_release_cut(language, stem)
    cut.idle_stop_words.extend(stop_words)

    def unknown_share(candidate: Cut, texts: list[str]) -> float:
        tokenizer = Tokenizer(stop_words=stop_words, keep_noise=True, cut=candidate)
        words = set[str]().union(*map(unpack_bag, tokenizer.bags(texts[:_ENOUGH_TEXTS])))
        return sum(not is_known(word) for word in words) / max(len(words), 1)

    unspaced, spaced = _evidence(excerpts, cut)
    if unspaced:
        # Pairs can always be tried. If they are not the collection's words, ICU made those.
        pairs = Cut(rules=cut.rules, languages=cut.languages, character_kinds=cut.character_kinds)
        cut.icu = unknown_share(pairs, unspaced) > _MOSTLY_UNKNOWN
    share = 0.0
    if stem:
        shares = {}
        for algorithm in stemming.algorithms(language):
            stemming.pin_stemmer(cut.languages[0], algorithm)
            shares[algorithm] = unknown_share(cut, spaced)
        best, share = min(shares.items(), key=lambda it: it[1])
        stemming.pin_stemmer(cut.languages[0], best)
    cut.idle_stop_words[:] = filter(Tokenizer(cut=cut).is_phrase, stop_words)
    problem = (
        f"this collection's words were stemmed by another release of PyStemmer than "
        f"{cut.stemmer_version}, which gives other stems to {share:.1%} of them"
    )
    if share > _MOSTLY_UNKNOWN:
        raise CutUnavailableError(
            f"{problem}: install the release that it was made with, or learn the documents again "
            "in a new collection"
        )
    return cut, f"{problem}. It keeps to {cut.stemmer_version} from now on." if share else ""


def _evidence(excerpts: Iterable[str], cut: Cut) -> tuple[list[str], list[str]]:
    """Runs of scripts without spaces, and other texts, that are as they stood in the documents."""
    run = characters(cut.character_kinds).unspaced_run
    unspaced, spaced = [], []
    for excerpt in excerpts:
        if runs := run.findall(excerpt.removesuffix("…")):
            unspaced.append(" ".join(runs))
        elif not any(sign in excerpt for sign in "<&\ufffd"):
            spaced.append(excerpt.rpartition(" ")[0] if excerpt.endswith("…") else excerpt)
    return unspaced, spaced
