"""Join patches into pieces, each of which is connected and of one dimension."""

import numpy as np

from intdim.arrays import Array
from intdim.estimators.default._patches import Cover

LEAST_POINTS = 40

_MOST_PIECES, _LOW_DIMENSION = 8, 2.5
_LEAST_SHARE, _SMALL_SHARE = 0.012, 0.06
_CLOSE_FIT, _LEAST_SHARED = 2.0, 2
# In log dimension: what edges and curvature can do to one patch, and to a larger piece.
_UNLIKE, _SLIGHT = 0.4, 0.1
_SLOPE_SCATTER = 0.55


def pieces_of(cover: Cover, columns: int) -> Array:
    """The piece of each patch, or -1 where that would be too small to judge."""
    from scipy.sparse.csgraph import connected_components

    count = len(cover.patches)
    owned = np.eye(count)[cover.owners]
    sizes, sums = owned.sum(axis=0), cover.slopes @ owned
    readings = np.log((sums + 1e-9) / (sizes + 1e-9))
    # Patches of one manifold overlap, with points that either would explain. Those of two do not.
    is_close = cover.fits > cover.fits.max(axis=0) - _CLOSE_FIT * np.sqrt(1 + columns / 8)
    shared = is_close @ owned
    overlap = np.minimum(shared, shared.T) >= _LEAST_SHARED
    labels = connected_components(overlap & (np.abs(readings[:, None] - readings) < _UNLIKE))[1]
    touching = owned.T @ (cover.graph @ owned)
    least = max(LEAST_POINTS, _LEAST_SHARE * len(owned))
    while (pair := _next_pair(labels, sizes, sums, touching, least)) is not None:
        labels[labels == pair[1]] = pair[0]
        labels = np.unique(labels, return_inverse=True)[1]
    return np.where(np.bincount(labels, sizes)[labels] >= least, labels, -1)


def _next_pair(
    labels: Array, sizes: Array, sums: Array, touching: Array, least: float
) -> tuple[int, int] | None:
    """The two pieces to join: neighbours that read alike, then the likest if too many are left."""
    members = np.eye(labels.max() + 1)[labels]
    sizes, touching = sizes @ members + 1e-9, members.T @ touching @ members
    readings = np.log((sums @ members + 1e-9) / sizes)
    gaps = np.abs(readings[:, None] - readings)
    np.fill_diagonal(gaps, np.inf)
    errors = _SLOPE_SCATTER * np.sqrt(1 / sizes[:, None] + 1 / sizes)
    # Large pieces are left for a full judgement, unless one more dimension would be plain to see.
    is_plain = np.minimum(readings[:, None], readings) > -np.log(_LOW_DIMENSION)
    is_small = sizes[:, None] < _SMALL_SHARE * sizes.sum()
    pull = touching / sizes[:, None] * ((is_small | is_plain) & (gaps < _SLIGHT + 2.5 * errors))
    if pull.max() > 0:
        first, second = np.unravel_index(pull.argmax(), pull.shape)
        return int(first), int(second)
    first, second = np.unravel_index((gaps - errors).argmin(), gaps.shape)
    is_crowded = np.sum(sizes >= least) > _MOST_PIECES or sizes[sizes < least].sum() > 2 * least
    return (int(first), int(second)) if is_crowded and len(sizes) > 1 else None
