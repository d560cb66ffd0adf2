import numpy as np

from intdim.arrays import Array
from intdim.estimators.registry import Fit, register
from intdim.estimators.shared.patches import spectra
from intdim.estimators.shared.rules import following, largest_drop
from intdim.estimators.shared.spectrum import principal_scores, spectrum_of
from intdim.findings import Finding, InputError, require_between, require_integer
from intdim.neighbors.sample import Sample
from intdim.runtime import spans

_MOST_DIRECTIONS = 128
_MOST_TANGENTS = 1 << 26


@register(
    citation="Mordohai and Medioni (2010), Dimensionality estimation, manifold learning and "
    "function approximation using tensor voting, JMLR",
    needs="coordinates",
    local=True,
    integer=True,
    reads_low=False,
    costly=True,
    sensitive_to=("queries",),
)
def tensor_voting(sample: Sample, *, k: int = 60, scale: float = 1.0, passes: int = 1) -> Fit:
    """Neighbours vote on each point's tangent space, and the largest gap gives its dimension.

    In the first pass each of `k` neighbours, in direction u at distance r, adds
    exp(-r^2 / s^2) u u' to a point's tensor; these are the complements of the paper's ball votes,
    which mark normals. The point's dimension is the place of the largest drop between
    eigenvalues, and the estimate is the commonest dimension.

    In each further pass, a neighbour carries its own tangent space along the circular arc to the
    point, with the weight exp(-arc^2 / s^2) times the size of its gap, unless the point lies more
    than 45 degrees off it. That aligns tangents and removes stray values.

    Departures: s is `scale` times each point's k-th distance, not one length for all; a zero
    follows the last eigenvalue, so the number of columns can be found; later passes use only each
    tensor's strongest component, no curvature penalty, and the first 128 principal directions.
    """
    scale, passes = require_between("scale", scale, 0.1), require_integer("passes", passes, 1)
    indices = sample.neighbors(k).numbers
    if passes == 1:
        local = sample.map_offsets(lambda o: largest_drop(spectra(_ball_votes(o, scale))), indices)
    else:
        local = _refined(sample, indices, scale, passes)
    tally = np.bincount(local)
    findings: tuple[Finding, ...] = ()
    if tally.max() < 0.6 * len(local):
        message = (
            f"Only {tally.max() / len(local):.0%} of the points agree on the dimension; it varies, "
            "or there are too few voters for it. Try a larger k."
        )
        findings = (Finding("split_vote", message, doubt=True),)
    elif np.argmax(tally) == 1 and _grows_faster_than_a_curve(sample.neighbors(k).distances):
        message = (
            "The votes say 1, but distances grow as in more dimensions: the data is noisy, "
            "or there are too few voters to show a gap. Use the default method."
        )
        findings = (Finding("no_gap", message, doubt=True),)
    return Fit(float(np.argmax(tally)), local.astype(float), findings=findings)


def _grows_faster_than_a_curve(distances: Array) -> bool:
    """Along a curve, half the neighbours lie within half the radius."""
    return bool(np.median(distances[:, distances.shape[1] // 2] / distances[:, -1]) > 0.65)


def _ball_votes(offsets: Array, scale: float) -> Array:
    """Rows whose outer products sum to the tensor."""
    directions, lengths = _polar(offsets, scale)
    return directions * np.exp(-(lengths**2) / 2)[..., None]


def _polar(offsets: Array, scale: float) -> tuple[Array, Array]:
    """Unit directions, and lengths as multiples of the voting scale."""
    lengths = np.sqrt(np.vecdot(offsets, offsets))
    directions = offsets / np.where(lengths > 0, lengths, 1)[..., None]
    return directions, lengths / (scale * lengths.max(axis=1, keepdims=True))


def _refined(sample: Sample, indices: Array, scale: float, passes: int) -> Array:
    scores = principal_scores(sample, spectrum_of(sample, axes=_MOST_DIRECTIONS).axes)
    rows, width = scores.shape
    if rows * width**2 > _MOST_TANGENTS:
        raise InputError(
            f"Refining passes in {width} directions take at most "
            f"{_MOST_TANGENTS // width**2:,} rows; use passes=1, or fewer rows."
        )
    tangents, gaps = np.zeros((rows, 0, width)), np.zeros(rows)

    def vote(span: slice) -> tuple[Array, Array, Array]:
        offsets = scores[indices[span]] - scores[span, None]
        votes = _ball_votes(offsets, scale)
        if tangents.size:
            voters = indices[span]
            carried = carried_tangents(*_polar(offsets, scale), tangents[voters], gaps[voters])
            # The ball votes decide only where no oriented vote arrives.
            votes = np.concatenate([1e-3 * votes, carried.reshape(len(votes), -1, width)], axis=1)
        values, vectors = np.linalg.eigh(votes.mT @ votes)
        values = values[:, ::-1] / values[:, -1:]
        counts = largest_drop(values)
        bases = vectors.mT[:, ::-1] * (np.arange(width) < counts[:, None])[..., None]
        return counts, bases, np.max(values - following(values, 0), axis=1)

    for _ in range(passes):
        cells = indices.shape[1] * width * max(tangents.shape[1], 1)
        found = sample.runtime.map(vote, spans(rows, (1 << 17) // cells), "Voting")
        local, tangents, gaps = map(np.concatenate, zip(*found, strict=True))
        tangents = tangents[:, : local.max()].copy()
    return local


def carried_tangents(directions: Array, lengths: Array, tangents: Array, gaps: Array) -> Array:
    """Each voter's tangent basis at the far end of the arc, times the root of its weight."""
    along = tangents @ directions[..., None]
    angles = np.arccos(np.minimum(np.sqrt(np.sum(along**2, axis=(-2, -1))), 1))
    arcs = lengths / np.sinc(angles / np.pi)
    weights = gaps * np.exp(-(arcs**2)) * (angles <= np.pi / 4)
    # An arc is symmetric about the plane that bisects its chord, so carrying is reflecting.
    return (tangents - 2 * along * directions[..., None, :]) * np.sqrt(weights)[..., None, None]
