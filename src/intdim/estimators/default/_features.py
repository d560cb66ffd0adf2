"""Turn evidence into the network's inputs: one summary, and one row per candidate integer."""

from dataclasses import dataclass

import numpy as np

from intdim.arrays import Array
from intdim.estimators.default._evidence import Evidence
from intdim.estimators.default._floor import FACTS
from intdim.estimators.default._geometry import NOTHING, SPECTRA, Geometry

CANDIDATES = 12
_LARGEST_SIZE = 100_000  # that was simulated
_WIDE, _WHOLE, _UNEXPLAINED = (SPECTRA.index(name) for name in ("wide", "whole", "unexplained"))
_IN_UNITS = [SPECTRA.index("40"), SPECTRA.index("200"), _WIDE, _WHOLE, _UNEXPLAINED]


@dataclass(frozen=True, eq=False)
class Features:
    """The network predicts log dimension as an offset from `anchor`, the effective one's log."""

    anchor: float
    summary: Array
    candidates: Array
    rows: Array


def features(evidence: Evidence, first: Evidence, floor_facts: Array | None = None) -> Features:
    """`first` is the evidence from all the points as they are, to which a view is compared."""
    growth, anchor = evidence.growth, float(np.log(evidence.effective.dimension))
    known = ~np.isnan(growth[:, 0])
    table = growth[np.minimum(np.arange(len(growth)), known.sum() - 1)].astype(float)
    table[:, 0] = np.arcsinh(3 * (table[:, 0] - anchor))
    size, full_size = (np.log(min(e.size, _LARGEST_SIZE)) for e in (evidence, first))
    # Bias grows with the neighbourhood's radius against the set's, which is about n^(-1/d).
    crowding = np.exp(-size / np.exp(anchor))
    change = np.arcsinh(4 * (np.log(first.effective.dimension) - anchor))
    context = [anchor, size, crowding, np.log(evidence.effective.error + 0.005)]
    summary = np.r_[context, full_size - size, change, known, table.ravel()]
    if evidence.geometry is None:
        return Features(anchor, summary, np.empty(0, int), np.empty((0, 0)))

    geometry, has_floor = evidence.geometry, floor_facts is not None
    angles = geometry.angles.astype(float)
    by_angle = angles[[8, 9, 16]]
    for start in (0, 8, 16):
        angles[start : start + 3] = 2 * (angles[start : start + 3] - anchor)
    moments = geometry.moments - anchor * (np.arange(len(geometry.moments)) % 4 == 0)
    spectra = _Spectra(geometry)
    guesses = np.r_[anchor, np.clip(growth[[1, 3], 0], -1, 7), by_angle, geometry.moments[0]]
    candidates = _choose(spectra, np.exp(guesses))
    logs = np.log(candidates)[:, None]
    sizes = spectra.sizes(candidates)
    rows = [logs, np.arcsinh(4 * (logs - guesses)), spectra.around(candidates)]
    # Above a floor, the unit of length is the deviation of the noise.
    rows += [np.arcsinh(sizes + logs - 2 * np.log(evidence.radius)), np.arcsinh(sizes) * has_floor]
    facts = np.zeros(FACTS) if floor_facts is None else floor_facts
    summary = np.r_[summary, angles, moments, spectra.summary(anchor), facts]
    return Features(anchor, summary, candidates, np.hstack(rows, dtype=np.float32))


class _Spectra:
    """Column q - 1 of each table describes the cut after the q-th axis."""

    def __init__(self, geometry: Geometry) -> None:
        self.tops = geometry.spectra[:, :1].astype(float)
        self.known = ~np.isnan(geometry.spectra[:, 1:])
        self.logs = np.nan_to_num(geometry.spectra - self.tops, nan=NOTHING).clip(NOTHING, 0)
        self.gaps = np.maximum(-np.diff(self.logs), 0) * self.known
        self.ranks = np.count_nonzero(self.logs > NOTHING + 1, axis=1).clip(1)
        self.variances = np.exp(self.logs)
        # Chance gaps are narrower in the middle of a long spectrum than at its ends.
        self.cuts = np.arange(1, self.logs.shape[1])
        room = np.maximum(np.count_nonzero(self.known, axis=1)[:, None] + 2 - self.cuts, 1)
        salience = self.gaps * np.sqrt(np.minimum(self.cuts, room))
        self.inner = np.where(self.logs[:, 1:] > NOTHING + 1, salience, 0)

    def around(self, candidates: Array) -> Array:
        q = candidates - 1
        tails = np.cumsum(self.variances[:, ::-1], axis=1)[:, ::-1]
        gaps = np.pad(self.gaps, ((0, 0), (1, 1)))
        last = self.logs[np.arange(len(self.logs)), self.ranks - 1][:, None]
        parts = [
            np.log(self.gaps[:, q] + 0.02),
            np.log(gaps[:, q] + 0.02),
            np.log(gaps[:, q + 2] + 0.02),
            np.log1p(-self.logs[:, q]),
            np.log1p(-np.log(tails[:, q + 1] / tails[:, :1])),
            np.log(np.maximum(self.logs[:, q + 1] - last, 0) + 0.1),  # small on a floor of noise
            self.inner[:, q] / (self.inner.max(axis=1, keepdims=True) + 1e-3),
        ]
        known = self.known[:, q]
        table = np.concatenate([*(part * known for part in parts), known[[1, 2, 3, 4, 5, -2]]]).T
        spare = self.ranks[[0, _WIDE, _WHOLE]] - candidates[:, None]
        return np.hstack([table, np.arcsinh(spare), spare == 0, spare == 1])

    def sizes(self, candidates: Array) -> Array:
        """The log variances on either side of each cut, in the spectra that have a unit."""
        logs = (self.logs + self.tops)[_IN_UNITS]
        return np.vstack([logs[:, candidates - 1], logs[:, candidates]]).T

    def summary(self, anchor: float) -> Array:
        participation = self.variances.sum(axis=1) ** 2 / np.sum(self.variances**2, axis=1)
        shares = np.cumsum(self.variances, axis=1) / self.variances.sum(axis=1, keepdims=True)
        counts = [participation, self.ranks, self.inner.argmax(axis=1) + 1]
        counts += [np.count_nonzero(shares < share, axis=1) + 1 for share in (0.9, 0.99)]
        return np.r_[(np.log(counts) - anchor).ravel(), np.log(self.inner.max(axis=1) + 0.05)]


def _choose(spectra: _Spectra, guesses: Array) -> Array:
    """The integers with most support: the span, the clearest gaps, and the plain estimates."""
    q = spectra.cuts
    plausible = np.exp(-2 * np.maximum(np.abs(np.log(q / guesses[0])) - 0.4, 0) ** 2)
    support = spectra.inner * (plausible + 0.05)
    votes = np.sum((support / (support.max(axis=1, keepdims=True) + 1e-9)) ** 2, axis=0)
    rank = spectra.ranks[[0, _WIDE, _WHOLE]].max()
    nearby = np.floor(guesses[0]) + np.array([0, 1])
    clearest = spectra.inner[[_WHOLE, _UNEXPLAINED]].argmax(axis=1) + 1
    for number in np.r_[rank, rank - 1, nearby, clearest, np.rint(guesses[3])]:
        if 1 <= number <= len(q):
            votes[int(number) - 1] += 5
    return q[np.argsort(-(votes + 1e-3 * plausible), kind="stable")[:CANDIDATES]]
