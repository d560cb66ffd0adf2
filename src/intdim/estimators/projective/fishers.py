import numpy as np

from intdim.arrays import Array
from intdim.estimators.registry import Fit, register
from intdim.estimators.shared.flatness import not_flat
from intdim.estimators.shared.spectrum import principal_scores, spectrum_of
from intdim.findings import Finding, require_between
from intdim.neighbors.sample import Sample
from intdim.runtime import spans

ALPHAS = np.arange(30, 50) / 50
_TILE = 512


@register(
    citation="Albergante, Bac and Zinovyev (2019), Estimating the effective dimension of large "
    "biological datasets using Fisher separability analysis, IJCNN",
    needs="coordinates",
    reads_low=False,
    depth=1,
    most_rows=50_000,
)
def fishers(sample: Sample, *, condition: float = 10.0, alpha: float | None = None) -> Fit:
    """The dimension of the sphere whose points are as easy to separate as the data's.

    Principal components within a factor `condition` of the first are whitened, and the points
    projected on the unit sphere. The share p of pairs with <x, y> > a is set equal to that of a
    sphere, (1 - a^2)^((d - 1) / 2) / (a sqrt(2 pi d)), and solved for d with Lambert's W. Unless
    `alpha` is given, a is the value in 0.6, 0.62, ..., 0.98 nearest to 0.9 times the largest
    that some pair exceeds.

    If no pair exceeds a, the result is the most that n points can resolve, with a finding. The
    formula holds for large d and counts the space around the sphere. The cost is O(n^2 d).
    """
    condition = require_between("condition", condition, 1)
    alphas = ALPHAS if alpha is None else np.array([require_between("alpha", alpha, 0, 1)])
    spectrum = spectrum_of(sample, axes=sample.reference.columns, least=1 / condition)
    assert spectrum.axes is not None
    kept = spectrum.axes.shape[1]
    points = principal_scores(sample, spectrum.axes / np.sqrt(spectrum.variances[:kept]))
    lengths = np.linalg.norm(points, axis=1, keepdims=True)
    points = (points / np.where(lengths > 0, lengths, 1)).astype(np.float32)

    chosen, close, pairs = _inseparable(sample, points, alphas)
    dimension = sphere_dimension(max(close, 1) / max(pairs, 1), chosen)
    findings = spectrum.findings + not_flat(sample, spectrum.variances, min(dimension, kept))
    if close == 0:
        message = (
            f"Every point is separable from every other: {sample.size:,} points cannot resolve "
            f"more than {dimension:.0f} dimensions, so take the estimate as a lower bound."
        )
        findings += (Finding("too_few_points", message, doubt=True),)
    details = {"alpha": chosen, "components": kept, "inseparable_pairs": close}
    return Fit(dimension, details=details, findings=findings)


def sphere_dimension(share: float, alpha: float) -> float:
    from scipy.special import lambertw

    rate = -np.log1p(-(alpha**2))
    return float(lambertw(rate / (2 * np.pi * (share * alpha) ** 2 * (1 - alpha**2))).real / rate)


def _inseparable(sample: Sample, points: Array, alphas: Array) -> tuple[float, int, int]:
    """The chosen alpha, the pairs beyond it and all pairs, from one pass over tiles of products."""
    choice_for = np.argmin(abs(alphas - 0.9 * alphas[:, None]), axis=1)
    tiles, limits = spans(len(points), _TILE), alphas.astype(np.float32)
    times, window = sample.reference.times, sample.reference.window

    def scan(first: int) -> tuple[int, int, Array]:
        rows, top, pairs, counts = tiles[first], 0, 0, np.zeros(len(alphas), np.int64)
        for columns in tiles[first:]:
            products = points[rows] @ points[columns].T
            pairs += products.size
            if times[columns.start] - times[rows.stop - 1] <= window:
                skipped = times[columns] <= times[rows, None] + window
                products[skipped] = -1
                pairs -= int(np.count_nonzero(skipped))
            exceeded = int(np.searchsorted(limits, products.max()))
            top = max(top, exceeded - 1)
            # The final choice can only be this high or higher.
            for step in range(choice_for[top], min(exceeded, choice_for[-1] + 1)):
                counts[step] += np.count_nonzero(products > limits[step])
        return top, pairs, counts

    tops, pairs, counts = zip(*sample.runtime.map(scan, range(len(tiles)), "Pairing"), strict=True)
    step = choice_for[max(tops)]
    return float(alphas[step]), int(np.sum(counts, axis=0)[step]), sum(pairs)
