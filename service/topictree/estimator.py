"""A scikit-learn estimator over an engine in this process."""

import itertools
import tempfile
import weakref
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

import topictree
from topictree import errors, results

try:
    from sklearn.base import BaseEstimator, TransformerMixin
    from sklearn.utils.validation import check_is_fitted
except ImportError as error:
    raise ImportError(
        'The estimator needs an extra: run pip install ".[sklearn]" in the clone of topictree'
    ) from error

__all__ = ["TopicTree"]


class TopicTree(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Learns texts, lists of tokens, or the rows of a sparse matrix of word counts.

    `predict` gives each document's leaf, and `transform` its shares of the themes. `client_` is a
    `topictree.Client` on the fitted models, for the tree, its words and all the rest.
    """

    def __init__(
        self,
        *,
        depth: int = 3,
        granularity: float = 1.0,
        max_leaves: int = 100,
        language: str = "en",
        stop_words: list[str] | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.depth = depth
        self.granularity = granularity
        self.max_leaves = max_leaves
        self.language = language
        self.stop_words = stop_words
        self.random_state = random_state

    def fit(self, X: Any, y: object = None) -> Self:
        """Start afresh and learn the documents in one pass."""
        client = _temporary_client()
        try:
            client.create_collection(
                depth=self.depth,
                granularity=self.granularity,
                max_leaves=self.max_leaves,
                language=self.language,
                stop_words=self.stop_words or [],
                seed=self.random_state or 0,
                excerpt_length=0,
            )
        except errors.InvalidArgumentError as error:
            raise ValueError(error.message) from None
        self.client_, self.n_documents_ = client, 0
        return self.partial_fit(X)

    def partial_fit(self, X: Any, y: object = None) -> Self:
        """Learn more documents. Topic ids last, but the columns of `transform` may change."""
        if not hasattr(self, "client_"):
            return self.fit(X)
        numbered = zip(itertools.count(self.n_documents_), _documents(X))
        answers = self.client_.ingest({"id": number, **fields} for number, fields in numbered)
        self.n_documents_ += len(answers)
        self.theme_ids_ = np.array(sorted(theme.theme_id for theme in self.client_.themes()))
        _require_accepted(answers)
        return self

    def predict(self, X: Any) -> NDArray[np.int64]:
        """The topic id of each document's leaf; 1, the root, if none of its words is known."""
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

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if client := state.pop("client_", None):
            with tempfile.TemporaryDirectory() as folder:
                client.save_snapshot(file := Path(folder, "snapshot"))
                state["snapshot"] = file.read_bytes()
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        snapshot = state.pop("snapshot", None)
        super().__setstate__(state)
        if snapshot is not None:
            with tempfile.TemporaryDirectory() as folder:
                (file := Path(folder, "snapshot")).write_bytes(snapshot)
                self.client_ = _temporary_client()
                self.client_.load_snapshot(file)

    def _classify(self, X: Any) -> list[results.Classification]:
        check_is_fitted(self)
        answers = self.client_.classify(_documents(X), path_count=1)
        _require_accepted(answers)
        return answers


def _temporary_client() -> "topictree.Client":
    """On a store that lives as long as the client."""
    folder = tempfile.TemporaryDirectory(prefix="topictree-")
    client = topictree.open(Path(folder.name, "store.db"))
    weakref.finalize(client, _discard, client.using("default"), folder)
    return client


def _discard(client: "topictree.Client", folder: "tempfile.TemporaryDirectory[str]") -> None:
    client.close()
    folder.cleanup()


def _documents(X: Any) -> Iterable[dict[str, Any]]:
    if hasattr(X, "tocsr"):
        return _rows_of_counts(X.tocsr())
    if isinstance(X, str) or getattr(X, "ndim", 1) != 1:
        raise ValueError("Expected one column of texts or token lists, or a sparse count matrix")
    return ({"tokens" if isinstance(one, list | tuple) else "text": one} for one in X)


def _rows_of_counts(matrix: Any) -> Iterable[dict[str, Any]]:
    if (matrix.data % 1).any():
        raise ValueError("The matrix must hold word counts, and not weights such as TF-IDF")
    for start, stop in itertools.pairwise(matrix.indptr):
        words = map(str, matrix.indices[start:stop])
        yield {"counts": dict(zip(words, map(int, matrix.data[start:stop]), strict=True))}


def _require_accepted(answers: Iterable[results.IngestResult | results.Classification]) -> None:
    for position, answer in enumerate(answers):
        if answer.error:
            raise ValueError(f"Document {position}: {answer.error.message}")
