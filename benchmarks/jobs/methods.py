"""Each method with its defaults or, where a peer has it too, with the peer's settings.

Every function returns the dimension, which lets the tests store the peers' values.
"""

import contextlib
import io
from importlib import import_module

import numpy as np

from jobs import Job, bits, on_points


def ours(method, **options):
    return lambda X: import_module("intdim").estimate(X, method, **options).dimension


def peer(package, name, fit=None, **options):
    """An option given as a function is computed from the points."""

    def run(X):
        chosen = {key: value(X) if callable(value) else value for key, value in options.items()}
        fitted = getattr(import_module(package), name)(**chosen).fit(X, **(fit or {}))
        return float(fitted.dimension_)

    return run


def skdim(name, fit=None, **options):
    return {"scikit-dimension": peer("skdim.id", name, fit, **options)}


def both(name, fit=None, **options):
    return skdim(name, fit, **options) | {
        "torchid": peer("torchid.estimators", name, fit, **options)
    }


def dadapy(depth, estimate):
    def run(X):
        with contextlib.redirect_stdout(io.StringIO()):
            data = import_module("dadapy").Data(X.astype(np.float64), maxk=depth)
            data.compute_distances()
            return float(estimate(data))

    return {"DADApy": run}


def on_lattice(X):
    """Whole numbers, with about a twelfth of the whole range to a step."""
    return np.round((X - X.mean(axis=0)) * (12 / np.ptp(X, axis=0).max())).astype(np.int64)


def lattice_radius(X):
    """In many columns, next to no pair lies within half a step a column."""
    return X.shape[1] * (1 if X.shape[1] <= 40 else 3)


def dadapy_i3d(X):
    with contextlib.redirect_stdout(io.StringIO()):
        data = import_module("dadapy").IdDiscrete(on_lattice(X), condensed=True)
        data.compute_distances(metric="manhattan", condensed=True, d_max=lattice_radius(X) + 1)
        lengths = lattice_radius(X), lattice_radius(X) // 2
        return float(data.compute_id_binomial_lk(*lengths, method="mle", plot=False)[0])


def skdim_local_pca(X):
    fitted = import_module("skdim.id").lPCA().fit_pw(X, n_neighbors=50, n_jobs=-1)
    return fitted.dimension_pw_.mean()


def subsample_sizes(X):
    return np.geomspace(len(X) / 2, len(X), 4).round().astype(int)


_GRAPH = {"k": 5, "ps": subsample_sizes, "M": 2, "gamma": 1}
_DRAWS = {"smallest": 0.5, "sizes": 4, "draws": 2}

NEIGHBOR = {
    "levina_bickel": Job(
        ours("levina_bickel", k=20, k_min=20, pooling="inverse"), both("MLE", {"n_neighbors": 20})
    ),
    "twonn": Job(ours("twonn"), both("TwoNN") | dadapy(3, lambda data: data.compute_id_2NN()[0])),
    "gride": Job(
        ours("gride", k=16),
        skdim("GRIDE", n1=8, n2=16)
        | dadapy(16, lambda data: data.return_id_scaling_gride(range_max=16)[0][-1]),
    ),
    # The peers cap the dimension at 10 unless told the number of columns.
    "mind_ml": Job(ours("mind_ml", k=11), both("MiND_ML", k=10, D=lambda X: X.shape[1])),
    "danco": Job(ours("danco"), both("DANCo", random_state=0)),
    "fast_danco": Job(ours("fast_danco"), both("DANCo", random_state=0)),
    "farahmand": Job(ours("farahmand", k=20, aggregate="mean"), both("MADA")),
    "ess": Job(ours("ess", k=100), both("ESS")),
    "tle": Job(ours("tle", k=20, aggregate="mean"), both("TLE")),
    "abide": Job(
        ours("abide", k=100), dadapy(100, lambda data: data.return_ids_kstar_binomial()[0][-1])
    ),
    "i3d": Job(
        lambda X: ours("i3d", radius=lattice_radius(X))(on_lattice(X)),
        {"DADApy": dadapy_i3d},
        most_rows=30_000,
    ),
}
_OTHERS = {
    "mom": Job(ours("mom", k=100, aggregate="mean"), both("MOM")),
    "correlation": Job(ours("correlation", k_min=10, k=20), both("CorrInt", k1=10, k2=20)),
    "binary_correlation": Job(ours("binary_correlation"), given=on_points(bits)),
    "knn_graph": Job(ours("knn_graph", k=5, **_DRAWS), both("KNN", **_GRAPH)),
    "ph": Job(
        ours("ph", **_DRAWS), skdim("PH", n_range_min=0.5, nsteps=4, subsamples=2, n_jobs=-1)
    ),
    "pca": Job(ours("pca"), both("lPCA", ver="FO", alphaFO=0.05)),
    "local_pca": Job(ours("local_pca", k=50), {"scikit-dimension": skdim_local_pca}),
    "ppca": Job(ours("ppca", rule="minka"), skdim("lPCA", ver="Minka")),
    "fishers": Job(ours("fishers"), both("FisherS", conditional_number=10)),
}


def _names():
    try:
        return [method.name for method in import_module("intdim").list_methods()[1:]]
    except ImportError:  # a peer's own environment
        return []


JOBS = {
    f"method {name}": job
    for name, job in ({name: Job(ours(name)) for name in _names()} | NEIGHBOR | _OTHERS).items()
}
