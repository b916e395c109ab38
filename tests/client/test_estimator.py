import gc
import pickle
import tempfile

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import homogeneity_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks, get_tags

from tests.client.corpus import STREAM
from topictree.estimator import TopicTree

TEXTS = [item.text for item in STREAM]
AREAS = [item.area for item in STREAM]


@pytest.fixture(scope="module")
def fitted():
    return TopicTree().fit(TEXTS)


def test_predict_gives_leaves_and_transform_gives_shares(fitted):
    leaves, shares = fitted.predict(TEXTS), fitted.transform(TEXTS)
    assert set(leaves) <= {leaf.topic_id for leaf in fitted.client_.tree().leaves}
    assert homogeneity_score(AREAS, leaves) > 0.9
    assert shares.shape == (len(TEXTS), len(fitted.get_feature_names_out()))
    assert np.all(shares.sum(axis=1) < 1.001) and shares.sum(axis=1).mean() > 0.9


@pytest.mark.parametrize("before", [[], [CountVectorizer()]], ids=["texts", "counts"])
def test_it_feeds_a_classifier_in_a_pipeline(before):
    pipeline = clone(make_pipeline(*before, TopicTree(depth=2), LogisticRegression()))
    assert pipeline.fit(TEXTS[:500], AREAS[:500]).score(TEXTS[500:], AREAS[500:]) > 0.9


def test_it_takes_a_column_and_gives_a_data_frame():
    frame = pd.DataFrame({"body": TEXTS[:100]}, index=range(7, 107))
    columns = make_column_transformer((TopicTree(), "body")).set_output(transform="pandas")
    shares = columns.fit_transform(frame)
    assert list(shares.index) == list(frame.index) and "__theme" in shares.columns[0]


def test_partial_fits_and_a_pickle_between_them_equal_one_fit(fitted):
    estimator = pickle.loads(pickle.dumps(TopicTree().partial_fit(TEXTS[:250])))
    estimator.partial_fit(TEXTS[250:])
    assert estimator.client_.stats().digest == fitted.client_.stats().digest


def test_fit_starts_afresh_and_leaves_no_files_behind(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    estimator = TopicTree().fit(TEXTS[:20]).fit([["same", "tokens"]] * 3)
    assert estimator.client_.stats().document_count == 3
    del estimator
    gc.collect()
    assert not list(tmp_path.iterdir())


def test_misuse_is_explained(fitted):
    with pytest.raises(NotFittedError):
        TopicTree().predict(TEXTS)
    with pytest.raises(ValueError, match="one column"):
        fitted.predict("one text")
    with pytest.raises(ValueError, match="TF-IDF"):
        fitted.predict(TfidfVectorizer().fit_transform(TEXTS[:5]))
    with pytest.raises(ValueError, match="Document 1"):
        fitted.predict(["fine", 3])
    with pytest.raises(ValueError, match="'english', a list of words or None, not 'german'"):
        TopicTree(stop_words="german").fit(TEXTS)
    unfit = TopicTree(depth=9)
    with pytest.raises(ValueError, match="depth"):
        unfit.fit(TEXTS)
    with pytest.raises(NotFittedError):
        unfit.predict(TEXTS)


@pytest.mark.parametrize("column", [iter, pd.Series, pl.Series, pa.array, np.array])
def test_fit_transform_gives_a_row_for_each_document_of_any_column(column):
    shares = TopicTree().fit_transform(column(TEXTS[:60]))
    assert len(shares) == 60 and shares.any()
    assert np.array_equal(shares, TopicTree().fit(TEXTS[:60]).transform(TEXTS[:60]))


def test_columns_of_token_lists_are_tokens(fitted):
    tokens = [text.split() for text in TEXTS[:20]]
    for column in pl.Series(tokens), pa.chunked_array([tokens]), pa.array(tokens).to_pandas():
        assert np.array_equal(fitted.predict(column), fitted.predict(tokens))


def test_input_of_another_width_or_kind_is_refused(fitted):
    counts = CountVectorizer().fit_transform(TEXTS[:30])
    estimator = pickle.loads(pickle.dumps(TopicTree().fit(counts)))
    assert estimator.n_features_in_ == counts.shape[1]
    for method in estimator.predict, estimator.transform, estimator.partial_fit:
        for other in counts[:, :5], sparse.hstack([counts, counts]), TEXTS[:3]:
            with pytest.raises(ValueError, match=f"expecting {counts.shape[1]} features"):
                method(other)
    with pytest.raises(ValueError, match="expecting texts"):
        fitted.predict(counts)
    assert not hasattr(estimator.fit(TEXTS[:3]), "n_features_in_")


def test_a_refused_matrix_leaves_the_earlier_fit(fitted):
    before = fitted.client_
    for value in -1, 0.5, np.inf:
        with pytest.raises(ValueError, match="word counts"):
            fitted.fit(sparse.csr_array([[1, value]]))
    assert fitted.client_ is before


def test_entries_that_a_matrix_holds_twice_are_added():
    twice = sparse.csr_array(([2, 3], [0, 0], [0, 2]), shape=(1, 2))
    estimator = TopicTree(random_state=np.random.RandomState(0)).fit(twice)
    assert estimator.client_.get(0)[0].word_count == 5


def test_documents_learned_before_an_iterator_failed_are_not_replaced():
    def failing():
        yield from TEXTS[:3] * 200
        raise OSError

    estimator = TopicTree()
    with pytest.raises(OSError):
        estimator.partial_fit(failing())
    assert estimator.partial_fit(["zebra"]).client_.get(600)[0].word_count == 1


@pytest.mark.filterwarnings("ignore:Can't test estimator")
def test_it_declares_text_and_passes_the_checks_that_need_no_dense_array():
    assert get_tags(TopicTree()).input_tags.string
    estimator_checks.check_estimator(TopicTree())
    for check in (
        estimator_checks.check_valid_tag_types,
        estimator_checks.check_estimator_repr,
        estimator_checks.check_no_attributes_set_in_init,
        estimator_checks.check_do_not_raise_errors_in_init_or_set_params,
        estimator_checks.check_mixin_order,
        estimator_checks.check_parameters_default_constructible,
        estimator_checks.check_get_params_invariance,
        estimator_checks.check_set_params,
        estimator_checks.check_estimators_unfitted,
        estimator_checks.check_transformers_unfitted,
    ):
        check("TopicTree", TopicTree())


def test_variable_depth_leaves_no_only_child():
    tree = TopicTree(depth=4, variable_depth=True).fit([it.text for it in STREAM]).client_.tree()
    assert len(tree.leaves) > 1
    assert all(len(tree.children(it.topic_id)) != 1 for it in tree)


def test_fit_predict_is_fit_and_then_predict_also_of_an_iterator_and_in_a_pipeline(fitted):
    topics = make_pipeline(TopicTree()).fit_predict(iter(TEXTS))
    assert np.array_equal(topics, fitted.predict(TEXTS))


def test_english_stands_for_the_stop_words_of_scikit_learn():
    def words(**options):
        model = TopicTree(**options).fit(["fire system comet", "bill comet"])
        return model.client_.stats().vocabulary_size

    assert (words(), words(stop_words="english"), words(stop_words={"fire"})) == (4, 1, 3)
