"""The first pass: check every row, and learn what a search must know of the whole set."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from intdim.arrays import Array
from intdim.data.copies import identities
from intdim.data.dataset import Dataset
from intdim.data.points import frozen
from intdim.data.ranges import column_ranges
from intdim.findings import InputError
from intdim.settings import Settings
from intdim.tables.source import Layout

#: Up to this many rows the copies are counted exactly, and past it from a share of the hashes.
MOST_COUNTED = 1 << 21
_NOWHERE = np.iinfo(np.int64).max


@dataclass(frozen=True, eq=False)
class Reading:
    """How a stored block becomes rows to search. It holds nothing that a worker cannot be sent."""

    layout: Layout
    settings: Settings
    names: tuple[str, ...] | None

    def complete(self, first: int, stored: Array) -> tuple[Array, Array]:
        """The rows that are not left out as missing, and their numbers."""
        rows = np.arange(first, first + len(stored))
        return self.without_missing(self.layout.readable(stored), rows)

    def without_missing(self, values: Array, rows: Array) -> tuple[Array, Array]:
        if self.settings.drop_missing and not (kept := np.isfinite(values).all(axis=1)).all():
            return frozen(values[kept]), rows[kept]
        return values, rows

    def ranges(self, values: Array, first: int) -> tuple[Array, Array]:
        return column_ranges(Dataset(values, self.names), "data", self.settings.runtime, first)

    def identities(self, values: Array) -> Array:
        return identities(values, self.settings.metric == "cosine", self.settings.runtime)


class Survey(NamedTuple):
    """`hashes` are those in the counted share, and `firsts` the first rows with the sought ones.

    `fingerprint` depends on every row and its place, and not on how the rows were divided.
    """

    rows: int
    low: Array
    high: Array
    hashes: list[Array]
    firsts: Array
    fingerprint: int

    def distinct(self, share: float) -> int:
        hashes = np.sort(np.concatenate(self.hashes))
        unique = len(hashes) - np.count_nonzero(hashes[1:] == hashes[:-1])
        # The ratio is exact for a set without copies, but misled by one row repeated very often.
        by_ratio, direct = self.rows * unique / max(len(hashes), 1), unique / share
        estimate = by_ratio if abs(by_ratio - direct) < 0.01 * direct else direct
        return int(np.clip(round(estimate), 1, self.rows))


@dataclass(frozen=True, eq=False)
class Surveying:
    reading: Reading
    share: float
    sought: Array

    def prepare(self, first: int, stored: Array) -> tuple[Array, Array, Array, Array]:
        values, rows = self.reading.complete(first, stored)
        if not len(values):
            return values, rows, np.array(np.inf), np.array(-np.inf)
        low, high = self.reading.ranges(values, first)
        if self.reading.settings.metric == "cosine" and not (used := values.any(axis=1)).all():
            raise InputError(
                f"Row {rows[np.argmin(used)]} is all zeros, so it has no direction for the "
                "cosine metric."
            )
        return values, rows, low, high

    def measure(self, prepared: tuple[Array, Array, Array, Array], so_far: Any) -> Survey:
        values, rows, low, high = prepared
        hashes, firsts = self.reading.identities(values), np.full(len(self.sought), _NOWHERE)
        if len(self.sought):
            places = np.minimum(np.searchsorted(self.sought, hashes), len(firsts) - 1)
            met = self.sought[places] == hashes
            np.minimum.at(firsts, places[met], rows[met])
        counted = hashes[hashes <= np.uint64(int(self.share * 2**64) - 1)]
        if self.share < 1 and len(counted) > 2 * self.share * len(hashes) + 100:
            counted = np.unique(counted)  # one row, repeated, must not fill the memory
        fingerprint = int(hashes @ (2 * rows + 1).astype(np.uint64))
        return Survey(len(rows), low, high, [counted], firsts, fingerprint)

    @staticmethod
    def merge(earlier: Survey, later: Survey) -> Survey:
        return Survey(
            earlier.rows + later.rows,
            np.minimum(earlier.low, later.low),
            np.maximum(earlier.high, later.high),
            earlier.hashes + later.hashes,
            np.minimum(earlier.firsts, later.firsts),
            (earlier.fingerprint + later.fingerprint) % 2**64,
        )
