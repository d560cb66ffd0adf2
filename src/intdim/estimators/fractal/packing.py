import numpy as np

from intdim.arrays import Array
from intdim.estimators.fractal._pairs import close_pairs, crowding, median_radii
from intdim.estimators.registry import Fit, register
from intdim.estimators.shared.guards import neighbor_reading
from intdim.findings import Finding, require_between
from intdim.kernels import kernel
from intdim.neighbors.sample import Sample

_ROUNDS_PER_STEP, _MOST_VISITS = 20, 5_000_000
_LONE_SHARE, _FAR_LOW = 0.1, 0.8


@register(
    citation="Kegl (2002), Intrinsic dimension estimation using packing numbers, NIPS",
    needs="distances",
    least_rows=10,
    most_rows=10_000,
)
def packing(
    sample: Sample, *, k: int = 40, k_min: int | None = None, accuracy: float = 0.99
) -> Fit:
    """The capacity dimension: how fast a greedy packing grows as its radius shrinks.

    A round shuffles the points and keeps each that is at least r from all kept before. The
    estimate is minus the slope of the mean ln(number kept) between two radii: the median
    distances to neighbours `k_min` (a quarter of k by default) and `k`, where the paper leaves
    them to the user. Rounds go on until the shuffling noise is within `accuracy`.

    A finite sample cannot fill the finer packing, so the estimate is too low in any dimension;
    a larger k helps where there are points to spare.
    """
    tolerance = (1 - require_between("accuracy", accuracy, 0, 1)) / 2
    radii = median_radii(sample, max(k // 4, 1) if k_min is None else k_min, k)
    graphs, rng = conflicts(sample, radii), sample.rng()
    logs, settled = np.empty((0, 2)), False
    while not settled and len(logs) < _MOST_VISITS / max(len(sample), 250):
        orders = rng.permuted(np.tile(np.arange(len(sample)), (_ROUNDS_PER_STEP, 1)), axis=1)
        logs = np.r_[logs, np.log([packing_numbers(*graph, orders) for graph in graphs]).T]
        growth = np.mean(logs[:, 0] - logs[:, 1])
        settled = 1.65 * np.sqrt(logs.var(axis=0).sum() / len(logs)) <= growth * tolerance
    numbers, findings = np.exp(logs.mean(axis=0)), list(crowding(sample, radii[0], k))
    if not settled:
        message = f"The packing numbers missed the accuracy of {accuracy} in {len(logs):,} rounds."
        findings.append(Finding("not_converged", message, doubt=True))
    if (lone := np.count_nonzero(np.diff(graphs[0][0]) == 0) / numbers[0]) > _LONE_SHARE:
        message = (
            f"{lone:.0%} of the finer packing are points with no other in reach, so it cannot "
            "grow and the estimate is far too low; the density is uneven, or the dimension high."
        )
        findings.append(Finding("sparse_packing", message, doubt=True))
    dimension = growth / np.log(radii[1] / radii[0])
    if not findings and dimension < _FAR_LOW * (
        reading := neighbor_reading(sample.neighbors(k).distances)
    ):
        message = (
            f"Neighbour distances suggest about {reading:.1f} dimensions: the sample is too sparse "
            "to fill the finer packing, so take the estimate as a lower bound."
        )
        findings.append(Finding("lower_bound", message, doubt=True))
    return Fit(
        dimension,
        details={"radii": radii * sample.unit, "packing_numbers": numbers},
        findings=tuple(findings),
    )


def conflicts(sample: Sample, radii: Array) -> list[tuple[Array, Array]]:
    """For each radius, every point's nearer neighbours as CSR starts and indices."""
    from scipy.sparse import csr_array

    batches = [(p.first, p.second, p.lengths) for p in close_pairs(sample, radii.max(), thin=False)]
    first, second, lengths = map(np.concatenate, zip(*batches, strict=True))
    graphs = []
    for near in (lengths < radius for radius in radii):
        half = csr_array((near[near], (first[near], second[near])), (len(sample), len(sample)))
        graph = half + half.T
        graphs.append((graph.indptr.astype(np.int32), graph.indices.astype(np.int32)))
    return graphs


@kernel
def packing_numbers(starts: Array, neighbors: Array, orders: Array) -> Array:
    kept, covered_in = np.zeros(len(orders), np.int64), np.zeros(len(starts) - 1, np.int64)
    for turn in range(len(orders)):
        for i in orders[turn]:
            if covered_in[i] <= turn:
                kept[turn] += 1
                for entry in range(starts[i], starts[i + 1]):
                    covered_in[neighbors[entry]] = turn + 1
    return kept
