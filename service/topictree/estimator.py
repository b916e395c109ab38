"""A scikit-learn estimator over an engine in this process."""

import itertools
import os
import shutil
import tempfile
import weakref
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

import topictree
from topictree import errors, results
from topictree.client.documents import Document, to_message
from topictree.client.tables import rows_of

try:
    from sklearn.base import BaseEstimator, TransformerMixin
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
    from sklearn.utils.validation import check_is_fitted
except ImportError as error:
    raise ImportError(
        'The estimator needs an extra: run pip install ".[sklearn]" in the clone of topictree'
    ) from error

__all__ = ["TopicTree"]


class TopicTree(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Learns texts, lists of tokens, or the rows of a sparse matrix of word counts.

    `embed` names an encoder, to learn from the texts' meaning too. To bring your own vectors, give
    a list of `topictree.Document`.

    The tree is uneven, with up to six levels. `depth` alone gives it a fixed number of them.

    Texts are stemmed if their language has a stemmer, unless `stem` is false. `stop_words` adds to
    the language's own; "english" stands for scikit-learn's list.

    `predict` gives each document's topic, and `transform` its shares of the themes. `client_` is a
    `topictree.Client` on the fitted models, for the tree, its words and all the rest.
    """

    def __init__(
        self,
        *,
        depth: int | None = None,
        variable_depth: bool | None = None,
        granularity: float = 1.0,
        max_leaves: int = 300,
        language: str = "en",
        stop_words: str | Collection[str] | None = None,
        stem: bool = True,
        embed: str | None = None,
        embed_prefix: str = "",
        random_state: int | None = 0,
    ) -> None:
        self.depth = depth
        self.variable_depth = variable_depth
        self.granularity = granularity
        self.max_leaves = max_leaves
        self.language = language
        self.stop_words = stop_words
        self.stem = stem
        self.embed = embed
        self.embed_prefix = embed_prefix
        self.random_state = random_state

    def fit(self, X: Any, y: object = None) -> Self:
        """Start afresh and learn the documents in one pass."""
        documents = iter(_documents(X))
        first = list(itertools.islice(documents, 1))
        # Tokens are taken as spelled, and texts that are asked about must match them.
        has_text = all(it.text is not None for it in first)
        stemming: dict[str, Any] = {} if self.stem and has_text else {"stem": False}
        shape: dict[str, Any] = {"depth": self.depth, "variable_depth": self.variable_depth}
        client = _temporary_client()
        try:
            client.create_collection(
                **shape,
                granularity=self.granularity,
                max_leaves=self.max_leaves,
                language=self.language,
                stop_words=_stop_words(self.stop_words),
                **stemming,
                seed=_seed(self.random_state),
                excerpt_length=0,
                embed=self.embed or "",
                embed_prefix=self.embed_prefix,
                dimensions=sum(len(to_message(it).vector) for it in first if it.vector is not None),
            )
        except errors.InvalidArgumentError as error:
            raise ValueError(error.message) from None
        self.client_, self.n_documents_ = client, 0
        self._width = _width(X)
        if self._width is not None:  # Texts have no features, as in CountVectorizer.
            self.n_features_in_ = self._width
        elif hasattr(self, "n_features_in_"):
            del self.n_features_in_
        return self._learn(itertools.chain(first, documents))

    def partial_fit(self, X: Any, y: object = None) -> Self:
        """Learn more documents. Topic ids last, but the columns of `transform` may change."""
        if not getattr(self, "n_documents_", 0):
            return self.fit(X)
        documents = _documents(X)
        self._require_same_width(X)
        return self._learn(documents)

    def fit_transform(self, X: Any, y: object = None, **fit_params: Any) -> NDArray[np.float64]:
        """Learn the documents, then give their shares of the themes as they ended up."""
        X = _repeatable(X)
        return self.fit(X, y, **fit_params).transform(X)

    def fit_predict(self, X: Any, y: object = None, **fit_params: Any) -> NDArray[np.int64]:
        """Learn the documents, then give their topics in the tree as it ended up."""
        X = _repeatable(X)
        return self.fit(X, y, **fit_params).predict(X)

    def predict(self, X: Any) -> NDArray[np.int64]:
        """The last topic id of each document's path; 1, the root, if it is unsorted."""
        return np.array([answer.topic_id for answer in self._classify(X)], np.int64)

    def transform(self, X: Any) -> NDArray[np.float64]:
        """A row for each document, and a column for each of `theme_ids_`."""
        answers = self._classify(X)
        columns = {theme_id: column for column, theme_id in enumerate(self.theme_ids_)}
        shares = np.zeros((len(answers), len(columns)))
        for row, answer in zip(shares, answers, strict=True):
            for theme_id, share in answer.themes:
                if theme_id in columns:
                    row[columns[theme_id]] = share
        return shares

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        return np.array([f"theme{theme_id}" for theme_id in self.theme_ids_], object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.one_d_array = tags.input_tags.string = True
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        tags.transformer_tags.preserves_dtype = []
        return tags

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if client := state.pop("client_", None):
            with tempfile.TemporaryDirectory() as folder:
                client.save_snapshot(file := Path(folder, "snapshot"))
                state["snapshot"] = file.read_bytes()
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        snapshot = state.pop("snapshot", None)
        # The first release had no such parameters.
        super().__setstate__({"embed": None, "embed_prefix": "", "variable_depth": None, **state})
        if snapshot is not None:
            with tempfile.TemporaryDirectory() as folder:
                (file := Path(folder, "snapshot")).write_bytes(snapshot)
                self.client_ = _temporary_client()
                self.client_.load_snapshot(file)

    def _learn(self, documents: Iterable[Document]) -> Self:
        def numbered() -> Iterator[Document]:
            # Counted one by one, so that an iterator that fails leaves no id to be used again.
            for document in documents:
                self.n_documents_ += 1
                yield document._replace(id=self.n_documents_ - 1)

        try:
            _require_accepted(self.client_.ingest(numbered()))
        finally:
            self.theme_ids_ = np.array(sorted(theme.theme_id for theme in self.client_.themes()))
        return self

    def _classify(self, X: Any) -> list[results.Classification]:
        check_is_fitted(self)
        documents = _documents(X)
        self._require_same_width(X)
        answers = self.client_.classify(documents, path_count=1)
        _require_accepted(answers)
        return answers

    def _require_same_width(self, X: Any) -> None:
        """A matrix's words are its column numbers, which mean nothing in another vocabulary."""
        given = _width(X)
        learned = getattr(self, "_width", given)  # The first release's pickles do not say.
        if given != learned:
            has, expects = ("texts" if n is None else f"{n} features" for n in (given, learned))
            raise ValueError(f"X has {has}, but TopicTree is expecting {expects} as input.")


def _temporary_client() -> "topictree.Client":
    """On a store that lives as long as the client."""
    folder = tempfile.mkdtemp(prefix="topictree-")
    client = topictree.open(Path(folder, "store.db"))
    weakref.finalize(client, _discard, client.using("default"), folder, os.getpid())
    return client


def _discard(client: "topictree.Client", folder: str, process: int) -> None:
    if os.getpid() == process:  # A forked child must leave its parent's store alone.
        client.close()
        shutil.rmtree(folder, ignore_errors=True)


def _repeatable(X: Any) -> Any:
    return list(X) if isinstance(X, Iterable) and not hasattr(X, "__len__") else X


def _stop_words(given: str | Collection[str] | None) -> list[str]:
    if not isinstance(given, str):
        return [] if given is None else sorted(given)
    if given != "english":
        raise ValueError(f"stop_words must be 'english', a list of words or None, not {given!r}")
    return sorted(ENGLISH_STOP_WORDS)


def _seed(random_state: Any) -> int:
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31 - 1))
    return random_state or 0


