import numpy as np
import pandas as pd
from shapes import gaussian
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import intdim
from intdim.sklearn import IntrinsicDimension, LocalDimension


@parametrize_with_checks([IntrinsicDimension(), LocalDimension()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_the_estimator_gives_the_calls_answer():
    fitted = IntrinsicDimension("mom", k=15, options={"aggregate": "mean"}).fit(gaussian())
    assert fitted.dimension_ == intdim.estimate(gaussian(), "mom", k=15, aggregate="mean").dimension


def test_the_transformer_measures_new_points_against_the_fitted_ones():
    points, new = gaussian(), gaussian(n=9, seed=5)
    pipeline = make_pipeline(StandardScaler(), LocalDimension(k=30)).set_output(transform="pandas")
    expected = intdim.estimate_local(points, k=30, queries=new, standardize=True).dimension
    np.testing.assert_allclose(pipeline.fit(points).transform(new)["localdimension0"], expected)


def test_a_frame_is_read_by_the_rules_for_tables():
    points = np.random.default_rng(0).normal(size=(200, 3))
    frame = pd.DataFrame(points, columns=list("abc")).assign(label=np.arange(200) % 5, note="x")
    assert IntrinsicDimension().fit(frame).dimension_ == 3
    assert IntrinsicDimension(options={"exclude": ["a"]}).fit(frame).dimension_ == 2
    np.testing.assert_array_equal(
        LocalDimension(k=10).fit(frame).transform(frame[:2]),
        LocalDimension(k=10).fit(points).transform(points[:2]),
    )
    points[0, 0] = np.nan
    assert IntrinsicDimension(options={"drop_missing": True}).fit(points).dimension_ == 3


def test_the_result_of_read_is_accepted_as_its_points(tmp_path):
    points = np.random.default_rng(0).normal(size=(200, 3))
    np.save(tmp_path / "x.npy", points)
    found, expected = (
        LocalDimension(k=10).fit(X) for X in (intdim.read(tmp_path / "x.npy"), points)
    )
    assert found.dimension_ == expected.dimension_
