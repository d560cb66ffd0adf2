"""Simulate data sets and store the evidence from each. Resumable; several can run at once.

python calibration/auto/measure.py FIRST_BATCH END_BATCH

Batches 0 to 999 come from the first of `simulate.MIXES`, 1000 to 1999 from the second, and so on.
"""

import sys
from pathlib import Path

import numpy as np
from simulate import MIXES

from intdim.estimators.default._evidence import gather_evidence
from intdim.estimators.default._growth import probe
from intdim.files import replacing
from intdim.index import Index
from intdim.runtime import single_threaded_blas

CACHE = Path(__file__).parents[1] / "cache" / "auto"
BATCH = 200


def measure(seed):
    case = MIXES[seed // BATCH // 1000](seed)
    sample = Index.of(case.points, {"n_jobs": 1, "rng": seed}).view().sample
    if sample.size < 30:
        return None
    evidence = gather_evidence(sample, probe(sample))
    return {
        "size": evidence.size,
        "growth": evidence.growth.astype(np.float32),
        "angles": evidence.geometry.angles.astype(np.float32),
        "spectra": evidence.geometry.spectra.astype(np.float32),
        "dimension": float(case.dimension),
        "noise": case.noise,
        "law": case.law,
        "embedding": case.embedding,
        "seed": seed,
    }


def main(first, end):
    CACHE.mkdir(parents=True, exist_ok=True)
    for batch in range(first, end):
        path = CACHE / f"batch{batch:04}.npz"
        if not path.exists():
            with single_threaded_blas():
                cases = [measure(seed) for seed in range(batch * BATCH, (batch + 1) * BATCH)]
            cases = [case for case in cases if case]
            with replacing(path) as temporary:
                np.savez(temporary, **{name: [case[name] for case in cases] for name in cases[0]})


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
