from intdim.estimators.neighbor._danco import CITATION, fit_danco
from intdim.estimators.registry import Fit, register
from intdim.neighbors.sample import Sample


@register(
    citation=CITATION,
    needs="coordinates",
    reads_low=False,
    least_k=4,
    least_rows=5,
    most_rows=25_000,
    costly=True,
)
def danco(sample: Sample, *, k: int = 11) -> Fit:
    """The simulated ball whose neighbour distances and angles look most like the data's.

    The distances are summed up by `mind_ml`, and the angles between each point's k - 1 nearest
    neighbours by a von Mises fit. The estimate is the dimension, at most the number of columns
    and at most 1,024, of the uniform ball of as many points with the least Kullback-Leibler
    divergence in both. The paper's k is one less than ours. As in the authors' program, a
    `mind_ml` estimate below 5 is returned as it is.

    The paper simulates every dimension up to the number of columns. This simulates five around
    the answer of `fast_danco`, moves on while the best is at their edge, and smooths their
    statistics to give a real number. A point's concentration is capped at 20 times the median.
    """
    return fit_danco(sample, k, simulate=True)
