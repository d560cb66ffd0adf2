"""What a result says when it is printed."""

import pytest

from intdim import Estimate


def estimate(dimension, low, high, **fields):
    fields = {"covers": "true dimension", "method": "auto", "options": {}, "n_used": 900} | fields
    return Estimate(dimension=dimension, bounds=lambda level: (low, high), **fields)


@pytest.mark.parametrize(
    ("figures", "kind", "printed"),
    [
        ((6.0, 5.84, 6.21), "whole", "Dimension 6 (95% interval 5.8 to 6.3,"),
        ((23.46, 19.7, 28.2), "effective", "Dimension 23 (95% interval 19 to 29,"),
        ((1.597, 1.523, 1.678), "effective", "Dimension 1.60 (95% interval 1.52 to 1.68,"),
        ((2.46, 2.1, float("inf")), "signal", "Dimension 2.5 (95% interval 2.1 or more,"),
    ],
)
def test_only_the_digits_that_the_interval_supports_are_shown(figures, kind, printed):
    assert str(estimate(*figures, details={"kind": kind})).startswith(printed)


def test_the_verdict_says_which_dimension_was_given():
    noisy = estimate(3.0, 2.9, 3.1, details={"kind": "signal"}, noise=0.123, with_noise=40.0)
    assert "of the signal, with 12% of the variance set aside as noise." in str(noisy)
    assert (noisy.to_dict()["noise"], noisy.to_dict()["with_noise"]) == (0.123, 40.0)
    assert "whole number of directions" in str(estimate(3.0, 2.9, 3.1, details={"kind": "whole"}))
    assert "effective dimension" in str(estimate(3.0, 2.9, 3.1, details={"kind": "effective"}))
    plain = estimate(23.456, 19.7, 28.2, covers="sampling error")
    assert str(plain).startswith("Dimension 23.46 ") and str(plain).endswith("900 points.")
