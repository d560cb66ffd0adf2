import numpy as np

from intdim.arrays import Array
from intdim.estimators.registry import Fit, register
from intdim.estimators.shared.flatness import not_flat
from intdim.estimators.shared.rules import following, largest_drop
from intdim.estimators.shared.spectrum import principal_scores, spectrum_of
from intdim.findings import Finding, require_choice, require_integer
from intdim.neighbors.sample import Sample

_MOST_DIRECTIONS = 128
_SCALES = 20
# Sampling alone rarely leaves a variance below this share of the one before it.
_CLEAR_GAP = 0.4


@register(
    citation="Little, Maggioni and Rosasco (2017), Multiscale geometric methods for data sets I, "
    "Applied and Computational Harmonic Analysis",
    needs="coordinates",
    integer=True,
    reads_low=False,
    depth=0,
    least_k=8,
    least_rows=12,
    most_rows=25_000,
    costly=True,
)
def multiscale_svd(
    sample: Sample, *, k: int | None = None, centres: int = 64, rule: str = "gap"
) -> Fit:
    """Singular values of growing balls, which tell tangents from noise and curvature.

    Balls around `centres` random points grow in 20 geometric steps to `k` neighbours (by default
    a third of the points, at most 1,000), and their spectra are averaged at each step. With
    `rule="gap"` each step names the place of its largest drop in variance, and the place named
    most often wins. A step is not usable if the variance falls by less than 60% there, or if a
    smaller count has already held for three steps. With `rule="slope"`, singular values are
    discarded as noise, smallest first, while they level off against the radius and lie close to
    the one below.

    The test for a usable step is ours, and one set of centres replaces the authors' five. A ball
    needs about d ln d points. Only the first 128 principal directions are examined.
    """
    require_choice("rule", rule, ("gap", "slope"))
    chosen = sample.draw(require_integer("centres", centres, 1))
    k = k or max(min(sample.deepest // 3, 1000), 8)
    lists = sample.neighbors(k, chosen)
    sizes = np.unique(np.geomspace(min(12, k // 2), k, _SCALES).round().astype(int))
    spectrum = spectrum_of(sample, axes=_MOST_DIRECTIONS)
    scores = principal_scores(sample, spectrum.axes)
    balls = np.column_stack([chosen, lists.numbers])
    spectra = np.array(sample.runtime.map(lambda b: _growing(scores[b], sizes + 1), list(balls)))
    radii = lists.distances[:, sizes - 1]
    # In units of its own radius, a ball around an outlier counts for no more than any other.
    variances = np.mean(spectra / radii[..., None] ** 2, axis=0)
    radius = np.median(radii, axis=0)
    if rule == "slope":
        count, clear = _above_noise(np.sqrt(variances) * radius[:, None], radius), True
    else:
        count, clear = _commonest_gap(variances, sizes)
    if count == _MOST_DIRECTIONS < spectrum.rank or not clear:
        message = "No scale shows a clear gap between singular values, so the count is a guess."
        return Fit(count, findings=(Finding("no_gap", message, doubt=True),))
    # The whole span also wins on curved data too sparse for its tangents, and a count of one on
    # a decaying spectrum, whose largest drop is its first.
    telling = "not_flat" if count == spectrum.rank else "variance_left_out"
    findings = not_flat(sample, spectrum.variances, count)
    return Fit(count, findings=tuple(f for f in findings if f.code == telling))


def _growing(ball: Array, sizes: Array) -> Array:
    """The variances of the first `size` points, for each size."""
    ball, width = ball - ball[0], ball.shape[1]
    means = np.cumsum(ball, axis=0)[sizes - 1] / sizes[:, None]
    shells = np.split(ball, sizes[:-1])
    moments = np.cumsum([shell.T @ shell for shell in shells], axis=0) / sizes[:, None, None]
    covariances = moments - means.reshape(-1, width, 1) * means.reshape(-1, 1, width)
    return np.maximum(np.linalg.eigvalsh(covariances)[:, ::-1], 0)


def _commonest_gap(variances: Array, sizes: Array) -> tuple[int, bool]:
    counts = largest_drop(variances)
    falls = (following(variances, 0) / variances)[np.arange(len(counts)), counts - 1]
    usable = (falls < _CLEAR_GAP) & (counts < sizes)
    if not usable.any():
        return int(counts[np.argmin(falls)]), False
    votes = counts[usable]
    # Once a count has held for three steps, a larger one means that curvature has caught up.
    held = (votes[2:] == votes[1:-1]) & (votes[2:] == votes[:-2])
    if held.any():
        votes = votes[votes <= votes[np.argmax(held)]]
    return int(np.argmax(np.bincount(votes))), True


def _above_noise(singular: Array, radius: Array) -> int:
    early, count = min(12, len(radius)), singular.shape[1]
    windows = [slice(start, start + 5) for start in range(max(early - 4, 1))]
    slopes = [
        (radius[w] - radius[w].mean()) @ singular[w] / (len(radius[w]) * radius[w].var())
        for w in windows
    ]
    levels = singular[early - 1]
    below = following(levels, 0)
    is_noise = (np.min(slopes, axis=0) <= 0.2) & (levels - below <= 0.2 * (levels[0] - below))
    while count > 1 and is_noise[count - 1]:
        count -= 1
    return count
