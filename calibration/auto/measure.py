"""Simulate data sets and store every view of each. Resumable; several can run at once."""

import pickle
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from mixes import MIXES, mixes_of, simulate

from intdim.estimators.default._evidence import Evidence
from intdim.estimators.default._growth import probe
from intdim.estimators.default._views import views
from intdim.files import replacing
from intdim.index import Index

CACHE = Path(__file__).parents[1] / "cache" / "auto"


@dataclass
class Case:
    """`views` pairs the evidence of each with the facts of its floor, if it has one."""

    mix: str
    number: int
    family: str
    dimension: float
    blur: float
    views: list[tuple[Evidence, np.ndarray | None]]


def measure(mix, number):
    made = simulate(mix, number)
    sample = Index.of(made.points, {"n_jobs": 1}).view().sample
    if sample.size < 30:
        return None
    seen = [(compact(v.evidence), v.floor and v.floor.facts) for v in views(sample, probe(sample))]
    return Case(mix.__name__, number, made.family, made.dimension, made.blur / sample.unit, seen)


def compact(evidence):
    spectra = evidence.geometry.spectra.astype(np.float32)
    return replace(evidence, geometry=replace(evidence.geometry, spectra=spectra))


def cases(mix, number):
    """One mix's share of a batch. The cache holds nothing but this script's own results."""
    path, count = CACHE / mix.__name__ / f"{number:04}.pickle", MIXES[mix]
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        measured = [measure(mix, number * count + i) for i in range(count)]
        with replacing(path) as temporary:
            temporary.write_bytes(pickle.dumps([case for case in measured if case]))
    return pickle.loads(path.read_bytes())


def batch(number):
    return [case for mix in mixes_of(number) for case in cases(mix, number)]
