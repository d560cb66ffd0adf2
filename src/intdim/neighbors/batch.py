"""All the distances within each of many small sets, with no index between them."""

from collections.abc import Sequence

import numpy as np

from intdim.arrays import Array
from intdim.kernels import inner_kernel, summing_kernel
from intdim.neighbors.tiles.tree import aligned_zeros

# A squared distance below this share of the two squared norms has lost digits, and is redone.
_CANCELLED = 1e-4


def squares_within(sets: Sequence[Array], directions: bool) -> tuple[Array, Array]:
    """Squared distances with axes (set, row, row) and an infinite diagonal; and a mark for each
    set in which one column may outweigh the rest.

    The sets have equally many rows. With `directions`, they are first scaled to unit length.
    Values that are missing or too large to square leave NaN or infinity among the distances.
    """
    size, width = len(sets[0]), max(values.shape[1] for values in sets)
    padded = -(-size // 12) * 12
    room = aligned_zeros((2 * (padded + 1) * (width + 16),)).view(np.float64)
    squares, lopsided = np.empty((len(sets), padded, padded)), np.empty(len(sets), bool)
    for number, values in enumerate(sets):
        lopsided[number] = _fill_squares(values, directions, room, squares[number])
    return squares[:, :size, :size], lopsided


@summing_kernel
def _fill_squares(values: Array, directions: bool, room: Array, squares: Array) -> bool:
    (size, columns), padded = values.shape, len(squares)
    width = -(-columns // 8) * 8 | 8  # an odd number of cache lines spreads the rows over the cache
    rows = room[: (padded + 1) * width].reshape(padded + 1, width)
    origin, steps, norms = rows[padded], np.zeros(columns), np.empty(size)
    for i in range(size):
        source, row, scale = values[i], rows[i], 1.0
        if directions:
            total = 0.0
            for column in range(columns):
                total += np.float64(source[column]) ** 2
            scale = 1 / np.sqrt(total) if total > 1e-280 else np.nan
        for column in range(columns if i == 0 else 0):
            origin[column] = source[column] * scale
        before = rows[max(i - 1, 0)]
        for column in range(columns):
            row[column] = source[column] * scale - origin[column]
        for column in range(columns):
            steps[column] += abs(row[column] - before[column])
        row[columns:] = 0
    for i in range(0, padded, 4):
        for j in range(0, i + 4, 3):
            _products(rows, i, j, squares)
    for i in range(size):
        norms[i] = squares[i, i]
    for i in range(size):
        line, cancelled = squares[i], False
        for j in range(i):
            line[j] = norms[i] + norms[j] - 2 * line[j]
            cancelled |= line[j] < _CANCELLED * (norms[i] + norms[j])
        for j in range(i if cancelled else 0):
            if line[j] < _CANCELLED * (norms[i] + norms[j]):
                total = 0.0
                for column in range(columns):
                    total += (rows[i, column] - rows[j, column]) ** 2
                line[j] = total
        for j in range(i):
            squares[j, i] = line[j]
        line[i] = np.inf
    most = steps.max()
    return most**2 > 0.2 * np.sum(steps**2) and most > 3 * steps.min()


@inner_kernel
def _products(rows: Array, i: int, j: int, out: Array) -> None:
    """Four rows by three, written out so that the twelve sums stay in AVX2's registers."""
    a, b, c, d = rows[i], rows[i + 1], rows[i + 2], rows[i + 3]
    x, y, z = rows[j], rows[j + 1], rows[j + 2]
    ax = ay = az = bx = by = bz = cx = cy = cz = dx = dy = dz = 0.0
    for t in range(len(a)):
        ax, ay, az = ax + a[t] * x[t], ay + a[t] * y[t], az + a[t] * z[t]
        bx, by, bz = bx + b[t] * x[t], by + b[t] * y[t], bz + b[t] * z[t]
        cx, cy, cz = cx + c[t] * x[t], cy + c[t] * y[t], cz + c[t] * z[t]
        dx, dy, dz = dx + d[t] * x[t], dy + d[t] * y[t], dz + d[t] * z[t]
    sums = ax, ay, az, bx, by, bz, cx, cy, cz, dx, dy, dz
    for place in range(12):
        out[i + place // 3, j + place % 3] = sums[place]
