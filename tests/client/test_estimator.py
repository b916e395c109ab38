import gc
import pickle
import tempfile

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import homogeneity_score
from sklearn.pipeline import make_pipeline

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
    with pytest.raises(TypeError, match="list of strings"):
        TopicTree(stop_words="english").fit(TEXTS)
    unfit = TopicTree(depth=9)
    with pytest.raises(ValueError, match="depth"):
        unfit.fit(TEXTS)
    with pytest.raises(NotFittedError):
        unfit.predict(TEXTS)
