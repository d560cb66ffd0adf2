"""Data of known dimension: synthetic manifolds and fractals, and public data sets."""

from intdim.datasets.manifest import LocalSet, read_manifest
from intdim.datasets.mixtures import MIXTURE_SUITES, Mixture, mixture
from intdim.datasets.real import RealSet, isolet, mnist
from intdim.datasets.suites import SUITES
from intdim.datasets.synthetic import Manifold, exact_distances, list_manifolds, manifold

__all__ = [
    "MIXTURE_SUITES",
    "SUITES",
    "LocalSet",
    "Manifold",
    "Mixture",
    "RealSet",
    "exact_distances",
    "isolet",
    "list_manifolds",
    "manifold",
    "mixture",
    "mnist",
    "read_manifest",
]
