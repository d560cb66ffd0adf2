"""A named method's interval covers its own mean over repeated samples, and no more widely."""

import numpy as np
import pytest

import intdim


@pytest.mark.parametrize(
    ("method", "options"), [("mle", {}), ("mle", {"k": 10}), ("twonn", {}), ("tle", {"k": 10})]
)
def test_resampled_intervals_cover_and_half_of_them_would_not(method, options):
    sets = np.random.default_rng(0).random((100, 300, 4))
    results = [intdim.estimate(X, method, n_jobs=1, **options) for X in sets]
    intervals = [result.confidence_interval() for result in results]
    found, low, high = np.array(
        [(float(r), i.low, i.high) for r, i in zip(results, intervals, strict=True)]
    ).T

    def coverage(width):
        below, above = (found + width * (end - found) for end in (low, high))
        return np.mean((below <= found.mean()) & (found.mean() <= above))

    assert coverage(1) >= 0.9 > coverage(0.5)
