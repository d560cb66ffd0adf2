from pathlib import Path

import numpy as np

from intdim.estimators.registry import Fit, register
from intdim.estimators.shared.cubes import beyond_table, on_cubes
from intdim.estimators.shared.guards import neighbor_reading
from intdim.findings import Finding, require_choice
from intdim.neighbors.graphs import neighbor_graph, spanning_tree
from intdim.neighbors.near_copies import SCREEN_DEPTH
from intdim.neighbors.sample import Sample

TABLE = Path(__file__).with_name("brito_cubes.json")

# Deviations are tabulated well up to this size, and fall as 1 / sqrt(n) past it.
_DEVIATIONS_KNOWN_TO = 1000
_IMPLAUSIBLE = 5.0
# On cubes and spheres, the estimate over what neighbour distances read stays between these.
_LEAST_RATIO, _MOST_RATIO = 0.65, 1.8


def reach(sample: Sample) -> float:
    graph = neighbor_graph(sample, 4).astype(bool)
    return float((graph @ graph + graph).nnz / len(sample) - 1)


def mst(sample: Sample) -> float:
    starts, ends, _ = spanning_tree(sample, sample.neighbors(min(SCREEN_DEPTH, sample.deepest)))
    return float(np.sum(np.bincount(np.r_[starts, ends]) ** 2) / len(sample))


def shared(sample: Sample) -> float:
    listed = np.bincount(np.ravel(np.asarray(sample.neighbors(1).numbers)))
    return float(np.sum(listed * (listed - 1)) / 2 / len(sample))


STATISTICS = {"reach": reach, "mst": mst, "shared": shared}


@register(
    citation="Brito, Quiroz and Yukich (2013), Intrinsic dimension identification via "
    "graph-theoretic methods, Journal of Multivariate Analysis",
    needs="distances",
    integer=True,
    reads_low=False,
    depth=4,
    least_rows=30,
    most_rows=10_000,
)
def brito(sample: Sample, *, statistic: str = "mst") -> Fit:
    """The dimension of the uniform cube whose neighbour graph has the same shape as the data's.

    The `statistic` ignores lengths. "reach" is the mean number of other points within two steps
    in the graph of 4 neighbours; "mst" the mean squared degree in the minimum spanning tree;
    "shared" the number of pairs with the same nearest neighbour, per point. Each is near normal
    on a cube, which gives a posterior over dimensions 1 to 50 under a flat prior. The estimate is
    its rounded mean, and `details` holds all of it.

    The paper calibrates dimensions 2 to 12 at 1,000 points; the table here also follows the
    sample size. All three statistics measure hubs, so a density with a peak, such as a Gaussian,
    reads far too high beyond about five dimensions.
    """
    n, name = sample.size, require_choice("statistic", statistic, STATISTICS)
    value = STATISTICS[name](sample)
    tabulated, means = on_cubes(TABLE, name, n)
    known = min(n, _DEVIATIONS_KNOWN_TO)
    deviations = on_cubes(TABLE, f"{name}_deviation", known)[1] * np.sqrt(known / n)

    candidates = np.arange(1, tabulated[-1] + 1)
    # On a line the tree is always a path, so its deviation there is zero.
    deviations = np.interp(candidates, tabulated, np.maximum(deviations, deviations[1] / 2))
    scores = (value - np.interp(candidates, tabulated, means)) / deviations
    logs = -(scores**2) / 2 - np.log(deviations)
    posterior = np.exp(logs - np.logaddexp.reduce(logs))
    mean = float(candidates @ posterior)

    reading = neighbor_reading(sample.neighbors(min(SCREEN_DEPTH, sample.deepest)).distances)
    findings: tuple[Finding, ...] = ()
    if value > means[-1]:
        findings = (beyond_table(candidates[-1]),)
    elif np.abs(scores).min() > _IMPLAUSIBLE:
        message = (
            f"The {name} statistic fits no cube of whole dimension, so the data may be a fractal, "
            "a grid or a mixture; the estimate is only the nearest."
        )
        findings = (Finding("poor_fit", message, doubt=True),)
    elif (spread := np.sqrt((candidates - mean) ** 2 @ posterior)) > mean / 3:
        message = (
            f"With {n:,} points the {name} statistic says little: its standard deviation is "
            f"{spread:.0f} dimensions, and the estimate tends to be too high."
        )
        findings = (Finding("wide_posterior", message, doubt=True),)
    elif not _LEAST_RATIO < mean / reading < _MOST_RATIO:
        message = (
            f"Neighbour distances suggest about {reading:.0f} dimensions. An uneven density or a "
            "closed shape misleads this method; use the default one."
        )
        findings = (Finding("poor_fit", message, doubt=True),)
    details = {"statistic": value, "dimensions": candidates, "posterior": posterior, "mean": mean}
    return Fit(float(round(mean)), details=details, findings=findings)
