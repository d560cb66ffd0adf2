import numpy as np

from intdim.arrays import Array
from intdim.estimators.registry import Fit, register
from intdim.estimators.shared.guards import present, untied
from intdim.findings import require_between, require_choice
from intdim.neighbors.sample import Sample


@register(
    citation="Facco, d'Errico, Rodriguez and Laio (2017), Estimating the intrinsic dimension of "
    "datasets by a minimal neighborhood information, Scientific Reports",
    needs="neighbors",
    advice="The usual baseline in recent papers; it sees the smallest scale, noise included.",
    depth=2,
)
def twonn(sample: Sample, *, discard: float = 0.1, fit: str = "line") -> Fit:
    """A Pareto fit to the ratio of the second neighbour's distance to the first's.

    With mu = r_2 / r_1 and F its empirical distribution, -ln(1 - F) = d ln mu. `fit="line"` is
    the paper's line through the origin, without the largest share `discard` of the ratios.
    `fit="likelihood"` is the unbiased likelihood estimate, with those ratios censored.
    `intdim.profile` gives the curve over scale.
    """
    require_choice("fit", fit, ("line", "likelihood"))
    if discard != 0:
        require_between("discard", discard, 0, 1)
    return Fit(pareto_exponent(sample.neighbors(2).distances, discard, fit))


def pareto_exponent(distances: Array, discard: float = 0.1, fit: str = "line") -> float:
    logs = np.sort(np.log(distances[:, 1] / distances[:, 0]))
    total = len(logs)
    logs = logs[: min(int(total * (1 - discard)), total - (fit == "line"))]
    present(untied(logs[-1:]))
    if fit == "likelihood":
        return float((len(logs) - 1) / (logs.sum() + (total - len(logs)) * logs[-1]))
    survival = np.log1p(np.arange(1, len(logs) + 1) / -total)
    return float(-(logs @ survival) / (logs @ logs))
