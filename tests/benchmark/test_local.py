import json

import numpy as np
import pytest

from intdim import InputError, benchmark, datasets
from intdim.benchmark.local_scores import score_dimensions, score_labels


def test_concordance_by_hand():
    # Of the five pairs of unequal truth, two are in order, one is tied and two are reversed.
    assert benchmark.concordance([1, 3, 3, 2], [1, 1, 2, 5]) == pytest.approx(2.5 / 5)
    assert benchmark.concordance([1, 3, 3, 4], [1, 1, 2, 5]) == pytest.approx(4.5 / 5)
    assert benchmark.concordance([7, 7, 7], [1, 2, 3]) == 0.5
    assert benchmark.concordance([1, 2], [3, 3]) is None


def test_scores_by_hand():
    estimate, truth = np.array([2.5, 2, 3, np.nan]), np.array([2.0, 2, 4, 4])
    scores = score_dimensions(estimate, (estimate - 0.5, estimate + 0.5), truth)
    assert scores == pytest.approx(
        {"mae": 5.5 / 4, "mpe": 37.5, "missing": 25, "concordance": 1, "coverage": 50, "width": 50}
    )


def test_labels_are_scored_whatever_their_names():
    parts = np.array([0, 0, 1, 1])
    assert score_labels(1 - parts, parts, parts + 2.0) == {"nmi": 1, "parts": 2}
    assert score_labels(np.array([0, 1, 0, 1]), parts, parts + 2.0)["nmi"] == 0
    assert score_labels(parts, parts, np.full(4, 5.0))["nmi"] is None


def distance_from_core(points):
    return np.hypot(np.hypot(points[:, 0], points[:, 1]) - 10, points[:, 2])


def test_an_oracle_scores_perfectly_and_a_failure_is_a_result():
    def oracle(points):
        return 1 + distance_from_core(points).round()

    def labels(points):
        return distance_from_core(points).round().astype(int)

    results = benchmark.run_local([oracle, "twonn"], "string_in_doughnut", segment=labels, n=200)
    scores = results.scores()
    assert (scores["oracle"].mae, scores["oracle"].concordance) == (0, 1)
    assert (scores["segment by labels"].nmi, scores["segment by labels"].parts) == (1, 2)
    assert scores["twonn"].mpe == 100
    assert "twonn failed on string_in_doughnut" in str(results)
    assert json.loads(json.dumps(results.to_dict()))["scores"]["oracle"]["mpe"] == 0


def test_single_manifolds_and_queries_are_scored():
    score = benchmark.run_local("mle:k=50", "m7", n=2000, queries=200, instances=2).scores()
    # On a surface, 50 neighbours leave a relative error of about sqrt(2 / (50 pi)), or 11%.
    assert 8 < score["mle:k=50"].mpe < 15
    assert score["mle:k=50"].coverage > 85
    assert score["mle:k=50"].concordance is None


def test_suites_have_their_sizes_and_others_are_refused():
    assert [len(sets) for sets in datasets.MIXTURE_SUITES.values()] == [10, 7, 8, 8]
    with pytest.raises(InputError, match="no suite 'real' with a dimension for each row"):
        benchmark.run_local("mle", "real")