def _width(X: Any) -> int | None:
    return int(X.shape[1]) if hasattr(X, "tocsr") else None


def _documents(X: Any) -> Iterable[Document]:
    dimensions = len(getattr(X, "shape", [0]))
    is_matrix = hasattr(X, "tocsr")
    if isinstance(X, str | bytes | Mapping) or dimensions != (2 if is_matrix else 1):
        raise ValueError("Expected one column of texts or token lists, or a sparse count matrix")
    if is_matrix:
        return _rows_of_counts(X)
    return map(_document, rows_of(X, ()))


def _document(one: Any) -> Document:
    if isinstance(one, Document):
        return one
    is_tokens = isinstance(one, list | tuple | np.ndarray)
    return Document(tokens=list(one)) if is_tokens else Document(text=one)


def _rows_of_counts(matrix: Any) -> Iterable[Document]:
    matrix = matrix.tocsr(copy=True)
    matrix.sum_duplicates()
    if (matrix.data < 0).any():
        raise ValueError("Negative values in data: the matrix must hold word counts")
    if not np.isfinite(matrix.data).all() or (matrix.data % 1).any():
        raise ValueError("The matrix must hold word counts, and not weights such as TF-IDF")
    rows = itertools.starmap(slice, itertools.pairwise(matrix.indptr))
    pairs = (zip(matrix.indices[row], matrix.data[row], strict=True) for row in rows)
    return (Document(counts={str(word): int(count) for word, count in row}) for row in pairs)


def _require_accepted(answers: Iterable[results.IngestResult | results.Classification]) -> None:
    for position, answer in enumerate(answers):
        if answer.error:
            raise ValueError(f"Document {position}: {answer.error.message}")
