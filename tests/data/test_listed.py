import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from shapes import codes, gaussian

import intdim

POINTS = gaussian()[:60]
CONDENSED = pdist(POINTS)
SQUARE = squareform(CONDENSED)
NEAREST = np.argsort(SQUARE)[:, 1:6]


def triples(first, second):
    return np.c_[first + 1, second + 1, SQUARE[first, second]]


COMPLETE = {
    "condensed": CONDENSED,
    "flattened": SQUARE.ravel(),
    "upper pairs": triples(*np.triu_indices(60, 1)),
    "lower pairs": triples(*np.tril_indices(60)),
    "all pairs": triples(*np.indices((60, 60)).reshape(2, -1))[::-1],
}
OTHERS = {"squared": CONDENSED**2, "nearest": triples(np.repeat(range(60), 5), NEAREST.ravel())}


@pytest.mark.parametrize("form", COMPLETE | OTHERS)
def test_listed_distances_taken_for_points_are_in_doubt(form):
    result = intdim.estimate((COMPLETE | OTHERS)[form], "pca")
    assert any(f.doubt and "60 points" in f.message for f in result.findings)


def test_columns_and_grids_of_measurements_are_not():
    heights = np.random.default_rng(0).random(3600)
    grids = [np.c_[np.indices(s).reshape(2, -1).T, heights] for s in ((60, 60), (360, 10))]
    for points in (heights[: len(CONDENSED)], heights, *grids):
        assert "distance_matrix" not in codes(intdim.estimate(points, "pca"))


@pytest.mark.parametrize("form", COMPLETE)
def test_a_complete_list_is_its_matrix(form):
    found = intdim.nearest_neighbors(COMPLETE[form], 5, metric="precomputed")
    np.testing.assert_array_equal(found.indices, NEAREST)


def test_the_ends_of_each_pair_may_be_labels():
    first, second = np.tril_indices(60, -1)
    pairs = {"from_id": first, "to_id": second.astype(str), "distance": SQUARE[first, second]}
    assert "distance_matrix" in codes(intdim.estimate(pairs, "pca"))
    found = intdim.nearest_neighbors(pairs, 5, metric="precomputed")
    np.testing.assert_array_equal(found.indices, NEAREST)
